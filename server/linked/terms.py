"""Conversions between RDF terms, prefixed names and readable names."""

import math
import re
from functools import cache
from typing import Any

from pyoxigraph import Literal, NamedNode

from lodlink.ontology.iri import decode_segment, split_resource
from lodlink.ontology.vocab import PREFIXES

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])")
_LAST_PART = re.compile(r"[^/#]+(?=[/#]*$)")


@cache
def term(name: str) -> NamedNode:
    """Return the node of a name in our own code, such as `rdfs:label`."""
    return NamedNode(expand(name))


def node_of(iri: str) -> NamedNode | None:
    """Return the node of an IRI that a caller gave, or None if it is none."""
    try:
        return NamedNode(iri)
    except ValueError:
        return None


def expand(name: str) -> str:
    """Return the IRI of a prefixed name. Any other text is returned unchanged."""
    prefix, colon, local = name.partition(":")
    return PREFIXES[prefix] + local if colon and prefix in PREFIXES else name


def abbreviate(iri: str) -> str | None:
    """Return an IRI's prefixed name, if it has one."""
    names = (f"{prefix}:{iri[len(start) :]}" for prefix, start in PREFIXES.items() if iri.startswith(start))
    return next(names, None)


def local_name(iri: str) -> str:
    """Return a readable name made from the end of an IRI."""
    if resource := split_resource(iri):
        return resource[1]
    last = _LAST_PART.search(iri[-500:])
    return decode_segment(last[0]) if last else iri


def in_words(iri: str) -> str:
    """Return `birth place` for `dbo:birthPlace`, and `Soccer club` for `dbo:SoccerClub`."""
    first, *others = _WORD_BREAK.split(local_name(iri).replace("_", " "))
    return " ".join([first, *map(str.lower, others)])


def number_in(value: Any) -> float | None:
    """Return the finite number that a term holds, or None: an update can put any term in a number's place."""
    try:
        number = float(value.value) if isinstance(value, Literal) else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None

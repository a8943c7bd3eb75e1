"""From a path to the IRIs that it may stand for, and from an IRI to the address of its description."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, urlencode

from flask import request
from werkzeug.routing import PathConverter

from lodlink.ontology.iri import decode_segment, mint, resource_iri, respell
from lodlink.ontology.vocab import BASE, DBR, LL
from lodlink.server.http import context
from lodlink.server.linked.metadata import DATASET, ONTOLOGY, VOID
from lodlink.server.linked.terms import expand

SUFFIXES = {"turtle": "ttl", "ntriples": "nt", "jsonld": "jsonld", "rdfxml": "rdf", "html": "html"}

_FORMAT_OF_SUFFIX = {suffix: format for format, suffix in SUFFIXES.items()}
_DOCUMENTS = mint("document", "")
_SAFE_IN_PATH = "/!$&'()*+,:;=@"


class NameConverter(PathConverter):
    """The rest of a path, whatever it holds: a name may begin with a slash."""

    regex = "(?s:.+)"
    part_isolating = False


def readings(path: str) -> list[tuple[str, str | None]]:
    """Return the (name, suffix) pairs that a path may mean: `Notes.ttl` is a name, or `Notes` as Turtle."""
    stem, _, suffix = path.rpartition(".")
    with_suffix = [(stem, _FORMAT_OF_SUFFIX[suffix])] if stem and suffix in _FORMAT_OF_SUFFIX else []
    return [(path, None), *with_suffix]


def resource_spellings(name: str) -> Iterator[str]:
    """Yield the IRIs of a decoded name: today's spelling, those of older dumps, and one encoded twice."""
    yield from (resource_iri(name), DBR + name, DBR + quote(name, safe="/&,:"), DBR + quote(name))
    yield resource_iri(decode_segment(name))
    yield from hosted_spellings(f"resource/{name}")


def hosted_spellings(path: str) -> Iterator[str]:
    """Yield the IRIs of a decoded path, for entities that the owner named under this server's base."""
    yield from (context.base_iri() + path, context.base_iri() + quote(path, safe=_SAFE_IN_PATH))


def minted_spellings(kind: str, path: str) -> Iterator[str]:
    """Yield the minted IRIs that a decoded path may mean. Any slash in it may have been `%2F` in a name."""
    if kind == "lexicon":
        *head, name = path.split("/", 2)
        lemma, _, part_of_speech = name.rpartition("/")
        yield mint(kind, *head, name)
        yield mint(kind, *head, lemma, part_of_speech)
    else:
        yield mint(kind, path)
    # The owner's own RDF may spell its IRIs in any way.
    yield from (f"{BASE}{kind}/{path}", f"{BASE}{kind}/{quote(path)}")


def given_spellings(iri: str) -> Iterator[str]:
    """Yield the stored IRIs that a parameter may mean. A space in it may have been an unescaped plus sign."""
    iri = iri.strip("<>").replace(" ", "+")
    yield from (context.iri_map().stored(iri), expand(iri), respell(expand(iri)))


def address(iri: str, format: str = "html", **parameters: Any) -> str:
    """Return the path at which a stored IRI is described in a format.

    A page has hundreds of these, for which `url_for` would take most of its time.
    """
    if name := _name_in_path(iri, DBR, resource_iri):
        path = f"page/{name}" if format == "html" else f"data/{name}.{SUFFIXES[format]}"
    else:
        parameters["format"] = None if format == "html" else format
        if name := _name_in_path(iri, _DOCUMENTS, lambda name: mint("document", name)):
            path = f"document/{name}"
        elif iri in (ONTOLOGY.value, VOID.value):
            path = iri.removeprefix(BASE)
        else:
            path, parameters = "describe", {"iri": context.iri_map().public(iri), **parameters}
    given = {name: value for name, value in parameters.items() if value is not None}
    query = "?" + urlencode(given, safe=":/") if given else ""
    return f"{request.script_root}/{quote(path, safe=_SAFE_IN_PATH)}{query}"


def link_to(iri: str) -> str:
    """Return where a link to a stored IRI leads: always a page of ours, whatever the IRI's scheme."""
    whole, _, fragment = iri.partition("#")
    if fragment and (iri.startswith(LL) or iri == DATASET.value):
        return f"{address(whole)}#{fragment}"
    return address(iri)


def _name_in_path(iri: str, namespace: str, spell: Callable[[str], str]) -> str | None:
    """Return the decoded name that leads back to an IRI, unless browsers or proxies would alter it."""
    if not iri.startswith(namespace):
        return None
    name = decode_segment(iri[len(namespace) :])
    return name if spell(name) == iri and {"", ".", ".."}.isdisjoint(name.split("/")) else None

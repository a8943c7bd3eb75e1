"""Language tags, as users and their files spell them."""

import re
from contextlib import suppress

from pyoxigraph import Literal

from lodlink.core.errors import InputError

# `simple` is the DBpedia of Simple English.
_TAG = re.compile(r"([a-z]{2,3}|simple)(?:[-_][a-z0-9_-]+)?")
_THREE_LETTER_CODES = {"eng": "en", "deu": "de", "ger": "de", "bul": "bg", "hin": "hi"}


def primary_language(tag: str) -> str | None:
    """Return `en` for `EN`, `en-GB`, `en_GB` or `eng`, and None for what is no tag, such as `English`."""
    match = _TAG.fullmatch(tag.strip().lower())
    return _THREE_LETTER_CODES.get(match[1], match[1]) if match else None


def language_tag(tag: str) -> str:
    """Return a whole tag as RDF spells it, or refuse it."""
    if primary := primary_language(tag):
        subtags = re.split("[-_]", tag.strip())[1:]
        with suppress(ValueError):
            return Literal("", language="-".join([primary, *subtags])).language or primary
    raise InputError(f"{tag[:40]!r} is not a language tag such as en, de or bg")

"""What a request to Spotlight's API asks for."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote_plus

from pyoxigraph import NamedNode

from lodlink.core.document import Candidate, Document, Mention
from lodlink.core.errors import InputError
from lodlink.documents.offsets import from_utf16
from lodlink.documents.readers.gate import parse_xml
from lodlink.documents.records import given_mentions, split_list
from lodlink.server.http import context
from lodlink.server.http.parameters import page_at, parameters
from lodlink.server.spotlight.types import type_key, type_keys

DEFAULT_CONFIDENCE = 0.5

_XML_SPOTTER = "SpotXmlParser"
# pyspotlight long sent the second by default.
_SPOTTERS = ("Default", "LingPipeSpotter", _XML_SPOTTER)
_ATTRIBUTE_VALUE = re.compile(r"""=\s*(["'])((?:(?!\1)[^<])*+)""")
_WHITESPACE_REFERENCES = {ord(space): f"&#{ord(space)};" for space in "\t\n\r"}


class Filters(NamedTuple):
    confidence: float
    support: int
    types: str
    sparql: str
    policy: str
    wanted_types: frozenset[str]
    listed: frozenset[str] | None

    def admits(self, entity: Mention | Candidate) -> bool:
        # Every entity of Spotlight's has support, so its default of 0 drops none. Ours may have no counts.
        if entity.iri is None or (self.support > 0 and entity.support <= self.support):
            return False
        is_whitelist = self.policy == "whitelist"
        if self.wanted_types and self.wanted_types.isdisjoint(type_keys(entity.types)) == is_whitelist:
            return False
        return self.listed is None or (entity.iri in self.listed) == is_whitelist


def read_filters() -> Filters:
    given, number = parameters().given, parameters().number
    if (disambiguator := given("disambiguator") or "Default") != "Default":
        raise InputError(f"disambiguator must be Default, not {disambiguator[:40]!r}.")
    confidence = number("confidence", float)
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f"confidence must be from 0 to 1, not {confidence}.")
    types, sparql = given("types") or "", given("sparql") or ""
    return Filters(
        DEFAULT_CONFIDENCE if confidence is None else confidence,
        number("support", int) or 0,
        types,
        sparql,
        "blacklist" if (given("policy") or "").strip().lower() == "blacklist" else "whitelist",
        frozenset(map(type_key, split_list([types]))),
        _listed(sparql) if sparql.strip() else None,
    )


def _listed(sparql: str) -> frozenset[str]:
    rows = context.user_query(sparql)
    if isinstance(rows, bool) or not all(isinstance(row, dict) for row in rows):
        raise InputError("sparql must be a SELECT query.")
    canonical = context.service().linker().canonical
    return frozenset(
        canonical(term.value) for row in rows for term in row.values() if isinstance(term, NamedNode)
    )


def read_document(has_spans: bool) -> tuple[Document, bool]:
    """Return the document, and whether its spans are given rather than to be found."""
    given = parameters().given
    spotter = given("spotter") or "Default"
    if spotter not in _SPOTTERS:
        raise InputError(f"spotter must be Default or {_XML_SPOTTER}, not {spotter[:40]!r}.")
    text, url = given("text"), given("url")
    if not text and url:
        from lodlink.documents.expansion.pages import page_text

        return Document(page_text(page_at(url, context.service().settings)), url=url), False
    if not text:
        raise InputError("No text. Give the parameter `text`, in a form or in the query string.")
    return (_spotted(text), True) if has_spans or spotter == _XML_SPOTTER else (Document(text), False)


def _spotted(xml: str) -> Document:
    # XML would turn line breaks in an attribute into spaces, and CRLF into a single one.
    root = parse_xml(_ATTRIBUTE_VALUE.sub(lambda match: match[0].translate(_WHITESPACE_REFERENCES), xml))
    text = root.get("text")
    try:
        spots = [(spot.attrib["name"], int(spot.attrib["offset"])) for spot in root.iter("surfaceForm")]
    except (KeyError, ValueError):
        text = None
    if text is None:
        raise InputError(
            'text must be like <annotation text="..."><surfaceForm name="..." offset="0"/></annotation>.'
        )
    # GERBIL URL-encodes the text and the names once more.
    if " " not in text and (plain := unquote_plus(text)) != text:
        with suppress(InputError):
            return _placed(plain, [(unquote_plus(name), offset) for name, offset in spots])
    return _placed(text, spots)


def _placed(text: str, spots: list[tuple[str, int]]) -> Document:
    convert = from_utf16(text)
    spans = set()
    for name, offset in spots:
        start = offset if text.startswith(name, offset) else convert(offset)
        if not text.startswith(name, start):
            raise InputError(f"The text does not have {name[:80]!r} at offset {offset}.")
        spans.add((start, start + len(name), None))
    return Document(text, mentions=given_mentions(text, spans))

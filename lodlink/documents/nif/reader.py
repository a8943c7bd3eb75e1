"""NIF 2.0 and 2.1 in any RDF syntax. Each context is a document that carries the input's own triples."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from typing import BinaryIO, NamedTuple

import xxhash
from pyoxigraph import RdfFormat

from lodlink.core.document import Document, Mention
from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.rdf_syntax import parse_rdf
from lodlink.documents.nif.spool import (
    IS_STRING,
    REFERENCE_CONTEXT,
    Nodes,
    Spool,
    Statement,
    grouped,
    spool_of,
)
from lodlink.documents.offsets import from_utf16
from lodlink.documents.records import ReadOptions, Record, given_mentions, language_code
from lodlink.ontology.iri import NIL_NAMESPACE, mint, split_resource
from lodlink.ontology.vocab import DCT, ITSRDF, NIF, OWL, RDF

TYPE = f"<{RDF}type>"
IDENTITY = f"<{ITSRDF}taIdentRef>"
ANCHOR_OF = f"<{NIF}anchorOf>"
BEGIN = f"<{NIF}beginIndex>"
END = f"<{NIF}endIndex>"
_SAME_AS = f"<{OWL}sameAs>"
_UNIT = f"<{NIF}annotationUnit>"
_CONFIDENCES = (f"<{NIF}confidence>", f"<{NIF}taIdentConf>", f"<{ITSRDF}taConfidence>")
_STRUCTURES = frozenset(f"<{NIF}{name}>" for name in ("Word", "Sentence", "Paragraph", "Section", "Title"))
_ENTITY = f"<{NIF}EntityOccurrence>"
_INDEX = re.compile(r"\s*\+?([0-9]{1,15})\s*")
_LANGUAGE_TAG = re.compile(r'"@([\w-]+)$')

_notices = logging.getLogger("lodlink")


class NifOrigin(NamedTuple):
    """What a context came with."""

    context: str
    nodes: Nodes
    """The context, its spans, and a share of the file's other triples."""
    spans: dict[tuple[int, int], list[str]]
    """The nodes that stand for each span, be they mentions, words or sentences."""
    unmatched: frozenset[str] = frozenset()
    """The file's own entities for which it names no twin, where it names twins for others."""


class _Link(NamedTuple):
    """What the input says that a span names. With a confidence but no IRI it is NIL."""

    iri: str | None = None
    confidence: float = 0.0
    is_unmatched: bool = False


def read_nif(stream: BinaryIO, name: str, options: ReadOptions, syntax: RdfFormat) -> Iterator[Record]:
    # Relative IRIs and blank nodes are the file's own. Its first bytes tell it from any other file.
    label = xxhash.xxh3_64_hexdigest(stream.peek(1 << 16))  # type: ignore[attr-defined]
    with closing(spool_of(parse_rdf(stream, syntax, mint("document", label)), f"b{label}")) as spool:
        if not spool.context_count:
            raise InputError("the RDF holds no nif:Context with a nif:isString")
        reader, loose = _ContextReader(spool), spool.loose()
        for number, context in enumerate(spool.contexts(), 1):
            place = f"{name}, context {context[:200]}"
            try:
                document = reader.read(context)
            except LodlinkError as error:
                yield Record(place, error)
                continue
            is_last = number == spool.context_count
            share = spool.loose_count if is_last else max(1000, spool.loose_count // spool.context_count)
            document.origin.nodes.update(grouped(islice(loose, share)))
            yield Record(place, document)
        if reader.misquoted_spans:
            message = "%s: %d nif:anchorOf values differ from the text at their indices, which were followed."
            _notices.warning(message, name, reader.misquoted_spans)


class _ContextReader:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._has_own_entities = any(row[1] == _SAME_AS for row in spool.loose())
        self.misquoted_spans = 0

    def read(self, context: str) -> Document:
        nodes = self._spool.with_spans(context)
        strings = [statement for statement in nodes[context] if statement[0] == IS_STRING]
        if len({value for _, _, value in strings}) > 1 or not strings[0][1].startswith('"'):
            raise InputError("a context must have one literal as its nif:isString")
        _, literal, text = strings[0]
        convert = from_utf16(text)
        spans: dict[tuple[int, int], list[str]] = {}
        links: dict[tuple[int, int], _Link] = {}
        for node, statements in nodes.items():
            properties = _properties(statements)
            if not properties.keys() >= {REFERENCE_CONTEXT, BEGIN, END}:
                continue
            if len(set(_objects(statements, REFERENCE_CONTEXT))) > 1:
                raise InputError(f"the span {node[:200]} has more than one nif:referenceContext")
            span = self._span(properties, text, convert)
            spans.setdefault(span, []).append(node)
            if span[0] != span[1] and _is_mention(statements, properties):
                link = self._link(statements)
                links[span] = link if link.confidence else links.get(span, link)
        own = _properties(nodes[context])
        tag = _LANGUAGE_TAG.search(literal[-40:])
        language = own.get(f"<{NIF}predLang>", own.get(f"<{DCT}language>", "")).rpartition("/")[2]
        unmatched = frozenset(link.iri for link in links.values() if link.iri and link.is_unmatched)
        return Document(
            text,
            own.get(f"<{DCT}identifier>") or (context[1:-1] if context.startswith("<") else None),
            language_code(tag[1] if tag else language),
            own.get(f"<{DCT}date>"),
            own.get(f"<{NIF}sourceUrl>"),
            _mentions(text, links),
            origin=NifOrigin(context, nodes, spans, unmatched),
        )

    def _span(self, properties: dict[str, str], text: str, convert: Callable[[int], int]) -> tuple[int, int]:
        start, end = _index(properties[BEGIN]), _index(properties[END])
        quoted = properties.get(ANCHOR_OF)
        if quoted is None:
            return start, end
        for first, last in ((start, end), (convert(start), convert(end))):
            if last - first == len(quoted) and text.startswith(quoted, first):
                return first, last
        self.misquoted_spans += 1
        return start, end

    def _link(self, statements: list[Statement]) -> _Link:
        """Return the link of a span: its own, else that of its most confident annotation unit."""
        entities = _objects(statements, IDENTITY)
        if not entities:
            units = [self._spool.about(unit) for predicate, unit, _ in statements if predicate == _UNIT]
            statements = max(
                (unit for unit in units if _objects(unit, IDENTITY)), key=_confidence, default=[]
            )
            entities = _objects(statements, IDENTITY)[:1]
        if not entities:
            return _Link()
        confidence = _confidence(statements)
        confidence = confidence if 0 < confidence <= 1 else 1.0
        if not self._has_own_entities:
            return _Link(_preferred(entities), confidence)
        # As in the OKE corpora: the file has entities of its own, and says which of them DBpedia has too.
        twins = [twin for own in entities for twin in _objects(self._spool.about(f"<{own}>"), _SAME_AS)]
        matched = _preferred([entity for entity in entities if split_resource(entity)] + twins)
        return _Link(matched or _preferred(entities), confidence, matched is None)


def _preferred(entities: list[str]) -> str | None:
    """Return the first of some IRIs that is DBpedia's, else the first that does not stand for NIL."""
    known = [entity for entity in entities if not entity.startswith(NIL_NAMESPACE)]
    return min(known, key=lambda entity: split_resource(entity) is None, default=None)


def _mentions(text: str, links: dict[tuple[int, int], _Link]) -> tuple[Mention, ...]:
    mentions = given_mentions(text, ((*span, link.iri) for span, link in links.items()))
    return tuple(each._replace(confidence=links[each.start, each.end].confidence) for each in mentions)


def _properties(statements: list[Statement]) -> dict[str, str]:
    return {predicate: term[1:-1] if term[0] == "<" else value for predicate, term, value in statements}


def _objects(statements: list[Statement], wanted: str) -> list[str]:
    return [term[1:-1] for predicate, term, _ in statements if predicate == wanted and term[0] == "<"]


def _index(value: str) -> int:
    match = _INDEX.fullmatch(value)
    if match is None:
        raise InputError(f"an index must be a whole number from 0 up, not {value[:40]!r}")
    return int(match[1])


def _confidence(statements: list[Statement]) -> float:
    try:
        return next((float(value) for predicate, _, value in statements if predicate in _CONFIDENCES), 0.0)
    except ValueError:
        return 0.0


def _is_mention(statements: list[Statement], properties: dict[str, str]) -> bool:
    classes = {term for predicate, term, _ in statements if predicate == TYPE}
    if IDENTITY in properties or _ENTITY in classes:
        return True
    return not classes & _STRUCTURES and (IS_STRING not in properties or ANCHOR_OF in properties)

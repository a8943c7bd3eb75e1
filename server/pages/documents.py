"""Kept documents as pages show them: whole, with their mentions marked, or quoted around one mention."""

from math import ceil
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Quad

from lodlink.kb.kept.graphs import PUBLISHED_DOCUMENTS
from lodlink.ontology.iri import NIL_NAMESPACE
from lodlink.server.http import context
from lodlink.server.linked.addresses import address
from lodlink.server.linked.terms import local_name, number_in, term
from lodlink.server.linked.view import Summary, View
from lodlink.server.pages.rendering import page_number

CHARS_PER_PAGE = 20_000
_QUOTED_CHARS = 90
_MENTIONS = """
    SELECT ?mention ?start ?end ?entity ?polarity {
      ?mention nif:referenceContext %s .
      LATERAL { ?mention nif:beginIndex ?start } FILTER(?start >= %d && ?start < %d)
      LATERAL { ?mention nif:endIndex ?end } FILTER(?end > ?start)
      LATERAL { ?mention itsrdf:taIdentRef ?entity } FILTER(isIRI(?entity))
      LATERAL { OPTIONAL {
        ?mention marl:hasOpinion ?opinion LATERAL { ?opinion marl:polarityValue ?polarity }
      } }
    } ORDER BY ?start DESC(?end)
"""


class Quotation(NamedTuple):
    href: str
    """The mention's place in its document's page."""
    document_name: str
    date: str
    before: str
    text: str
    after: str
    polarity: float | None


class Piece(NamedTuple):
    """A stretch of a text: a mention, or what lies between two."""

    text: str
    fragment: str = ""
    entity: Summary | None = None
    polarity: float | None = None


class Heading(NamedTuple):
    """What a list shows of a kept document."""

    iri: str
    name: str
    text: str
    date: str
    language: str
    polarity: float | None
    is_published: bool


class Kept(NamedTuple):
    heading: Heading
    pieces: list[Piece]
    entities: list[tuple[Summary, int]]
    page: int
    last_page: int


def heading(view: View, document: NamedNode) -> Heading | None:
    """Return what a list shows of a document, or None if the node is no kept document."""
    nif_context = view.value(document, "ll:context")
    if not isinstance(nif_context, NamedNode):
        return None
    published = Quad(document, term("rdf:type"), term("ll:KeptDocument"), PUBLISHED_DOCUMENTS)
    return Heading(
        document.value,
        local_name(document.value),
        _string(view.value(nif_context, "nif:isString")),
        _string(view.value(nif_context, "dct:date")),
        _string(view.value(nif_context, "dct:language")),
        _polarity(view, nif_context),
        published in view.dataset.store,
    )


def read_kept(view: View, document: NamedNode) -> Kept | None:
    """Return the page of a document that the request asks for."""
    if (head := heading(view, document)) is None:
        return None
    last = max(1, ceil(len(head.text) / CHARS_PER_PAGE))
    page = page_number(last)
    position, stop = (page - 1) * CHARS_PER_PAGE, page * CHARS_PER_PAGE
    pieces: list[Piece] = []
    summaries: dict[NamedNode, Summary] = {}
    counts: dict[NamedNode, int] = {}
    for row in context.query(_MENTIONS % (view.value(document, "ll:context"), position, stop)):
        start, end, entity = _offset(row["start"]), min(_offset(row["end"]), stop), row["entity"]
        if start < position:
            continue
        if not entity.value.startswith(NIL_NAMESPACE):
            summaries[entity] = summaries.get(entity) or view.summary(entity)
            counts[entity] = counts.get(entity, 0) + 1
        fragment = row["mention"].value.partition("#")[2] or "mention"
        pieces.append(Piece(head.text[position:start]))
        pieces.append(
            Piece(head.text[start:end], fragment, summaries.get(entity), number_in(row["polarity"]))
        )
        position = end
    pieces.append(Piece(head.text[position:stop]))
    entities = sorted(((summaries[node], count) for node, count in counts.items()), key=lambda pair: -pair[1])
    return Kept(head, pieces, entities, page, last)


def quotation(view: View, mention: Any) -> Quotation | None:
    """Return a mention with the words around it, or None if the node is no span of a known text."""
    nif_context = view.value(mention, "nif:referenceContext")
    text = _string(view.value(nif_context, "nif:isString"))
    if not (text and isinstance(mention, NamedNode)):
        return None
    start, end = (_offset(view.value(mention, index)) for index in ("nif:beginIndex", "nif:endIndex"))
    before, after = text[max(start - _QUOTED_CHARS, 0) : start], text[end : end + _QUOTED_CHARS]
    document, _, fragment = mention.value.partition("#")
    # NIF that was loaded, not kept, has spans but no node for the document.
    is_kept = view.value(NamedNode(document), "ll:context") is not None
    page = start // CHARS_PER_PAGE + 1 if start >= CHARS_PER_PAGE else None
    return Quotation(
        f"{address(document, page=page)}#{fragment}" if is_kept else address(mention.value),
        local_name(document),
        _string(view.value(nif_context, "dct:date")),
        "… " + before.split(" ", 1)[-1] if start > _QUOTED_CHARS else before,
        text[start:end],
        after.rsplit(" ", 1)[0] + " …" if end + _QUOTED_CHARS < len(text) else after,
        _polarity(view, mention),
    )


def _polarity(view: View, holder: NamedNode) -> float | None:
    return number_in(view.value(holder, "marl:hasOpinion", "marl:polarityValue"))


def _string(value: Any) -> str:
    return value.value if isinstance(value, Literal) else ""


def _offset(value: Any) -> int:
    return max(int(number_in(value) or 0), 0)

"""DBpedia Spotlight's REST API, so that its clients need only a new address."""

import orjson
from flask import Blueprint, Response, request

from lodlink.core.caller import current_caller
from lodlink.core.document import Candidate, Document, Mention
from lodlink.documents.output import WriteOptions
from lodlink.documents.writers.formats import write_documents
from lodlink.linker.options import LinkOptions
from lodlink.server.annotation.memory import MEMORY_PER_CHAR, memory_for
from lodlink.server.http import context
from lodlink.server.http.negotiation import RDF_FORMATS, negotiate, reply
from lodlink.server.http.parameters import parameters
from lodlink.server.spotlight import replies
from lodlink.server.spotlight.request import DEFAULT_CONFIDENCE, Filters, read_document, read_filters

MOST_CANDIDATES = 10
LEAST_CONFIDENCE = 0.1
"""Spotlight too spots nothing below this, and some clients ask for 0 by default."""

_TREE_FORMATS = ("json", "xml")
_ANNOTATION_FORMATS = (*_TREE_FORMATS, "html", *RDF_FORMATS, "text")
_XHTML = "application/xhtml+xml"
_ACTION = "<any(annotate, disambiguate, spot, candidates):action>"

blueprint = Blueprint("spotlight", __name__)


@blueprint.route(f"/rest/{_ACTION}", methods=["GET", "POST"], strict_slashes=False)
@blueprint.route(f"/<string(length=2):language>/{_ACTION}", methods=["GET", "POST"], strict_slashes=False)
def spotlight(action: str, language: str | None = None) -> Response:
    """Do one of Spotlight's four actions."""
    context.request().memory_per_byte = MEMORY_PER_CHAR
    if action == "spot":
        return _spot(language)
    if action == "candidates":
        return _candidates(language)
    return _annotate(language, has_spans=action == "disambiguate")


def _annotate(language: str | None, has_spans: bool) -> Response:
    format_ = negotiate(_ANNOTATION_FORMATS)
    filters = read_filters()
    document = _linked(language, has_spans, filters, candidates=2 if format_ in _TREE_FORMATS else 0)
    document = document._replace(mentions=tuple(filter(filters.admits, document.mentions)))
    if format_ in _TREE_FORMATS:
        return _tree_reply(replies.annotation(document, filters), format_)
    if format_ == "html" and request.accept_mimetypes.best_match(("text/html", _XHTML)) == _XHTML:
        return Response(replies.as_rdfa(document), mimetype=_XHTML)
    # Spotlight answers text/plain with Turtle.
    syntax = "turtle" if format_ == "text" else format_
    output = WriteOptions(syntax, base=context.base_iri(), prefix=parameters().given("prefix") or None)
    return reply(write_documents(document, output), format_)


def _spot(language: str | None) -> Response:
    format_ = negotiate(_TREE_FORMATS)
    document, is_spotted = read_document(has_spans=False)
    if not is_spotted:
        current_caller.get().reserve(memory_for([document]))
        # A name is a spot even if its link is doubtful.
        options = LinkOptions(LEAST_CONFIDENCE, nil=True, concepts=True)
        document = context.service().annotate(document, options, language=language, sentiment=False)
    return _tree_reply(
        replies.surface_forms(document.text, [(spot, []) for spot in document.mentions]), format_
    )


def _candidates(language: str | None) -> Response:
    format_ = negotiate(_TREE_FORMATS)
    filters = read_filters()
    document = _linked(language, False, filters, MOST_CANDIDATES)
    offers = [(mention, _offered(mention, filters)) for mention in document.mentions]
    return _tree_reply(replies.surface_forms(document.text, [offer for offer in offers if offer[1]]), format_)


def _offered(mention: Mention, filters: Filters) -> list[Candidate]:
    """Return the winner and, at a confidence that leaves room for them, its rivals."""
    has_room = filters.confidence < DEFAULT_CONFIDENCE
    return [
        candidate
        for candidate in filter(filters.admits, mention.candidates)
        if candidate.iri == mention.iri or (has_room and candidate.confidence >= filters.confidence)
    ]


def _linked(language: str | None, has_spans: bool, filters: Filters, candidates: int) -> Document:
    document, is_spotted = read_document(has_spans)
    if is_spotted and not document.mentions:
        return document
    prefix = parameters().given("prefix") or ""
    current_caller.get().reserve(memory_for([document], candidates=candidates, prefix=prefix))
    confidence = filters.confidence if is_spotted else max(filters.confidence, LEAST_CONFIDENCE)
    options = LinkOptions(confidence, candidates=candidates, concepts=True)
    return context.service().annotate(document, options, language=language, sentiment=False)


def _tree_reply(tree: replies.Tree, format_: str) -> Response:
    return reply(replies.as_xml(tree) if format_ == "xml" else orjson.dumps(tree), format_)

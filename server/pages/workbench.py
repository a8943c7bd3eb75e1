"""The workbench's routes."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from flask import Blueprint, Response, jsonify, request, url_for
from pyoxigraph import NamedNode

from lodlink.core.errors import LimitError
from lodlink.lexicon_rdf.rdf.stored import Assessment, look_up
from lodlink.lexicon_rdf.unstored import look_up_unstored
from lodlink.linker.text.languages import language_files
from lodlink.ontology.vocab import BASE
from lodlink.server.http import context
from lodlink.server.http.negotiation import RDF_FORMATS, acceptable, negotiate
from lodlink.server.http.parameters import parameters
from lodlink.server.linked import addresses
from lodlink.server.linked.terms import node_of
from lodlink.server.linked.view import Summary, View, current_view
from lodlink.server.pages.overview import overview
from lodlink.server.pages.rendering import render, revalidated, see_other

MOST_SUMMARIES = 500
MOST_RESULTS = 100
LONGEST_SEARCH = 2_000

_DEFAULT_RESULTS = 20

blueprint = Blueprint("workbench", __name__)


class Example(NamedTuple):
    """A query of `examples/`. Its first line is a comment: `# Topic: title`."""

    topic: str
    title: str
    sparql: str


@blueprint.before_app_request
def _lead_browsers_to_pages() -> Response | None:
    """Redirect a browser from /sparql to the editor, and from a graph under /store/ to its page."""
    is_plain = request.method == "GET" and not request.query_string
    has_page = request.endpoint == "sparql.endpoint" or request.path.startswith("/store/")
    if not (is_plain and has_page and acceptable((*RDF_FORMATS, "html"))[:1] == ("html",)):
        return None
    if request.endpoint == "sparql.endpoint":
        return see_other(url_for("workbench.query"))
    return see_other(addresses.address(BASE + quote(request.path[1:])))


@blueprint.get("/")
def annotate() -> Response:
    service = context.service()
    return render("annotate.html", languages=sorted(language_files()), is_starter=service.kb.is_starter)


@blueprint.get("/query")
def query() -> Response:
    prefixes = context.iri_map().prefixes
    shown = [example._replace(sparql=_with_prefixes(example.sparql, prefixes)) for example in examples()]
    # The editor measures text by setting styles on its own elements.
    return render("query.html", {"style-src": "'self' 'unsafe-inline'"}, examples=shown, prefixes=prefixes)


@blueprint.get("/search")
def search() -> Response:
    """Find entities by a name or its beginning, and words by any of their forms."""
    format = negotiate(("json", "html"), request.args.get("format"))
    text = request.args.get("q", "").strip()
    if len(text) > LONGEST_SEARCH:
        raise LimitError(f"q may have {LONGEST_SEARCH} characters.")
    view = current_view()
    limit = min(max(parameters().number("limit", int) or _DEFAULT_RESULTS, 1), MOST_RESULTS)
    entities = _entities(view, text, limit) if text else []
    words = look_up(view.dataset.store, text) if text else []
    unstored = [] if words else look_up_unstored(view.dataset.store, text)
    if format == "html":
        return render("search.html", text=text, entities=entities, words=words + unstored, unstored=unstored)
    return jsonify(entities=list(map(_entity_json, entities)), words=list(map(_word_json, words + unstored)))


@blueprint.route("/summaries", methods=["GET", "POST"])
def summaries() -> Response:
    """Give the label, class and description of each `iri`."""
    iris = request.values.getlist("iri")
    if len(iris) > MOST_SUMMARIES:
        raise LimitError(f"A request may ask for {MOST_SUMMARIES} summaries.")
    view, iri_map = current_view(), context.iri_map()
    nodes = filter(None, (node_of(iri_map.stored(iri)) for iri in iris))
    return jsonify(entities=[_entity_json(view.summary(node)) for node in nodes])


@blueprint.get("/overview")
def documents() -> Response:
    return revalidated(render("overview.html", overview=overview(current_view())))


@cache
def examples() -> list[Example]:
    found = []
    for path in sorted(Path(__file__).with_name("examples").glob("*.rq")):
        comment, _, sparql = path.read_text("utf-8").partition("\n")
        topic, _, title = comment.removeprefix("# ").partition(": ")
        found.append(Example(topic, title, sparql))
    return found


def _with_prefixes(sparql: str, prefixes: dict[str, str]) -> str:
    """Declare the prefixes in use. The endpoint needs none, but the editor checks for them."""
    used = sorted(prefixes.keys() & set(re.findall(r"\b([a-z]+):", sparql)))
    return "".join(f"PREFIX {prefix}: <{prefixes[prefix]}>\n" for prefix in used) + "\n" + sparql.rstrip()


def _entities(view: View, text: str, limit: int) -> list[Summary]:
    if ":" in text and " " not in text:
        for node in filter(None, map(node_of, addresses.given_spellings(text))):
            if view.knows(node):
                return [view.summary(node)]
    found = context.service().linker().lookup(text, limit=limit, prefix=True)
    return [view.summary(NamedNode(candidate.iri)) for candidate in found]


def _entity_json(entity: Summary) -> dict[str, Any]:
    return {
        "iri": context.iri_map().public(entity.iri),
        "label": entity.label,
        "description": entity.description,
        "class": entity.class_name,
        "kind": entity.kind,
        "page": addresses.link_to(entity.iri),
    }


def _word_json(word: Assessment) -> dict[str, Any]:
    public = context.iri_map().public
    return word._asdict() | {"entry": public(word.entry), "lexicon": public(word.lexicon)}

"""`/reconcile`: the manifest, queries, suggestions, previews and data extension."""

from importlib.metadata import version
from itertools import islice
from typing import Any

import orjson
from flask import Blueprint, Response, request
from pyoxigraph import Literal, NamedNode

from lodlink.core.errors import NotFoundError
from lodlink.ontology.vocab import DBO, DBR, XSD
from lodlink.server.http import context
from lodlink.server.http.negotiation import reply
from lodlink.server.http.parameters import parameters
from lodlink.server.linked.addresses import link_to
from lodlink.server.linked.terms import number_in
from lodlink.server.linked.view import Summary, View, current_view
from lodlink.server.pages.rendering import render, see_other
from lodlink.server.reconcile import vocabulary
from lodlink.server.reconcile.identifiers import entity_id, entity_node, property_node, term_json, type_iri
from lodlink.server.reconcile.matching import SURE_FROM, Match, find_matches
from lodlink.server.reconcile.queries import BATCH_SIZE, read_extension, read_queries

blueprint = Blueprint("reconcile", __name__, url_prefix="/reconcile")

_DEFAULT_TYPES = ("Person", "Place", "Organisation", "Event", "Work")
_SUGGESTIONS = 10
_LAST_CURSOR = 200
_SHOWN_TYPES = 6
_MOST_CELLS = 100
_VERSION = version("lodlink")


@blueprint.route("", methods=["GET", "POST"], strict_slashes=False)
def service() -> Response:
    if (queries := parameters().given("queries")) is not None:
        view = current_view()
        found = {key: find_matches(view, query) for key, query in read_queries(queries).items()}
        return _json(
            {key: {"result": [_candidate(view, m) for m in matches]} for key, matches in found.items()}
        )
    if (extend := parameters().given("extend")) is not None:
        return _json(_extension(current_view(), *read_extension(extend)))
    return _json(_manifest())


@blueprint.get("/suggest/<any(entity, type, property):kind>")
def suggest(kind: str) -> Response:
    view, prefix = current_view(), request.args.get("prefix", "").strip()
    start = min(max(parameters().number("cursor", int) or 0, 0), _LAST_CURSOR)
    shown = slice(start, min(start + _SUGGESTIONS, _LAST_CURSOR))
    if kind == "entity":
        entities = map(view.summary, _completions(view, prefix, shown.stop)[shown])
        return _json({"result": [_entity(entity, "notable") for entity in entities]})
    find = vocabulary.suggest_types if kind == "type" else vocabulary.suggest_properties
    public = context.iri_map().public
    return _json(
        {"result": [term_json(iri) | {"description": public(iri)} for iri in find(view, prefix)[shown]]}
    )


@blueprint.get("/properties")
def properties() -> Response:
    """Propose the columns by which entities of a type can be extended."""
    name = request.args.get("type", "")
    limit = max(parameters().number("limit", int) or 25, 1)
    proposed = vocabulary.propose_properties(current_view(), type_iri(name))[:limit]
    return _json({"type": name, "properties": list(map(term_json, proposed))})


@blueprint.get("/preview")
def preview() -> Response:
    """Show a card that OpenRefine, on any host, may put in a frame."""
    return render("preview.html", {"frame-ancestors": ""}, entity=current_view().summary(_asked_for()))


@blueprint.get("/view")
def view_entity() -> Response:
    return see_other(link_to(_asked_for().value))


def _asked_for() -> NamedNode:
    if (node := entity_node(current_view(), request.args.get("id", ""))) is None:
        raise NotFoundError("No entity has that id.")
    return node


def _json(data: dict[str, Any]) -> Response:
    return reply(orjson.dumps(data), "json")


def _manifest() -> dict[str, Any]:
    url = context.base_iri() + "reconcile"
    return {
        "versions": ["0.2"],
        "name": "lodlink",
        "serviceVersion": _VERSION,
        "identifierSpace": DBR,
        "schemaSpace": DBO,
        "documentation": context.base_iri() + "openapi.json",
        "logo": context.base_iri() + "static/icon.svg",
        "batchSize": BATCH_SIZE,
        "defaultTypes": [term_json(DBO + name) for name in _DEFAULT_TYPES],
        "view": {"url": url + "/view?id={{id}}"},
        "preview": {"url": url + "/preview?id={{id}}", "width": 420, "height": 140},
        "suggest": {
            kind: {"service_url": url, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
        "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
    }


def _entity(entity: Summary, types_key: str) -> dict[str, Any]:
    return {
        "id": entity_id(entity.iri),
        "name": entity.label,
        "description": entity.description,
        types_key: [term_json(iri) for iri in entity.classes[:_SHOWN_TYPES]],
    }


def _candidate(view: View, match: Match) -> dict[str, Any]:
    return _entity(view.summary(match.node), "type") | {
        "score": round(100 * match.probability, 2),
        "match": match.probability >= SURE_FROM,
        "features": [{"id": name, "value": value} for name, value in match.features.items()],
    }


def _completions(view: View, prefix: str, limit: int) -> list[NamedNode]:
    found = [
        NamedNode(entity.iri)
        for entity in context.service().linker().lookup(prefix, limit=limit, prefix=True)
    ]
    named = entity_node(view, prefix) if prefix else None
    return found if named is None or named in found else [named, *found]


def _extension(view: View, ids: list[str], properties: list[str]) -> dict[str, Any]:
    predicates = {name: property_node(name) for name in properties}
    nodes = {id: entity_node(view, id) for id in ids}
    return {
        "meta": [
            {"id": name, "name": term_json(node.value)["name"] if node else name}
            for name, node in predicates.items()
        ],
        "rows": {
            id: {name: _cells(view, node, predicate) for name, predicate in predicates.items()}
            for id, node in nodes.items()
        },
    }


def _cells(view: View, node: NamedNode | None, predicate: NamedNode | None) -> list[dict[str, Any]]:
    if node is None or predicate is None:
        return []
    values = sorted((triple.object for triple in islice(view.triples(node, predicate), _MOST_CELLS)), key=str)
    return [_cell(view, value) for value in values if isinstance(value, NamedNode | Literal)]


def _cell(view: View, value: NamedNode | Literal) -> dict[str, Any]:
    if isinstance(value, NamedNode):
        return {"id": entity_id(value.value), "name": view.quick_label(value)}
    datatype, amount = value.datatype.value.removeprefix(XSD), number_in(value)
    if amount is not None and datatype == "integer" and abs(amount) < 2**53:
        return {"int": int(amount)}
    if amount is not None and datatype in ("decimal", "double", "float"):
        return {"float": amount}
    return {"str": value.value}

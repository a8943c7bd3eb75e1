"""Linked Data routes. A thing's address answers 303 with that of its description; a document's, 200."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from string import punctuation
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, request
from flask.blueprints import BlueprintSetupState
from pyoxigraph import NamedNode, Triple
from werkzeug.exceptions import NotFound

from lodlink.core.errors import InputError, NotFoundError
from lodlink.kb.kept import managing
from lodlink.kb.sparql.results import write_graph
from lodlink.server.http import context
from lodlink.server.http.negotiation import RDF_FORMATS, negotiate, reply
from lodlink.server.linked import addresses, metadata
from lodlink.server.linked.description import Description
from lodlink.server.linked.terms import node_of, term
from lodlink.server.linked.view import current_view
from lodlink.server.pages.rendering import page_number, revalidated, see_other
from lodlink.server.pages.resource import resource_page

blueprint = Blueprint("linked", __name__)

_HYDRA = "http://www.w3.org/ns/hydra/core#"
_PASSED_ON = ("page", "property", "direction", "redirect")

Spellings = Callable[[str], Iterable[str]]


@blueprint.record_once
def _add_converter(state: BlueprintSetupState) -> None:
    state.app.url_map.converters["name"] = addresses.NameConverter


@blueprint.get("/resource/<name:name>")
def resource(name: str) -> Response:
    """Redirect from a DBpedia entity to its page or its RDF."""
    node, suffix = _find(addresses.readings(name), addresses.resource_spellings)
    return _see_other(_target(node), _format(suffix))


@blueprint.get("/page/<name:name>")
def page(name: str) -> Response:
    node, _ = _find([(name, None)], addresses.resource_spellings)
    return _described(node, _format("html"))


@blueprint.get("/data/<name:name>")
def data(name: str) -> Response:
    node, suffix = _find(addresses.readings(name)[::-1], addresses.resource_spellings)
    return _described(node, _format(suffix, RDF_FORMATS))


@blueprint.get("/describe")
def describe() -> Response:
    """Describe an IRI of any namespace."""
    iri = request.args.get("iri", "")
    if not any(map(node_of, addresses.given_spellings(iri))):
        raise InputError("Give the parameter `iri`, an absolute IRI such as http://example.org/thing.")
    node, _ = _find([(iri, None)], addresses.given_spellings)
    return _described(node, _format())


@blueprint.get("/<any(lexicon, graph, source, model):kind>/<name:name>")
def minted(kind: str, name: str) -> Response:
    """Redirect from an IRI that lodlink minted to its description."""
    node, suffix = _find(addresses.readings(name), lambda path: addresses.minted_spellings(kind, path))
    return _see_other(node, _format(suffix))


@blueprint.get("/document/<name:name>")
def document(name: str) -> Response:
    node, suffix = _find(addresses.readings(name), lambda path: addresses.minted_spellings("document", path))
    return _described(node, _format(suffix))


@blueprint.delete("/document/<name:name>")
def delete_document(name: str) -> Response:
    context.require_owner()
    managing.delete(context.service().kb, [name])
    return Response(status=204)


@blueprint.get("/ontology")
@blueprint.get("/ontology.<any(ttl, nt, jsonld, rdf, html):suffix>")
def ontology(suffix: str | None = None) -> Response:
    if (format := _format(suffix)) == "html":
        return _described(metadata.ONTOLOGY, format)
    return revalidated(_rdf(metadata.ontology(), format))


@blueprint.get("/.well-known/void")
@blueprint.get("/.well-known/void.<any(ttl, nt, jsonld, rdf, html):suffix>")
def void(suffix: str | None = None) -> Response:
    return _described(metadata.VOID, _format(suffix))


@blueprint.before_app_request
def _hosted() -> Response | None:
    """Redirect from a path without a route to the description of the owner's entity with that IRI."""
    if request.method not in ("GET", "HEAD") or not isinstance(request.routing_exception, NotFound):
        return None
    node, suffix = _find(addresses.readings(request.path[1:]), addresses.hosted_spellings)
    return _see_other(_target(node), _format(suffix))


def _find(readings: list[tuple[str, Any]], spellings: Spellings) -> tuple[NamedNode, str | None]:
    """Return the first node that the caller may know of, or raise a 404, as for a private document."""
    view = current_view()
    for name, suffix in readings:
        for node in filter(None, map(node_of, dict.fromkeys(spellings(name)))):
            if view.knows(node) or metadata.generated_triples(view, node):
                return node, suffix
    raise NotFoundError("Nothing is known here under that name.")


def _format(fixed: str | None = None, offers: tuple[str, ...] = (*RDF_FORMATS, "html")) -> str:
    format = negotiate((*offers, "json"), request.args.get("format") or fixed)
    return "jsonld" if format == "json" else format


def _target(node: NamedNode) -> NamedNode:
    return node if request.args.get("redirect") == "no" else current_view().redirect_target(node)


def _passed_on() -> dict[str, Any]:
    return {name: request.args.get(name) for name in _PASSED_ON}


def _see_other(node: NamedNode, format: str) -> Response:
    location = addresses.address(node.value, format, **_passed_on())
    if format == "html" and "html" not in request.headers.get("Accept", "") and "?" in location:
        # The client will not ask for HTML by itself at the next address either.
        location += "&format=html"
    return see_other(location)


def _described(node: NamedNode, format: str) -> Response:
    if (target := _target(node)) != node:
        return _see_other(target, format)
    view = current_view()
    description = Description(view, node, metadata.generated_triples(view, node))
    response = resource_page(description) if format == "html" else _rdf_page(description, format)
    uri = quote(context.iri_map().public(node.value), safe=punctuation)
    response.headers.add("Link", f'<{uri}>; rel="describes"')
    return revalidated(response)


def _rdf_page(description: Description, format: str) -> Response:
    last = description.page_count
    number = page_number(last)
    if last == 1:
        return _rdf(description.page(1), format)

    def address(page: int) -> str:
        path = addresses.address(description.node.value, format, **_passed_on() | {"page": page})
        return context.base_iri() + path.removeprefix(request.script_root + "/")

    wanted = {"first": 1, "previous": number - 1, "next": number + 1, "last": last}
    links = {relation: address(page) for relation, page in wanted.items() if 1 <= page <= last}
    response = _rdf(chain(description.page(number), _paging(address(number), links)), format)
    for relation, link in links.items():
        response.headers.add("Link", f'<{link}>; rel="{relation}"')
    return response


def _paging(address: str, links: dict[str, str]) -> Iterator[Triple]:
    """Say in the body too that this is one page of several, since RDF clients seldom show headers."""
    view = NamedNode(address)
    yield Triple(view, term("rdf:type"), NamedNode(_HYDRA + "PartialCollectionView"))
    for relation, link in links.items():
        yield Triple(view, NamedNode(_HYDRA + relation), NamedNode(link))


def _rdf(triples: Iterable[Triple], format: str) -> Response:
    return reply(write_graph(triples, format, context.iri_map(), context.service().settings), format)

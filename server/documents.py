"""`/documents`: listing, publishing and deleting kept documents."""

from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, request

from lodlink.core.errors import InputError
from lodlink.kb.kept import managing
from lodlink.server.http import context
from lodlink.server.http.parameters import parameters

DEFAULT_LIMIT = 1_000
MAX_LIMIT = 10_000

blueprint = Blueprint("documents", __name__)


@blueprint.get("/documents")
def listing() -> Response:
    """List one page of the documents that the caller may read, with the address of the next."""
    dataset, iri_map, given = context.dataset(), context.iri_map(), parameters()
    limit = given.number("limit", int)
    if limit is None:
        limit = DEFAULT_LIMIT
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"limit must be from 1 to {MAX_LIMIT:,}. Follow `next` for more.")
    collection = given.given("collection") or None
    found = managing.iter_documents(
        dataset.store,
        private=dataset.owner,
        collection=collection,
        after=given.given("after"),
        limit=limit + 1,
    )
    entries = [entry._replace(iri=iri_map.public(entry.iri)) for entry in found]
    next_page = None
    if len(entries) > limit:
        query = {"collection": collection, "limit": limit, "after": entries[limit - 1].id}
        next_page = f"{iri_map.base}documents?{urlencode({k: v for k, v in query.items() if v is not None})}"
    reply = jsonify(documents=[entry._asdict() for entry in entries[:limit]], next=next_page)
    if next_page:
        reply.headers["Link"] = f'<{next_page}>; rel="next"'
    return reply


@blueprint.post("/documents/<any(publish, unpublish, delete):action>")
def change(action: str) -> Response:
    """Act on the documents that the `id` parameters name, on a `collection`, or on all for `all=true`."""
    context.require_owner()
    ids, collection = request.values.getlist("id"), request.values.get("collection")
    everything = request.values.get("all") == "true"
    if (ids and everything) or not (ids or everything or collection):
        raise InputError("Give one or more `id` parameters, a `collection`, or `all=true`.")
    return jsonify(
        documents=managing.ACTIONS[action](context.service().kb, ids or None, collection=collection)
    )

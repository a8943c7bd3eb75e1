"""`/documents`: listing, publishing and deleting kept documents."""

from flask import Blueprint, Response, jsonify, request

from lodlink.core.errors import InputError
from lodlink.kb.kept import managing
from lodlink.server.http import context

blueprint = Blueprint("documents", __name__)


@blueprint.get("/documents")
def listing() -> Response:
    """List the documents that the caller may read."""
    dataset, edge = context.dataset(), context.edge()
    kept = managing.list_documents(dataset.store, private=dataset.owner)
    return jsonify(documents=[entry._replace(iri=edge.public(entry.iri))._asdict() for entry in kept])


@blueprint.post("/documents/<any(publish, unpublish, delete):action>")
def change(action: str) -> Response:
    """Act on the documents that the `id` parameters name, or on every one for `all=true`."""
    context.require_owner()
    ids = request.values.getlist("id")
    if bool(ids) == (request.values.get("all") == "true"):
        raise InputError("Give one or more `id` parameters, or `all=true`.")
    return jsonify(documents=managing.ACTIONS[action](context.service().kb, ids or None))

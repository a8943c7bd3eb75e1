"""`/store`: the SPARQL 1.1 Graph Store Protocol."""

from urllib.parse import quote
from uuid import uuid4

from flask import Blueprint, Response, request
from werkzeug.exceptions import UnsupportedMediaType

from lodlink.core.errors import InputError
from lodlink.server.http import context
from lodlink.server.http.negotiation import MEDIA_TYPES, RDF_FORMATS, format_of, negotiate, reply
from lodlink.server.sparql.protocol import MEMORY_PER_BYTE

blueprint = Blueprint("graph_store", __name__)

_METHODS = ["GET", "PUT", "POST", "DELETE"]


@blueprint.route("/store", methods=_METHODS)
@blueprint.route("/store/<path:path>", methods=_METHODS)
def graph(path: str | None = None) -> Response:
    """Read, replace, extend or delete the graph at this address, or that of `?graph=` or `?default`."""
    engine, iri_map = context.engine(), context.iri_map()
    names = _names(path)
    if request.method == "POST" and not names:
        names = [f"{iri_map.base}store/{uuid4().hex}"]
    if len(names) != 1:
        raise InputError("Name one graph: /store?default, /store?graph=IRI or /store/NAME.")
    (name,) = names
    if request.method in ("GET", "HEAD"):
        format = negotiate(RDF_FORMATS, request.args.get("format"))
        return reply(engine.read_graph(name, format, owner=context.is_owner(), iri_map=iri_map), format)
    context.require_owner()
    if request.method == "DELETE":
        engine.delete_graph(name, iri_map=iri_map)
    elif engine.write_graph(name, _uploads(), replace=request.method == "PUT", iri_map=iri_map):
        is_ours = name is not None and name.startswith(iri_map.base + "store/")
        location = name if is_ours else f"{iri_map.base}store?graph={quote(name or '', safe='')}"
        return Response(status=201, headers={"Location": location or ""})
    return Response(status=204)


def _names(path: str | None) -> list[str | None]:
    names: list[str | None] = [*request.args.getlist("graph")]
    if "default" in request.args:
        names.append(None)
    if path is not None:
        names.append(f"{context.base_iri()}store/{quote(path)}")
    return names


def _uploads() -> list[tuple[bytes, str]]:
    context.request().memory_per_byte = MEMORY_PER_BYTE
    if request.mimetype != "multipart/form-data":
        return [(request.get_data(), _rdf_format(request.mimetype))]
    files = [file for _, file in request.files.items(multi=True)]
    if request.form or not files:
        raise InputError("Every part of a multipart upload must be an RDF file with a file name.")
    return [(file.read(), _rdf_format(file.mimetype)) for file in files]


def _rdf_format(media_type: str) -> str:
    format = format_of(media_type, RDF_FORMATS)
    if format is None:
        known = ", ".join(MEDIA_TYPES[format][0] for format in RDF_FORMATS)
        raise UnsupportedMediaType(f"Content-Type must be one of {known}.")
    return format

"""Short ways to say what OpenAPI says at length."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lodlink.server.http.negotiation import FORM, MEDIA_TYPES

Json = dict[str, Any]

STRING: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
NUMBER: Json = {"type": "number"}
BOOLEAN: Json = {"type": "boolean"}
PROBABILITY: Json = NUMBER | {"minimum": 0, "maximum": 1}

OWNER: list[Json] = [{"token": []}]
ANYONE: list[Json] = [{}, *OWNER]


class Parameter(NamedTuple):
    name: str
    description: str
    schema: Json = STRING
    example: Any = None
    required: bool = False
    place: str = "query"

    def as_json(self) -> Json:
        described = {"name": self.name, "in": self.place, "description": self.description}
        example = {} if self.example is None else {"example": self.example}
        return described | {"required": self.required, "schema": self.schema} | example


def in_path(name: str, description: str, example: str, schema: Json = STRING) -> Parameter:
    return Parameter(name, description, schema, example, required=True, place="path")


def named(schema: str) -> Json:
    return {"$ref": f"#/components/schemas/{schema}"}


def one_of(values: Iterable[str]) -> Json:
    return STRING | {"enum": list(values)}


def list_of(item: Json) -> Json:
    return {"type": "array", "items": item}


def record(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def content(formats: Iterable[str], json: Json | None = None) -> Json:
    """Return the media types of some formats. `json` is the schema of the format of that name."""
    return {MEDIA_TYPES[name][0]: {"schema": json} if json and name == "json" else {} for name in formats}


def answer(description: str, formats: Iterable[str], json: Json | None = None) -> Json:
    return {"200": {"description": description, "content": content(formats, json)}}


def see_other(description: str) -> Json:
    return {"303": {"description": description, "headers": {"Location": {"schema": STRING}}}}


_FAILURE = content(("text", "json", "html"), named("Error"))
_FAILURES = {
    "4XX": {"description": "Malformed, refused, unknown, not on offer or too large", "content": _FAILURE},
    "503": {"description": "A query ran out of time, or no worker was free", "content": _FAILURE},
}


def operation(
    tag: str,
    summary: str,
    responses: Json,
    parameters: Sequence[Parameter] = (),
    *,
    body: Json | None = None,
    security: list[Json] = ANYONE,
) -> Json:
    described = {
        "tags": [tag],
        "summary": summary,
        "security": security,
        "parameters": [parameter.as_json() for parameter in parameters],
        "responses": responses | _FAILURES,
    }
    return described | {"requestBody": {"content": body}} if body else described


def form(parameters: Sequence[Parameter]) -> Json:
    """Return a body that holds some parameters as a form."""
    fields = {
        required: {
            p.name: p.schema | {"description": p.description} for p in parameters if p.required == required
        }
        for required in (True, False)
    }
    example = {p.name: p.example for p in parameters if p.example is not None}
    return {FORM: {"schema": record(fields[True], fields[False]), "example": example}}


def get_or_post(tag: str, summary: str, responses: Json, parameters: Sequence[Parameter]) -> Json:
    """Return the two operations of a route that reads a form as it reads a query string."""
    in_address = [parameter for parameter in parameters if parameter.place == "path"]
    fields = form([parameter for parameter in parameters if parameter.place != "path"])
    return {
        "post": operation(tag, summary, responses, in_address, body=fields),
        "get": operation(tag, summary, responses, parameters),
    }

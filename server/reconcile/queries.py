"""A request's JSON, read into records. Anything malformed gets a message that says where."""

from typing import Any, NamedTuple

import orjson

from lodlink.core.errors import InputError, LimitError

BATCH_SIZE = 100
MOST_CANDIDATES = 100
MOST_HINTS = 20
MOST_EXTENDED_IDS = 200
_DEFAULT_CANDIDATES = 10


class Hint(NamedTuple):
    """A value that the entity should have: a text, or the identifier of another entity."""

    property: str
    value: str
    is_entity: bool


class Query(NamedTuple):
    name: str
    types: list[str]
    strictness: str
    """`any` or `all` of the types; `should` also admits entities of no known class."""
    hints: list[Hint]
    limit: int


def read_queries(text: str) -> dict[str, Query]:
    batch = _checked(_parsed(text, "queries"), dict, "queries")
    if len(batch) > BATCH_SIZE:
        raise LimitError(f"A batch may hold {BATCH_SIZE} queries.")
    return {key: _query(_checked(query, dict, "A query")) for key, query in batch.items()}


def read_extension(text: str) -> tuple[list[str], list[str]]:
    """Return the entities' and the properties' identifiers of a request for more columns."""
    asked = _checked(_parsed(text, "extend"), dict, "extend")
    ids = [_checked(id, str, "An id") for id in _checked(asked.get("ids"), list, "ids")]
    properties = [_id_of(entry) for entry in _checked(asked.get("properties"), list, "properties")]
    if len(ids) > MOST_EXTENDED_IDS or len(properties) > MOST_HINTS:
        raise LimitError(f"A request may extend {MOST_EXTENDED_IDS} entities by {MOST_HINTS} properties.")
    return ids, properties


def _query(query: dict[str, Any]) -> Query:
    entries = _checked(query.get("properties") or [], list, "properties")
    hints = [hint for entry in entries for hint in _hints(_checked(entry, dict, "A property"))]
    types = [_checked(name, str, "type") for name in _listed(query.get("type"))]
    if max(len(hints), len(types)) > MOST_HINTS:
        raise LimitError(f"A query may have {MOST_HINTS} types and as many property values.")
    if "query" not in query and not entries:
        raise InputError("A query needs `query` or `properties`.")
    strictness = query.get("type_strict") or "any"
    if strictness not in ("any", "all", "should"):
        raise InputError("type_strict must be any, all or should.")
    limit = int(_checked(query.get("limit") or 0, int | float, "limit"))
    return Query(
        _checked(query.get("query") or "", str, "query").strip(),
        [name for name in types if name],
        strictness,
        hints,
        min(limit, MOST_CANDIDATES) if limit > 0 else _DEFAULT_CANDIDATES,
    )


def _hints(entry: dict[str, Any]) -> list[Hint]:
    property = _checked(entry.get("pid"), str, "pid")
    hints = [
        Hint(property, _id_of(value), True)
        if isinstance(value, dict)
        else Hint(property, _text(value), False)
        for value in _listed(entry.get("v"))
    ]
    # An empty cell says nothing.
    return [hint for hint in hints if hint.value]


def _text(value: Any) -> str:
    return str(_checked(value, str | int | float, "A property's value")).strip()


def _id_of(entry: Any) -> str:
    return _checked(_checked(entry, dict, "A property").get("id"), str, "id")


def _listed(value: Any) -> list[Any]:
    return [member for member in (value if isinstance(value, list) else [value]) if member is not None]


def _parsed(text: str, name: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise InputError(f"{name} is not JSON: {error}") from None


def _checked(value: Any, kind: Any, name: str) -> Any:
    if not isinstance(value, kind):
        wanted = {dict: "an object", list: "a list", str: "a string", int | float: "a number"}
        raise InputError(f"{name} must be {wanted.get(kind, 'a string or a number')}.")
    return value

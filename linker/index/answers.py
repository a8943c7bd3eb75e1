"""Runs the SPARQL queries in `queries/`, over the whole store or for a few resources."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path

import orjson
from pyoxigraph import NamedNode, QueryResultsFormat, Store

from lodlink.ontology.vocab import BASE, LL, PREFIXES

Columns = list[list[str]]

# In the order in which they are read, after the slowest, so that compiling starts while the store answers.
QUERIES = (
    "anchors", "redirects", "same_as", "disambiguations", "superclasses", "types", "labels", "other_names",
    "support", "links", "facts", "abstracts",
)  # fmt: skip
IRI_TAG, TYPED_TAG = "<", "^"
_BOTH_WAYS = {"redirects", "same_as", "disambiguations", "links", "facts"}
# The last term of these is followed by its tag: a language, "" for a plain string, `IRI_TAG` or `TYPED_TAG`.
_TAGGED = {"labels", "other_names", "anchors", "facts", "abstracts"}
_CHUNK_BYTES = 4 << 20


@cache
def _query_text(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.rq").read_text("utf-8")


@cache
def _read_properties() -> frozenset[str]:
    """Return the properties that the queries name."""
    text = " ".join(map(_query_text, QUERIES)) + " rdf:type"
    prefixed = (
        PREFIXES[prefix] + name for prefix, name in re.findall(r"(\w+):(\w+)", text) if prefix in PREFIXES
    )
    return frozenset([*prefixed, *re.findall(r"<(http\S+)>", text)])


def _bound(name: str, bindings: Iterable[tuple[str, Iterable[str]]], condition: str = "") -> str:
    """Return a query whose answers are those for each IRI in the place of a variable."""
    head, _, body = _query_text(name).partition("WHERE")
    # The IRIs come from the store, which has checked that they hold no ">".
    branches = (
        f"{{ VALUES ?{variable} {{ {' '.join(f'<{iri}>' for iri in iris)} }} LATERAL {body} }}"
        for variable, iris in bindings
    )
    return f"{head} WHERE {{ {' UNION '.join(branches)} {condition} }}"


def _scoped(name: str, scope: Collection[str], condition: str = "") -> str:
    variables = ("subject", "object") if name in _BOTH_WAYS else ("subject",)
    return _bound(name, ((variable, scope) for variable in variables), condition)


def ask_about(store: Store, name: str, scope: Collection[str], most: int) -> set[str]:
    """Return the IRIs in the first `most` answers to a query about some resources."""
    solutions = islice(store.query(_scoped(name, scope), prefixes=PREFIXES), most)  # type: ignore[arg-type]
    return {term.value for solution in solutions for term in solution if isinstance(term, NamedNode)}


def _value(term: str) -> str:
    """Read a term of SPARQL's TSV format, whose escapes are a subset of JSON's."""
    if not term.startswith('"'):
        return term[1:-1] if term.startswith("<") else term
    quoted = term[: term.rfind('"') + 1]
    return json.loads(quoted, strict=False) if "\\" in quoted else quoted[1:-1]


def _tag(term: str) -> str:
    if not term.startswith('"'):
        return IRI_TAG if term.startswith("<") else TYPED_TAG
    suffix = term[term.rfind('"') + 1 :]
    return TYPED_TAG if suffix.startswith("^") else suffix[1:]


def _decode(table: Path, decoded: Path, is_tagged: bool) -> None:
    with table.open(encoding="utf-8", newline="\n") as lines, decoded.open("wb") as chunks:
        width = lines.readline().count("\t") + 1
        while chunk := lines.readlines(_CHUNK_BYTES):
            terms = "".join(chunk).replace("\n", "\t").split("\t")[:-1]
            columns = [list(map(_value, terms[column::width])) for column in range(width)]
            if is_tagged:
                columns.append(list(map(_tag, terms[width - 1 :: width])))
            chunks.write(orjson.dumps(columns, option=orjson.OPT_APPEND_NEWLINE))
    table.unlink()


class Answers:
    """Runs the queries into files, which is several times faster than reading solutions in Python.

    The files are TSV, because Oxigraph's CSV leaves an IRI with a comma unquoted.
    """

    def __init__(self, store: Store, folder: Path, scope: Collection[str] | None = None) -> None:
        self.scope = scope
        self._store, self._folder = store, folder
        self._files: dict[str, Future[Path]] = {}

    def start(self, pool: ThreadPoolExecutor, without: Collection[str] = ()) -> None:
        """Begin every query but those named, which then have no answers."""
        self._files = {name: pool.submit(self._run, name) for name in QUERIES if name not in without}

    def _query(self, name: str) -> str:
        if name == "facts" and self.scope is None:
            found = (row[0].value for row in self._store.query(_query_text("properties")))  # type: ignore[union-attr]
            unread = [iri for iri in found if iri not in _read_properties() and _is_about_entities(iri)]
            return _bound(name, [("property", unread)])
        if self.scope is None or name == "superclasses":
            return _query_text(name)
        read = ", ".join(f"<{iri}>" for iri in _read_properties())
        return _scoped(name, self.scope, f"FILTER(?property NOT IN ({read}))" if name == "facts" else "")

    def _run(self, name: str) -> Path:
        table, decoded = self._folder / f"{name}.tsv", self._folder / f"{name}.jsonl"
        self._store.query(self._query(name), prefixes=PREFIXES).serialize(table, QueryResultsFormat.TSV)  # type: ignore[arg-type]
        _decode(table, decoded, name in _TAGGED)
        return decoded

    def columns(self, name: str) -> Iterator[Columns]:
        """Yield a query's solutions in chunks, a list for each variable."""
        if name in self._files:
            with self._files[name].result().open("rb") as chunks:
                yield from map(orjson.loads, chunks)

    def rows(self, name: str) -> Iterator[tuple[str, ...]]:
        """Yield a query's solutions."""
        for columns in self.columns(name):
            yield from zip(*columns, strict=True)


def _is_about_entities(iri: str) -> bool:
    lexical = (
        BASE,
        *(PREFIXES[prefix] for prefix in ("ontolex", "lexinfo", "lime", "marl", "nif", "itsrdf")),
    )
    return iri == f"{LL}contextWords" or not iri.startswith(lexical)

"""Get every row of a pattern from a SPARQL endpoint, even one that cuts its answers without saying so."""

import json
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

from pyoxigraph import Literal
from SPARQLWrapper import JSON, POST, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import SPARQLWrapperException

from lodlink.core.errors import InputError, RemoteError
from lodlink.core.rdf_syntax import one_line
from lodlink.kb.remote.backoff import (
    TRANSIENT_STATUSES,
    USER_AGENT,
    TransientError,
    check_address,
    with_backoff,
)

PAGE_ROWS = 10_000
TIME_LIMIT_S = 180

Row = dict[str, dict[str, str]]
"""Terms by variable, as in the JSON results format."""


class Endpoint:
    """A remote SPARQL endpoint."""

    def __init__(self, url: str, graphs: Sequence[str] = (), page_rows: int = PAGE_ROWS) -> None:
        check_address(url)
        if page_rows < 2:
            raise InputError("--page-size must be at least 2")
        self.url = url
        self.graphs = graphs
        self.page_rows = page_rows
        self._has_answered = False
        self._client = SPARQLWrapper(url, returnFormat=JSON, agent=USER_AGENT)
        self._client.setMethod(POST)
        self._client.setOnlyConneg(True)
        self._client.setTimeout(TIME_LIMIT_S)
        for graph in graphs:
            self._client.addParameter("default-graph-uri", graph)

    def rows(self, variables: Sequence[str], pattern: str) -> list[Row]:
        """Return the distinct rows of a pattern, as many as the endpoint counts, or raise `RemoteError`."""
        names = " ".join(f"?{variable}" for variable in variables)
        query = f"SELECT DISTINCT {names} WHERE {{ {pattern} }}"
        expected = self._count(query)
        if expected <= self.page_rows and len(rows := self._select(query) if expected else []) == expected:
            return rows
        spellings = ', " ", '.join(f"STR(?{variable})" for variable in variables)
        # An IRI is a cheap key. A hash is short, and safe where a server compares text unlike it sorts it.
        keys = [spellings] if len(variables) == 1 else []
        for key in [*keys, f"MD5(CONCAT({spellings}))"]:
            if len(rows := self._paged(names, pattern, key, expected)) >= expected:
                return rows
        raise RemoteError(f"{self.url} counts {expected:,} rows but gives {len(rows):,}: it cuts its answers")

    def _count(self, query: str) -> int:
        rows = self._select(f"SELECT (COUNT(*) AS ?count) WHERE {{ {{ {query} }} }}")
        try:
            return int(rows[0]["count"]["value"]) if rows else 0
        except (KeyError, TypeError, ValueError):
            raise RemoteError(f"{self.url} did not answer a count with a number") from None

    def _paged(self, names: str, pattern: str, key: str, expected: int) -> list[Row]:
        """Page by key, since Virtuoso refuses large offsets. Pages overlap, since rows may share a key."""
        found: dict[str, Row] = {}
        condition = ""
        while len(found) < expected:
            page = self._select(
                f"SELECT DISTINCT {names} ({key} AS ?key) WHERE {{ {pattern} {condition} }} "
                f"ORDER BY ?key LIMIT {self.page_rows}"
            )
            before = len(found)
            found.update((repr(row), row) for row in page)
            if len(found) == before or "key" not in page[-1]:
                break
            condition = f"FILTER({key} >= {Literal(page[-1]['key']['value'])})"
        return list(found.values())

    def _select(self, query: str) -> list[Row]:
        return with_backoff(lambda: self._ask(query))

    def _ask(self, query: str) -> list[Row]:
        self._client.setQuery(query)
        try:
            with self._client.query().response as response:
                self._has_answered = True
                # Virtuoso answers 200 with whatever it had found when its time ran out.
                if response.status == 206 or response.headers.get("X-SQL-State") == "S1TAT":
                    raise TransientError(f"{self.url} ran out of time and gave a partial answer")
                return self._bindings(response.read())
        except SPARQLWrapperException as error:
            reason = one_line(" ".join(str(error).split()))
            raise RemoteError(f"{self.url} refused a query: {reason}") from None
        except HTTPError as error:
            message = f"{self.url} answered {error.code} {error.reason}"
            if error.code in TRANSIENT_STATUSES:
                raise TransientError(message, error.headers.get("Retry-After")) from None
            raise RemoteError(message) from None
        except (OSError, HTTPException, UnicodeError) as error:
            kind = TransientError if self._has_answered else RemoteError
            raise kind(f"Cannot reach {self.url}: {getattr(error, 'reason', error)}") from None

    def _bindings(self, body: bytes) -> list[Row]:
        try:
            rows: list[Any] = json.loads(body, strict=False)["results"]["bindings"]
            if all(isinstance(term["value"], str) and term["type"] for row in rows for term in row.values()):
                return rows
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        raise RemoteError(f"{self.url} did not answer with SPARQL results: is it an endpoint's address?")

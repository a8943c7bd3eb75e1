"""The overview of the kept documents that the caller may read."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from math import ceil
from typing import Any, NamedTuple

from pyoxigraph import NamedNode

from lodlink.ontology.iri import NIL_NAMESPACE
from lodlink.server.linked.terms import number_in
from lodlink.server.linked.view import Summary, View
from lodlink.server.pages import documents
from lodlink.server.pages.rendering import page_number
from lodlink.server.pages.timeline import Day, Period, Timeline

DOCUMENTS_PER_PAGE = 20
_SHOWN_ENTITIES = 15

# Oxigraph scans a subquery once and joins it by hash, which is quicker than a look-up for each row.
_OPINION = """OPTIONAL {
    { SELECT * { %s marl:hasOpinion ?opinion } } { SELECT * { ?opinion marl:polarityValue ?value } }
}"""
_DATE = "OPTIONAL { SELECT * { ?context dct:date ?date } }"
_DAY = _DATE + " BIND(SUBSTR(STR(?date), 1, 10) AS ?day)"
_TOTALS = "(COUNT(*) AS ?size) (COUNT(?value) AS ?rated) (SUM(COALESCE(?value, 0)) AS ?sum)"
_DOCUMENTS_BY_DAY = f"""
    SELECT ?day {_TOTALS} FROM %s {{ ?document ll:context ?context {_OPINION % "?context"} {_DAY} }}
    GROUP BY ?day
"""
# Comparing IRIs is slow, so ties are broken only among those that are shown.
_MOST_MENTIONED = f"""
    SELECT ?entity FROM %s {{
      SELECT * {{
        {{ SELECT ?entity (COUNT(*) AS ?size) {{ ?mention itsrdf:taIdentRef ?entity }} GROUP BY ?entity }}
        FILTER(isIRI(?entity) && !STRSTARTS(STR(?entity), "{NIL_NAMESPACE}"))
      }} ORDER BY DESC(?size) LIMIT {_SHOWN_ENTITIES}
    }} ORDER BY DESC(?size) ?entity
"""
_MENTIONS_BY_DAY = f"""
    SELECT ?entity ?day {_TOTALS} (COUNT(DISTINCT ?context) AS ?documents) FROM %s {{
      {{ SELECT * {{ VALUES ?entity {{ %s }} LATERAL {{ ?mention itsrdf:taIdentRef ?entity }} }} }}
      {{ SELECT * {{ ?mention nif:referenceContext ?context }} }}
      {_OPINION % "?mention"} {_DAY}
    }} GROUP BY ?entity ?day
"""
_LATEST = f"""
    SELECT ?document FROM %s {{
      ?document ll:context ?context FILTER(isIRI(?document))
      {_DATE} OPTIONAL {{ SELECT * {{ ?document prov:generatedAtTime ?kept }} }}
    }} ORDER BY DESC(STR(COALESCE(?date, ?kept))) ?document OFFSET %d LIMIT {DOCUMENTS_PER_PAGE}
"""


class Trend(NamedTuple):
    """The count and sentiment of documents, or of an entity's mentions, in total and by period."""

    size: int
    polarity: float | None
    periods: list[Period]


class Mentioned(NamedTuple):
    entity: Summary
    documents: int
    trend: Trend


class Overview(NamedTuple):
    trend: Trend
    unit_name: str
    entities: list[Mentioned]
    latest: list[documents.Heading]
    page: int
    last_page: int


def overview(view: View) -> Overview | None:
    """Return the overview, or None if the caller may read no document."""
    graph = view.dataset.default_graphs[-1]
    rows = view.remembered(_DOCUMENTS_BY_DAY % graph) if isinstance(graph, NamedNode) else []
    if not rows:
        return None
    dates = [day.date for day in _days(rows)]
    timeline = Timeline(min(dates), max(dates)) if len(set(dates)) > 1 else None
    trend = _trend(rows, timeline)
    last = max(1, ceil(trend.size / DOCUMENTS_PER_PAGE))
    page = page_number(last)
    latest = view.remembered(_LATEST % (graph, (page - 1) * DOCUMENTS_PER_PAGE))
    return Overview(
        trend,
        timeline.unit_name if timeline else "",
        _most_mentioned(view, graph, timeline),
        list(filter(None, (documents.heading(view, row["document"]) for row in latest))),
        page,
        last,
    )


def _most_mentioned(view: View, graph: Any, timeline: Timeline | None) -> list[Mentioned]:
    entities = [row["entity"] for row in view.remembered(_MOST_MENTIONED % graph)]
    rows_of = defaultdict(list)
    for row in view.remembered(_MENTIONS_BY_DAY % (graph, " ".join(map(str, entities)))):
        rows_of[row["entity"]].append(row)
    return [
        Mentioned(view.summary(entity), int(_total(rows, "documents")), _trend(rows, timeline))
        for entity in entities
        if (rows := rows_of[entity])
    ]


def _trend(rows: list[dict[str, Any]], timeline: Timeline | None) -> Trend:
    rated = _total(rows, "rated")
    polarity = _total(rows, "sum") / rated if rated else None
    return Trend(int(_total(rows, "size")), polarity, timeline.periods(_days(rows)) if timeline else [])


def _total(rows: list[dict[str, Any]], name: str) -> float:
    return sum(number_in(row[name]) or 0 for row in rows)


def _days(rows: list[dict[str, Any]]) -> list[Day]:
    """Return the rows that have an ISO date. A document may have any text as its date, or none."""
    days = []
    for row in rows:
        with suppress(ValueError):
            day = date.fromisoformat(row["day"].value if row["day"] is not None else "")
            size, rated, total = (_total([row], name) for name in ("size", "rated", "sum"))
            days.append(Day(day, int(size), int(rated), total))
    return days

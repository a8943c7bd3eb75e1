"""Ranks the entities that a cell may stand for: by its name, then by what the row's other cells say."""

from collections import defaultdict
from itertools import islice
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode

from lodlink.server.http import context
from lodlink.server.linked.terms import number_in, term
from lodlink.server.linked.view import View
from lodlink.server.reconcile.identifiers import entity_node, property_node, type_iri
from lodlink.server.reconcile.queries import MOST_CANDIDATES, Hint, Query

SURE_FROM = 0.9
"""The least probability at which a client may accept a candidate unseen."""

# Odds factors. A hint must be able to lift a small town over the capital of the same name.
_AGREES, _CONTRADICTS, _LACKS = 200.0, 0.01, 0.5
_UNTYPED = 0.5
# The weight kept for an entity that the knowledge base does not have.
_LEAST_DOUBT = 0.02
_LEAST_MEANING = 0.05
_MOST_VALUES = 200


class Match(NamedTuple):
    node: NamedNode
    probability: float
    features: dict[str, float]


class _Wish(NamedTuple):
    """The values that a row gives one property. Any of them may fit."""

    predicate: NamedNode
    entities: set[str]
    texts: set[str]


def find_matches(view: View, query: Query) -> list[Match]:
    """Return the candidates of a query, the likeliest first."""
    wishes = _wishes(view, query.hints)
    shares = _by_name(view, query) if query.name else _by_values(view, query, wishes)
    weights, features = {}, {}
    for node, share in shares.items():
        verdicts = [_verdict(view, node, wish) for wish in wishes]
        agreeing, contradicting = verdicts.count(True), verdicts.count(False)
        odds = _AGREES**agreeing * _CONTRADICTS**contradicting * _LACKS ** verdicts.count(None)
        weights[node] = share * odds
        features[node] = {"name": share, "properties_met": agreeing, "properties_missed": contradicting}
    total = sum(weights.values()) + max(1 - sum(shares.values()), _LEAST_DOUBT) * _LACKS ** len(wishes)
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)[: query.limit]
    return [Match(node, weights[node] / total, features[node]) for node in ranked]


def _by_name(view: View, query: Query) -> dict[NamedNode, float]:
    types = list(map(type_iri, query.types))
    lookup = context.service().linker().lookup
    # Always as many, so that a query's limit changes no score.
    found = lookup(query.name, types=types, limit=MOST_CANDIDATES)
    if query.strictness == "all":
        found = [candidate for candidate in found if set(types) <= set(candidate.types)]
    shares = {NamedNode(candidate.iri): candidate.confidence for candidate in found}
    if types and query.strictness == "should":
        untyped = [
            candidate for candidate in lookup(query.name, limit=MOST_CANDIDATES) if not candidate.types
        ]
        rest = 1 - _UNTYPED * sum(candidate.confidence for candidate in untyped)
        shares = {node: share * rest for node, share in shares.items()}
        shares |= {NamedNode(candidate.iri): _UNTYPED * candidate.confidence for candidate in untyped}
    if (node := entity_node(view, query.name)) is not None:
        # A plain word is a name, even if it is also an identifier: "Georgia" must keep its rivals.
        if "_" in query.name or "/resource/" in query.name or ":" in query.name or not (shares or types):
            return {node: 1.0}
        if not types:
            shares.setdefault(node, _LEAST_MEANING)
    # Rounding leaves the rarest candidates nothing, and a hint could not lift them.
    return {node: max(share, 1e-4) for node, share in shares.items()}


def _by_values(view: View, query: Query, wishes: list[_Wish]) -> dict[NamedNode, float]:
    """Find entities by their properties alone, such as a code that identifies them."""
    found: dict[NamedNode, None] = {}
    for wish in wishes:
        texts = [hint.value for hint in query.hints if property_node(hint.property) == wish.predicate]
        values = [
            *map(NamedNode, sorted(wish.entities)),
            *(form for text in texts for form in _literals(text)),
        ]
        for value in values:
            triples = islice(view.triples(None, wish.predicate, value), MOST_CANDIDATES)
            found |= {triple.subject: None for triple in triples if isinstance(triple.subject, NamedNode)}
    fits = all if query.strictness == "all" else any
    types = list(map(type_iri, query.types))
    nodes = list(islice(found, 2 * MOST_CANDIDATES))
    nodes = [node for node in nodes if not types or fits(map(view.classes(node).__contains__, types))]
    return dict.fromkeys(nodes, 1 / max(len(nodes), 1))


def _literals(text: str) -> list[Literal]:
    integer = [Literal(text, datatype=term("xsd:integer"))] if text.isdecimal() else []
    return [Literal(text), Literal(text, language="en"), *integer]


def _wishes(view: View, hints: list[Hint]) -> list[_Wish]:
    hints_of: dict[NamedNode | None, list[Hint]] = defaultdict(list)
    for hint in hints:
        hints_of[property_node(hint.property)].append(hint)
    return [
        _Wish(
            predicate,
            {iri for hint in given for iri in _meanings(view, hint)},
            {hint.value.casefold() for hint in given if not hint.is_entity},
        )
        for predicate, given in hints_of.items()
        if predicate is not None
    ]


def _meanings(view: View, hint: Hint) -> list[str]:
    """Return the entities that a hint's value may be."""
    named = entity_node(view, hint.value)
    iris = [] if named is None else [named.value]
    if not hint.is_entity:
        found = context.service().linker().lookup(hint.value)
        iris += [candidate.iri for candidate in found if candidate.confidence >= _LEAST_MEANING]
    return iris


def _verdict(view: View, node: NamedNode, wish: _Wish) -> bool | None:
    """Say whether an entity has a wished value, or None if it has no value at all."""
    values = [triple.object for triple in islice(view.triples(node, wish.predicate), _MOST_VALUES)]
    return any(_fits(value, wish) for value in values) if values else None


def _fits(value: Any, wish: _Wish) -> bool:
    if isinstance(value, NamedNode):
        return not wish.entities.isdisjoint((value.value, context.service().linker().canonical(value.value)))
    if not isinstance(value, Literal):
        return False
    text, number = value.value.casefold(), number_in(value)
    # A year fits a date in it, and 1e3 fits 1000.
    is_in_year = value.datatype in (term("xsd:date"), term("xsd:dateTime")) and text[:4] in wish.texts
    is_equal = number is not None and any(number == number_in(Literal(given)) for given in wish.texts)
    return text in wish.texts or is_in_year or is_equal

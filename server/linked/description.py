"""The triples around a node, grouped by property, so that a node with very many can be counted and paged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

from pyoxigraph import BlankNode, NamedNode, Triple

from lodlink.ontology.vocab import BASE
from lodlink.server.http import context
from lodlink.server.linked.view import Node, View

OUTGOING_PER_PAGE = 20_000
INCOMING_PER_PAGE = 1_000
# Up to here, reading every triple is quicker than asking a worker to count them.
_HUB_FROM = 400
_SLICES_PER_QUERY = 32


class Group(NamedTuple):
    """The links of one property in one direction."""

    predicate: NamedNode
    is_incoming: bool
    size: int
    values: list[Any] | None
    """None for a hub, whose values are fetched a slice at a time."""


class _Slice(NamedTuple):
    group: Group
    start: int
    stop: int


class Description:
    """What the caller may know about a node. `generated` holds triples of ours that are in no store."""

    def __init__(self, view: View, node: NamedNode, generated: Sequence[Triple] = ()) -> None:
        self.view, self.node = view, node
        self._generated: dict[Any, list[Triple]] = defaultdict(list)
        for triple in generated:
            self._generated[triple.subject].append(triple)
        self.outgoing = _grouped(self.generated(node), is_incoming=False) + self._groups(is_incoming=False)
        self.incoming = self._groups(is_incoming=True)
        # The fragments of a minted IRI are one whole: an entry with its senses, a text with its mentions.
        whole = node.value.partition("#")[0] if node.value.startswith(BASE) else node.value
        self._part_prefix = whole + "#"

    def generated(self, node: Node) -> list[Triple]:
        return self._generated.get(node, [])

    def group(self, predicate: NamedNode, *, is_incoming: bool) -> Group | None:
        groups = self.incoming if is_incoming else self.outgoing
        return next((group for group in groups if group.predicate == predicate), None)

    def values(self, group: Group, start: int, stop: int) -> list[Any]:
        """Return a slice of a group, in an order that holds for as long as the data does."""
        return self._fetch([_Slice(group, start, stop)])[0]

    def first_values(self, groups: list[Group], count: int) -> list[list[Any]]:
        """Return the first few values of each group."""
        return self._fetch([_Slice(group, 0, count) for group in groups])

    @property
    def page_count(self) -> int:
        sizes = (_size(self.outgoing) / OUTGOING_PER_PAGE, _size(self.incoming) / INCOMING_PER_PAGE)
        return max(1, ceil(max(sizes)))

    def page(self, number: int) -> Iterator[Triple]:
        """Yield a page of the description, from 1. Parts and blank nodes come whole with their links."""
        values = []
        for predicate, value in self._slice(self.outgoing, number, OUTGOING_PER_PAGE):
            values.append(value)
            yield Triple(self.node, predicate, value)
        parts: set[Node] = set()
        for part, triples in self.parts(values):
            parts.add(part)
            yield from triples
        for predicate, value in self._slice(self.incoming, number, INCOMING_PER_PAGE):
            if value not in parts and value != self.node:
                yield Triple(value, predicate, self.node)

    def parts(self, values: Iterable[Any]) -> Iterator[tuple[Node, list[Triple]]]:
        """Yield the blank nodes and fragments that some values lead to, each with its own triples."""
        found = [value for value in dict.fromkeys(values) if self.is_part(value)]
        seen = {self.node, *found}
        for part in found:
            triples = [*self.generated(part), *self.view.triples(part)]
            yield part, triples
            for value in [triple.object for triple in triples]:
                if self.is_part(value) and value not in seen:
                    seen.add(value)
                    found.append(value)

    def is_part(self, value: Any) -> bool:
        if isinstance(value, NamedNode) and value != self.node:
            return value.value.startswith(self._part_prefix) or bool(self.generated(value))
        return isinstance(value, BlankNode)

    def _slice(self, groups: list[Group], number: int, size: int) -> Iterator[tuple[NamedNode, Any]]:
        start, stop, slices = (number - 1) * size, number * size, []
        for group in groups:
            if start < group.size and stop > 0:
                slices.append(_Slice(group, max(start, 0), min(stop, group.size)))
            start, stop = start - group.size, stop - group.size
        for (group, _, _), values in zip(slices, self._fetch(slices), strict=True):
            yield from ((group.predicate, value) for value in values)

    def _fetch(self, slices: list[_Slice]) -> list[list[Any]]:
        """Return the values in slices of several groups. The slices of large groups share one query."""
        found = [(group.values or [])[start:stop] for group, start, stop in slices]
        branches = [
            f"{{ SELECT ({place} AS ?place) ?value {{ {self._pattern(group.predicate, group.is_incoming)} }}"
            f" OFFSET {start} LIMIT {stop - start} }}"
            for place, (group, start, stop) in enumerate(slices)
            if group.values is None
        ]
        for first in range(0, len(branches), _SLICES_PER_QUERY):
            union = " UNION ".join(branches[first : first + _SLICES_PER_QUERY])
            for row in context.query(f"SELECT ?place ?value {{ {union} }}"):
                found[int(row["place"].value)].append(row["value"])
        return found

    def _groups(self, *, is_incoming: bool) -> list[Group]:
        matches = self.view.triples(None, None, self.node) if is_incoming else self.view.triples(self.node)
        if len(triples := list(islice(matches, _HUB_FROM))) < _HUB_FROM:
            return _grouped(triples, is_incoming=is_incoming)
        pattern = self._pattern("?predicate", is_incoming)
        # The smallest first, so that the first page shows every kind of link that it can.
        rows = self.view.remembered(
            f"SELECT ?predicate (COUNT(*) AS ?size) {{ {pattern} }} "
            "GROUP BY ?predicate ORDER BY ?size ?predicate"
        )
        return [Group(row["predicate"], is_incoming, int(row["size"].value), None) for row in rows]

    def _pattern(self, predicate: NamedNode | str, is_incoming: bool) -> str:
        return f"?value {predicate} {self.node}" if is_incoming else f"{self.node} {predicate} ?value"


def _grouped(triples: Iterable[Triple], *, is_incoming: bool) -> list[Group]:
    values: dict[NamedNode, list[Any]] = defaultdict(list)
    for triple in triples:
        values[triple.predicate].append(triple.subject if is_incoming else triple.object)
    return [Group(key, is_incoming, len(found), sorted(found, key=str)) for key, found in values.items()]


def _size(groups: list[Group]) -> int:
    return sum(group.size for group in groups)

"""The context in which the second pass scores candidates.

Its members are the entities that the first pass chose with confidence. It also holds their neighbours in
the graph, and the longer names that short ones may refer back to.
"""

from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, Integer, inner, kernel
from lodlink.core.hashing import ABSENT, find, mix, new_table, put
from lodlink.core.tokens import PUNCTUATION, RADIX
from lodlink.linker.index.layout import Graph, Names
from lodlink.linker.index.variants import initials
from lodlink.linker.mentions.spot import CLIPPED, LOOKUPS
from lodlink.linker.ranking.features import PAIR
from lodlink.linker.text.passage import Passage

MOST_MEMBERS = 63
_LEAST_CONFIDENCE = 0.15
_LEAST_SURVIVING = 0.004
_MOST_SURVIVORS = 6
_MOST_WIDENED = 3
_RADIX_INVERSE = np.uint64(pow(RADIX, -1, 1 << 64))

# An entity near the members. Bit n of a mask stands for member n.
NEIGHBOUR = np.dtype([("entity", "i4"), ("member", "i4"), ("links_to", "i8"), ("related_to", "i8")])
# A spot's best entity by the first pass
CHOICE = np.dtype(
    [("entity", "i4"), ("member", "i4"), ("probability", "f4"), ("total", "f4"), ("confidence", "f4")]
)


class Context(NamedTuple):
    choices: Array
    members: Array
    """The entities of the most confident choices."""
    neighbours: Array
    """A hash table. It holds an entity's number, and a member's, plus one."""


@inner
def neighbour_slot(neighbours: Array, entity: Integer) -> int:
    slot = (entity * 0x9E3779B1 >> 12) & (len(neighbours) - 1)
    while neighbours[slot]["entity"] != entity + 1 and neighbours[slot]["entity"] != 0:
        slot = (slot + 1) & (len(neighbours) - 1)
    return int(slot)


@kernel
def choose(spots: Array, pairs: Array, probabilities: Array) -> Array:
    """Return each spot's best pair."""
    choices = np.zeros(len(spots), CHOICE)
    for row in range(len(spots)):
        choices[row]["entity"] = choices[row]["member"] = ABSENT
    for pair in range(len(pairs)):
        choice = choices[pairs[pair]["spot"]]
        choice["total"] += probabilities[pair]
        if probabilities[pair] > choice["probability"]:
            choice["entity"], choice["probability"] = pairs[pair]["entity"], probabilities[pair]
            choice["confidence"] = probabilities[pair] * spots[pairs[pair]["spot"]]["probability"]
    return choices


@kernel
def _gather(choices: Array, order: Array, in_links: Graph, relations: Graph) -> tuple[Array, Array]:
    members, count, edges = np.empty(MOST_MEMBERS, np.int64), 0, 0
    for row in order:
        choice, member = choices[row], 0
        if choice["confidence"] < _LEAST_CONFIDENCE:
            break
        while member < count and members[member] != choice["entity"]:
            member += 1
        if member == count and count < MOST_MEMBERS:
            members[count], count = choice["entity"], count + 1
            edges += 1 + int(
                in_links.rows[choice["entity"]]["length"] + relations.rows[choice["entity"]]["length"]
            )
        if member < count:
            choice["member"] = member
    size = 64
    while size < 2 * edges:
        size *= 2
    neighbours = np.zeros(size, NEIGHBOUR)
    for member in range(count):
        neighbour = neighbours[neighbour_slot(neighbours, members[member])]
        neighbour["entity"], neighbour["member"] = members[member] + 1, member + 1
        for is_relation, graph in ((False, in_links), (True, relations)):
            place = graph.rows[members[member]]
            for position in range(place["start"], place["start"] + place["length"]):
                entity = np.int64(graph.entries[position]["entity"])
                neighbour = neighbours[neighbour_slot(neighbours, entity)]
                neighbour["entity"] = entity + 1
                neighbour["related_to"] |= is_relation << member
                neighbour["links_to"] |= (not is_relation) << member
    return members[:count], neighbours


def gather_context(choices: Array, in_links: Graph, relations: Graph) -> Context:
    """Make a context of the most confident choices, and of the entities that link or relate to them."""
    return Context(
        choices, *_gather(choices, (-choices["confidence"]).argsort(kind="stable"), in_links, relations)
    )


@kernel
def find_antecedents(spots: Array, choices: Array, passage: Passage) -> Array:
    """Return for each spot a longer name in the passage that it begins, ends or abbreviates, or `ABSENT`."""
    tokens, table = passage.tokens, new_table(8 * len(spots))
    for row in range(len(spots)):
        spot = spots[row]
        if spot["words"] < 2 or spot["probability"] < 0.4:
            continue
        for part in range(7):
            first, last = spot["first"], spot["last"]
            if part < 3:
                last = first + part
            elif part < 6:
                first = last - (part - 3)
            if first < spot["first"] or last > spot["last"] or tokens[last]["shape"] == PUNCTUATION:
                continue
            letters = np.uint64(0)
            for position in range(first, last + 1):
                letters = letters * tokens[position]["power"] + tokens[position]["letters"]
            if part == 6:
                letters = initials(tokens, first, last)[0]
            key = mix(letters, np.uint64(0))
            rival = find(table, key)
            is_better = (
                rival == ABSENT
                or spot["probability"] + choices[row]["confidence"]
                > 0.2 + spots[rival]["probability"] + choices[rival]["confidence"]
            )
            if letters != spot["letters"] and is_better:
                put(table, key, row)
    antecedents = np.empty(len(spots), np.int64)
    for row in range(len(spots)):
        spot = spots[row]
        longer = find(table, mix(spot["letters"], np.uint64(0)))
        final = tokens[spot["last"]]
        if (
            longer == ABSENT
            and spot["first"] == spot["last"]
            and passage.points[final["end"] - 1] == ord("s")
        ):
            # The genitive "Merkels", the plural "Yankees".
            longer = find(table, mix((spot["letters"] - np.uint64(ord("s"))) * _RADIX_INVERSE, np.uint64(0)))
        overlaps = (
            longer != ABSENT
            and spots[longer]["first"] <= spot["last"]
            and spots[longer]["last"] >= spot["first"]
        )
        antecedents[row] = ABSENT if overlaps else longer
    return antecedents


@inner
def _add(widened: Array, first: int, count: int, row: int, entity: Integer) -> int:
    for pair in range(first, count):
        if widened[pair]["entity"] == entity:
            return count
    widened[count]["spot"], widened[count]["entity"] = row, entity
    return count + int(entity != ABSENT)


@kernel
def widen(
    spots: Array,
    pairs: Array,
    bounds: Array,
    probabilities: Array,
    context: Context,
    antecedents: Array,
    projected: Array,
    names: Names,
    keep_all: bool,
) -> tuple[Array, Array, Array]:
    """Return the pairs for the second pass, each one's pair in the first or `ABSENT`, and those without one.

    They are the likely ones so far, the entity of a longer name, the `projected` pairs, and namesakes that
    are members or their neighbours.
    """
    size = len(pairs) + len(projected) + len(spots) * (_MOST_WIDENED + 2)
    widened, earlier_pairs, count = np.empty(size, PAIR), np.full(size, ABSENT, np.int64), 0
    added, new = np.empty(size, PAIR), 0
    for row in range(len(spots)):
        first = count
        for pair in range(bounds[row], bounds[row + 1]):
            better = 0
            for rival in range(bounds[row], bounds[row + 1]):
                better += probabilities[rival] > probabilities[pair]
            if (
                keep_all
                or better == 0
                or (better < _MOST_SURVIVORS and probabilities[pair] >= _LEAST_SURVIVING)
            ):
                count = _add(widened, first, count, row, np.int64(pairs[pair]["entity"]))
        if antecedents[row] != ABSENT:
            count = _add(widened, first, count, row, np.int64(context.choices[antecedents[row]]["entity"]))
        for pair in range(len(projected)):
            if projected[pair]["spot"] == row:
                count = _add(widened, first, count, row, np.int64(projected[pair]["entity"]))
        most, own = count + _MOST_WIDENED, context.choices[row]["member"]
        others = ~(1 << own) if own != ABSENT else -1
        for lookup in range(LOOKUPS):
            if (
                lookup == CLIPPED
                or spots[row]["rows"][lookup] == ABSENT
                or context.choices[row]["probability"] > 0.97
            ):
                continue
            place = names.rows[spots[row]["rows"][lookup]]
            for position in range(place["start"], place["start"] + place["length"]):
                entity = np.int64(names.entries[position]["entity"])
                neighbour = context.neighbours[neighbour_slot(context.neighbours, entity)]
                if count < most and (
                    neighbour["member"] or (neighbour["related_to"] | neighbour["links_to"]) & others
                ):
                    count = _add(widened, first, count, row, entity)
        for pair in range(first, count):
            for earlier in range(bounds[row], bounds[row + 1]):
                if pairs[earlier]["entity"] == widened[pair]["entity"]:
                    earlier_pairs[pair] = earlier
            added[new] = widened[pair]
            new += earlier_pairs[pair] == ABSENT
    return widened[:count], earlier_pairs[:count], added[:new]

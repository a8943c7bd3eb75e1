"""The scores that compare a candidate with the rest of the passage: relatedness, structure, coreference."""

import numpy as np

from lodlink.core.compiled import Array, Integer, Struct, inner, loop, step
from lodlink.core.hashing import ABSENT, find, mix, new_table, put
from lodlink.linker.index.layout import TOPICS, Graph
from lodlink.linker.index.variants import PERSON
from lodlink.linker.mentions.spot import SPOTTED
from lodlink.linker.ranking.context import MOST_MEMBERS, Context, neighbour_slot
from lodlink.linker.ranking.textual import normalise, topic_cosine

# What ties an entity to a member of the context
_RELATEDNESS, _DIRECT, _INDIRECT, _LINKED = range(4)
_NEAR_CHARACTERS = 40.0
# The lowest set bit of a mask, by de Bruijn multiplication.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_BIT_OF = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(64)])


@loop
def milne_witten(first: float, second: float, shared: float, pages: float) -> float:
    """Return 1 less Milne and Witten's distance between entities with these numbers of in-links."""
    if shared <= 0:
        return 0.0
    smaller, larger = min(first, second), max(first, second)
    distance = np.log(larger / min(shared, smaller)) / np.log(max(pages, 2 * larger) / smaller)
    return float(max(1 - distance, 0.0))


@inner
def _count_bits(ties: Array, kind: int, mask: int) -> None:
    while mask:
        ties[kind, _BIT_OF[(mask & -mask) * _DE_BRUIJN >> 58 & 63]] += 1
        mask &= mask - 1


@inner
def _count_shared(
    ties: Array, shared: int, direct: int, place: Struct, edges: Array, neighbours: Array
) -> None:
    """Count for each member the edges of a row that lead to a neighbour of it, and to itself."""
    for position in range(place["start"], place["start"] + place["length"]):
        neighbour = neighbours[neighbour_slot(neighbours, np.int64(edges[position]["entity"]))]
        _count_bits(
            ties, shared, neighbour["links_to"] if shared == _RELATEDNESS else neighbour["related_to"]
        )
        if neighbour["member"]:
            ties[direct, neighbour["member"] - 1] += 1


@inner
def _tie(
    ties: Array, entity: Integer, context: Context, entities: Array, in_links: Graph, relations: Graph
) -> None:
    """Measure how an entity is tied to each member."""
    neighbours = context.neighbours
    place = in_links.rows[entity]
    _count_shared(ties, _RELATEDNESS, _LINKED, place, in_links.entries, neighbours)
    own_links = float(entities[entity]["in_links"])
    for member in range(len(context.members)):
        if ties[_RELATEDNESS, member]:
            links = float(entities[context.members[member]]["in_links"])
            # Hubs keep a sample of their in-links, so the overlap seen is that share of the true one.
            share = min(
                place["length"] / own_links, in_links.rows[context.members[member]]["length"] / links, 1.0
            )
            ties[_RELATEDNESS, member] = milne_witten(
                own_links, links, ties[_RELATEDNESS, member] / share, float(len(entities))
            )
    _count_shared(ties, _INDIRECT, _DIRECT, relations.rows[entity], relations.entries, neighbours)
    itself = neighbours[neighbour_slot(neighbours, entity)]
    _count_bits(ties, _LINKED, itself["links_to"])
    for member in range(len(context.members)):
        ties[_DIRECT, member] = max(ties[_DIRECT, member], itself["related_to"] >> member & 1)


@inner
def _weigh_members(weights: Array, row: Integer, spots: Array, choices: Array, member_spots: Array) -> None:
    """Weigh each member from a spot: by confidence, by that and nearness, and by 1 / distance."""
    weights[:] = 0
    spot = spots[row]
    for other in member_spots:
        distance = max(spots[other]["start"] - spot["end"], spot["start"] - spots[other]["end"])
        if distance >= 0 and spots[other]["letters"] != spot["letters"]:
            member, confidence = choices[other]["member"], choices[other]["confidence"]
            weights[0, member] = max(weights[0, member], confidence)
            weights[1, member] = max(weights[1, member], confidence / (1 + distance / _NEAR_CHARACTERS))
            weights[2, member] += 1 / max(distance, 1)


@step
def score_coherence(
    scores: Array,
    pairs: Array,
    spots: Array,
    context: Context,
    entities: Array,
    in_links: Graph,
    relations: Graph,
    topics: Array,
) -> None:
    """Fill in relatedness, the structural score, and the fit of class and topic to the members'."""
    members, choices = context.members, context.choices
    member_spots, count = np.empty(len(spots), np.int64), 0
    centre, others = np.zeros(TOPICS, np.float32), np.empty(TOPICS, np.float32)
    for row in range(len(spots)):
        member_spots[count] = row
        count += choices[row]["member"] != ABSENT
    for member in members:
        for topic in range(TOPICS):
            centre[topic] += topics[member, topic]
    known, all_ties = new_table(len(pairs)), np.empty((len(pairs), 4, len(members)), np.float32)
    weights = np.empty((3, MOST_MEMBERS), np.float32)
    for pair in range(len(pairs)):
        score, row, entity = scores[pair], pairs[pair]["spot"], np.int64(pairs[pair]["entity"])
        if pair == 0 or row != pairs[pair - 1]["spot"]:
            _weigh_members(weights, np.int64(row), spots, choices, member_spots[:count])
            for topic in range(TOPICS):
                others[topic] = (
                    centre[topic] - (choices[row]["member"] != ABSENT) * topics[choices[row]["entity"], topic]
                )
            normalise(others)
        key = mix(np.uint64(entity), np.uint64(0))
        if find(known, key) == ABSENT:
            put(known, key, pair)
            all_ties[pair] = 0
            _tie(all_ties[pair], entity, context, entities, in_links, relations)
        ties, record = all_ties[find(known, key)], entities[entity]
        total = near_total = 1e-6
        for member in range(len(members)):
            weight, near = weights[0, member], weights[1, member]
            if members[member] == entity:
                score["elsewhere"] = weight
                continue
            total, near_total = total + weight, near_total + near
            relatedness, direct, indirect = (
                ties[_RELATEDNESS, member],
                ties[_DIRECT, member],
                ties[_INDIRECT, member],
            )
            score["relatedness"] += weight * relatedness
            score["near_relatedness"] += near * relatedness
            score["best_relatedness"] = max(score["best_relatedness"], weight * relatedness)
            score["page_links"] += weight * ties[_LINKED, member]
            # YODIE weighs a relation by the inverse square of its degrees of separation.
            score["structural"] += (direct + indirect / 4) * weights[2, member]
            score["direct_relations"] += weight * min(direct, 1)
            score["near_relations"] += near * min(direct, 1)
            score["indirect_relations"] += weight * indirect / (2 + indirect)
            other = entities[members[member]]
            score["class_share"] += weight * (other["coarse"] == record["coarse"])
            score["neighbour_class"] += near * near * (other["coarse"] == record["coarse"])
            score["type_share"] += weight * (
                other["types"]["start"] == record["types"]["start"] and record["coarse"] > 0
            )
        score["relatedness"] /= total
        score["near_relatedness"] /= near_total
        score["class_share"] /= total
        score["type_share"] /= total
        score["indirect_relations"] /= total
        score["structural"], score["page_links"] = (
            np.log1p(score["structural"]),
            np.log1p(score["page_links"]),
        )
        score["direct_relations"], score["near_relations"] = (
            np.log1p(score["direct_relations"]),
            np.log1p(score["near_relations"]),
        )
        score["neighbour_class"], score["context_size"] = np.log1p(score["neighbour_class"]), np.log1p(total)
        score["context_topic"] = topic_cosine(others, topics, entity)


@inner
def _log_odds(probability: float) -> float:
    return float(np.log((probability + 1e-3) / (1.001 - probability)))


@step
def score_agreement(
    scores: Array,
    pairs: Array,
    earlier_pairs: Array,
    probabilities: Array,
    spots: Array,
    choices: Array,
    antecedents: Array,
) -> None:
    """Fill in what the tagger and the first pass said of the pair, its rivals and its name elsewhere."""
    groups, sums = new_table(len(spots) + len(pairs)), np.zeros((len(spots) + len(pairs), 2), np.float32)
    overlaps = np.zeros(len(spots), np.float32)
    for row in range(len(spots)):
        key = mix(spots[row]["letters"], np.uint64(0))
        if find(groups, key) == ABSENT:
            put(groups, key, row)
        sums[find(groups, key), 0] += 1
        sums[find(groups, key), 1] += spots[row]["probability"]
        for other in range(row + 1, len(spots)):
            if spots[other]["first"] > spots[row]["last"]:
                break
            overlaps[row] = max(
                overlaps[row], spots[other]["probability"] * (0.5 + choices[other]["probability"] / 2)
            )
            overlaps[other] = max(
                overlaps[other], spots[row]["probability"] * (0.5 + choices[row]["probability"] / 2)
            )
    for pair in range(len(pairs)):
        scores[pair]["first_pass"] = (
            probabilities[earlier_pairs[pair]] if earlier_pairs[pair] != ABSENT else 0
        )
        key = mix(spots[pairs[pair]["spot"]]["letters"], np.uint64(pairs[pair]["entity"] + 1))
        if find(groups, key) == ABSENT:
            put(groups, key, len(spots) + pair)
        sums[find(groups, key), 1] += scores[pair]["first_pass"]
    for pair in range(len(pairs)):
        score, row = scores[pair], pairs[pair]["spot"]
        spot = spots[row]
        group = find(groups, mix(spot["letters"], np.uint64(0)))
        score["is_widened"], score["is_given"] = earlier_pairs[pair] == ABSENT, spot["reason"] != SPOTTED
        score["first_odds"], score["first_total"] = _log_odds(score["first_pass"]), choices[row]["total"]
        score["first_mean"] = (
            sums[find(groups, mix(spot["letters"], np.uint64(pairs[pair]["entity"] + 1))), 1] / sums[group, 0]
        )
        score["mention"], score["mention_odds"] = spot["probability"], _log_odds(spot["probability"])
        score["mention_mean"], score["repeats"] = (
            sums[group, 1] / sums[group, 0],
            np.log(min(sums[group, 0], 12)),
        )
        score["overlap"] = 0 if spot["reason"] != SPOTTED else overlaps[row]
        if antecedents[row] != ABSENT:
            longer, choice = spots[antecedents[row]], choices[antecedents[row]]
            score["coreference"] = choice["probability"] * (choice["entity"] == pairs[pair]["entity"])
            score["longer_name"], score["longer_person"] = (
                longer["probability"],
                longer["probability"] * longer["classes"][PERSON],
            )
            score["longer_unknown"] = score["longer_person"] * max(1 - choice["total"], 0)

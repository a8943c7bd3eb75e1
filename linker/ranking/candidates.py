"""A spot's candidate entities, and the scores that come from its name alone."""

import numpy as np

from lodlink.core.compiled import Array, Struct, inner, kernel, prefetch, step
from lodlink.core.hashing import ABSENT
from lodlink.core.tokens import IN_TAG
from lodlink.linker.index import layout
from lodlink.linker.index.layout import Names
from lodlink.linker.mentions.dictionary import LEAST_SOUND_SIMILARITY, prefetch_spellings, sound_similarity
from lodlink.linker.mentions.spot import CLIPPED, LOOKUPS, SOUNDED
from lodlink.linker.ranking import features
from lodlink.linker.ranking.features import PAIR
from lodlink.linker.text import keys
from lodlink.linker.text.passage import ENGLISH_KEY, Passage
from lodlink.linker.text.similarity import set_pattern, similarity
from lodlink.ontology.classes import COARSE_CLASSES

CANDIDATES = 10
_SCANNED = 48
# A candidate whose prior is less than this share of the best one's is dropped.
# The second pass takes it back if the context speaks for it.
_LEAST_PRIOR_RATIO = 0.002
# By lookup: a name in the text's own language is the best evidence, and one that was cut the worst.
_TRUST = np.array([1.0, 4.0, 1.0, 0.05, 0.5], np.float32)
_CLASSES = len(COARSE_CLASSES)


@inner
def _class_fit(spot: Struct, coarse: int) -> float:
    return float(spot["classes"][coarse]) if coarse else 0.25


@inner
def _fits_case(spot: Struct, entry: Struct) -> bool:
    return bool(entry["case"] == spot["case"] or (spot["is_miscased"] and entry["case"] != layout.LOWER_CASE))


@kernel
def propose(
    spots: Array, passage: Passage, names: Names, entities: Array, strings: Array, most: int
) -> Array:
    """Return each spot's best candidates by a prior: the name's weight, letter case and class fit."""
    pairs, priors = np.empty(len(spots) * most, PAIR), np.empty(most, np.float32)
    buffer, masks = np.empty(keys.LONGEST_SPELLING, np.int32), np.empty(128, np.int64)
    count = length = 0
    for row in range(len(spots)):
        spot, size = spots[row], 0
        for lookup in range(LOOKUPS):
            if spot["rows"][lookup] == ABSENT:
                continue
            if lookup == SOUNDED:
                length = keys.spell(passage.points, spot["start"], spot["end"], passage.letters, buffer)
                set_pattern(masks, buffer, length)
            place = names.rows[spot["rows"][lookup]]
            if lookup == SOUNDED:
                prefetch_spellings(
                    names.entries[place["start"] :][: min(place["length"], _SCANNED)], entities, strings
                )
            for position in range(
                place["start"], place["start"] + min(np.int64(place["length"]), max(_SCANNED, most))
            ):
                entry = names.entries[position]
                value = entry["weight"] * _TRUST[lookup] * (0.03 + _class_fit(spot, entry["coarse"]))
                if lookup == SOUNDED:
                    likeness = sound_similarity(masks, length, entry, entities, strings)
                    value *= likeness**8 * (likeness >= LEAST_SOUND_SIMILARITY)
                elif not _fits_case(spot, entry):
                    value *= 0.5
                if value <= 0 or (size == most and value <= priors[most - 1]):
                    continue
                slot = 0
                while slot < size and pairs[count + slot]["entity"] != entry["entity"]:
                    slot += 1
                if slot < size and priors[slot] >= value:
                    continue
                size = min(max(size, slot + 1), most)
                slot = min(slot, most - 1)
                while slot and priors[slot - 1] < value:
                    pairs[count + slot]["entity"], priors[slot] = (
                        pairs[count + slot - 1]["entity"],
                        priors[slot - 1],
                    )
                    slot -= 1
                pairs[count + slot]["entity"], priors[slot] = entry["entity"], value
        while size > 1 and priors[size - 1] < _LEAST_PRIOR_RATIO * priors[0]:
            size -= 1
        for slot in range(size):
            pairs[count + slot]["spot"] = row
            prefetch(entities, pairs[count + slot]["entity"])
        count += size
    return pairs[:count]


@inner
def score_names(
    scores: Array, matrix: Array, pairs: Array, bounds: Array, spots: Array, names: Names
) -> None:
    """Fill in commonness, link probability, and how each entity came by the name."""
    for row in range(len(spots)):
        spot, first, end = spots[row], bounds[row], bounds[row + 1]
        total = case_total = weights = entries = 0.0
        has_label = False
        for lookup in range(LOOKUPS * (end > first)):
            if spot["rows"][lookup] == ABSENT:
                continue
            place = names.rows[spot["rows"][lookup]]
            entries += place["length"] * _TRUST[lookup]
            # Counts of a shortened or merely similar name are kept apart, unless there are no others.
            counts = lookup < CLIPPED or weights == 0
            for position in range(place["start"], place["start"] + place["length"]):
                entry = names.entries[position]
                is_same_case, count, weight = (
                    _fits_case(spot, entry),
                    entry["count"] * (counts or entry["kinds"] & layout.OWN != 0),
                    entry["weight"] * _TRUST[lookup],
                )
                total, case_total, weights = (
                    total + count,
                    case_total + count * is_same_case,
                    weights + weight,
                )
                has_label |= lookup < CLIPPED and entry["kinds"] & layout.LABEL != 0
                for pair in range(first, end):
                    if pairs[pair]["entity"] != entry["entity"]:
                        continue
                    score = scores[pair]
                    if score["weight_share"] == 0:
                        score["length_difference"] = (
                            min(abs(float(entry["length"]) - float(spot["length"])), 6) / 3
                        )
                    if lookup < CLIPPED or score["weight_share"] == 0:
                        for bit in range(layout.KIND_BITS):
                            matrix[pair, features.BY_KIND + bit] = max(
                                matrix[pair, features.BY_KIND + bit], entry["kinds"] >> bit & 1
                            )
                    matrix[pair, features.VIA_LOOKUP + lookup] = 1
                    score["count"] += count
                    score["case_commonness"] += count * is_same_case
                    score["weight_share"] += weight
                    score["same_case"] = max(score["same_case"], is_same_case)
                    score["same_words"] = max(score["same_words"], entry["words"] == spot["words"])
        for pair in range(first, end):
            score = scores[pair]
            score["commonness"] = score["count"] / total if total else 0
            score["case_commonness"] = score["case_commonness"] / case_total if case_total else 0
            score["weight_share"] = score["weight_share"] / weights if weights else 0
            score["link_probability"] = min(spot["linked"] / spot["seen"], 1) if spot["seen"] else 0
            score["count"], score["name_total"] = np.log1p(score["count"]), np.log1p(total)
            score["rivals"], score["name_is_label"] = np.log1p(entries), has_label


@step
def score_entities(
    scores: Array,
    matrix: Array,
    pairs: Array,
    spots: Array,
    passage: Passage,
    entities: Array,
    strings: Array,
    evidence: Array,
) -> None:
    """Fill in URI frequency, string similarity, class awareness, and what describes the spot and the text."""
    buffer, masks = np.empty(keys.LONGEST_SPELLING, np.int32), np.empty(128, np.int64)
    text_length, length = np.log1p(min(len(passage.tokens), 400)), 0
    for pair in range(len(pairs)):
        score, spot, entity = scores[pair], spots[pairs[pair]["spot"]], entities[pairs[pair]["entity"]]
        if pair == 0 or pairs[pair]["spot"] != pairs[pair - 1]["spot"]:
            length = keys.spell(passage.points, spot["start"], spot["end"], passage.letters, buffer)
            set_pattern(masks, buffer, length)
        score["string_similarity"] = similarity(masks, length, strings, entity["spelling"], False)
        score["containment"] = similarity(masks, length, strings, entity["spelling"], True)
        score["uri_frequency"], score["degree"] = np.log1p(entity["popularity"]), np.log1p(entity["degree"])
        score["name_count"] = np.log1p(np.float32(min(entity["names"], 60)))
        score["class_fit"] = _class_fit(spot, entity["coarse"])
        for coarse in range(1, _CLASSES):
            matrix[pair, features.SUGGESTS + coarse - 1] = spot["classes"][coarse]
        matrix[pair, features.IS_CLASS + entity["coarse"]] = 1
        score["is_qualified"] = entity["flags"] & layout.IS_QUALIFIED != 0
        score["is_list"], score["is_local"] = (
            entity["flags"] & layout.IS_LIST != 0,
            entity["flags"] & layout.IS_LOCAL != 0,
        )
        score["words"], score["letters"] = min(spot["words"], 4), min(spot["length"], 12) / 4
        score["lower_case"], score["upper_case"] = (
            spot["case"] == layout.LOWER_CASE,
            spot["case"] == layout.UPPER_CASE,
        )
        score["in_tag"] = passage.tokens[spot["first"]]["flags"] & IN_TAG != 0
        score["text_length"], score["is_foreign"] = text_length, passage.language != ENGLISH_KEY
        score["has_counts"], score["has_links"], score["is_small"] = evidence[0], evidence[1], evidence[2]

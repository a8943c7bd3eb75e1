"""The compiled loops that find a text's opinion words and add them up for it and for its mentions."""

import numpy as np

from lodlink.core.compiled import Array, Struct, inner, kernel, step
from lodlink.core.hashing import ABSENT
from lodlink.lexicon_rdf.sentiment.hits import HIT, MENTION, find_hits
from lodlink.lexicon_rdf.sentiment.phrases import ALTERNATIVE, CONTRAST, INTENSIFIER, NEGATOR, SHIFTER

REASON = np.dtype([("owner", "i4"), ("start", "i4"), ("end", "i4"), ("polarity", "f8")])
RATING = np.dtype(
    [
        ("listed", "f4"),
        ("polarity", "f4"),  # after negators and intensifiers
        ("start", "i4"),  # of its phrase in the text, with those cues
        ("end", "i4"),
        ("is_hidden", "?"),  # the model is not shown the word
        ("stand_in", "u1"),  # or it is shown this one of `STAND_INS`, counted from 1
    ],
    align=True,
)
"""What the lexicon tells a model about a token."""
STAND_INS = ("good", "great", "bad", "terrible")
"""A model reads a word that a user rated anew as the plain word of that rating, in any language."""
_MILD, _STRONG = 0.25, 1.1

_NEGATED = -0.6
"""'Not good' is milder than 'bad'."""
_INTENSIFIER_REACH = _ALTERNATIVE_REACH = 2
_STRONGEST_RATING = 2.0
_BEFORE_CONTRAST, _AFTER_CONTRAST = 0.6, 1.4
_NEGATIVE_WEIGHT = 1.4
"""Readers weigh a bad word more than an equally good one."""
_SATURATION = 6.0
"""A sum s becomes s / sqrt(s² + this), so that one typical word gives 0.38."""
_PASSAGE_TOKENS = 50
"""A longer text is scored by its average passage, or every long text would reach 1 or -1."""
_MENTION_REACH, _HALF_WEIGHT_DISTANCE = 30, 12.0


@kernel
def score_text(
    tokens: Array, spans: Array, table: Array, phrases: Array, word_table: Array, words: Array, explain: bool
) -> tuple[Array, Array, Array]:
    """Return the sum of the text's words, then of each mention's. `spans` is start, end, start, end...

    Also return, with `explain`, a `REASON` for each word of each sum, and a `RATING` for each token.
    """
    hits = np.empty(len(tokens), HIT)
    hits = hits[: find_hits(hits, tokens, spans, table, phrases, word_table, words)]
    _apply_cues(hits, phrases)
    _mark_topics(hits)
    sums = np.zeros(len(spans) // 2 + 1)
    reasons = np.empty(len(hits) + len(spans) * _MENTION_REACH if explain else 0, REASON)
    count, passages = 0, max(1.0, len(tokens) / _PASSAGE_TOKENS)
    for position in range(len(hits)):
        # A word counts for the text; a mention gathers the words around it.
        hit = hits[position]
        owner, reach = (hit["phrase"] + 1, _MENTION_REACH) if hit["role"] == MENTION else (0, 0)
        for other in range(max(0, position - reach), min(len(hits), position + reach + 1)):
            word = hits[other]
            distance = max(word["first"] - hit["last"], hit["first"] - word["last"])
            if word["polarity"] == 0 or word["topic"] != hit["topic"] or distance > reach:
                continue
            weight = 1 / (1 + (distance / _HALF_WEIGHT_DISTANCE) ** 2) if owner else word["stress"] / passages
            weight *= _NEGATIVE_WEIGHT if word["polarity"] < 0 else 1.0
            sums[owner] += word["polarity"] * weight
            if count < len(reasons):
                reason = reasons[count]
                reason["owner"], reason["polarity"] = owner, word["polarity"] * weight
                reason["start"], reason["end"] = word["start"], word["end"]
                count += 1
    return sums, reasons[:count], _ratings(hits, phrases, len(tokens))


def saturated(total: float) -> float:
    """Return the polarity that a sum of words gives."""
    return total / (total * total + _SATURATION) ** 0.5


@step
def _ratings(hits: Array, phrases: Array, length: int) -> Array:
    ratings = np.zeros(length, RATING)
    for hit in hits:
        if hit["role"] == MENTION:
            continue
        for position in range(hit["first"], hit["last"] + 1):
            ratings[position]["is_hidden"] = phrases[hit["phrase"]]["is_revised"]
        if hit["polarity"] != 0:
            rating = ratings[hit["last"]]
            rating["listed"] = min(_STRONGEST_RATING, max(-_STRONGEST_RATING, hit["listed"]))
            rating["polarity"] = min(_STRONGEST_RATING, max(-_STRONGEST_RATING, hit["polarity"]))
            rating["start"], rating["end"] = hit["start"], hit["end"]
            if rating["is_hidden"] and abs(hit["listed"]) >= _MILD:
                rating["stand_in"] = 1 + 2 * (hit["listed"] < 0) + (abs(hit["listed"]) >= _STRONG)
    return ratings


@kernel
def _polar_neighbour(hits: Array, cue: int, stop: int, reach: float) -> int:
    """Return the nearest polar word from a cue towards `stop`, within its clause and reach."""
    step = 1 if stop > cue else -1
    for other in range(cue + step, stop + step, step):
        distance = max(hits[other]["first"] - hits[cue]["last"], hits[cue]["first"] - hits[other]["last"])
        if distance > reach or hits[other]["clause"] != hits[cue]["clause"]:
            break
        if hits[other]["polarity"] != 0:
            return other
    return ABSENT


@inner
def _negate(word: Struct) -> None:
    # Once is enough: Bulgarian says "never not good". "Not excellent" is no worse than "not good".
    if not word["is_negated"]:
        word["polarity"], word["is_negated"] = _NEGATED * min(1.0, max(-1.0, word["polarity"])), True


@kernel
def _apply_cues(hits: Array, phrases: Array) -> None:
    """Let each negator, intensifier and contrast change the words that it reaches.

    It works from the right, so that "very" has given up its own polarity when "not" looks for one.
    """
    sentence_end, stress = len(hits), 1.0
    for position in range(len(hits) - 1, -1, -1):
        cue = hits[position]
        if position + 1 < len(hits) and cue["sentence"] != hits[position + 1]["sentence"]:
            sentence_end, stress = position + 1, 1.0
        if cue["role"] == CONTRAST and stress == 1.0:
            for later in range(position + 1, sentence_end):
                hits[later]["stress"] = _AFTER_CONTRAST
            stress = _BEFORE_CONTRAST
        cue["stress"] = stress
        if not INTENSIFIER <= cue["role"] <= SHIFTER:
            continue
        phrase = phrases[cue["phrase"]]
        reach = _INTENSIFIER_REACH if cue["role"] == INTENSIFIER else phrase["reach"]
        target = _polar_neighbour(hits, position, len(hits) - 1, float(reach))
        if target == ABSENT and cue["role"] == NEGATOR:
            target = _polar_neighbour(
                hits, position, max(0, position - _MENTION_REACH), float(phrase["reach_back"])
            )
        if target == ABSENT:
            continue
        word = hits[target]
        if cue["role"] == INTENSIFIER:
            word["polarity"] *= phrase["factor"]
        else:
            _negate(word)
            if position < target < len(hits) - 2 and hits[target + 1]["role"] == ALTERNATIVE:
                other = _polar_neighbour(hits, target + 1, len(hits) - 1, float(_ALTERNATIVE_REACH))
                if other != ABSENT:
                    _negate(hits[other])
        cue["polarity"] = 0
        word["start"], word["end"] = min(word["start"], cue["start"]), max(word["end"], cue["end"])


@kernel
def _mark_topics(hits: Array) -> None:
    """Number the stretches that speak of the same mentions. A clause that names nobody continues the last.

    "Arsenal and Chelsea were great" is one stretch; "Arsenal were great and Chelsea were poor" is two.
    """
    topic, named, clause_start, is_list = 0, ABSENT, 0, False
    for position in range(len(hits)):
        hit = hits[position]
        if position and hit["sentence"] != hits[position - 1]["sentence"]:
            topic, named = topic + 1, ABSENT
        if position and hit["clause"] != hits[position - 1]["clause"]:
            clause_start = position
        if hit["role"] == MENTION:
            # At most a comma, an "and" or an article stands between the names of a list.
            is_list = is_list and hit["first"] - hits[named]["last"] <= 3
            if ABSENT < named < clause_start and not is_list:
                topic += 1
                for earlier in range(clause_start, position):
                    hits[earlier]["topic"] = topic
            named, is_list = position, True
        elif hit["role"] == CONTRAST or hit["polarity"] != 0:
            is_list = False
        hit["topic"] = topic

"""The compiled loops that find a text's opinion words and add them up for it and for its mentions."""

import numpy as np

from lexicon_rdf.phrases import (
    CONTRAST,
    INTENSIFIER,
    JOINER,
    LONGEST_PHRASE,
    NEGATOR,
    PREFIX,
    SHIFTER,
    WORD,
    extend_key,
)
from lodcore.compiled import Array, kernel
from lodcore.hashing import ABSENT, find
from lodcore.tokens import (
    AFTER_SPACE,
    IN_HANDLE,
    LOWER,
    PUNCTUATION,
    STARTS_LINE,
    STARTS_SENTENCE,
    TITLE,
    UPPER,
    URL,
)

# A phrase of the text that is in the table, or a mention. Positions are those of tokens.
HIT = np.dtype(
    [
        ("first", "i4"),
        ("last", "i4"),
        ("start", "i4"),  # in the text, with the cues that changed it
        ("end", "i4"),
        ("sentence", "i4"),
        ("clause", "i4"),
        ("phrase", "i4"),
        ("role", "i4"),
        ("polarity", "f8"),
    ]
)
_MENTION = -1

_NEGATED = -0.6
"""'Not good' is less than 'bad'."""
_NEGATIVE_WEIGHT = 1.0
_SHOUTED, _EXCLAIMED = 1.25, 1.2
_BEFORE_CONTRAST, _AFTER_CONTRAST = 0.6, 1.4
_HALF_STRONG_SUM = 4.0
"""A sum s becomes s / sqrt(s² + this), so that one typical word gives 0.45."""
_PASSAGE_TOKENS = 50
"""A longer text is scored by its average passage, or every long text would reach 1 or -1."""
_MENTION_REACH, _HALF_WEIGHT_DISTANCE = 30, 12.0


@kernel
def score_text(
    tokens: Array, spans: Array, table: Array, phrases: Array, word_table: Array, words: Array, explain: bool
) -> tuple[Array, Array]:
    """Return the polarity of the text, then of each mention. `spans` is start, end, start, end, in order.

    With `explain`, also return a row for each word of each: whose it is, its start, end and share of the sum.
    """
    hits = _find_hits(tokens, spans, table, phrases, word_table, words)
    _apply_cues(hits, phrases)
    sums = np.zeros(len(spans) // 2 + 1)
    most = np.count_nonzero(hits["polarity"]) + len(sums) * 2 * _MENTION_REACH if explain else 0
    reasons = np.empty((most, 4))
    count = _sum_mentions(hits, sums, reasons)
    _apply_contrasts(hits)
    weight = min(1.0, _PASSAGE_TOKENS / max(1, len(tokens)))
    for hit in hits:
        count = _add(sums, 0, hit, weight, reasons, count)
    for owner in range(len(sums)):
        sums[owner] /= np.sqrt(sums[owner] ** 2 + _HALF_STRONG_SUM)
    return sums, reasons[:count]


@kernel
def _add(sums: Array, owner: int, hit: Array, weight: float, reasons: Array, count: int) -> int:
    sums[owner] += hit["polarity"] * weight
    if hit["polarity"] == 0 or count == len(reasons):
        return count
    reasons[count, 0], reasons[count, 1] = owner, hit["start"]
    reasons[count, 2], reasons[count, 3] = hit["end"], hit["polarity"] * weight
    return count + 1


@kernel
def _find_hits(
    tokens: Array, spans: Array, table: Array, phrases: Array, word_table: Array, words: Array
) -> Array:
    hits = np.empty(len(tokens), HIT)
    count = position = mention = sentence = sentence_hit = clause = 0
    while position < len(tokens):
        token, last = tokens[position], position
        # Hashtags after a post's last sentence say what it is about.
        if token["flags"] & STARTS_SENTENCE and token["char"] != ord("#"):
            sentence, sentence_hit, clause = sentence + 1, count, clause + 1
        if token["char"] == ord("!"):
            for earlier in range(sentence_hit, count):
                hits[earlier]["polarity"] *= _EXCLAIMED
            sentence_hit = count
        while mention < len(spans) and spans[mention + 1] <= token["start"]:
            mention += 2
        name_start = spans[mention] if mention < len(spans) else tokens[-1]["end"]
        hit = hits[count]
        if token["end"] > name_start:
            # The words of a name are no opinion: "Best Buy", "Great Britain".
            while last + 1 < len(tokens) and tokens[last + 1]["start"] < spans[mention + 1]:
                last += 1
            hit["role"], hit["phrase"], hit["polarity"] = _MENTION, mention // 2, 0
        else:
            row, last = _longest_phrase(tokens, position, name_start, table, phrases)
            if row == ABSENT:
                row = _lemma_phrase(token, table, phrases, word_table, words)
            if row == ABSENT or token["shape"] == URL or token["flags"] & IN_HANDLE:
                position += 1
                continue
            phrase = phrases[row]
            polarity = phrase["capitalised_polarity"] if token["shape"] == TITLE else phrase["polarity"]
            polarity *= _SHOUTED if token["shape"] == UPPER else 1.0
            polarity *= _NEGATIVE_WEIGHT if polarity < 0 else 1.0
            hit["role"], hit["phrase"], hit["polarity"] = phrase["role"], row, polarity
            clause += phrase["role"] >= JOINER
        hit["first"], hit["last"], hit["sentence"], hit["clause"] = position, last, sentence, clause
        hit["start"], hit["end"] = token["start"], tokens[last]["end"]
        count, position = count + 1, last + 1
    return hits[:count]


@kernel
def _longest_phrase(tokens: Array, first: int, limit: int, table: Array, phrases: Array) -> tuple[int, int]:
    key, last = tokens[first]["word"], first
    best, best_last = ABSENT, first
    row = find(table, key)
    while row != ABSENT:
        if phrases[row]["role"] != PREFIX and (last == first or _stands_apart(tokens, first, last)):
            best, best_last = row, last
        last += 1
        if not phrases[row]["continues"] or last == min(len(tokens), first + LONGEST_PHRASE):
            break
        if tokens[last]["end"] > limit or tokens[last]["flags"] & STARTS_LINE:
            break
        key = extend_key(key, tokens, last)
        row = find(table, key)
    return best, best_last


@kernel
def _stands_apart(tokens: Array, first: int, last: int) -> bool:
    """Tell an emoticon from the same marks in "(see page 8)", "(in 2019):" or "C:/Users"."""
    begins, ends = tokens[first], tokens[last]
    if (
        begins["shape"] == PUNCTUATION
        and not begins["flags"] & AFTER_SPACE
        and begins["char"] in (ord("("), ord(")"))
    ):
        return False
    if begins["shape"] != PUNCTUATION and begins["end"] - begins["start"] > 1:
        return True
    if begins["shape"] != PUNCTUATION and ends["shape"] == PUNCTUATION and last == first + 1:
        return False
    if last + 1 == len(tokens) or ends["shape"] != PUNCTUATION:
        return True
    return (tokens[last + 1]["flags"] & AFTER_SPACE) != 0 or tokens[last + 1]["shape"] == PUNCTUATION


@kernel
def _lemma_phrase(token: Array, table: Array, phrases: Array, word_table: Array, words: Array) -> int:
    if token["shape"] == PUNCTUATION:
        return ABSENT
    word = words[find(word_table, token["word"])]
    lemma = word["lower_lemma"]
    if lemma == 0 or (token["shape"] != LOWER and word["title_lemma"] != 0):
        lemma = word["title_lemma"]
    row = ABSENT if lemma == 0 or lemma == token["word"] else find(table, lemma)
    # Cues are listed in each form that is one, so a lemma brings only its polarity.
    return row if row != ABSENT and phrases[row]["role"] == WORD else ABSENT


@kernel
def _polar_neighbour(hits: Array, cue: int, step: int, reach: int) -> int:
    """Return the nearest polar word on one side of a cue, within its clause and reach."""
    other = cue + step
    while 0 <= other < len(hits) and hits[other]["clause"] == hits[cue]["clause"]:
        if max(hits[other]["first"] - hits[cue]["last"], hits[cue]["first"] - hits[other]["last"]) > reach:
            break
        if hits[other]["polarity"] != 0:
            return other
        other += step
    return ABSENT


@kernel
def _apply_cues(hits: Array, phrases: Array) -> None:
    # From the right, so that "very" has given up its own polarity when "not" looks for one.
    for cue in range(len(hits) - 1, -1, -1):
        role = hits[cue]["role"]
        if role not in (INTENSIFIER, NEGATOR, SHIFTER):
            continue
        phrase = phrases[hits[cue]["phrase"]]
        target = _polar_neighbour(hits, cue, 1, 2 if role == INTENSIFIER else np.int64(phrase["reach"]))
        if target == ABSENT and role == NEGATOR:
            target = _polar_neighbour(hits, cue, -1, np.int64(phrase["reach_back"]))
        if target == ABSENT:
            continue
        word = hits[target]
        if role == INTENSIFIER:
            word["polarity"] *= phrase["factor"]
        elif word["role"] != NEGATOR:
            # Negated once is enough: Bulgarian says "never not good". "Not very good" is the milder.
            word["polarity"] = _NEGATED * min(1.0, max(-1.0, word["polarity"]))
            word["role"] = word["role"] if target < cue else NEGATOR
        hits[cue]["polarity"] = 0
        word["start"], word["end"] = (
            min(word["start"], hits[cue]["start"]),
            max(word["end"], hits[cue]["end"]),
        )


@kernel
def _apply_contrasts(hits: Array) -> None:
    """In a sentence with "but", what follows the last one outweighs what precedes it."""
    stop = len(hits)
    weight = 1.0
    for position in range(len(hits) - 1, -1, -1):
        if position + 1 < len(hits) and hits[position]["sentence"] != hits[position + 1]["sentence"]:
            stop, weight = position + 1, 1.0
        if hits[position]["role"] == CONTRAST and weight == 1.0:
            for later in range(position, stop):
                hits[later]["polarity"] *= _AFTER_CONTRAST
            weight = _BEFORE_CONTRAST
        hits[position]["polarity"] *= weight


@kernel
def _sum_mentions(hits: Array, sums: Array, reasons: Array) -> int:
    """Give each mention the words of its sentence, nearer ones counting more, but not others' clauses."""
    topics = _clause_topics(hits)
    count = 0
    for position in range(len(hits)):
        mention = hits[position]
        if mention["role"] != _MENTION:
            continue
        for other in range(max(0, position - _MENTION_REACH), min(len(hits), position + _MENTION_REACH + 1)):
            hit = hits[other]
            distance = max(hit["first"] - mention["last"], mention["first"] - hit["last"])
            if topics[other] == topics[position] and distance <= _MENTION_REACH:
                weight = 1 / (1 + (distance / _HALF_WEIGHT_DISTANCE) ** 2)
                count = _add(sums, mention["phrase"] + 1, hit, weight, reasons, count)
    return count


@kernel
def _clause_topics(hits: Array) -> Array:
    """Number the stretches that speak of the same mentions. A clause that names nobody continues the last.

    "Arsenal and Chelsea were great" is one stretch; "Arsenal were great and Chelsea were poor" is two.
    """
    topics = np.empty(len(hits), np.int32)
    topic, named, clause_start = 0, ABSENT, 0
    for position in range(len(hits)):
        hit = hits[position]
        if position and hit["sentence"] != hits[position - 1]["sentence"]:
            topic, named = topic + 1, ABSENT
        if position and hit["clause"] != hits[position - 1]["clause"]:
            clause_start = position
        if hit["role"] == _MENTION:
            if named != ABSENT and named < clause_start and not _are_listed(hits, named, position):
                topic += 1
                topics[clause_start:position] = topic
            named = position
        topics[position] = topic
    return topics


@kernel
def _are_listed(hits: Array, first: int, second: int) -> bool:
    """Tell whether only a comma, an "and" or an article stands between two mentions."""
    for between in range(first + 1, second):
        if hits[between]["role"] == CONTRAST or hits[between]["polarity"] != 0:
            return False
    return bool(hits[second]["first"] - hits[first]["last"] <= 3)

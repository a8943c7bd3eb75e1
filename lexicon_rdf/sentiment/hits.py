"""The compiled loop that finds a lexicon's words and cues, and the mentions, among a text's tokens."""

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.hashing import ABSENT, find
from lodlink.core.tokens import (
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
from lodlink.lexicon_rdf.sentiment.phrases import JOINER, LONGEST_PHRASE, PREFIX, WORD, extend_key

HIT = np.dtype(
    [
        ("polarity", "f8"),
        ("listed", "f8"),  # its polarity before any cue changed it
        ("stress", "f8"),  # its weight for the whole text
        ("first", "i4"),  # token
        ("last", "i4"),
        ("start", "i4"),  # in the text, with the cues that changed it
        ("end", "i4"),
        ("sentence", "i4"),
        ("clause", "i4"),
        ("topic", "i4"),
        ("phrase", "i4"),  # or the mention's number
        ("role", "i4"),
        ("is_negated", "?"),
    ],
    align=True,
)
MENTION = -1
"""The role of a hit that is a mention, and not a phrase of the lexicon."""

_SHOUTED, _EXCLAIMED = 1.25, 1.2
_HASH, _EXCLAMATION, _OPENING, _CLOSING = map(ord, "#!()")


@kernel
def find_hits(
    hits: Array, tokens: Array, spans: Array, table: Array, phrases: Array, word_table: Array, words: Array
) -> int:
    """Fill `hits` in the order of the text, and return how many there are."""
    count = resume = span = sentence = sentence_start = clause = 0
    for position in range(len(tokens)):
        if position < resume:
            continue
        token = tokens[position]
        # Hashtags after a post's last sentence say what it is about.
        if token["flags"] & STARTS_SENTENCE and token["char"] != _HASH:
            sentence, sentence_start, clause = sentence + 1, count, clause + 1
        if token["char"] == _EXCLAMATION:
            for earlier in range(sentence_start, count):
                hits[earlier]["polarity"] *= _EXCLAIMED
            sentence_start = count
        while span < len(spans) and spans[span + 1] <= token["start"]:
            span += 2
        name_start = spans[span] if span < len(spans) else tokens[-1]["end"]
        if token["end"] > name_start:
            # The words of a name are no opinion: "Best Buy", "Great Britain".
            row, role, polarity, last = span // 2, MENTION, 0.0, position
            while last + 1 < len(tokens) and tokens[last + 1]["start"] < spans[span + 1]:
                last += 1
        else:
            row, last = find(table, token["word"]), position
            if row != ABSENT and phrases[row]["continues"]:
                row, last = _longest_phrase(tokens, position, name_start, table, phrases)
            if row == ABSENT and token["shape"] != PUNCTUATION:
                word = words[find(word_table, token["word"])]
                is_title = word["lower_lemma"] == 0 or (token["shape"] != LOWER and word["title_lemma"] != 0)
                lemma = word["title_lemma"] if is_title else word["lower_lemma"]
                row = find(table, lemma) if lemma != 0 and lemma != token["word"] else ABSENT
                # Cues are listed in each form that is one, so a lemma brings only polarity.
                row = row if row != ABSENT and phrases[row]["role"] == WORD else ABSENT
            if row == ABSENT or token["shape"] == URL or token["flags"] & IN_HANDLE:
                continue
            phrase = phrases[row]
            role = phrase["role"]
            polarity = phrase["capitalised_polarity"] if token["shape"] == TITLE else phrase["polarity"]
            polarity *= _SHOUTED if token["shape"] == UPPER else 1.0
            clause += role >= JOINER
        hit = hits[count]
        hit["role"], hit["phrase"], hit["polarity"], hit["is_negated"] = role, row, polarity, False
        hit["listed"] = polarity
        hit["first"], hit["last"], hit["sentence"], hit["clause"] = position, last, sentence, clause
        hit["start"], hit["end"] = token["start"], tokens[last]["end"]
        count, resume = count + 1, last + 1
    return count


@kernel
def _longest_phrase(tokens: Array, first: int, limit: int, table: Array, phrases: Array) -> tuple[int, int]:
    """Return the longest phrase that begins at a token and ends by `limit`, and its last token.

    Emoticons must stand apart, unlike the same marks in "(see page 8)", "(in 2019):" or "C:/Users".
    """
    opener = tokens[first]
    is_mark = opener["shape"] == PUNCTUATION
    is_bracket = (opener["char"] == _OPENING or opener["char"] == _CLOSING) and not opener[
        "flags"
    ] & AFTER_SPACE
    is_initial = not is_mark and opener["end"] - opener["start"] == 1
    key, best, best_last = opener["word"], ABSENT, first
    for last in range(first, min(len(tokens), first + (1 if is_bracket else LONGEST_PHRASE))):
        token, fits = tokens[last], True
        if last > first:
            if token["end"] > limit or token["flags"] & STARTS_LINE:
                break
            key = extend_key(key, tokens, last)
            if token["shape"] == PUNCTUATION and is_initial:
                fits = last > first + 1
            elif token["shape"] == PUNCTUATION and is_mark and last + 1 < len(tokens):
                fits = (
                    tokens[last + 1]["shape"] == PUNCTUATION or (tokens[last + 1]["flags"] & AFTER_SPACE) != 0
                )
        row = find(table, key)
        if row == ABSENT:
            break
        if fits and phrases[row]["role"] != PREFIX:
            best, best_last = row, last
    return best, best_last

"""How the knowledge base uses each word: in which letter case, and in the titles of which classes."""

import numpy as np

from lodlink.core.compiled import Array, loop
from lodlink.core.hashing import ABSENT, find, new_table, put
from lodlink.core.tokens import CASELESS, LOWER, STARTS_SENTENCE, TITLE
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.layout import USAGE
from lodlink.ontology.classes import COARSE_CLASSES

_CLASSES = len(COARSE_CLASSES)
# Columns of the counts: lower case, capitalised, then by class for each place in a title.
_LOWER, _CAPITALISED, _FIRST, _LAST, _ALONE = 0, 1, 2, 2 + _CLASSES, 2 + 2 * _CLASSES
_WORDS_PER_ENTITY, _MOST_WORDS = 2, 4_000_000


@loop
def _count_words(table: Array, counts: Array, used: int, words: Array, columns: Array) -> int:
    for position in range(len(words)):
        row = find(table, words[position])
        if row == ABSENT:
            if used == len(counts):
                continue
            row, used = used, used + 1
            put(table, words[position], row)
        counts[row, columns[position]] += counts[row, columns[position]] < 65535
    return used


class Usage:
    """Counts the words of titles and abstracts."""

    def __init__(self, records: Array) -> None:
        capacity = min(_WORDS_PER_ENTITY * len(records) + 1000, _MOST_WORDS)
        self._records, self._table, self._used = records, new_table(capacity), 0
        self._counts = np.zeros((capacity, _ALONE + _CLASSES), np.uint16)

    def _add(self, words: Array, columns: Array) -> None:
        self._used = _count_words(self._table, self._counts, self._used, words, columns.astype(np.int64))

    def add_prose(self, tokens: Array) -> None:
        is_telling = (tokens["shape"] <= TITLE) & (tokens["flags"] & STARTS_SENTENCE == 0)
        self._add(
            tokens["word"][is_telling], np.where(tokens["shape"][is_telling] == LOWER, _LOWER, _CAPITALISED)
        )

    def add_titles(self, tokens: Array, bounds: Array, owners: Array) -> None:
        qualifiers = np.append(np.flatnonzero(np.isin(tokens["char"], (ord("("), ord(",")))), len(tokens))
        firsts = bounds[:-1]
        lasts = np.minimum(qualifiers[np.searchsorted(qualifiers, firsts)], bounds[1:]) - 1
        is_title = (owners != ABSENT) & (lasts >= firsts)
        firsts, lasts, classes = firsts[is_title], lasts[is_title], self._records["coarse"][owners[is_title]]
        is_long = lasts > firsts
        positions = np.concatenate([firsts, lasts[is_long]])
        columns = np.concatenate([classes + np.where(is_long, _FIRST, _ALONE), classes[is_long] + _LAST])
        is_word = tokens["shape"][positions] <= CASELESS
        self._add(tokens["word"][positions[is_word]], columns[is_word])

    def save(self, arrays: Arrays) -> None:
        """Write the counts as small numbers. The last row is for words that were never seen."""
        counts, usage = self._counts[: self._used], np.zeros(self._used + 1, USAGE)
        lower, capitalised = counts[:, _LOWER].astype(np.float32), counts[:, _CAPITALISED]
        shares = np.digitize(lower / (lower + capitalised).clip(min=1), (0.005, 0.05, 0.25, 0.6, 0.9, 0.98))
        usage["lower_share"][:-1] = (1 + shares) * (lower + capitalised > 0)
        usage["frequency"][:-1] = np.digitize(lower + capitalised, (1, 4, 30, 300))
        for field, column in (("first", _FIRST), ("last", _LAST), ("alone", _ALONE)):
            by_class = counts[:, column : column + _CLASSES]
            total, known = by_class.sum(axis=1, dtype=np.int32), by_class[:, 1:]
            commonest = (1 + known.argmax(axis=1)) * known.any(axis=1)
            is_pure = known.max(axis=1) > 0.8 * (total - by_class[:, 0])
            usage[field][:-1] = np.digitize(total, (1, 3, 20)) << 5 | is_pure << 4 | commonest
        held = self._table[self._table["key"] != 0]
        arrays.insert("usage_table", held["key"].copy(), held["value"])
        arrays.append("usage", usage)

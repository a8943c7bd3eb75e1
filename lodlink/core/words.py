"""What a language's dictionary says about a token: its lemma, and the letter cases it is known in."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array, cached_array
from lodlink.core.hashing import find_all, new_table, put_all
from lodlink.core.tokens import MIXED, TITLE, UPPER, tokenize_all

# A lemma is zero where the dictionary lacks the word in that case: "haus" is a verb, "Haus" a noun.
WORD = np.dtype([("word", "u8"), ("lower_lemma", "u8"), ("title_lemma", "u8")])


class Dictionary(NamedTuple):
    """`words[find(table, token["word"])]` describes a token. An unknown one gets the last, empty, row."""

    table: Array
    words: Array

    def look_up(self, tokens: Array) -> Array:
        """Return each token's row of `words`."""
        return self.words[find_all(self.table, tokens["word"].copy())]


@cache
def load_dictionary(language: str) -> Dictionary:
    """Return simplemma's dictionary of a language, compiled once. An unknown language has no words."""
    # Each mapped file holds a descriptor, and callers may name any number of languages.
    if language not in _languages():
        return Dictionary(new_table(0), np.zeros(1, WORD))
    name = f"{language}-{version('simplemma')}"
    words = cached_array(f"words-{name}", lambda: _compile_words(language))
    return Dictionary(cached_array(f"word-table-{name}", lambda: _compile_table(words)), words)


@cache
def _languages() -> frozenset[str]:
    def listed() -> Array:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        return np.array(sorted(SUPPORTED_LANGUAGES))

    return frozenset(cached_array(f"word-languages-{version('simplemma')}", listed).tolist())


def lemmas_by_form(language: str) -> Mapping[str, str]:
    """Read simplemma's dictionary of a language."""
    from simplemma.strategies.dictionaries.dictionary_factory import DefaultDictionaryFactory

    return DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)


def _compile_words(language: str) -> Array:
    lemma_of = lemmas_by_form(language)
    _, forms, form_bounds = tokenize_all(list(lemma_of))
    _, lemmas, lemma_bounds = tokenize_all(list(lemma_of.values()))
    single = (np.diff(form_bounds) == 1) & (np.diff(lemma_bounds) == 1)
    forms, lemmas = forms[form_bounds[:-1][single]], lemmas[lemma_bounds[:-1][single]]
    hashes, rows = np.unique(forms["word"], return_inverse=True)
    words = np.zeros(len(hashes) + 1, WORD)
    words["word"][:-1] = hashes
    is_title = forms["shape"] == TITLE
    is_lower = ~np.isin(forms["shape"], (TITLE, UPPER, MIXED))
    words["title_lemma"][rows[is_title]] = lemmas["word"][is_title]
    words["lower_lemma"][rows[is_lower]] = lemmas["word"][is_lower]
    return words


def _compile_table(words: Array) -> Array:
    table = new_table(len(words))
    put_all(table, words["word"][:-1].copy(), np.arange(len(words) - 1, dtype=np.int32))
    return table

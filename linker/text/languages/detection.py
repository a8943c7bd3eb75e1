"""The language of a text: by script and function words where they are clear, else by py3langid."""

from functools import cache
from typing import Any

import numpy as np

from lodlink.core.compiled import Array, loop
from lodlink.core.hashing import ABSENT, find
from lodlink.core.tokens import CASELESS, IN_TAG, LOWER
from lodlink.core.words import Dictionary, load_dictionary
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, FUNCTION_WORD, language_files, role_table

_SAMPLE_TOKENS = 200
# py3langid is unsure of less than this, and names mislead it.
_FEWEST_PLAIN_WORDS = 5
_CLEAR_SHARE, _ENGLISH_SHARE = 0.2, 0.85
_CHANCE_WORDS = 2
_FEWEST_HEADLINE_WORDS, _MOST_HEADLINE_WORDS, _FOREIGN_SHARE = 3, 15, 0.75


@loop
def _vote(tokens: Array, roles: tuple[Array, ...], letters: Array) -> tuple[int, int, int]:
    """Return the language whose script and function words fit best, its function words, and plain words."""
    best, best_score, function_words, plain_words = ABSENT, 0, 0, 0
    for language in range(len(roles)):
        in_script = found = plain_words = 0
        for token in tokens[:_SAMPLE_TOKENS]:
            if token["shape"] <= CASELESS and not token["flags"] & IN_TAG:
                in_script += letters[language, 0] <= token["char"] <= letters[language, 1]
                found += find(roles[language], token["word"]) == FUNCTION_WORD
                plain_words += token["shape"] == LOWER or token["shape"] == CASELESS
        if in_script + 3 * found > best_score:
            best, best_score, function_words = language, in_script + 3 * found, found
    return best, function_words, plain_words


@cache
def _profiles() -> tuple[list[str], tuple[Array, ...], Array]:
    codes = sorted(language_files(), key=lambda code: code != DEFAULT_LANGUAGE)
    letters = np.array([list(map(ord, language_files()[code]["letters"])) for code in codes])
    return codes, tuple(map(role_table, codes)), letters


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@loop
def _known_share(tokens: Array, dictionary: Dictionary) -> float:
    """Return the share of words that a dictionary has. A capitalised word that it lacks may be a name."""
    known = unknown = 0.0
    for token in tokens[:_SAMPLE_TOKENS]:
        if token["shape"] <= CASELESS and not token["flags"] & IN_TAG:
            is_known = find(dictionary.table, token["word"]) != ABSENT
            known += is_known
            unknown += 0 if is_known else 1 if token["shape"] in (LOWER, CASELESS) else 0.25
    return known / max(known + unknown, 1)


def _by_dictionary(tokens: Array) -> str | None:
    """Return another language in Latin letters that knows all words of a headline, where English does not."""
    if not _FEWEST_HEADLINE_WORDS <= len(tokens) <= _MOST_HEADLINE_WORDS:
        return None
    if _known_share(tokens, load_dictionary(DEFAULT_LANGUAGE)) > _FOREIGN_SHARE:
        return None
    files = language_files()
    others = (code for code in files if files[code]["letters"] == files[DEFAULT_LANGUAGE]["letters"])
    return next(
        (code for code in others if _known_share(tokens, load_dictionary(code)) > _ENGLISH_SHARE), None
    )


def detect_language(text: str, tokens: Array) -> str:
    """Return a text's language. A few words that say nothing either way are taken for English."""
    codes, roles, letters = _profiles()
    winner, function_words, plain_words = _vote(tokens, roles, letters)
    best = codes[max(winner, 0)]
    if function_words > _CHANCE_WORDS and function_words >= _CLEAR_SHARE * plain_words:
        return best
    # "war", "man" and "die" are function words in German, and headlines have none at all.
    if _known_share(tokens, load_dictionary(DEFAULT_LANGUAGE)) >= _ENGLISH_SHARE:
        return DEFAULT_LANGUAGE
    if best == DEFAULT_LANGUAGE and (other := _by_dictionary(tokens)):
        return other
    if winner != ABSENT and (
        plain_words < _FEWEST_PLAIN_WORDS or function_words >= _CLEAR_SHARE * plain_words
    ):
        return best
    code, probability = _identifier().classify(text[:2000])
    return str(code) if probability > 0.99 and len(code) == 2 else best

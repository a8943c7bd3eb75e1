"""Compile a language's lexicon and cues into one array of hashed phrases for the scorer.

Cues are the words that change the polarity of others: negators, intensifiers and contrasts such as "but".
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.hashing import find_all, mix
from lodlink.core.tokens import AFTER_SPACE, PUNCTUATION, tokenize_all
from lodlink.core.words import lemmas_by_form, load_dictionary
from lodlink.lexicon_rdf.lexicon import ADJECTIVE, NOUN, Lexicon

PHRASE = np.dtype(
    [
        ("key", "u8"),
        ("polarity", "f4"),
        ("capitalised_polarity", "f4"),  # "Macht" is a noun, and "macht" is not
        ("factor", "f4"),  # of an intensifier
        ("role", "u1"),
        ("reach", "u1"),  # of a negator, in words
        ("reach_back", "u1"),
        ("continues", "?"),  # a longer phrase begins with this one
        ("is_revised", "?"),  # a loaded lexicon disagrees with the built-in one
    ],
    align=True,
)
# Roles. A PREFIX only begins a longer phrase. Those from JOINER up end a clause.
PREFIX, WORD, INTENSIFIER, NEGATOR, SHIFTER, JOINER, ALTERNATIVE, BREAK, CONTRAST = range(9)
LONGEST_PHRASE = 12

_CUES = Path(__file__).parent / "cues"
_ROLES = {
    "neutral": WORD, "negators": NEGATOR, "shifters": SHIFTER, "joiners": JOINER, "breaks": BREAK,
    "alternatives": ALTERNATIVE, "contrasts": CONTRAST,
}  # fmt: skip
_SHORTEST_STEM = 4
_NEGATION_REACH = 4


class _Meaning(NamedTuple):
    polarity: float = 0
    capitalised_polarity: float = 0
    factor: float = 1
    role: int = WORD
    reach: int = 0
    reach_back: int = 0


@kernel
def extend_key(key: np.uint64, tokens: Array, position: int) -> np.uint64:
    """Return the key of a phrase with one more token. Spaces count beside punctuation: ": )" is no smile."""
    token = tokens[position]
    is_beside_mark = token["shape"] == PUNCTUATION or tokens[position - 1]["shape"] == PUNCTUATION
    is_apart = is_beside_mark and (token["flags"] & AFTER_SPACE) != 0
    return mix(key, token["word"] + np.uint64(is_apart))


@kernel
def _prefix_keys(tokens: Array, bounds: Array) -> Array:
    keys = np.empty(len(tokens), np.uint64)
    for phrase in range(len(bounds) - 1):
        for position in range(bounds[phrase], bounds[phrase + 1]):
            is_first = position == bounds[phrase]
            keys[position] = (
                tokens[position]["word"] if is_first else extend_key(keys[position - 1], tokens, position)
            )
    return keys


def compile_phrases(lexicon: Lexicon) -> Array:
    """Return a `PHRASE` for each word, form and cue, and for each beginning of a longer one."""
    common, cues = _read_cues("all"), _read_cues(lexicon.language.partition("-")[0])
    lemmas, forms = _word_meanings(lexicon, cues)
    # A later meaning replaces an earlier one.
    meanings = {
        sign.lower(): _Meaning(float(polarity), float(polarity))
        for polarity, signs in common["signs"].items()
        for sign in signs
    }
    meanings |= _forms_of_stems(lemmas, cues, lexicon.language)
    meanings |= dict.fromkeys(_forms_of_homonyms(lexicon, cues), _Meaning()) | forms | lemmas
    for table in (common, cues):
        meanings |= _cue_meanings(table, meanings)
    return _hash_phrases(meanings | _superlatives(cues, meanings))


def mark_revisions(phrases: Array, built_in: Array, language: str, chosen_keys: Array) -> None:
    """Mark the phrases that contradict the built-in lexicon, and those of `chosen_keys` that add to it."""
    table, words = load_dictionary(language)
    entries = words[find_all(table, phrases["key"].copy())]
    before = np.zeros(len(phrases), PHRASE)
    for keys in (entries["title_lemma"], entries["lower_lemma"], phrases["key"]):
        rows = np.minimum(np.searchsorted(built_in["key"], keys), len(built_in) - 1)
        before = np.where(built_in["key"][rows] == keys, built_in[rows], before)
    for field in ("polarity", "capitalised_polarity"):
        is_clear = (before[field] != 0) | np.isin(phrases["key"], chosen_keys)
        phrases["is_revised"] |= is_clear & (np.sign(before[field]) != np.sign(phrases[field]))


def _read_cues(language: str) -> dict[str, Any]:
    path = _CUES / f"{language}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}


def _word_meanings(lexicon: Lexicon, cues: dict[str, Any]) -> tuple[dict[str, _Meaning], ...]:
    """Return the meanings of lemmas, and of the forms that the lexicon lists."""
    function_words, capitalised_nouns = (
        set(cues.get("function_words", "").split()),
        "capitalised_nouns" in cues,
    )
    lemmas, forms = defaultdict(list), defaultdict(list)
    rows = zip(lexicon.words, lexicon.text_polarities.tolist(), lexicon.weight.tolist(), strict=True)
    for word, polarity, weight in rows:
        reading = (word[1] if capitalised_nouns else "", 0 if word[0] in function_words else polarity, weight)
        lemmas[word[0]].append(reading)
        for form in lexicon.forms.get(word, ()):
            forms[form].append(reading)
    return tuple(
        {text: _combine(readings) for text, readings in texts.items() if _is_opinion_word(text)}
        for texts in (lemmas, forms)
    )


def _forms_of_stems(stems: dict[str, _Meaning], cues: dict[str, Any], language: str) -> dict[str, _Meaning]:
    """Return each entry with each ending, but for the forms that belong to another entry."""
    if "endings" not in cues:
        return {}
    lemma_of = lemmas_by_form(language.partition("-")[0])
    return {
        stem + ending: stems[stem]
        for stem in sorted(stems, key=len)
        if len(stem) >= _SHORTEST_STEM
        for ending in cues["endings"]
        if lemma_of.get(stem + ending) not in stems
    }


def _forms_of_homonyms(lexicon: Lexicon, cues: dict[str, Any]) -> list[str]:
    """Return the forms whose lemma is only spelled like a rated adjective: "flew" is no form of "so fly"."""
    if not (endings := tuple(cues.get("adjective_endings", ()))):
        return []
    adjectives = {lemma for lemma, _ in lexicon.words} - {
        lemma for lemma, tag in lexicon.words if tag != ADJECTIVE
    }
    return [
        form
        for form, lemma in lemmas_by_form(lexicon.language.partition("-")[0]).items()
        if lemma in adjectives and form.islower() and form.isalpha() and not form.endswith(endings)
    ]


def _superlatives(cues: dict[str, Any], words: dict[str, _Meaning]) -> dict[str, _Meaning]:
    """Return the phrases in which a negated comparative keeps its direction: "could not be better"."""
    return {
        " ".join(parts): words[parts[-1]]
        for pattern in cues.get("superlatives", ())
        for parts in product(*pattern)
        if parts[-1] in words
    }


def _is_opinion_word(text: str) -> bool:
    # Lexicons rate numbers, letters and ")" for what they mean in chat, which is rarely what they mean.
    return not text.isdecimal() and (len(text) > 1 or text > "\u2100")


def _combine(readings: list[tuple[str, float, float]]) -> _Meaning:
    """Average a word's parts of speech, since texts are not tagged."""
    if len(readings) == 1:
        return _Meaning(readings[0][1], readings[0][1])
    nouns = [reading for reading in readings if reading[0] == NOUN]
    others = [reading for reading in readings if reading[0] != NOUN]
    return _Meaning(_mean(others or nouns), _mean(nouns or others))


def _mean(readings: list[tuple[str, float, float]]) -> float:
    return sum(polarity * weight for _, polarity, weight in readings) / sum(weight for *_, weight in readings)


def _cue_meanings(cues: dict[str, Any], words: dict[str, _Meaning]) -> dict[str, _Meaning]:
    """Return the meanings of cues. An intensifier or shifter with nothing to act on counts as a word."""
    reach = {
        "reach": cues.get("negation_reach", _NEGATION_REACH),
        "reach_back": cues.get("negation_reach_back", 0),
    }
    meanings = dict.fromkeys(cues.get("function_words", "").split(), _Meaning())
    for factor, texts in cues.get("intensifiers", {}).items():
        for text in texts:
            meanings[text] = words.get(text, _Meaning())._replace(role=INTENSIFIER, factor=float(factor))
    for name, role in _ROLES.items():
        for text in cues.get(name, ()):
            own = words.get(text.split()[0], _Meaning()) if role == SHIFTER else _Meaning()
            meanings[text] = own._replace(role=role, **reach)
    return meanings


def _hash_phrases(meanings: dict[str, _Meaning]) -> Array:
    _, tokens, bounds = tokenize_all(list(meanings))
    lengths = np.diff(bounds)
    keys = _prefix_keys(tokens, bounds)
    usable = (lengths > 0) & (lengths <= LONGEST_PHRASE)
    unique_keys, rows = np.unique(keys, return_inverse=True)
    phrases = np.zeros(len(unique_keys), PHRASE)
    phrases["key"] = unique_keys
    is_last = np.zeros(len(keys), bool)
    is_last[bounds[1:][lengths > 0] - 1] = True
    phrases["continues"][rows[~is_last]] = True
    ends = rows[bounds[1:][usable] - 1]
    for name, column in zip(_Meaning._fields, _columns(meanings.values()), strict=True):
        phrases[name][ends] = column[usable]
    return phrases


def _columns(meanings: Iterable[_Meaning]) -> Array:
    return np.array(list(meanings), np.float32).T

"""Finds entities by a name alone, for search boxes and reconciliation."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np

from lodlink.core.compiled import Array, kernel
from lodlink.core.hashing import ABSENT, find
from lodlink.core.tokens import code_points, tokenize
from lodlink.linker.index import layout
from lodlink.linker.index.reader import Index
from lodlink.linker.mentions.dictionary import LEAST_SOUND_SIMILARITY, sound_similarity
from lodlink.linker.mentions.spot import CLIPPED, SOUNDED
from lodlink.linker.mentions.spotter import find_spots
from lodlink.linker.text import keys
from lodlink.linker.text.languages import (
    DEFAULT_LANGUAGE,
    language_code,
    language_files,
    language_key,
    load_language,
)
from lodlink.linker.text.languages.detection import detect_language
from lodlink.linker.text.passage import prepare
from lodlink.linker.text.similarity import set_pattern

_LONGEST_NAME = 200
_SHORTEST_PREFIX = 2
# A guess by sound or by beginning never outweighs a name that the knowledge base has.
_TRUST = {CLIPPED: 0.02, SOUNDED: 0.02}
_PREFIX_TRUST = 0.2
# A scan of these few bytes for each entity is many times quicker than one of the titles.
_OPENING = 4
_OPENINGS: WeakKeyDictionary[Index, Array] = WeakKeyDictionary()


@kernel
def _openings(entities: Array, strings: Array) -> Array:
    """Return the first letters of each title as one number, the first letter highest."""
    openings = np.zeros(len(entities), np.uint32)
    for number in range(len(entities)):
        place = entities[number]["spelling"]
        for letter in range(min(_OPENING, place["length"])):
            openings[number] |= np.int64(strings[place["start"] + letter]) << 8 * (_OPENING - 1 - letter)
    return openings


def _completions(index: Index, spelling: bytes) -> Array:
    """Return the entities whose title begins with a spelling."""
    if (openings := _OPENINGS.get(index)) is None:
        openings = _OPENINGS[index] = _openings(index.entities, index.strings)
    least, most = (int.from_bytes(spelling[:_OPENING].ljust(_OPENING, pad)) for pad in (b"\0", b"\xff"))
    numbers = np.flatnonzero((least <= openings) & (openings <= most))
    places = index.entities["spelling"][numbers]
    is_match = places["length"] >= len(spelling)
    for offset, letter in enumerate(spelling[_OPENING:], _OPENING):
        is_match[is_match] = index.strings[places["start"][is_match] + offset] == letter
    return numbers[is_match]


@kernel
def _similarities(entries: Array, entities: Array, strings: Array, spelling: Array, length: int) -> Array:
    masks, found = np.empty(128, np.int64), np.empty(len(entries))
    set_pattern(masks, spelling, length)
    for row in range(len(entries)):
        found[row] = sound_similarity(masks, length, entries[row], entities, strings)
    return found


def _rows(index: Index, name: str, language: str | None) -> dict[int, int]:
    """Return the dictionary's rows for a name, each with the way in which it was found."""
    points, tokens = code_points(name), tokenize(name)
    code = language_code(language) if language else detect_language(name, tokens)
    spot = find_spots(prepare(points, tokens, load_language(code)), index, np.array([[0, len(tokens) - 1]]))[
        0
    ]
    rows = {int(row): lookup for lookup, row in reversed(list(enumerate(spot["rows"]))) if row != ABSENT}
    if language is None and code == DEFAULT_LANGUAGE and not rows:
        # A bare name rarely shows its language.
        for other in language_files().keys() - {DEFAULT_LANGUAGE}:
            key = np.uint64(keys.name_key(spot["letters"], keys.EXACT, language_key(other)))
            rows[find(index.names.table, key)] = 0
        rows.pop(ABSENT, None)
    if not rows:
        # A misspelling mostly keeps the consonants.
        value = 0
        for part, power in keys.sound_parts(points, tokens, keys.letter_table()).tolist():
            value = (value * power + part) % 2**64
        row = find(
            index.names.table,
            np.uint64(keys.name_key(np.uint64(value), keys.SOUND, language_key(DEFAULT_LANGUAGE))),
        )
        return {} if row == ABSENT else {row: SOUNDED}
    return rows


def search(
    index: Index, name: str, language: str | None, types: frozenset[str], limit: int, prefix: bool
) -> list[tuple[int, float, dict[str, float]]]:
    """Return entities with their share of the name's weight, among those of the classes asked for."""
    if len(name) > _LONGEST_NAME or len(tokenize(name)) == 0:
        return []
    spelling = np.empty(keys.LONGEST_SPELLING, np.int32)
    length = keys.spell(code_points(name), 0, len(name), keys.letter_table(), spelling)
    weights: dict[int, float] = defaultdict(float)
    exact = set()
    for row, lookup in _rows(index, name, language).items():
        start, size = index.names.rows[row].item()
        entries = index.names.entries[start : start + size]
        trust = np.full(size, _TRUST.get(lookup, 1.0))
        if lookup == SOUNDED:
            likeness = _similarities(entries, index.entities, index.strings, spelling, length)
            trust *= likeness**8 * (likeness > LEAST_SOUND_SIMILARITY)
        elif lookup != CLIPPED:
            exact.update(entries["entity"][entries["kinds"] & layout.WHOLE != 0].tolist())
        for number, weight in zip(
            entries["entity"].tolist(), (entries["weight"] * trust).tolist(), strict=True
        ):
            weights[number] += weight
    if prefix and length >= _SHORTEST_PREFIX:
        numbers = _completions(index, spelling[:length].astype(np.uint8).tobytes())
        popularity = 1 + index.entities["popularity"][numbers] + index.entities["degree"][numbers]
        for row in (-popularity).argsort()[: 2000 if types else 4 * limit].tolist():
            if index.number(index.entity(int(numbers[row])).iri) == numbers[row]:
                weights[int(numbers[row])] += _PREFIX_TRUST * float(popularity[row])
    kept = {
        n: weight
        for n, weight in weights.items()
        if weight > 0 and (not types or types & set(index.entity(n).types))
    }
    best, total = sorted(kept, key=kept.__getitem__, reverse=True)[:limit], sum(kept.values())
    titles = np.zeros(len(best), layout.NAME)
    titles["entity"], titles["kinds"] = best, layout.LABEL
    likeness = _similarities(titles, index.entities, index.strings, spelling, length)
    return [
        # An entity that only resembles the name is never a sure match, however few its rivals.
        (
            number,
            kept[number] / total * (1.0 if number in exact else 0.7 * max(alike, 0.5)),
            {"string_similarity": round(alike, 4)},
        )
        for number, alike in zip(best, likeness.tolist(), strict=True)
    ]

"""Compiles the dictionary, which leads from the key of a name to its candidate entities."""

import numpy as np

from lodlink.core.compiled import Array, inner, kernel
from lodlink.core.hashing import ABSENT, find_all, mix
from lodlink.core.memory import release_memory
from lodlink.core.runs import distinct, run_starts
from lodlink.core.tokens import PUNCTUATION, tokenize_all
from lodlink.linker.index import layout
from lodlink.linker.index.answers import Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.details import Details
from lodlink.linker.index.entities import Entities
from lodlink.linker.index.layout import NAME
from lodlink.linker.index.rows import replace_entries
from lodlink.linker.index.surface_forms import Forms, read_forms
from lodlink.linker.index.variants import case_of, initials, name_variants
from lodlink.linker.index.vectors import Texts
from lodlink.linker.text import keys
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, language_key, role_table, suffix_table

MOST_CANDIDATES = 256
# What each kind of name, by its bit, is worth beside a count when a row is ordered.
_KIND_WEIGHTS = np.array([1.0, 0.5, 0.5, 0, 0.25, 0.2, 0, 0, 0.08, 0.04, 0.04, 0.04, 0.1], np.float32)
_SOUNDED = layout.LABEL | layout.BARE | layout.SURNAME | layout.CURATED
_PREFIX_BITS_PER_ENTITY = 64
_ENTITIES_A_SHARD = 250_000


@inner
def prefix_bit(prefixes: Array, key: np.uint64) -> tuple[int, int]:
    """Return the byte and the two bits that stand for a key in the Bloom filter."""
    bits = (1 << np.int64(key & np.uint64(7))) | (1 << np.int64((key >> np.uint64(3)) & np.uint64(7)))
    return int(np.int64(key >> np.uint64(8)) & (len(prefixes) - 1)), int(bits)


@kernel
def _keyed_entries(
    variants: Array, tokens: Array, parts: Array, space: int, language: np.uint64, prefixes: Array
) -> tuple[Array, Array]:
    """Return the variants' keys (zero for none) and entries, and note their beginnings in `prefixes`."""
    found, entries = np.zeros(len(variants), np.uint64), np.zeros(len(variants), NAME)
    for row in range(len(variants)):
        variant, entry = variants[row], entries[row]
        value, words, length = np.uint64(0), 0, 0
        entry["case"] = case_of(tokens, variant["first"], variant["last"])
        if variant["kind"] == layout.ACRONYM:
            value, length = initials(tokens, variant["first"], variant["last"])
            words, entry["case"] = 1, layout.UPPER_CASE
        else:
            for position in range(variant["first"], variant["last"] + 1):
                if variant["gap"] <= position < variant["resume"]:
                    continue
                if words:
                    byte, bits = prefix_bit(
                        prefixes, mix(keys.name_key(value, space, language), np.uint64(keys.PREFIX))
                    )
                    prefixes[byte] |= bits
                value = value * parts[position]["power"] + parts[position]["value"]
                if tokens[position]["shape"] != PUNCTUATION:
                    words += 1
                    length += tokens[position]["end"] - tokens[position]["start"]
        if value and words:
            found[row] = keys.name_key(value, space, language)
        entry["kinds"], entry["words"], entry["length"] = variant["kind"], min(words, 255), min(length, 255)
    return found, entries


@kernel
def _initialled_entries(
    surnames: Array, tokens: Array, bounds: Array, language: np.uint64
) -> tuple[Array, Array]:
    """Return the keys and entries of surnames after their forms' first letters: "A. Merkel"."""
    found, entries = np.zeros(len(surnames), np.uint64), np.zeros(len(surnames), NAME)
    for row in range(len(surnames)):
        surname, entry = surnames[row], entries[row]
        first, last = surname["first"], surname["last"]
        found[row] = keys.initialled_key(tokens, bounds[surname["form"]], first, last, language)
        entry["kinds"], entry["case"], entry["words"] = (
            layout.SHORTENED,
            layout.TITLE_CASE,
            min(2 + last - first, 255),
        )
        entry["length"] = min(1 + tokens[last]["end"] - tokens[first]["start"], 255)
    return found, entries


@kernel
def _spell_all(points: Array, starts: Array, ends: Array, letters: Array) -> tuple[Array, Array]:
    spellings, lengths = (
        np.empty(len(starts) * keys.LONGEST_SPELLING, np.uint8),
        np.empty(len(starts), np.int64),
    )
    buffer = np.empty(keys.LONGEST_SPELLING, np.int32)
    used = 0
    for row in range(len(starts)):
        lengths[row] = keys.spell(points, starts[row], ends[row], letters, buffer)
        for place in range(lengths[row]):
            spellings[used + place] = buffer[place]
        used += lengths[row]
    return spellings[:used], lengths


class _Dictionary:
    """Collects the entries of all forms."""

    def __init__(self, arrays: Arrays, entities: Entities, texts: Texts) -> None:
        self._arrays, self._records, self._texts = arrays, entities.records, texts
        if arrays.is_base:
            arrays.extend_to(
                "prefixes", 1 << (len(self._records) * _PREFIX_BITS_PER_ENTITY // 8 + 1024).bit_length()
            )
        self.prefixes = arrays["prefixes"].copy()
        # Sorting takes several times the entries' own memory, so they are sorted a shard at a time.
        # An overlay has one, since each would drop the entries of the changed entities that the last added.
        shards = 1 + arrays.is_base * len(self._records) // _ENTITIES_A_SHARD
        self.shards: list[list[tuple[Array, Array]]] = [
            [(np.zeros(0, np.uint64), np.zeros(0, NAME))] for _ in range(shards)
        ]
        self.name_counts = np.zeros(len(self._records), np.int64)

    def add(self, forms: Forms) -> None:
        points, tokens, bounds = tokenize_all(forms.texts)
        classes, letters = self._records["coarse"][forms.entities], keys.letter_table()
        variants = name_variants(tokens, bounds, forms.kinds, classes, role_table(forms.language))
        suffixes = suffix_table(forms.language)
        self._add(forms, variants, tokens, keys.stem_parts(points, tokens, letters, suffixes[:0]), keys.EXACT)
        if len(suffixes):
            whole = variants[variants["kind"] & (layout.WHOLE | layout.SURNAME) != 0]
            self._add(forms, whole, tokens, keys.stem_parts(points, tokens, letters, suffixes), keys.STEM)
        if forms.language == DEFAULT_LANGUAGE:
            sounded = variants[variants["kind"] & _SOUNDED != 0]
            self._add(forms, sounded, tokens, keys.sound_parts(points, tokens, letters), keys.SOUND)
        surnames = variants[
            (variants["kind"] == layout.SURNAME) & (variants["first"] > bounds[variants["form"]])
        ]
        self._collect(
            forms, surnames, *_initialled_entries(surnames, tokens, bounds, language_key(forms.language))
        )
        np.add.at(self.name_counts, forms.entities[forms.kinds != layout.ANCHOR], 1)

        is_title = forms.kinds & layout.LABEL != 0
        self._texts.add_titles(
            points, tokens, bounds, np.where(is_title, forms.entities, ABSENT), forms.language
        )
        # An entity is spelled as its English title without the qualifier, else as any other.
        titles = variants[is_title[variants["form"]] & (variants["kind"] & (layout.LABEL | layout.BARE) != 0)]
        if forms.language != DEFAULT_LANGUAGE:
            titles = titles[self._records["spelling"]["length"][forms.entities[titles["form"]]] == 0]
        titles = titles[::-1][run_starts(titles["form"][::-1])]
        spellings = _spell_all(
            points, tokens["start"][titles["first"]], tokens["end"][titles["last"]], letters
        )
        self._records["spelling"][forms.entities[titles["form"]]] = self._arrays.append_ranges(
            "strings", *spellings
        )

    def _add(self, forms: Forms, variants: Array, tokens: Array, parts: Array, space: int) -> None:
        found, entries = _keyed_entries(
            variants, tokens, parts, space, language_key(forms.language), self.prefixes
        )
        self._collect(forms, variants, found, entries)

    def _collect(self, forms: Forms, variants: Array, found: Array, entries: Array) -> None:
        form, is_whole = variants["form"], variants["kind"] & layout.WHOLE != 0
        entries["entity"] = forms.entities[form]
        entries["count"], entries["seen"] = forms.counts[form] * is_whole, forms.seen[form] * is_whole
        shard_numbers = found % np.uint64(len(self.shards))
        for number, shard in enumerate(self.shards):
            rows = np.flatnonzero((shard_numbers == number) & (found != 0))
            shard.append((found[rows], entries[rows]))


def compile_names(arrays: Arrays, answers: Answers, entities: Entities, texts: Texts) -> None:
    """Compile the entities' names and details, and give their titles to `texts`."""
    dictionary, details = _Dictionary(arrays, entities, texts), Details(arrays, answers, entities)
    for forms in read_forms(arrays, answers, entities, details):
        dictionary.add(forms)
    details.save()
    del details
    changed = np.flatnonzero(dictionary.prefixes != arrays["prefixes"])
    arrays.assign("prefixes", changed, dictionary.prefixes[changed])
    records = entities.records
    records["names"][entities.numbers] = dictionary.name_counts[entities.numbers].clip(max=2**16 - 1)

    priors = np.sqrt(1 + np.maximum(records["popularity"], records["degree"]) + records["names"])
    kind_bits = np.arange(1 << layout.KIND_BITS)[:, None] >> np.arange(layout.KIND_BITS) & 1
    kind_weights = (kind_bits * _KIND_WEIGHTS).max(axis=1)
    while dictionary.shards:
        name_keys, entries = map(np.concatenate, zip(*dictionary.shards.pop(), strict=True))
        rows, entries = _merge(_row_numbers(arrays, name_keys), entries.astype(NAME, copy=False))
        if (entries["kinds"] & layout.OWN).any():
            arrays.figures["has_own_names"] = True
        entries["weight"] = entries["count"] + kind_weights[entries["kinds"]] * priors[entries["entity"]]
        entries["coarse"] = records["coarse"][entries["entity"]]
        replace_entries(arrays, "name", rows, entries, entities.is_stale, MOST_CANDIDATES)
        if dictionary.shards:
            release_memory()


def _row_numbers(arrays: Arrays, name_keys: Array) -> Array:
    new = distinct(name_keys[find_all(arrays["name_table"], name_keys) == ABSENT])
    first = len(arrays["name_rows"])
    arrays.insert("name_table", new, first + np.arange(len(new)))
    arrays.extend_to("name_rows", first + len(new))
    return find_all(arrays["name_table"], name_keys)


def _merge(rows: Array, entries: Array) -> tuple[Array, Array]:
    """Make one entry of those that agree in key, entity and letter case. The most linked gives its shape."""
    groups = (rows.astype(np.int64) << 32 | entries["entity"].astype(np.int64) << 2) | entries["case"]
    order = np.argsort(-entries["count"], kind="stable")
    order = order[np.argsort(groups[order], kind="stable")]
    starts = run_starts(groups[order])
    merged = entries[order[starts]]
    if len(starts):
        for field, combine in (("count", np.add), ("seen", np.add), ("kinds", np.bitwise_or)):
            merged[field] = combine.reduceat(entries[field][order], starts)
    return rows[order[starts]], merged

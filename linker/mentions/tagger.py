"""The span tagger: how likely a spot is a mention, and which class its context suggests.

It is a small network over hashed features. It knows common words, never names: what it knows of a name
comes from the knowledge base.
"""

from typing import NamedTuple

import numpy as np

from lodlink.core import tokens as shapes
from lodlink.core.compiled import Array, inner, kernel, prefetch, step
from lodlink.core.hashing import ABSENT, find, mix
from lodlink.linker.index import layout
from lodlink.linker.index.reader import Index
from lodlink.linker.mentions.spot import LOOKUPS
from lodlink.linker.text.passage import Passage
from lodlink.ontology.classes import COARSE_CLASSES

FEATURE_ROWS = 1 << 16
HIDDEN = 64
OUTPUTS = len(COARSE_CLASSES)
"""The first says whether the span is a mention; the others stand for the known classes."""

# What is known of a token
_WORD, _CASE, _TAG, _SUFFIX, _AS_FIRST, _AS_LAST, _ALONE, _LOCAL_CASE, _SHAPE = range(9)
# Each is (0 for the span's first token or 1 for its last, an offset from it, a trait of the token there).
_TEMPLATES = np.array(
    [(end, 0, trait) for end in (0, 1) for trait in (_WORD, _CASE, _TAG, _SUFFIX, _ALONE, _LOCAL_CASE)]
    + [(0, 0, _AS_FIRST), (1, 0, _AS_LAST)]
    + [(end, step, trait) for end, step in ((0, -1), (1, 1)) for trait in (_WORD, _CASE, _TAG, _LOCAL_CASE)]
    + [(0, -1, _AS_FIRST), (1, 1, _AS_LAST), (1, 1, _SUFFIX)]
    + [(end, step, trait) for end, step in ((0, -2), (1, 2)) for trait in (_WORD, _SHAPE)]
    + [(0, -2, _TAG), (1, 2, _TAG), (0, -3, _WORD), (1, 3, _WORD)]
)
_INNER_TOKENS = 3
_SPAN_FEATURES = 16
# Features of a span as a whole. Each packs a few small numbers. Trained models depend on their order.
(
    _SHAPE_PATTERN,  # the shapes of its tokens
    _LOOKUPS_MATCHED,  # which look-ups found it in the dictionary
    _NAME_KINDS,  # the kinds of name that it is, such as a label or a surname
    _SAME_CASE_KINDS,  # the same, among names in its letter case
    _LINK_PROBABILITY,  # how often it is a link where it occurs
    _CAPITALISED_LINKS,  # how often it is a link when capitalised
    _TOP_CANDIDATE,  # the class and weight of its first candidate
    _OVERLAPPING_NAMES,  # how other known names overlap it
    _TEXT_KIND,  # the length of the text, and its share of numbers
    _SOUND_AND_LENGTH,  # its similarity to a name that sounds alike, and its length
    _SHAPES_AROUND,  # the shapes of the token before and the token after
    _WORDS_AROUND,  # the word before and the word after
    _WORDS_BEFORE,  # the two words before
    _WORDS_AFTER,  # the two words after
    _TOP_CANDIDATE_BY_LOOKUP,  # its first candidate, with the language and the look-ups
    _USE_IN_TITLES,  # how titles use its first word and its last
) = range(_SPAN_FEATURES)
_FEATURES = len(_TEMPLATES) + 2 * _INNER_TOKENS + _SPAN_FEATURES
_MARGIN = 3
# The number of a feature's template is hashed with its value. Those of `_TEMPLATES` lie below these.
_INNER_WORD_TEMPLATE, _INNER_CASE_TEMPLATE, _FIRST_SPAN_TEMPLATE = 100, 101, 110


class Tagger(NamedTuple):
    """The trained weights of the network."""

    vocabulary: Array
    """A table of the words that training met outside of mentions."""
    embeddings: Array
    """8-bit. Row 0 stands for no feature, and is zero."""
    hidden_bias: Array
    output: Array
    output_bias: Array


@step
def _traits(passage: Passage, vocabulary: Array, tags: Array, usage_table: Array, usage: Array) -> Array:
    tokens = passage.tokens
    traits = np.zeros((len(tokens) + 2 * _MARGIN, _SHAPE + 1), np.int64)
    for position in range(len(tokens)):
        token, trait, word = tokens[position], traits[position + _MARGIN], passage.words[position]
        shape, length = np.int64(token["shape"]), token["end"] - token["start"]
        trait[_SHAPE] = 1 + (shape | np.int64(token["flags"] & ~shapes.STARTS_LINE) << 3)
        if shape >= shapes.NUMBER:
            is_mark = shape == shapes.PUNCTUATION
            trait[_WORD] = (
                min(token["char"], 0x2100) if is_mark else min(length, 5) * (shape == shapes.NUMBER)
            ) << 3 | shape
            trait[_CASE] = trait[_WORD] << 8 | token["flags"] & ~shapes.STARTS_LINE
            continue
        used, casing = usage[find(usage_table, token["word"])], passage.casing[position]
        known = (
            (word["lower_lemma"] != 0)
            | (word["title_lemma"] != 0) << 1
            | max(passage.roles[position], 0) << 2
        )
        case = trait[_SHAPE] << 8 | known << 4 | casing["style"] << 2 | casing["elsewhere"]
        trait[_WORD] = np.int64(token["word"]) if find(vocabulary, token["word"]) != ABSENT else shape + 1
        trait[_CASE] = (case >> 2 & ~0x3C) << 8 | used["lower_share"] << 3 | used["frequency"]
        trait[_LOCAL_CASE] = np.int64(mix(passage.language, np.uint64(case)))
        trait[_TAG] = (find(tags, token["word"]) << 4 | known) << 1 | (shape == shapes.LOWER)
        for place in range(max(token["start"] + 1, token["end"] - 3), token["end"]):
            letter = passage.letters[min(passage.points[place], len(passage.letters) - 1)]["plain"]
            trait[_SUFFIX] = trait[_SUFFIX] << 16 | letter
        trait[_SUFFIX] = trait[_SUFFIX] if length > 4 else length << 3 | shape
        trait[_AS_FIRST], trait[_AS_LAST] = used["first"] << 1 | (shape > 0), used["last"] << 1 | (shape > 0)
        trait[_ALONE] = used["alone"] << 1 | (shape > 0)
    return traits


@inner
def _bucket(value: float) -> int:
    return int(np.log2(1 + value))


@inner
def _row(template: int, value: int) -> int:
    return max(int(np.int64(mix(np.uint64(template), np.uint64(value))) & (FEATURE_ROWS - 1)), 1)


@inner
def _overlaps(spots: Array, row: int) -> int:
    """Return bits for names that contain, begin, end or cross a spot, and for a title that contains it."""
    spot, bits = spots[row], 0
    other = row
    while other > 0 and spots[other - 1]["first"] > spot["first"] - 8:
        other -= 1
    while other < len(spots) and spots[other]["first"] <= spot["last"]:
        rival = spots[other]
        is_name = rival["kinds"] & layout.WHOLE and rival["words"] > 1
        if is_name and rival["last"] >= spot["first"] and rival["letters"] != spot["letters"]:
            contains = rival["first"] <= spot["first"] and rival["last"] >= spot["last"]
            is_inside = rival["first"] >= spot["first"] and rival["last"] <= spot["last"]
            place = 0 if contains else 3 if not is_inside else 1 if rival["first"] == spot["first"] else 2
            bits |= 1 << place | (contains and rival["kinds"] & (layout.LABEL | layout.BARE) != 0) << 4
        other += 1
    return bits


@step
def _features(spots: Array, passage: Passage, traits: Array, evidence: Array) -> Array:
    tokens = passage.tokens
    features, values = np.zeros((len(spots), _FEATURES), np.uint16), np.empty(_SPAN_FEATURES, np.int64)
    numbers = 0
    for token in tokens:
        numbers += token["shape"] == shapes.NUMBER
    text_kind = _bucket(len(tokens) // 40) << 4 | 12 * numbers // max(len(tokens), 1)
    evidence_bits = int(evidence[0] + 2 * evidence[1] + 4 * evidence[2])
    language = np.int64(passage.language >> np.uint64(40)) << 32
    for row in range(len(spots)):
        spot, found = spots[row], features[row]
        first, last = spot["first"] + _MARGIN, spot["last"] + _MARGIN
        is_single = first == last
        for template in range(len(_TEMPLATES)):
            position = (last if _TEMPLATES[template, 0] else first) + _TEMPLATES[template, 1]
            kind = 2 * template + (is_single and _TEMPLATES[template, 1] == 0)
            found[template] = _row(kind, traits[position, _TEMPLATES[template, 2]])
        pattern = 0
        for position in range(first, min(last + 1, first + 7)):
            pattern = pattern << 4 | (tokens[position - _MARGIN]["shape"] + 1)
            if first < position < min(last, first + 1 + _INNER_TOKENS):
                slot = len(_TEMPLATES) + 2 * (position - first - 1)
                found[slot], found[slot + 1] = (
                    _row(_INNER_WORD_TEMPLATE, traits[position, _WORD]),
                    _row(_INNER_CASE_TEMPLATE, traits[position, _CASE]),
                )
        lookups = 0
        for lookup in range(LOOKUPS):
            lookups |= (spot["rows"][lookup] != ABSENT) << lookup
        size, style = min(spot["words"], 3), passage.casing[spot["first"]]["style"]
        writing = (size << 2 | spot["case"]) << 2 | style
        link_probability = 1 + _bucket(200 * spot["linked"] / spot["seen"]) if spot["seen"] > 0 else 0
        kinds = spot["kinds"] & ~(layout.CURATED | layout.OWN)
        values[_SHAPE_PATTERN] = pattern << 2 | style
        values[_LOOKUPS_MATCHED] = language | (lookups << 8 | writing)
        values[_NAME_KINDS] = (kinds << 2 | size) << 3 | evidence_bits
        values[_SAME_CASE_KINDS] = (
            spot["case_kinds"] & (layout.LABEL | layout.REDIRECT | layout.ALIAS | layout.ANCHOR | layout.BARE)
        ) << 8 | writing
        values[_LINK_PROBABILITY] = (link_probability << 2 | _bucket(spot["linked"]) // 3 % 4) << 8 | writing
        values[_CAPITALISED_LINKS] = (_bucket(spot["capital_linked"]) << 8 | writing) << 3 | evidence_bits
        values[_TOP_CANDIDATE] = (spot["coarse"] << 4 | _bucket(spot["top_weight"]) // 2) << 2 | size
        values[_OVERLAPPING_NAMES] = (_overlaps(spots, row) << 2 | size) << 1 | (kinds & layout.WHOLE != 0)
        values[_TEXT_KIND] = text_kind << 2 | spot["case"]
        values[_SOUND_AND_LENGTH] = language | (
            int(spot["sound"] * 10) << 8 | min(spot["length"], 14) << 2 | (lookups & 6 != 0)
        )
        values[_SHAPES_AROUND] = (
            traits[first - 1, _SHAPE] << 12 | traits[last + 1, _SHAPE]
        ) << 4 | writing & 15
        values[_WORDS_AROUND] = traits[first - 1, _WORD] * 31 + traits[last + 1, _WORD]
        values[_WORDS_BEFORE] = traits[first - 2, _WORD] * 31 + traits[first - 1, _WORD]
        values[_WORDS_AFTER] = traits[last + 1, _WORD] * 31 + traits[last + 2, _WORD]
        values[_TOP_CANDIDATE_BY_LOOKUP] = language | (
            (spot["coarse"] << 5 | lookups) << 6 | _bucket(spot["top_weight"]) // 2 << 2 | spot["case"]
        )
        values[_USE_IN_TITLES] = (traits[first, _AS_FIRST] << 10 | traits[last, _AS_LAST]) << 2 | size
        for value in range(_SPAN_FEATURES):
            found[_FEATURES - _SPAN_FEATURES + value] = _row(_FIRST_SPAN_TEMPLATE + value, values[value])
    return features


@kernel
def _span_features(
    spots: Array,
    passage: Passage,
    vocabulary: Array,
    tags: Array,
    usage_table: Array,
    usage: Array,
    evidence: Array,
) -> Array:
    return _features(spots, passage, _traits(passage, vocabulary, tags, usage_table, usage), evidence)


def span_features(spots: Array, passage: Passage, tags: Array, index: Index, vocabulary: Array) -> Array:
    """Return each spot's rows of the embedding table."""
    return _span_features(spots, passage, vocabulary, tags, index.usage_table, index.usage, index.evidence)


@inner
def read_outputs(hidden: Array, output: Array, bias: Array, result: Array) -> None:
    """Write the probability of a mention to `result[0]`, and those of the classes to the rest."""
    total = 0.0
    for unit in range(OUTPUTS):
        value = bias[unit]
        for position in range(HIDDEN):
            value += hidden[position] * output[unit, position]
        result[unit] = np.exp(min(max(value, np.float32(-30)), np.float32(30)))
        total += result[unit] * (unit > 0)
    result[0] /= 1 + result[0]
    for unit in range(1, OUTPUTS):
        result[unit] /= total


@inner
def _tag(spots: Array, features: Array, tagger: Tagger, sums: Array, hidden: Array, result: Array) -> None:
    for row in range(len(spots)):
        for position in range(HIDDEN):
            sums[position] = 0
        for feature in range(features.shape[1]):
            prefetch(tagger.embeddings, features[min(row + 1, len(spots) - 1), feature] * HIDDEN)
            embedding = tagger.embeddings[features[row, feature]]
            for position in range(len(sums)):
                sums[position] += embedding[position]
        for position in range(HIDDEN):
            hidden[position] = max(np.float32(sums[position]) + tagger.hidden_bias[position], np.float32(0))
        read_outputs(hidden, tagger.output, tagger.output_bias, result)
        spots[row]["probability"] = result[0]
        for unit in range(1, OUTPUTS):
            spots[row]["classes"][unit] = result[unit]


@kernel
def tag(spots: Array, features: Array, tagger: Tagger) -> None:
    """Fill in each spot's `probability` and `classes`."""
    _tag(
        spots,
        features,
        tagger,
        np.empty(HIDDEN, np.int16),
        np.empty(HIDDEN, np.float32),
        np.empty(OUTPUTS, np.float32),
    )

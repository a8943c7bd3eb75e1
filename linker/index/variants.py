"""The spans of a name by which a text may refer to its entity: "Merkel", "Leeds", "IMF"."""

import numpy as np

from lodlink.core.compiled import Array, inner, kernel
from lodlink.core.hashing import find
from lodlink.core.tokens import AFTER_SPACE, CASELESS, LOWER, MIXED, NUMBER, PUNCTUATION, RADIX, TITLE, UPPER
from lodlink.linker.index import layout
from lodlink.linker.text.keys import FIRST_NON_LATIN
from lodlink.linker.text.languages import LEGAL_FORM
from lodlink.ontology.classes import COARSE_CLASSES

UNKNOWN, PERSON, COUNTRY, PLACE, TEAM, ORGANISATION, EVENT = map(
    COARSE_CLASSES.index, ("unknown", "person", "country", "place", "team", "organisation", "event")
)

# Tokens `first` to `last` of form `form`, without those from `gap` to just before `resume`.
VARIANT = np.dtype(
    [("form", "i4"), ("first", "i4"), ("last", "i4"), ("gap", "i4"), ("resume", "i4"), ("kind", "i4")]
)
_MOST_VARIANTS = 12
_MOST_WORDS = 6


@inner
def case_of(tokens: Array, first: int, last: int) -> int:
    """Tell how a span is written."""
    has_upper = has_lower = False
    for position in range(first, last + 1):
        shape = tokens[position]["shape"]
        has_upper |= TITLE <= shape <= CASELESS
        has_lower |= shape <= CASELESS and shape != UPPER
    return layout.LOWER_CASE if not has_upper else layout.TITLE_CASE if has_lower else layout.UPPER_CASE


@inner
def initials(tokens: Array, first: int, last: int) -> tuple[np.uint64, int]:
    """Return the letters that the capitals of a span spell, and how many they are."""
    value, count = np.uint64(0), 0
    for position in range(first, last + 1):
        token = tokens[position]
        # Cyrillic capitalises only the first word of a name: "Европейски съюз" is "ЕС".
        is_word = (
            token["shape"] == LOWER and token["char"] >= FIRST_NON_LATIN and token["end"] - token["start"] > 2
        )
        if is_word or TITLE <= token["shape"] <= MIXED:
            value = value * np.uint64(RADIX) + np.uint64(token["char"])
            count += 1
    return value, count


@inner
def _add(variants: Array, count: int, form: int, first: int, last: int, kind: int) -> int:
    variant = variants[count]
    variant["form"], variant["first"], variant["last"], variant["kind"] = form, first, last, kind
    return count + 1


@inner
def _bare_end(tokens: Array, first: int, last: int, roles: Array) -> int:
    """Return the last token before a qualifier or a legal form: "Paris, Texas", "Apple Inc."."""
    for position in range(first + 1, last + 1):
        if tokens[position]["char"] == ord(",") or tokens[position]["char"] == ord("("):
            last = position - 1
            break
    final = last - (tokens[last]["char"] == ord("."))
    return final - 1 if final > first and find(roles, tokens[final]["word"]) == LEGAL_FORM else last


@kernel
def name_variants(tokens: Array, bounds: Array, kinds: Array, classes: Array, roles: Array) -> Array:
    """Return each form whole and, for titles, the parts that its class makes likely."""
    variants = np.zeros(len(kinds) * _MOST_VARIANTS, VARIANT)
    starts = np.empty(_MOST_WORDS + 2, np.int64)
    count = 0
    for form in range(len(kinds)):
        first, last, kind, coarse = bounds[form], bounds[form + 1] - 1, int(kinds[form]), classes[form]
        if last < first:
            continue
        count = _add(variants, count, form, first, last, kind)
        if not kind & (layout.LABEL | layout.REDIRECT):
            continue
        end = _bare_end(tokens, first, last, roles)
        if end < last:
            count = _add(
                variants, count, form, first, end, layout.BARE | (kind & (layout.CURATED | layout.OWN))
            )
        words = 0
        for position in range(first, end + 1):
            if tokens[position]["flags"] & AFTER_SPACE and words <= _MOST_WORDS:
                starts[words] = position
                words += 1
        starts[words] = end + 1
        if not kind & layout.LABEL or not 2 <= words <= _MOST_WORDS or tokens[first]["shape"] == NUMBER:
            continue
        final = starts[words - 1]
        ends_in_name = TITLE <= tokens[end]["shape"] <= CASELESS
        if coarse == PERSON or (coarse == UNKNOWN and words == 2 and ends_in_name):
            count = _add(variants, count, form, final, end, layout.SURNAME)
            if coarse == PERSON:
                count = _add(variants, count, form, first, starts[1] - 1, layout.HEAD)
            if words > 2:
                count = _add(variants, count, form, starts[words - 2], end, layout.SURNAME)
                count = _add(variants, count, form, first, end, layout.SHORTENED)
                variants[count - 1]["gap"], variants[count - 1]["resume"] = starts[1], final
        elif coarse in (TEAM, ORGANISATION, EVENT, COUNTRY):
            for word in range(1, min(words, 4)):
                if tokens[starts[word - 1]]["shape"] != LOWER:
                    count = _add(variants, count, form, first, starts[word] - 1, layout.HEAD)
                if LOWER < tokens[starts[words - word]]["shape"] < PUNCTUATION and ends_in_name:
                    count = _add(variants, count, form, starts[words - word], end, layout.TAIL)
            if coarse == TEAM and words > 2 and tokens[starts[1]]["shape"] == TITLE:
                count = _add(variants, count, form, starts[1], starts[2] - 1, layout.TAIL)
        is_body = coarse == COUNTRY or (coarse == ORGANISATION and not ends_in_name)
        if coarse != PERSON and (ends_in_name or is_body) and initials(tokens, first, end)[1] >= 3 - is_body:
            count = _add(variants, count, form, first, end, layout.ACRONYM)
    return variants[:count]

"""Reads every name that the store gives an entity, in chunks of one language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT
from lodlink.core.language_tags import primary_language
from lodlink.linker.index import layout
from lodlink.linker.index.answers import IRI_TAG, TYPED_TAG, Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.details import Details
from lodlink.linker.index.entities import Entities, as_counts, reference_unit
from lodlink.linker.index.layout import are_among, iri_keys, key_set
from lodlink.linker.text.languages import DEFAULT_LANGUAGE
from lodlink.ontology.iri import split_resource
from lodlink.ontology.vocab import RDFS, SKOS

_LONGEST_NAME = 200
_CHUNK = 50_000
_QUALIFIER = re.compile(r" \([^()]*\)$")
# Names that somebody chose one by one come without counts. They weigh like a name linked this often.
_CURATED_COUNT, _CURATED_SEEN = 30.0, 60.0
_MOST_CURATED = 200_000


class Forms(NamedTuple):
    """Names of one language, as columns."""

    language: str
    texts: list[str]
    entities: Array
    kinds: Array
    counts: Array
    seen: Array


def read_forms(arrays: Arrays, answers: Answers, entities: Entities, details: Details) -> Iterator[Forms]:
    """Yield labels, then surface forms with counts, then the titles of pages that have no label.

    The labels are also given to `details`, which saves reading them twice.
    """
    units = arrays.figures.setdefault("anchor_units", _anchor_units(answers))
    is_hand_picked = arrays.figures.setdefault(
        "hand_picked", not units and len(entities.records) < layout.FEW_ENTITIES
    )
    is_own = np.append(entities.records["flags"] & layout.IS_OWN != 0, False)
    has_vocabulary = is_own.sum() < _MOST_CURATED
    labelled = []
    for subjects, properties, names, tags in _labels(answers):
        keys, numbers, languages = iri_keys(subjects), entities.find_changed(subjects), _languages(tags)
        is_main = np.isin(properties, (f"{RDFS}label", f"{SKOS}prefLabel"))
        is_skos = np.isin(properties, (f"{SKOS}altLabel", f"{SKOS}prefLabel"))
        labelled.append(keys[is_main])
        is_curated = (is_own[numbers] | is_skos) & has_vocabulary | is_hand_picked
        kinds = np.where(
            is_main | is_own[numbers] & np.char.endswith(properties, "/name"), layout.LABEL, layout.ALIAS
        )
        kinds = np.where(are_among(entities.redirects, keys), layout.REDIRECT, kinds)
        is_label = (kinds == layout.LABEL) & _are_usable(names, languages, numbers)
        details.add_labels(
            list(compress(names, is_label)),
            keys[is_label],
            numbers[is_label],
            languages[is_label],
            is_main[is_label],
        )
        # Among the starter's names, an alias that the user added cannot be told from the others.
        is_users = is_own[numbers] | (is_skos & (not is_hand_picked))
        kinds |= is_curated * (layout.CURATED | is_users * layout.OWN)
        counts, seen = is_curated * _CURATED_COUNT, is_curated * _CURATED_SEEN
        yield from _by_language(names, languages, numbers, kinds, counts, seen)
        # One's own names hold in a text of any language, and those are filed as English.
        foreign = np.where(is_users & (languages != DEFAULT_LANGUAGE) & (languages != ""), numbers, ABSENT)
        yield from _by_language(
            names, np.full(len(names), DEFAULT_LANGUAGE), foreign, kinds, counts / 2, seen / 2
        )

    yield from _anchors(answers, entities, units)
    own_pages = ((iri, iri) for iri in map(entities.iri, entities.numbers.tolist()))
    known = key_set(labelled)
    yield from _titles(own_pages, entities, layout.LABEL, known)
    yield from _titles(answers.rows("redirects"), entities, layout.REDIRECT, known)
    yield from _titles(answers.rows("disambiguations"), entities, layout.DISAMBIGUATION, key_set([]))


def _languages(tags: Sequence[str]) -> Array:
    """Return each name's language, or "" where the term is no text."""
    codes = {tag: primary_language(tag) or tag.partition("-")[0] or DEFAULT_LANGUAGE for tag in set(tags)}
    codes |= {IRI_TAG: "", TYPED_TAG: ""}
    return np.array([codes[tag] for tag in tags])


def _labels(answers: Answers) -> Iterator[tuple[list[str], Array, list[str], list[str]]]:
    for subjects, names, tags in answers.columns("labels"):
        yield subjects, np.full(len(names), f"{RDFS}label"), names, tags
    for subjects, properties, names, tags in answers.columns("other_names"):
        yield subjects, np.array(properties), names, tags


def _anchor_units(answers: Answers) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for _, count_column, *_, tags in answers.columns("anchors"):
        counts, languages = as_counts(count_column), _languages(tags)
        for code in np.unique(languages).tolist():
            totals[code] += counts[languages == code].sum()
    return {code: reference_unit(total) for code, total in totals.items() if total}


def _anchors(answers: Answers, entities: Entities, units: dict[str, float]) -> Iterator[Forms]:
    """A sense without a count is a name that somebody added."""
    for subjects, count_column, linked_column, seen_column, names, tags in answers.columns("anchors"):
        counts, linked, seen = map(as_counts, (count_column, linked_column, seen_column))
        languages = _languages(tags)
        counts *= np.array([units.get(code, 1.0) for code in languages.tolist()])
        occurrences = counts * np.maximum(seen, linked) / linked.clip(min=1) * (seen > 0) * (linked > 0)
        is_counted = np.array([bool(count) for count in count_column])
        yield from _by_language(
            names,
            languages,
            entities.find_changed(subjects),
            np.where(is_counted, layout.ANCHOR, layout.ALIAS | layout.CURATED | layout.OWN),
            np.where(is_counted, counts, _CURATED_COUNT),
            np.where(is_counted, occurrences, _CURATED_SEEN),
        )


def _titles(
    pages: Iterator[Sequence[str]], entities: Entities, kind: int, labelled: Array
) -> Iterator[Forms]:
    """Name each target by the title in its page's IRI."""
    while chunk := list(islice(pages, _CHUNK)):
        keys = iri_keys([page for page, _ in chunk])
        is_new = ~are_among(labelled, keys)
        titled = [
            (title, chunk[row][1])
            for row in np.flatnonzero(is_new)
            if (title := split_resource(chunk[row][0]))
        ]
        names = [
            _QUALIFIER.sub("", name) if kind == layout.DISAMBIGUATION else name for (_, name), _ in titled
        ]
        numbers = entities.find_changed([target for _, target in titled])
        no_counts = np.zeros(len(titled))
        languages = np.array([language for (language, _), _ in titled])
        yield from _by_language(names, languages, numbers, np.full(len(titled), kind), no_counts, no_counts)


def _are_usable(names: Sequence[str], languages: Array, numbers: Array) -> Array:
    lengths = np.fromiter(map(len, names), int, len(names))
    return np.asarray((numbers != ABSENT) & (languages != "") & (lengths <= _LONGEST_NAME))


def _by_language(
    names: Sequence[str], languages: Array, numbers: Array, kinds: Array, counts: Array, seen: Array
) -> Iterator[Forms]:
    is_usable = _are_usable(names, languages, numbers)
    for language in np.unique(languages[is_usable]).tolist():
        rows = np.flatnonzero(is_usable & (languages == language))
        texts = [names[row] for row in rows.tolist()]
        yield Forms(language, texts, numbers[rows], kinds[rows].astype(np.uint16), counts[rows], seen[rows])

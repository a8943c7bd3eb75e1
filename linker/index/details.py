"""Compiles what is shown of a linked entity: one label in each language, and its Wikidata item.

Several pages may stand for one entity, each with labels and an item. The nearest page's are chosen: the
entity's own, then a twin's by `owl:sameAs`, then those that only a redirect leads from.
"""

from collections.abc import Sequence

import numpy as np
from xxhash import xxh32_intdigest

from lodlink.core.compiled import Array
from lodlink.core.hashing import ABSENT
from lodlink.core.runs import run_starts
from lodlink.linker.index.answers import Answers
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.entities import Entities
from lodlink.linker.index.layout import DETAILS, LABEL_ENTRY, are_among, iri_keys, key_set
from lodlink.ontology.wikimedia import item_number

_OWN_PAGE, _TWIN, _REDIRECTED = range(3)
# Of an entity's labels in one language, that of the lowest rank is shown.
_RANKED_LABEL = np.dtype([("entity", "i4"), ("rank", "u8"), ("entry", LABEL_ENTRY)])


class Details:
    """Collects the labels and the Wikidata items of the entities being compiled."""

    def __init__(self, arrays: Arrays, answers: Answers, entities: Entities) -> None:
        self._arrays, self._entities = arrays, entities
        self._labels = [np.zeros(0, _RANKED_LABEL)]
        # Rows of entity, key of the page that names the item, and item.
        self._items = [np.zeros((0, 3), np.uint64)]
        redirected = [entities.redirects]
        for subjects, objects in answers.columns("same_as"):
            subject_keys, object_keys = iri_keys(subjects), iri_keys(objects)
            redirected.append(subject_keys[are_among(entities.redirects, object_keys)])
            redirected.append(object_keys[are_among(entities.redirects, subject_keys)])
            self._add_items(subjects, subject_keys, objects)
            self._add_items(objects, object_keys, subjects)
        self._redirected = key_set(redirected)

    def _add_items(self, pages: Sequence[str], keys: Array, twins: Sequence[str]) -> None:
        rows = [row for row, twin in enumerate(twins) if "wikidata" in twin]
        items = np.array([item_number(twins[row]) for row in rows], np.uint64)
        numbers = self._entities.find_changed([pages[row] for row in rows])
        found = np.column_stack([numbers.astype(np.uint64), keys[rows], items])
        self._items.append(found[(numbers != ABSENT) & (items != 0)])

    def _distances(self, keys: Array) -> Array:
        """Return how far each page is from the entity that it stands for."""
        of_aliases = np.where(are_among(self._redirected, keys), _REDIRECTED, _TWIN)
        return np.where(are_among(self._entities.keys, keys), _OWN_PAGE, of_aliases)

    def add_labels(
        self, texts: list[str], page_keys: Array, numbers: Array, languages: Array, is_main: Array
    ) -> None:
        """Take labels, as columns. Main ones, such as `rdfs:label`, go before a page's other names."""
        labels = np.empty(len(texts), _RANKED_LABEL)
        # A hash settles ties, so that the choice does not depend on the order of the store's answers.
        hashes = np.fromiter(map(xxh32_intdigest, map(str.encode, texts)), np.int64, len(texts))
        labels["entity"], labels["rank"] = numbers, (2 * self._distances(page_keys) + ~is_main) << 32 | hashes
        labels["entry"]["language"], labels["entry"]["text"] = languages, self._arrays.append_strings(texts)
        self._labels.append(labels)

    def save(self) -> None:
        """Replace the details of the entities being compiled."""
        count = len(self._entities.records)
        details = np.zeros(count, DETAILS)
        labels = _best_labels(np.concatenate(self._labels))
        lengths = np.bincount(labels["entity"], minlength=count)
        details["labels"] = self._arrays.append_ranges("labels", labels["entry"], lengths)
        numbers, keys, items = np.concatenate(self._items).T
        order = np.lexsort((items, self._distances(keys), numbers))
        best = order[run_starts(numbers[order])]
        details["wikidata"][numbers[best]] = items[best]
        stale = np.flatnonzero(self._entities.is_stale)
        self._arrays.extend_to("details", count)
        self._arrays.assign("details", stale, details[stale])


def _best_labels(labels: Array) -> Array:
    """Return one label for each entity and language, in the order of the entities."""
    _, languages = np.unique(labels["entry"]["language"].copy().view(np.uint64), return_inverse=True)
    groups = labels["entity"].astype(np.int64) << 32 | languages
    order = np.lexsort((labels["rank"], groups))
    return np.asarray(labels[order[run_starts(groups[order])]])

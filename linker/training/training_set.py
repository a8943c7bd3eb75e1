"""Makes the training set: the gold as it is and rewritten, seen through the full index and ablated ones."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pyoxigraph import Quad, Store

from lodlink.documents.gold import Gold
from lodlink.kb import starter
from lodlink.linker.index.answers import QUERIES
from lodlink.linker.index.compile import compile_base
from lodlink.linker.index.manifest import is_current
from lodlink.linker.index.reader import Index
from lodlink.linker.text.languages import DEFAULT_LANGUAGE
from lodlink.linker.training import augment
from lodlink.linker.training.conventions import conform
from lodlink.linker.training.examples import Example, make_examples
from lodlink.linker.training.substitution import NameSubstituter

logger = logging.getLogger("lodlink")

_LEFT_OUT = {
    "without-counts": ("anchors", "support"),
    "labels-only": tuple(set(QUERIES) - {"labels", "other_names"}),
}
_POST_CHARACTERS = 200
_CASES = ("lower", "lower", "lower", "title", "title", "upper")


class Indexes(NamedTuple):
    """One knowledge base with more and more of its evidence dropped, and the starter."""

    full: Index
    without_counts: Index
    labels_only: Index
    starter: Index


def _clear_if_stale(folder: Path) -> bool:
    """Remove an index that is unfinished or of another version, and tell whether one must be compiled."""
    if not is_current(folder):
        shutil.rmtree(folder, ignore_errors=True)
    return not folder.exists()


def ablated_indexes(full: Index, store: Store, folder: Path) -> Indexes:
    """Compile the indexes that lack some evidence into a folder, unless they are there already."""
    for name, queries in _LEFT_OUT.items():
        if _clear_if_stale(folder / name):
            logger.info("Compiling the index %s.", name.replace("-", " "))
            compile_base(store, folder / name, queries)
    if _clear_if_stale(folder / "starter"):
        small = Store()
        small.extend(Quad(*triple) for triple in starter.triples())
        compile_base(small, folder / "starter")
    return Indexes(full, *(Index(folder / name) for name in (*_LEFT_OUT, "starter")))


def _views(
    gold: Gold, indexes: Indexes, substituter: NameSubstituter, random: Random
) -> Iterator[tuple[Gold | None, Index, bool]]:
    """Yield the forms in which one document is seen, each with an index and whether its spans are given."""

    def any_index(full_share: float) -> Index:
        return indexes.full if random.random() < full_share else random.choice(indexes[1:])

    natural, is_short = augment.detokenised(gold), len(gold.document.text) < _POST_CHARACTERS
    # Gold in other languages is scarce, so more is made of it.
    plenty = 1 if gold.document.language == DEFAULT_LANGUAGE else 4
    yield gold, indexes.full, False
    yield natural, any_index(0), False
    if natural is not gold:
        yield natural, indexes.full, False
    if random.random() < 0.5:
        yield (
            substituter.with_namesakes(natural, random),
            random.choice([indexes.starter, any_index(0.8)]),
            False,
        )
    if random.random() < 0.25:
        yield natural, any_index(0.7), True
    if random.random() < (0.3 if is_short else 0.1):
        yield augment.recased(natural, random.choice(_CASES)), any_index(0.7), False
    if random.random() < 0.05 * plenty:
        yield substituter.bare_name(gold.document.language, random), any_index(0.4), random.random() < 0.2
    parts = [natural] * plenty if is_short else [augment.excerpt(gold, random) for _ in range(6 * plenty)]
    for part in filter(None, parts):
        part, chance = augment.detokenised(part), random.random()
        replaced = substituter.substitute(part, random) if is_short or random.random() < 0.5 else part
        if replaced and chance < 0.3 / plenty:
            replaced = augment.recased(replaced, random.choice(_CASES))
        elif replaced and chance < 0.5 / plenty:
            replaced = augment.with_tags(replaced, random)
        yield (
            replaced,
            random.choice([indexes.starter, any_index(0.7), any_index(0.7)]),
            random.random() < 0.1,
        )


def training_examples(complete: Sequence[Gold], partial: Sequence[Gold], indexes: Indexes) -> list[Example]:
    """Return the examples. Gold that leaves names unmarked teaches only the choice among candidates."""
    examples: list[Example] = []
    full, substituter = indexes.full, NameSubstituter(indexes.full)
    for gold_number, gold in enumerate(complete):
        for view, index, given in _views(conform(gold, full), indexes, substituter, Random(gold_number)):
            examples += make_examples(view, gold_number, index, full, given=given) if view else ()
    for gold_number, gold in enumerate(partial):
        examples += make_examples(conform(gold, full), gold_number, full, full, given=True)
    return examples

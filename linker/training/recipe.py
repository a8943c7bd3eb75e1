"""What the model is trained on: the gold as it is and rewritten, through full and poorer knowledge bases."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pyoxigraph import Quad, Store

from kb import starter
from linker.formats.gold import Gold
from linker.index.answers import QUERIES
from linker.index.compile import compile_base
from linker.index.reader import Index
from linker.training import augment
from linker.training.examples import Example, make_examples, names_only

logger = logging.getLogger("lodlink")

_LEFT_OUT = {
    "without-counts": ("anchors", "support"),
    "labels-only": tuple(set(QUERIES) - {"labels", "other_names"}),
}
_POST_CHARACTERS = 400


class Indexes(NamedTuple):
    """One knowledge base with more and more of its evidence dropped, and the starter."""

    full: Index
    without_counts: Index
    labels_only: Index
    starter: Index


def poorer_indexes(full: Index, store: Store, folder: Path) -> Indexes:
    """Compile the other indexes into a folder, unless they are there."""
    for name, queries in _LEFT_OUT.items():
        if not (folder / name).exists():
            logger.info("Compiling the index %s.", name.replace("-", " "))
            compile_base(store, folder / name, queries)
    if not (folder / "starter").exists():
        small = Store()
        small.extend(Quad(*triple) for triple in starter.triples())
        compile_base(small, folder / "starter")
    return Indexes(full, *(Index(folder / name) for name in (*_LEFT_OUT, "starter")))


def _views(gold: Gold, indexes: Indexes, random: Random) -> Iterator[tuple[Gold, Index, bool]]:
    """Yield the forms in which one document is seen, each with an index and whether its spans are given."""

    def poorer() -> Index:
        return random.choice(indexes[1:])

    def any_index() -> Index:
        return indexes.full if random.random() < 0.7 else poorer()

    natural, is_short = augment.detokenised(gold), len(gold.document.text) < _POST_CHARACTERS
    yield gold, indexes.full, False
    yield natural, poorer(), False
    if natural is not gold:
        yield natural, indexes.full, False
    if random.random() < 0.25:
        yield natural, any_index(), True
    if random.random() < (0.3 if is_short else 0.1):
        yield (
            augment.recased(natural, random.choice(["lower", "lower", "upper", "title"])),
            any_index(),
            False,
        )
    for _ in range(4):
        if line := augment.excerpt(gold, random):
            line, chance = augment.detokenised(line), random.random()
            if chance < 0.35:
                line = augment.recased(line, random.choice(["lower", "lower", "title", "title", "upper"]))
            elif chance < 0.6:
                line = augment.with_tags(line, random)
            yield line, any_index(), False


def training_examples(complete: Sequence[Gold], partial: Sequence[Gold], indexes: Indexes) -> list[Example]:
    """Return the examples. Gold that leaves names unmarked teaches only the choice among candidates."""
    examples: list[Example] = []
    for source, gold in enumerate(complete):
        for view, index, given in _views(names_only(gold, indexes.full), indexes, Random(source)):
            examples += make_examples(view, source, index, indexes.full, given=given)
    for source, gold in enumerate(partial):
        examples += make_examples(gold, source, indexes.full, indexes.full, given=True)
    return examples

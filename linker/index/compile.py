"""Compiling the index from the store: whole, or as an overlay of what a write changed."""

import gc
import logging
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import Store

from lodlink.core.hashing import ABSENT, find_all
from lodlink.linker.index.answers import Answers, ask_about
from lodlink.linker.index.arrays import Arrays, OverlayFullError
from lodlink.linker.index.entities import Entities, can_be_entity
from lodlink.linker.index.graph import compile_graph
from lodlink.linker.index.layout import iri_keys
from lodlink.linker.index.names import compile_names
from lodlink.linker.index.vectors import Texts, compile_vectors

logger = logging.getLogger("lodlink")

# A base this small is compiled anew in about a second, which also keeps its term weights exact.
SMALLEST_BASE = 5_000
_MOST_CHANGED = 100_000


def compile_answers(arrays: Arrays, answers: Answers, folder: Path) -> None:
    """Compile what the store answered into a new base, or over an opened one, and save it."""
    entities = Entities(arrays, answers)
    compile_graph(arrays, answers, entities)
    texts = Texts(entities)
    compile_names(arrays, answers, entities, texts)
    arrays.flush(
        folder, ("name_table", "name_rows", "name_entries", "prefixes", "strings", "details", "labels")
    )
    texts.read(answers)
    if arrays.is_base:
        texts.usage.save(arrays)
    del texts.usage
    arrays.flush(folder, ("entity_table", "usage_table", "usage"))
    compile_vectors(arrays, entities, texts)
    arrays.save(folder)


def _compile(
    arrays: Arrays, store: Store, folder: Path, scope: set[str] | None, without: Collection[str]
) -> None:
    # Beside the index, because the system's temporary folder may be held in memory.
    with TemporaryDirectory(dir=folder.parent) as scratch, ThreadPoolExecutor(2) as pool:
        answers = Answers(store, Path(scratch), scope)
        answers.start(pool, without)
        # Millions of short-lived rows would otherwise set off the collector again and again.
        gc.disable()
        try:
            compile_answers(arrays, answers, folder)
        finally:
            gc.enable()
    if scope is None and not without and arrays.length("entities") == 0:
        logger.info("Nothing can be linked yet: no resource has a name, such as an rdfs:label.")


def compile_base(store: Store, folder: Path, without: Collection[str] = ()) -> None:
    """Compile a whole index, leaving out the evidence of the queries named."""
    _compile(Arrays(), store, folder, None, without)


def compile_changes(store: Store, folder: Path, previous: Path, touched: Collection[str]) -> None:
    """Compile an overlay for the touched resources, or a new base where that is cheaper or needed."""
    arrays = Arrays.open(previous)
    if len(arrays["entities"]) < SMALLEST_BASE:
        compile_base(store, folder)
        return
    try:
        _compile(arrays, store, folder, _affected(arrays, store, touched), ())
    except OverlayFullError:
        logger.info("Compiling the linker's index anew, since much has changed.")
        compile_base(store, folder)


def _affected(arrays: Arrays, store: Store, touched: Collection[str]) -> set[str]:
    """Return the entities that changed, each with all of its aliases, past and present."""
    dependants = ask_about(store, "dependants", touched, 10 * _MOST_CHANGED)
    scope: set[str] = set()
    frontier = {iri for iri in (*touched, *dependants) if can_be_entity(iri)}
    while frontier:
        scope |= frontier
        if len(scope) > _MOST_CHANGED:
            raise OverlayFullError
        numbers = find_all(arrays["entity_table"], iri_keys(list(frontier)))
        found = {arrays.string(place) for place in arrays["entities"]["iri"][numbers[numbers != ABSENT]]}
        for query in ("redirects", "same_as"):
            found |= ask_about(store, query, frontier, 10 * _MOST_CHANGED)
        frontier = found - scope
    return scope

"""The linker's index: the store's answers, compiled into arrays that are mapped from disk."""

import json
import logging
from pathlib import Path

from lodlink.core.files import link_tree
from lodlink.kb.store.knowledge_base import Draft
from lodlink.ontology.vocab import BASE

VERSION = 2
"""Raised with every change to what is compiled. An index of another version is compiled again."""
MANIFEST = "manifest.json"

logger = logging.getLogger("lodlink")


def index_folder(generation_folder: Path) -> Path:
    return generation_folder / "index"


def is_current(folder: Path) -> bool:
    """Tell whether a folder holds an index that this release reads."""
    manifest = folder / MANIFEST
    return manifest.exists() and json.loads(manifest.read_text())["version"] == VERSION


def _may_change_entities(iri: str) -> bool:
    is_word = iri.startswith(f"{BASE}lexicon/") and "/name/" not in iri
    return not is_word and not iri.startswith((f"{BASE}document/", f"{BASE}graph/", f"{BASE}source/"))


def update_index(draft: Draft) -> None:
    """Give a draft generation its index: the previous one, that with an overlay, or a new one."""
    folder = index_folder(draft.folder)
    previous = index_folder(draft.previous.folder) if draft.previous else None
    if previous is None or draft.touched is None or not is_current(previous):
        logger.info("Compiling the linker's index.")
        from lodlink.linker.index.compile import compile_base

        draft.read_store_ahead()
        compile_base(draft.store, folder)
    elif touched := list(filter(_may_change_entities, draft.touched)):
        from lodlink.linker.index.compile import compile_changes

        compile_changes(draft.store, folder, previous, touched)
    else:
        link_tree(previous, folder)

"""Brings the index up to date after a write. The compiler is imported late, as it loads numba."""

import logging

from lodlink.core.files import link_tree
from lodlink.kb.store.generation import Draft
from lodlink.linker.index.manifest import index_folder, is_current
from lodlink.ontology.vocab import BASE

logger = logging.getLogger("lodlink")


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
        compile_base(draft.readable_store, folder)
    elif touched := list(filter(_may_change_entities, draft.touched)):
        from lodlink.linker.index.compile import compile_changes

        compile_changes(draft.readable_store, folder, previous, touched)
    else:
        link_tree(previous, folder)

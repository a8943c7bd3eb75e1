"""The starter as a knowledge base of its own, which is built once in the user's cache folder."""

import logging
import shutil
from collections.abc import Iterable
from itertools import chain
from typing import Protocol

from pyoxigraph import Triple
from xxhash import xxh3_64_hexdigest

from lodlink.core.errors import NotFoundError, StorageError
from lodlink.core.folders import cache_folder
from lodlink.kb import starter
from lodlink.kb.store.knowledge_base import FORMAT, Derive, KnowledgeBase


class Part(Protocol):
    """Built-in content, such as the module of the built-in lexicons."""

    def triples(self) -> Iterable[Triple]: ...

    def fingerprint(self) -> str: ...


class Starter:
    """The starter's entities, and any further built-in content."""

    def __init__(self, *extras: Part) -> None:
        self._parts: list[Part] = [starter, *extras]

    def triples(self) -> Iterable[Triple]:
        return chain.from_iterable(part.triples() for part in self._parts)

    def fingerprint(self) -> str:
        """Return a digest that changes whenever the content does."""
        return xxh3_64_hexdigest(" ".join(part.fingerprint() for part in self._parts).encode())

    def built(self, derive: Derive | None) -> KnowledgeBase:
        """Return a knowledge base that holds the starter alone."""
        name = f"starter-{FORMAT}-{self.fingerprint()}{'' if derive else '-plain'}"
        kb = KnowledgeBase(cache_folder() / name, self, derive)
        if not _is_sound(kb):
            from lodlink.kb.loading.load import load

            logging.getLogger("lodlink").info("Building the starter knowledge base. This happens once.")
            load(kb, [], starter=True)
        return kb


def _is_sound(kb: KnowledgeBase) -> bool:
    """Tell whether the starter is built. A damaged one is removed, as it holds nothing of the user's."""
    try:
        kb.require_stored()
    except NotFoundError:
        return False
    except StorageError:
        shutil.rmtree(kb.folder, ignore_errors=True)
        return False
    return True

"""A knowledge base folder: one writer publishes generations, and any number of readers open them."""

import json
import logging
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Protocol

import platformdirs
from pyoxigraph import Triple

from lodlink.core.errors import NotFoundError, StorageError
from lodlink.core.files import sync
from lodlink.core.folders import PRIVATE_FOLDER
from lodlink.kb.store import integrity
from lodlink.kb.store.generation import POINTER, Draft, Generation
from lodlink.kb.store.locks import locked
from lodlink.kb.store.permissions import inherit_permissions, make_private

__all__ = ["FORMAT", "GENERATIONS", "POINTER", "Draft", "Generation", "KnowledgeBase", "pointer_to"]

FORMAT = 2
"""Format 2 adds checksums and two fields of the catalogue. Format 1 becomes it with its next write."""
GENERATIONS = "generations"
_NEXT_POINTER = "next.json"
_OWN_NAME = re.compile(r"(draft-)?\d+|draft-[a-z0-9_]{8}(-store.*)?|next\.json")
_notices = logging.getLogger("lodlink")


Derive = Callable[[Draft], None]


class Starter(Protocol):
    """Built-in content that answers while nothing is loaded. See `lodlink.kb.starter.building`."""

    def triples(self) -> Iterable[Triple]: ...

    def fingerprint(self) -> str: ...

    def built(self, derive: Derive | None) -> "KnowledgeBase": ...


class KnowledgeBase:
    """The folder, and the generation that is current in it."""

    def __init__(self, folder: Path | None, starter: Starter, derive: Derive | None = None) -> None:
        """`derive` adds what is computed from the store to each draft, just before it is published."""
        named = folder or os.environ.get("LODLINK_KB")
        chosen = named or platformdirs.user_data_path("lodlink") / "kb"
        self.is_named = bool(named)
        self.folder = Path(chosen).expanduser().absolute()
        self.derive = derive
        self.starter = starter
        self._pointer = self.folder / POINTER
        self._generations = self.folder / GENERATIONS
        self._opened: tuple[tuple[int, int], Generation] | None = None
        self._stand_in: KnowledgeBase | None = None
        self._opening = threading.RLock()

    @property
    def is_starter(self) -> bool:
        """Whether nothing is built in the folder yet, so that the starter answers."""
        try:
            return not self._pointer.exists()
        except OSError as error:
            raise self._unreadable(error) from None

    def note_starter(self) -> None:
        """Tell the user if the starter answers."""
        if self.is_starter:
            reason = f", as {self._emptiness()}" if self.is_named else ""
            _notices.info("Using the starter knowledge base%s; `lodlink load` builds your own.", reason)

    def require_stored(self) -> None:
        """Raise `NotFoundError` unless the folder holds a knowledge base. The starter will not do."""
        if self.is_starter:
            self._refuse_lost_pointer()
            raise NotFoundError(f"There is no knowledge base: {self._emptiness()}. Check --kb or LODLINK_KB.")
        generation = self.current()
        integrity.refuse_damage(generation.folder, integrity.is_stored)

    def _emptiness(self) -> str:
        return f"{self.folder} {'has nothing loaded' if self.folder.exists() else 'does not exist'}"

    def current(self) -> Generation:
        """Return the latest generation. Hold on to it for as long as its files are in use."""
        try:
            status = self._pointer.stat()
        except FileNotFoundError:
            return self._built_starter().current()
        except OSError as error:
            raise self._unreadable(error) from None
        signature = status.st_ino, status.st_mtime_ns
        with self._opening:
            opened = self._opened
            if opened is None or opened[0] != signature:
                opened = self._opened = signature, self._open_latest()
            return opened[1]

    def close(self) -> None:
        """Let go of the current generation. The next use opens it again."""
        with self._opening:
            self._opened = self._stand_in = None

    @contextmanager
    def write(self, *, documents_only: bool = False) -> Iterator[Draft]:
        """Change the store directly. All of it is published when the block ends, or nothing is.

        `documents_only` promises that only kept documents change, which spares later loads some checks.
        """
        with self.draft(from_starter=True) as draft:
            yield draft
            draft.catalogue.edited |= draft.store_was_opened
            draft.catalogue.updated |= draft.store_was_opened and not documents_only

    def refresh(self, *, from_scratch: bool = False) -> None:
        """Derive again what is missing or damaged in the generation being served, even the starter's."""
        with (self._built_starter() if self.is_starter else self).draft(from_starter=False) as draft:
            if from_scratch:
                draft.touched = None

    @contextmanager
    def draft(self, *, from_starter: bool) -> Iterator[Draft]:
        """Like `write`, for callers that record in the catalogue everything that they change."""
        try:
            self.folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            self._generations.mkdir(PRIVATE_FOLDER, exist_ok=True)
            with self._writer_lock():
                self._tidy()
                draft = self._new_draft(self.current() if from_starter or not self.is_starter else None)
                try:
                    yield draft
                    if not draft.discarded:
                        self._publish(draft)
                        self._opened = None
                finally:
                    draft.close_store()
                    draft.previous = None
                    self._tidy()
        except OSError as error:
            if isinstance(error, BrokenPipeError | TimeoutError):
                raise
            raise StorageError(f"The knowledge base in {self.folder} was left as it was: {error}") from error

    def _new_draft(self, previous: Generation | None) -> Draft:
        if previous:
            integrity.refuse_damage(previous.folder, integrity.is_stored)
        draft = Draft(Path(tempfile.mkdtemp(prefix="draft-", dir=self._generations)), previous)
        if previous and not has_sound_derived_files(previous):
            if damaged := integrity.damaged_files(previous.folder, integrity.is_derived):
                _notices.warning("%s is damaged, and is compiled again.", previous.folder / damaged[0])
            draft.touched = None
        return draft

    def _built_starter(self) -> "KnowledgeBase":
        with self._opening:
            if self._stand_in is None:
                self._refuse_lost_pointer()
                self._stand_in = self.starter.built(self.derive)
            return self._stand_in

    def _publish(self, draft: Draft) -> None:
        if self.derive:
            self.derive(draft)
        draft.seal()
        integrity.write_checksums(draft.folder, draft.previous.folder if draft.previous else None)
        number = self._latest_number() + 1
        pointer = self._generations / _NEXT_POINTER
        pointer.write_text(pointer_to(number))
        written = [*draft.written_paths(), draft.folder]
        inherit_permissions(self._generations, written)
        sync(*written, pointer)
        draft.folder = draft.folder.rename(self._generations / str(number))
        sync(self._generations)
        pointer.replace(self._pointer)
        sync(self.folder)

    def _latest_number(self) -> int:
        try:
            stored = json.loads(self._pointer.read_bytes())
            if stored["format"] > FORMAT:
                raise StorageError(
                    f"{self.folder} has format {stored['format']}, and this release reads up to {FORMAT}: "
                    "upgrade lodlink"
                )
            return int(stored["generation"])
        except FileNotFoundError:
            return 0
        except (ValueError, KeyError, TypeError):
            raise StorageError(f"{self._pointer} is damaged: restore the folder from an export") from None

    def _open_latest(self) -> Generation:
        while True:
            number = self._latest_number()
            try:
                generation = Generation(self._generations / str(number))
            except FileNotFoundError:
                if number == self._latest_number():
                    raise StorageError(f"Generation {number} is missing from {self.folder}") from None
                continue
            except OSError as error:
                raise self._unreadable(error) from None
            if not integrity.has_checksums(generation.folder):
                make_private(self._generations)
            integrity.refuse_damage(generation.folder, integrity.is_needed_to_read)
            return generation

    def _unreadable(self, error: OSError) -> StorageError:
        reason = "it is private to its owner" if isinstance(error, PermissionError) else error.strerror
        return StorageError(f"Cannot read the knowledge base in {self.folder}: {reason}")

    def _refuse_lost_pointer(self) -> None:
        """Without its pointer the folder looks empty, and the starter would answer in its place."""
        names = {path.name for path in self._generations.glob("*")}
        if any(map(str.isdecimal, names)) and _NEXT_POINTER not in names and self.is_starter:
            raise StorageError(f"{self._pointer} is missing: put it back, or remove {self._generations}")

    def _writer_lock(self) -> AbstractContextManager[None]:
        return locked(self._generations, f"Waiting for another write to {self.folder} to end")

    def _tidy(self) -> None:
        """Remove abandoned drafts, and the generations that no reader holds."""
        latest = str(self._latest_number())
        paths = list(self._generations.iterdir())
        names = {path.name for path in paths}
        if latest == "0" and not all(map(_OWN_NAME.fullmatch, names)):
            raise StorageError(f"{self._generations} holds files that are not lodlink's: use another folder")
        self._refuse_lost_pointer()
        for path in paths:
            if path.name.isdecimal() and path.name != latest:
                with suppress(BlockingIOError), locked(path):
                    # Renamed first, so that no reader can open a half-removed generation.
                    path = path.rename(path.with_name(f"draft-{path.name}"))
            if path.name.startswith("draft-"):
                shutil.rmtree(path, ignore_errors=True)


def pointer_to(number: int) -> str:
    """Return the content of the file that makes a generation the current one."""
    return json.dumps({"format": FORMAT, "generation": number}) + "\n"


def has_sound_derived_files(generation: Generation) -> bool:
    """Tell whether a generation's derived files are known to be as they were written."""
    folder = generation.folder
    return integrity.has_checksums(folder) and not integrity.damaged_files(folder, integrity.is_derived)

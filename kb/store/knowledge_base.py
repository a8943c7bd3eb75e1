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
from lodlink.kb.store.generation import Draft, Generation
from lodlink.kb.store.locks import locked

__all__ = ["FORMAT", "POINTER", "Draft", "Generation", "KnowledgeBase"]

FORMAT = 1
POINTER = "lodlink.json"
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
        self._generations = self.folder / "generations"
        self._opened: tuple[tuple[int, int], Generation] | None = None
        self._stand_in: KnowledgeBase | None = None
        self._opening = threading.RLock()

    @property
    def is_starter(self) -> bool:
        """Whether nothing is built in the folder yet, so that the starter answers."""
        return not self._pointer.exists()

    def note_starter(self) -> None:
        """Tell the user if the starter answers."""
        if self.is_starter:
            reason = f", as {self._emptiness()}" if self.is_named else ""
            _notices.info("Using the starter knowledge base%s; `lodlink load` builds your own.", reason)

    def require_stored(self) -> None:
        """Raise `NotFoundError` unless the folder holds a knowledge base, so that the starter cannot stand in."""
        if self.is_starter:
            raise NotFoundError(f"There is no knowledge base: {self._emptiness()}. Check --kb or LODLINK_KB.")

    def _emptiness(self) -> str:
        return f"{self.folder} {'has nothing loaded' if self.folder.exists() else 'does not exist'}"

    def current(self) -> Generation:
        """Return the latest generation. Hold on to it for as long as its files are in use."""
        try:
            status = self._pointer.stat()
        except FileNotFoundError:
            return self._built_starter().current()
        signature = status.st_ino, status.st_mtime_ns
        with self._opening:
            opened = self._opened
            if opened is None or opened[0] != signature:
                opened = self._opened = signature, self._open_latest()
            return opened[1]

    @contextmanager
    def write(self, *, documents_only: bool = False) -> Iterator[Draft]:
        """Change the store directly. All of it is published when the block ends, or nothing is.

        `documents_only` promises that only kept documents change, which spares later loads some checks.
        """
        with self.draft(from_starter=True) as draft:
            yield draft
            draft.catalogue.edited |= draft.store_was_opened
            draft.catalogue.updated |= draft.store_was_opened and not documents_only

    def refresh(self) -> None:
        """Derive again whatever is missing from the generation being served, even the starter's."""
        with (self._built_starter() if self.is_starter else self).draft(from_starter=False):
            pass

    @contextmanager
    def draft(self, *, from_starter: bool) -> Iterator[Draft]:
        """Like `write`, for callers that record in the catalogue everything that they change."""
        try:
            self._generations.mkdir(parents=True, exist_ok=True)
            with self._writer_lock():
                self._tidy()
                folder = Path(tempfile.mkdtemp(prefix="draft-", dir=self._generations))
                shutil.copymode(self._generations, folder)
                draft = Draft(folder, self.current() if from_starter or not self.is_starter else None)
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

    def _built_starter(self) -> "KnowledgeBase":
        with self._opening:
            self._stand_in = self._stand_in or self.starter.built(self.derive)
            return self._stand_in

    def _publish(self, draft: Draft) -> None:
        if self.derive:
            self.derive(draft)
        draft.seal()
        number = self._latest_number() + 1
        pointer = self._generations / _NEXT_POINTER
        pointer.write_text(json.dumps({"format": FORMAT, "generation": number}) + "\n")
        sync(*draft.written_paths(), draft.folder, pointer)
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
                return Generation(self._generations / str(number))
            except FileNotFoundError:
                if number == self._latest_number():
                    raise StorageError(f"Generation {number} is missing from {self.folder}") from None

    def _writer_lock(self) -> AbstractContextManager[None]:
        return locked(self._generations, f"Waiting for another write to {self.folder} to end")

    def _tidy(self) -> None:
        """Remove abandoned drafts, and the generations that no reader holds."""
        latest = str(self._latest_number())
        paths = list(self._generations.iterdir())
        names = {path.name for path in paths}
        if latest == "0" and not all(map(_OWN_NAME.fullmatch, names)):
            raise StorageError(f"{self._generations} holds files that are not lodlink's: use another folder")
        if latest == "0" and _NEXT_POINTER not in names and any(map(str.isdecimal, names)):
            raise StorageError(f"{self._pointer} is missing: put it back, or remove {self._generations}")
        for path in paths:
            if path.name.isdecimal() and path.name != latest:
                with suppress(BlockingIOError), locked(path):
                    # Renamed first, so that no reader can open a half-removed generation.
                    path = path.rename(path.with_name(f"draft-{path.name}"))
            if path.name.startswith("draft-"):
                shutil.rmtree(path, ignore_errors=True)

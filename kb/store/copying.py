"""A consistent copy of a knowledge base, index included, made while others read and write."""

import shutil
import tempfile
from pathlib import Path

from lodlink.core.arguments import File
from lodlink.core.errors import InputError, StorageError
from lodlink.core.files import sync
from lodlink.kb.store.integrity import refuse_damage
from lodlink.kb.store.knowledge_base import GENERATIONS, POINTER, KnowledgeBase, pointer_to
from lodlink.kb.store.permissions import make_private

_BLOCK_BYTES = 1 << 20


def copy(kb: KnowledgeBase, folder: File) -> None:
    """Copy the knowledge base with its index into a new folder, whole or not at all, even during writes."""
    kb.require_stored()
    target = Path(folder).expanduser().resolve()
    _check_target(kb, target)
    generation = kb.current()
    try:
        target.mkdir(exist_ok=True)
        # Made inside the target, which may be a volume of its own.
        with tempfile.TemporaryDirectory(prefix=".lodlink-", dir=target) as aside:
            generations, pointer = Path(aside, GENERATIONS), Path(aside, POINTER)
            copied = generations / generation.folder.name
            shutil.copytree(generation.folder, copied, copy_function=_copy_with_holes)
            make_private(generations)
            _refuse_damaged_copy(copied)
            pointer.write_text(pointer_to(generation.number))
            sync(*generations.rglob("*"), generations, pointer)
            generations.rename(target / GENERATIONS)
            pointer.rename(target / POINTER)
        sync(target, target.parent)
    except OSError as error:
        raise StorageError(f"Cannot copy the knowledge base to {target}: {error}") from error


def _check_target(kb: KnowledgeBase, target: Path) -> None:
    if target.is_relative_to((kb.folder / GENERATIONS).resolve()):
        raise InputError(f"{target} is inside the knowledge base: copy it to another place")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}")
    if target.is_file() or (target / POINTER).exists() or (target / GENERATIONS).exists():
        raise InputError(f"{target} exists, and would be overwritten: name a new or empty folder")


def _refuse_damaged_copy(copied: Path) -> None:
    try:
        refuse_damage(copied, thorough=True)
    except StorageError:
        raise StorageError(
            "No copy was made, as it differed from what was stored: run `lodlink info --check`"
        ) from None


def _copy_with_holes(source: str, target: str) -> None:
    """The index's files end in spare room, which takes no disk space as long as it is not written."""
    with Path(source).open("rb") as reading, Path(target).open("wb") as writing:
        while block := reading.read(_BLOCK_BYTES):
            if block == bytes(len(block)):
                writing.seek(len(block), 1)
            else:
                writing.write(block)
        writing.truncate()
    shutil.copystat(source, target)

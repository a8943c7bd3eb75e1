"""Refuses an output that would destroy something which the user did not mean to replace."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, BinaryIO

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.corpus.inputs import Corpus
from lodlink.corpus.job import Batch
from lodlink.corpus.output import is_replaced, work_files
from lodlink.documents.readers.files import STANDARD_INPUT
from lodlink.linker.model import SHIPPED
from lodlink.service import Lodlink


def refuse_output_onto_input(output: Path | BinaryIO, corpus: Corpus, service: Lodlink) -> None:
    """Raise an error if the output is a file that the job reads, under any of its names."""
    targets: list[Path | BinaryIO] = [output]
    if isinstance(output, Path):
        _refuse_output_in_knowledge_base(output, service)
        targets += work_files(output)
    written = {key: target for target in targets if (key := _file_key(target))}
    if not written:
        return
    sources: dict[str, Sequence[Path | IO[Any] | None]] = {
        "among the input": [sys.stdin if str(file) == STANDARD_INPUT else file for file in corpus.files],
        "the file of hashtags": [corpus.expansions.hashtags],
        "the file of profiles": [corpus.expansions.profiles],
        "the model": [Path(service.settings.model or SHIPPED)],
    }
    for role, files in sources.items():
        for file in filter(None, files):
            if (key := _file_key(file)) and key in written:
                name = written[key] if isinstance(written[key], Path) else "The output"
                raise InputError(f"{name} is {role}, and would be overwritten; write to another file")


def refuse_empty_input_onto_file(output: Path | BinaryIO, batches: Sequence[Batch]) -> None:
    """Raise an error if an input without any text, as from a pipe that failed, would replace a file."""
    if not isinstance(output, Path) or not output.exists() or not is_replaced(output):
        return
    contents = (record.content for batch in batches for record in batch)
    is_empty = all(isinstance(content, Document) and not content.text.strip() for content in contents)
    if is_empty and output.stat().st_size:
        raise InputError(
            f"The input holds no text, so {output} was left as it was; remove it to get an empty result"
        )


def _refuse_output_in_knowledge_base(output: Path, service: Lodlink) -> None:
    # The generations that answer may lie elsewhere, as the starter's do.
    for folder in (service.kb.folder, service.kb.current().folder.parent):
        if output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{output} is inside the knowledge base in {folder}; write to another folder")


def _file_key(file: Path | IO[Any]) -> tuple[int, int] | None:
    """Return what all names and descriptors of a regular file have in common, or None for anything else."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None

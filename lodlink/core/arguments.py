"""What the functions of the Python API share: one path or several, and the system's errors as ours."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lodlink.core.errors import InputError, StorageError

File = str | os.PathLike[str]
Files = File | Iterable[File]
"""One file or folder, or several."""


def listed(names: Files) -> list[str]:
    """Return one name or path, or several, as a list of strings."""
    return [os.fspath(names)] if isinstance(names, str | os.PathLike) else [os.fspath(each) for each in names]


@contextmanager
def own_errors() -> Iterator[None]:
    """Raise the operating system's errors as `InputError` for a wrong name, and else as `StorageError`."""
    try:
        yield
    except BrokenPipeError:
        # The reader of the output has left, as `head` does. That is for the caller to end on quietly.
        raise
    except OSError as error:
        is_wrong_name = isinstance(error, FileNotFoundError | IsADirectoryError | NotADirectoryError)
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise (InputError if is_wrong_name else StorageError)(message) from error


def gold_paths(gold: Files) -> list[Path]:
    """Return the files and folders of gold, of which there must be one."""
    if paths := list(map(Path, listed(gold))):
        return paths
    raise InputError("name at least one file or folder of gold")


def check_model_output(output: Path, inputs: list[Path]) -> None:
    """Refuse an output that cannot or must not be written, before minutes go into training."""
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"{output} must be a file in a folder that exists")
    if output.exists() and any(file.exists() and file.samefile(output) for file in inputs):
        raise InputError(f"{output} is one of the gold files; write the model to another file")

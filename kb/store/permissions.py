"""Keeps a knowledge base from the machine's other users.

The folder `generations/` starts private. All that is written into it gets that folder's permissions, so an
owner who opens it to a group on purpose is not overruled.
"""

import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lodlink.core.folders import PRIVATE_FOLDER

_FOR_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_READ_AND_WRITE = 0o666


def inherit_permissions(generations: Path, paths: Iterable[Path]) -> None:
    """Give files and folders the permissions of the folder of generations."""
    mode = stat.S_IMODE(generations.stat().st_mode)
    for path in paths:
        # Only its owner may change a file, and one that is another's has been given its permissions.
        with suppress(PermissionError, FileNotFoundError):
            path.chmod(mode if path.is_dir() else mode & _READ_AND_WRITE)


def make_private(generations: Path) -> None:
    """Close a folder that an earlier release left open, if it is ours to change."""
    with suppress(OSError):
        if generations.stat().st_mode & _FOR_OTHERS:
            generations.chmod(PRIVATE_FOLDER)
            inherit_permissions(generations, generations.rglob("*"))

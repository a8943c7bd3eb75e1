"""Where lodlink keeps what it can compute or download again."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from lodlink.core.errors import StorageError

PRIVATE_FOLDER = 0o700


def cache_folder() -> Path:
    """Return the user's cache folder, or a private one in the temporary folder if that cannot be written."""
    usual = platformdirs.user_cache_path("lodlink")
    with suppress(OSError):
        usual.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    if os.access(usual, os.W_OK):
        return usual
    with suppress(OSError):
        temporary = Path(tempfile.gettempdir(), f"lodlink-cache-{os.geteuid()}")
        temporary.mkdir(PRIVATE_FOLDER, exist_ok=True)
        # The cache holds machine code, so a folder that another user made or can write to will not do.
        status = temporary.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o077:
            return temporary
    raise StorageError(
        f"lodlink needs a cache folder, and can write neither to {usual} nor to a folder of its own in the "
        "temporary folder. Set XDG_CACHE_HOME to a folder that you can write to."
    )

"""Files of the cache folder. Each ends in a checksum, so that a damaged one is made again and never used."""

import logging
import os
from pathlib import Path

from xxhash import xxh3_64

from lodlink.core.files import replacing

CHECKSUM_BYTES = 8
_CHUNK_BYTES = 1 << 18

logger = logging.getLogger("lodlink")


def write_checked(path: Path, content: bytes | memoryview) -> bool:
    """Write a file and its checksum, and tell whether that worked. A full disk costs only time."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(content)
            file.write(xxh3_64(content).digest())
    except OSError as error:
        logger.debug("%s is not cached: %s", path, error)
        return False
    return True


def is_intact(path: Path) -> bool:
    """Tell whether a file exists and is exactly as `write_checked` wrote it."""
    checksum = xxh3_64()
    try:
        with path.open("rb", buffering=0) as file:
            left = os.fstat(file.fileno()).st_size - CHECKSUM_BYTES
            while left > 0 and (chunk := file.read(min(left, _CHUNK_BYTES))):
                checksum.update(chunk)
                left -= len(chunk)
            return file.read() == checksum.digest()
    except OSError:
        return False

"""Where each language's negators, intensifiers and contrast words are, and which version they are."""

from functools import cache
from pathlib import Path

import xxhash

CUES = Path(__file__).parent / "cues"
_FORMAT = "2"
"""Changes with the layout or the meaning of compiled phrases."""


@cache
def phrases_version() -> str:
    """Return a name that changes whenever compiled phrases must be compiled again."""
    files = b"".join(path.read_bytes() for path in sorted(CUES.glob("*.toml")))
    return f"{_FORMAT}-{xxhash.xxh32_hexdigest(files)}"

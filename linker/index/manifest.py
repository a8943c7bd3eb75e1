"""Where a generation keeps its index, and whether this release can read it."""

import json
from pathlib import Path

VERSION = 3
"""Raised with every change to what is compiled. An index of another version is compiled again."""
MANIFEST = "manifest.json"


def index_folder(generation_folder: Path) -> Path:
    """Return the folder of a generation's index."""
    return generation_folder / "index"


def is_current(folder: Path) -> bool:
    """Tell whether a folder holds an index that this release reads."""
    manifest = folder / MANIFEST
    return manifest.exists() and json.loads(manifest.read_text())["version"] == VERSION

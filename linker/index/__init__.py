"""The linker's index: the store's names, links and texts, compiled into arrays on disk."""

from lodlink.linker.index.manifest import MANIFEST, index_folder, is_current
from lodlink.linker.index.update import update_index

__all__ = ["MANIFEST", "index_folder", "is_current", "update_index"]

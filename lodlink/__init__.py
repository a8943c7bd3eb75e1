"""The Python API of lodlink.

>>> from lodlink import Lodlink
>>> [mention.iri for mention in Lodlink().annotate("She flew to Lisbon.").mentions]
['http://dbpedia.org/resource/Lisbon']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodlink.core.document import Candidate, Document, Expansion, Mention, Opinion
    from lodlink.core.errors import LodlinkError
    from lodlink.core.settings import Settings
    from lodlink.documents.writers.formats import write_documents
    from lodlink.lexicon_rdf.rdf.stored import look_up
    from lodlink.linker.options import LinkOptions
    from lodlink.service import Lodlink

__all__ = [
    "Candidate", "Document", "Expansion", "LinkOptions", "Lodlink", "LodlinkError", "Mention", "Opinion",
    "Settings", "look_up", "write_documents",
]  # fmt: skip

# Every process of ours imports this file, so a name's module is imported only when the name is used.
_MODULES = (
    "core.document", "core.errors", "core.settings", "linker.options", "service",
    "documents.writers.formats", "lexicon_rdf.rdf.stored",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in __all__:
        for module in _MODULES:
            if (found := getattr(import_module(f"lodlink.{module}"), name, None)) is not None:
                return found
    raise AttributeError(f"module 'lodlink' has no attribute {name!r}")

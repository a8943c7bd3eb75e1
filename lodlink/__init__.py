"""The Python API of lodlink.

>>> from lodlink import Lodlink
>>> [mention.iri for mention in Lodlink().annotate("She flew to Lisbon.").mentions]
['http://dbpedia.org/resource/Lisbon']
"""

from linker.options import LinkOptions
from lodcore.document import Candidate, Document, Expansion, Mention, Opinion
from lodcore.errors import LodlinkError
from lodcore.settings import Settings
from lodlink.service import Lodlink

__all__ = [
    "Candidate",
    "Document",
    "Expansion",
    "LinkOptions",
    "Lodlink",
    "LodlinkError",
    "Mention",
    "Opinion",
    "Settings",
]

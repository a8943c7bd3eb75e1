"""The Python API of lodlink.

>>> from lodlink import Lodlink
>>> [mention.iri for mention in Lodlink().annotate("She flew to Lisbon.").mentions]
['http://dbpedia.org/resource/Lisbon']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lodlink.core.document import Candidate as Candidate
    from lodlink.core.document import Document as Document
    from lodlink.core.document import Expansion as Expansion
    from lodlink.core.document import Mention as Mention
    from lodlink.core.document import Opinion as Opinion
    from lodlink.core.document import OpinionWord as OpinionWord
    from lodlink.core.errors import ConflictError as ConflictError
    from lodlink.core.errors import InputError as InputError
    from lodlink.core.errors import LimitError as LimitError
    from lodlink.core.errors import LodlinkError as LodlinkError
    from lodlink.core.errors import NotAcceptableError as NotAcceptableError
    from lodlink.core.errors import NotFoundError as NotFoundError
    from lodlink.core.errors import RefusedError as RefusedError
    from lodlink.core.errors import RemoteError as RemoteError
    from lodlink.core.errors import StorageError as StorageError
    from lodlink.core.errors import TimeLimitError as TimeLimitError
    from lodlink.core.settings import Settings as Settings
    from lodlink.documents.writers.formats import write_documents as write_documents
    from lodlink.frames import mention_table as mention_table
    from lodlink.kb.info import Info as Info
    from lodlink.kb.kept.managing import KeptDocument as KeptDocument
    from lodlink.lexicon_rdf.rdf.stored import look_up as look_up
    from lodlink.lexicon_rdf.sentiment.targets.evaluation import SentimentEvaluation as SentimentEvaluation
    from lodlink.lexicons import LexiconScore as LexiconScore
    from lodlink.lexicons import MergeResult as MergeResult
    from lodlink.lexicons import evaluate_lexicon as evaluate_lexicon
    from lodlink.lexicons import merge_lexicons as merge_lexicons
    from lodlink.linker.evaluation.results import ConditionResult as ConditionResult
    from lodlink.linker.evaluation.results import Evaluation as Evaluation
    from lodlink.linker.options import LinkOptions as LinkOptions
    from lodlink.server.app import create_app as create_app
    from lodlink.service import Lodlink as Lodlink
    from lodlink.sources import FetchReport as FetchReport
    from lodlink.sources import LoadReport as LoadReport
    from lodlink.sources import Source as Source

# Every process of ours runs this file, so a module is imported only when one of its names is first used.
_NAMES = {
    "core.document": "Candidate Document Expansion Mention Opinion OpinionWord",
    "core.errors": (
        "ConflictError InputError LimitError LodlinkError NotAcceptableError "
        "NotFoundError RefusedError RemoteError StorageError TimeLimitError"
    ),
    "core.settings": "Settings",
    "documents.writers.formats": "write_documents",
    "frames": "mention_table",
    "kb.info": "Info",
    "kb.kept.managing": "KeptDocument",
    "lexicon_rdf.rdf.stored": "look_up",
    "lexicon_rdf.sentiment.targets.evaluation": "SentimentEvaluation",
    "lexicons": "LexiconScore MergeResult evaluate_lexicon merge_lexicons",
    "linker.evaluation.results": "ConditionResult Evaluation",
    "linker.options": "LinkOptions",
    "server.app": "create_app",
    "service": "Lodlink",
    "sources": "FetchReport LoadReport Source",
}
_MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}


def __dir__() -> list[str]:
    return list(_MODULE_OF)


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'lodlink' has no attribute {name!r}")
        return getattr(import_module(f"lodlink.{_MODULE_OF[name]}"), name)

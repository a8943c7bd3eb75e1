"""The one place that composes linking, sentiment and the knowledge base."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from lodlink.core.document import Document, Expansion, Mention
from lodlink.core.errors import InputError, LimitError
from lodlink.core.settings import Settings
from lodlink.kb.info import Info, check, describe
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.copying import copy
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase, has_sound_derived_files
from lodlink.lexicon_rdf import builtin
from lodlink.linker.index import index_folder, is_current, update_index
from lodlink.linker.options import LinkOptions

if TYPE_CHECKING:
    from lodlink.annotator import Annotator
    from lodlink.kb.loading.load import LoadReport
    from lodlink.kb.sparql.engine import Engine
    from lodlink.linker.linker import Linker
    from lodlink.linker.model import Model

DEFAULT_OPTIONS = LinkOptions()


def derive(draft: Draft) -> None:
    """Bring everything that is compiled from the store up to date, before a generation is published."""
    from lodlink.lexicon_rdf.sentiment.analyser import update_lexicons

    update_index(draft)
    update_lexicons(draft)


class Lodlink:
    """A knowledge base, and everything that can be done with it. Safe to share between threads.

    It follows the folder: what another process loads is used from the next call on.
    """

    def __init__(self, kb: str | Path | None = None, settings: Settings | None = None) -> None:
        self.kb = KnowledgeBase(Path(kb) if kb else None, Starter(builtin), derive)
        self.settings = settings or Settings.from_environment()
        self._opened: Annotator | None = None
        self._opening = Lock()

    def annotate(
        self,
        text: str | Document,
        options: LinkOptions = DEFAULT_OPTIONS,
        *,
        language: str | None = None,
        sentiment: bool = True,
        opinion_words: bool = False,
    ) -> Document:
        """Link a text and score its sentiment. A document's own language wins over `language`."""
        document = Document(text) if isinstance(text, str) else text
        self._check(document)
        return self._annotator().annotate(document, options, language, sentiment, opinion_words)

    def load(self, paths: Iterable[str | Path] | str | Path, **options: Any) -> "LoadReport":
        """Add files and folders to the knowledge base. The options are those of `lodlink load`."""
        from lodlink.kb.loading.load import load
        from lodlink.lexicon_rdf.rdf.publish import LEXICON_READER

        return load(
            self.kb, [paths] if isinstance(paths, str | Path) else paths, readers=(LEXICON_READER,), **options
        )

    def keep(self, documents: Iterable[Document]) -> list[str]:
        """Store annotated documents, privately, and return their IRIs."""
        from lodlink.keeping import keep

        return keep(self, documents)

    def info(self) -> "Info":
        """Return the knowledge base's version, size and sources."""
        return describe(self.kb)

    def check(self) -> list[str]:
        """Read every file to find damage. Return the names of the index files that had to be compiled again.

        Damage to the data itself raises `StorageError`.
        """
        return check(self.kb)

    def copy(self, folder: str | Path) -> None:
        """Copy the knowledge base with its index into a new folder, even while others write to it."""
        copy(self.kb, Path(folder))

    def query(self, sparql: str) -> Any:
        """Return a SELECT's rows as dictionaries, an ASK's truth, or a CONSTRUCT's triples."""
        return self._engine.values(sparql, owner=True)

    def update(self, sparql: str) -> None:
        """Run a SPARQL update: all of it, or none."""
        self._engine.update(sparql)

    def linker(self) -> "Linker":
        """Return the linker of the current generation."""
        return self._annotator().linker

    @cached_property
    def _engine(self) -> "Engine":
        from lodlink.kb.sparql.engine import Engine

        return Engine(self.kb, self.settings)

    @cached_property
    def _model(self) -> "Model":
        from lodlink.linker.model import SHIPPED, Model

        return Model.load(Path(self.settings.model) if self.settings.model else SHIPPED)

    def _check(self, document: Document) -> None:
        length = len(document.text)
        if length > self.settings.max_text_chars:
            raise LimitError(f"the text has {length} characters, and {self.settings.cite('max_text_chars')}")
        spans: tuple[Mention | Expansion, ...] = (*document.mentions, *document.expansions)
        for span in spans:
            if not 0 <= span.start <= span.end <= length:
                raise InputError(
                    f"the span {span.start}-{span.end} is not inside its text of {length} characters"
                )

    def _annotator(self) -> "Annotator":
        opened = self._opened
        if opened is not None and opened.generation is self.kb.current():
            return opened
        from lodlink.annotator import Annotator
        from lodlink.linker.warm_up import compiling_meanwhile

        with self._opening:
            with compiling_meanwhile() as is_compiling:
                generation = self.kb.current()
                if not (has_sound_derived_files(generation) and is_current(index_folder(generation.folder))):
                    self.kb.refresh()
                generation, opened = self.kb.current(), self._opened
                if opened is None or opened.generation is not generation:
                    opened = Annotator(generation, self._model)
                if is_compiling:
                    opened.warm_up()
            self._opened = opened
            return opened

"""`Lodlink`, the class through which programs, the command and the server use a knowledge base."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, wraps
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from lodlink import models, opinion_models, publishing, sources
from lodlink.core.document import Document, Expansion, Mention
from lodlink.core.errors import InputError, LimitError, StorageError
from lodlink.core.settings import SentimentModelName, Settings
from lodlink.kb.info import check, describe
from lodlink.kb.kept import managing
from lodlink.kb.starter.building import Starter
from lodlink.kb.store import copying, owner_token
from lodlink.kb.store.knowledge_base import Draft, KnowledgeBase, has_sound_derived_files
from lodlink.lexicon_rdf import builtin
from lodlink.linker.index import index_folder, is_current, update_index
from lodlink.linker.options import LinkOptions
from lodlink.texts import as_documents

# These load numba, NumPy or subprocess machinery, so they are imported when they are first needed.
if TYPE_CHECKING:
    from lodlink.annotator import Annotator
    from lodlink.kb.sparql.engine import Engine
    from lodlink.lexicon_rdf.sentiment.targets.loading import TargetModels
    from lodlink.linker.linker import Linker
    from lodlink.linker.model import Model

DEFAULT_OPTIONS = LinkOptions()

P = ParamSpec("P")
R = TypeVar("R")


def derive(draft: Draft) -> None:
    """Bring everything that is compiled from the store up to date, before a generation is published."""
    from lodlink.lexicon_rdf.sentiment.analyser import update_lexicons

    update_index(draft)
    update_lexicons(draft)


def _on_kb(function: Callable[Concatenate[KnowledgeBase, P], R]) -> Callable[Concatenate["Lodlink", P], R]:
    """Make a method of a function that takes the knowledge base, with the same arguments and help."""

    @wraps(function)
    def method(self: "Lodlink", /, *arguments: P.args, **keywords: P.kwargs) -> R:
        return function(self.kb, *arguments, **keywords)

    return method


def _on_annotator(
    function: Callable[Concatenate["Annotator", P], R],
) -> Callable[Concatenate["Lodlink", P], R]:
    """Make a method of a function that takes the current annotator, with the same arguments and help."""

    @wraps(function)
    def method(self: "Lodlink", /, *arguments: P.args, **keywords: P.kwargs) -> R:
        return function(self.annotator(), *arguments, **keywords)

    return method


class Lodlink:
    """A knowledge base, and everything that can be done with it. Safe to share between threads.

    It follows the folder: what another process loads is used from the next call on.
    """

    def __init__(self, kb: str | Path | None = None, settings: Settings | None = None) -> None:
        self.kb = KnowledgeBase(Path(kb) if kb else None, Starter(builtin), derive)
        self.settings = settings or Settings.from_environment()
        self._opened: Annotator | None = None
        self._opening = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the query workers and let go of the knowledge base's files. A later call opens them again."""
        if "_engine" in vars(self):
            self._engine.close()
        self._opened = None
        self.kb.close()

    def release_outdated(self) -> None:
        """Let go of a generation that a write has replaced, so that deleted texts can leave the disk.

        Linking does this too. A program that stays idle for long should call it now and then.
        """
        opened, current = self._opened, self.kb.current()
        if opened is not None and opened.generation is not current:
            self._opened = None

    def annotate(
        self,
        text: str | Document,
        options: LinkOptions = DEFAULT_OPTIONS,
        *,
        language: str | None = None,
        sentiment: bool = True,
        opinion_words: bool = False,
        sentiment_model: SentimentModelName | None = None,
    ) -> Document:
        """Link a text and score its sentiment. A document's own language wins over `language`."""
        document = Document(text) if isinstance(text, str) else text
        self._check(document)
        return self.annotator().annotate(
            document, options, language, sentiment, opinion_words, sentiment_model
        )

    def annotate_many(
        self,
        texts: Iterable[str | Document | float | None],
        options: LinkOptions = DEFAULT_OPTIONS,
        *,
        language: str | None = None,
        sentiment: bool = True,
        opinion_words: bool = False,
        sentiment_model: SentimentModelName | None = None,
    ) -> Iterator[Document]:
        """Annotate texts one by one, as they are asked for, and in their order.

        A missing value, such as None or NaN, gives a document with no text, so that results match their rows.
        """
        return (
            self.annotate(
                each,
                options,
                language=language,
                sentiment=sentiment,
                opinion_words=opinion_words,
                sentiment_model=sentiment_model,
            )
            for each in as_documents(texts)
        )

    load = _on_kb(sources.load)
    fetch = _on_kb(sources.fetch)
    pull = _on_kb(sources.pull)
    drop = _on_kb(sources.drop)
    export = _on_kb(sources.export)
    copy = _on_kb(copying.copy)
    info = _on_kb(describe)
    check = _on_kb(check)

    def keep(
        self,
        documents: Document | Iterable[Document],
        *,
        collection: str | None = None,
        replace: bool = False,
    ) -> list[str]:
        """Store annotated documents, privately, and return their public IRIs.

        `collection` keeps them under `collection/ID`. Another text under a kept id raises `ConflictError`
        before anything is stored, unless `replace` is true.
        """
        from lodlink.keeping import keep

        iris = keep(self, [documents] if isinstance(documents, Document) else documents, collection, replace)
        return list(map(self._engine.iri_map.public, iris))

    def documents(self, *, collection: str | None = None) -> Iterator[managing.KeptDocument]:
        """List the kept documents, private ones too, with their public IRIs."""
        if self.kb.is_named:
            self.kb.require_stored()
        generation, iri_map = self.kb.current(), self._engine.iri_map
        for entry in managing.iter_documents(generation.store, private=True, collection=collection):
            yield entry._replace(iri=iri_map.public(entry.iri))

    publish = _on_kb(publishing.publish)
    unpublish = _on_kb(publishing.unpublish)
    delete = _on_kb(publishing.delete)

    def query(self, sparql: str, *, as_guest: bool = False) -> Any:
        """Return a SELECT's rows as dictionaries, an ASK's truth, or a CONSTRUCT's triples.

        With `as_guest`, the query sees only what a caller without the token would.
        """
        return self._engine.values(sparql, owner=not as_guest)

    def update(self, sparql: str) -> None:
        """Run a SPARQL update: all of it, or none."""
        self._engine.update(sparql)

    def token(self, *, renew: bool = False) -> str:
        """Return the server's token, which is made on first use. `renew` replaces it."""
        return (owner_token.make_token if renew else owner_token.ensure_token)(self.kb.folder)

    train = _on_annotator(models.train)
    evaluate = _on_annotator(models.evaluate)
    compare_conditions = _on_annotator(models.compare_conditions)
    train_sentiment = _on_annotator(opinion_models.train_sentiment)
    evaluate_sentiment = _on_annotator(opinion_models.evaluate_sentiment)

    def linker(self) -> "Linker":
        """Return the linker of the current generation."""
        return self.annotator().linker

    def annotator(self) -> "Annotator":
        """Return the linker and lexicons of the current generation, compiling its index first if need be."""
        opened = self._opened
        if opened is not None and opened.generation is self.kb.current():
            return opened
        from lodlink.annotator import Annotator
        from lodlink.linker.warm_up import compiling_meanwhile

        with self._opening:
            with compiling_meanwhile() as is_compiling:
                self._ensure_index()
                generation, opened = self.kb.current(), self._opened
                if opened is None or opened.generation is not generation:
                    opened = Annotator(generation, self._model, self._target_models)
                if is_compiling:
                    opened.warm_up()
            self._opened = opened
            return opened

    def _ensure_index(self) -> None:
        generation = self.kb.current()
        if has_sound_derived_files(generation) and is_current(index_folder(generation.folder)):
            return
        try:
            self.kb.refresh()
        except StorageError as error:
            raise StorageError(
                "The linker's index is damaged or from another release, and could not be compiled again; "
                f"run `lodlink info --check` where the folder can be written. {error}"
            ) from error

    @cached_property
    def _engine(self) -> "Engine":
        from lodlink.kb.sparql.engine import Engine

        return Engine(self.kb, self.settings)

    @cached_property
    def _model(self) -> "Model":
        from lodlink.linker.model import SHIPPED, Model

        return Model.load(Path(self.settings.model) if self.settings.model else SHIPPED)

    @cached_property
    def _target_models(self) -> "TargetModels":
        from lodlink.lexicon_rdf.sentiment.targets.loading import TargetModels

        return TargetModels(self.settings)

    def _check(self, document: Document) -> None:
        if not isinstance(document, Document):
            raise InputError(f"annotate takes a text or a Document, not {type(document).__name__}")
        length = len(document.text)
        if length > self.settings.max_text_chars:
            raise LimitError(f"the text has {length} characters, and {self.settings.cite('max_text_chars')}")
        spans: tuple[Mention | Expansion, ...] = (*document.mentions, *document.expansions)
        for span in spans:
            if not 0 <= span.start <= span.end <= length:
                raise InputError(
                    f"the span {span.start}-{span.end} is not inside its text of {length} characters"
                )

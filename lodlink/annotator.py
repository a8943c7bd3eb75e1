"""Annotates documents: linking, then sentiment. It loads numba, so it is imported only when needed."""

from lodlink.core.document import Document, Mention
from lodlink.kb.store.generation import Generation
from lodlink.lexicon_rdf.sentiment.analyser import Sentiment
from lodlink.lexicon_rdf.sentiment.targets.loading import TargetModels
from lodlink.linker.index import index_folder
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, load_language
from lodlink.linker.text.tokenizing import tokenize_document


class Annotator:
    """The linker and the sentiment lexicons of one generation of a knowledge base."""

    def __init__(self, generation: Generation, model: Model, target_models: TargetModels) -> None:
        self.generation, self.target_models = generation, target_models
        self.linker = Linker(Index(index_folder(generation.folder)), model)
        self.sentiment = Sentiment(generation)

    def warm_up(self) -> None:
        """Compute the tables that a first English text needs, without running the linker."""
        load_language(DEFAULT_LANGUAGE)
        document = Document("Good Name", language=DEFAULT_LANGUAGE, mentions=(Mention(5, 9, "Name"),))
        self.sentiment.score(*tokenize_document(document), self.target_models.get("fast"))

    def annotate(
        self,
        document: Document,
        options: LinkOptions,
        language: str | None,
        sentiment: bool,
        opinion_words: bool,
        sentiment_model: str | None,
    ) -> Document:
        """Link a document and, with `sentiment`, score the opinions in it."""
        model = self.target_models.get(sentiment_model) if sentiment else None
        document, tokens = self.linker.link(document, options, language)
        return self.sentiment.score(document, tokens, model, words=opinion_words) if model else document

"""Linking and sentiment by one generation. It imports numba, so it is imported only when it is needed."""

from lodlink.core.document import Document
from lodlink.core.tokens import tokenize
from lodlink.kb.store.generation import Generation
from lodlink.lexicon_rdf.sentiment.analyser import Sentiment
from lodlink.linker.index import index_folder
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.text.languages import DEFAULT_LANGUAGE, language_code, load_language
from lodlink.linker.text.languages.detection import detect_language


class Annotator:
    def __init__(self, generation: Generation, model: Model) -> None:
        self.generation = generation
        self.linker = Linker(Index(index_folder(generation.folder)), model)
        self._sentiment = Sentiment(generation)

    def warm_up(self) -> None:
        """Make all that a first English text needs, except the linker's loops."""
        text, tokens = "Good", tokenize("Good")
        load_language(DEFAULT_LANGUAGE)
        self._sentiment.score(Document(text, language=detect_language(text, tokens)), tokens)

    def annotate(
        self,
        document: Document,
        options: LinkOptions,
        language: str | None,
        sentiment: bool,
        opinion_words: bool,
    ) -> Document:
        tokens, tag = tokenize(document.text), document.language or language
        code = language_code(tag) if tag else detect_language(document.text, tokens)
        if code != document.language:
            document = document._replace(language=code)
        document = document._replace(mentions=self.linker.link(document, tokens, options))
        return self._sentiment.score(document, tokens, words=opinion_words) if sentiment else document

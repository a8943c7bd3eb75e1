"""Linking and sentiment by one generation. It imports numba, so it is imported only when it is needed."""

from kb.generation import Generation
from lexicon_rdf.sentiment import Sentiment
from linker.index import index_folder
from linker.index.reader import Index
from linker.languages import DEFAULT_LANGUAGE, language_code, load_language
from linker.languages.detection import detect_language
from linker.linker import Linker
from linker.model import Model
from linker.options import LinkOptions
from lodcore.document import Document
from lodcore.tokens import tokenize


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

import pytest

from lodlink.core.document import Document, Mention
from lodlink.core.tokens import tokenize
from lodlink.kb.loading.load import load
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.lexicon_rdf.rdf.publish import LEXICON_READER
from lodlink.lexicon_rdf.sentiment.analyser import Sentiment, update_lexicons


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


class Base:
    """A real knowledge base without the starter's entities, and sentiment over it."""

    def __init__(self, folder):
        self.kb = KnowledgeBase(folder, Starter(), update_lexicons)
        with self.kb.draft(from_starter=False):
            pass

    def load(self, *paths, language=None):
        return load(self.kb, paths, language=language, readers=[LEXICON_READER])

    def score(self, text, language="en", names=(), words=False):
        starts = [text.index(name) for name in names]
        mentions = [
            Mention(at, at + len(name), name, f"urn:{at}") for at, name in zip(starts, names, strict=True)
        ]
        document = Document(text, language=language, mentions=tuple(mentions))
        return Sentiment(self.kb.current()).score(document, tokenize(text), words=words)

    def polarity(self, text, language="en"):
        return self.score(text, language).opinion.polarity


@pytest.fixture
def base(tmp_path):
    return Base(tmp_path / "kb")


@pytest.fixture(scope="session")
def empty_base(tmp_path_factory):
    return Base(tmp_path_factory.mktemp("empty") / "kb")

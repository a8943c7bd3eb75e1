"""Tokenises a document and settles its language, for linking and training alike."""

from lodlink.core.compiled import Array
from lodlink.core.document import Document
from lodlink.core.tokens import tokenize
from lodlink.linker.text.languages import language_code
from lodlink.linker.text.languages.detection import detect_language


def tokenize_document(document: Document, language: str | None = None) -> tuple[Document, Array]:
    """Return a document with the code of its language, and its tokens.

    The language is the document's own, else `language`, else the one detected.
    """
    tokens, tag = tokenize(document.text), document.language or language
    code = language_code(tag) if tag else detect_language(document.text, tokens)
    return document if code == document.language else document._replace(language=code), tokens

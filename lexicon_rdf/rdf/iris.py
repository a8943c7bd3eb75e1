"""The IRIs of sentiment lexicons and their entries."""

import re

from lodlink.ontology.iri import mint

BUILTIN_NAME = "built-in"

_MINTED = re.compile(re.escape(mint("lexicon")) + r"/([^/]+)/(?:word|sentiment)\b")


def lexicon_iri(language: str, name: str) -> str:
    """Return the IRI of one of a language's lexicons."""
    return mint("lexicon", language, "sentiment", name)


def entry_iri(language: str, word: tuple[str, str]) -> str:
    """Return the IRI of a lemma with its part of speech, which may be empty."""
    return mint("lexicon", language, "word", *filter(None, word))


def language_of(iri: str) -> str | None:
    """Return the language of a sentiment lexicon, or of anything in one. Other IRIs have none."""
    match = _MINTED.match(iri)
    return match[1] if match else None

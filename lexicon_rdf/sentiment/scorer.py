"""Score the sentiment of documents in one language with one compiled lexicon."""

from functools import cache

import numpy as np

from lodlink.core.compiled import Array, cached_array
from lodlink.core.document import Document, Mention, Opinion, OpinionWord
from lodlink.core.hashing import new_table, put_all
from lodlink.core.words import load_dictionary
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.sentiment.phrases import compile_phrases
from lodlink.lexicon_rdf.sentiment.scoring import score_text
from lodlink.lexicon_rdf.sentiment.version import phrases_version

_MENTION_OPINION, _DOCUMENT_OPINION = Mention._fields.index("opinion"), Document._fields.index("opinion")
_DOCUMENT_MENTIONS = Document._fields.index("mentions")
_NO_SPANS = np.empty(0, np.int64)
_NEUTRAL = Opinion(0.0)


class Scorer:
    """Scores documents with the phrases that `compile_phrases` made."""

    def __init__(self, phrases: Array, language: str) -> None:
        table = new_table(len(phrases))
        put_all(table, phrases["key"].copy(), np.arange(len(phrases), dtype=np.int32))
        self._tables = (table, phrases, *load_dictionary(language.partition("-")[0]))

    def score(self, document: Document, tokens: Array, words: bool = False) -> Document:
        """Return the document with an opinion on it and on each linked mention."""
        mentions = document.mentions
        edges = [iri_map for mention in mentions for iri_map in mention[:2]]
        if edges != sorted(edges):
            return self._score_overlapping(document, tokens, words)
        polarities, reasons = score_text(
            tokens, np.array(edges) if edges else _NO_SPANS, *self._tables, words
        )
        opinions = [Opinion(polarity) if polarity else _NEUTRAL for polarity in polarities.tolist()]
        if words:
            opinions = _explained(opinions, reasons, document.text)
        # Several times faster than _replace, which would cost more than the scoring itself.
        fields = list(document)
        fields[_DOCUMENT_OPINION] = opinions[0]
        fields[_DOCUMENT_MENTIONS] = tuple(map(_with_opinion, mentions, opinions[1:]))
        return Document._make(fields)

    def _score_overlapping(self, document: Document, tokens: Array, words: bool) -> Document:
        """Score mentions that are out of order or overlap. Those that overlap share an opinion."""
        unions: list[Mention] = []
        union_of = {}
        for start, end in sorted(mention[:2] for mention in document.mentions):
            if unions and start < unions[-1].end:
                unions[-1] = unions[-1]._replace(end=max(end, unions[-1].end))
            else:
                unions.append(Mention(start, max(start, end), "", iri=""))
            union_of[start, end] = len(unions) - 1
        scored = self.score(document._replace(mentions=tuple(unions)), tokens, words)
        opinions = [scored.mentions[union_of[mention[:2]]].opinion for mention in document.mentions]
        return scored._replace(mentions=tuple(map(_with_opinion, document.mentions, opinions)))


def _with_opinion(mention: Mention, opinion: Opinion | None) -> Mention:
    if mention.iri is None:
        return mention
    fields = list(mention)
    fields[_MENTION_OPINION] = opinion
    return tuple.__new__(Mention, fields)


def _explained(opinions: list[Opinion], reasons: Array, text: str) -> list[Opinion]:
    words: list[list[OpinionWord]] = [[] for _ in opinions]
    for owner, start, end, share in reasons.tolist():
        words[owner].append(OpinionWord(start, end, text[start:end], share))
    return [Opinion(opinion.polarity, tuple(own)) for opinion, own in zip(opinions, words, strict=True)]


@cache
def builtin_scorer(language: str) -> Scorer:
    """Return the scorer of a built-in lexicon, which is merged and compiled once for each user."""
    name = f"sentiment-{phrases_version()}-{language}"
    return Scorer(cached_array(name, lambda: compile_phrases(builtin.builtin_lexicon(language))), language)

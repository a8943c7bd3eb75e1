"""Score the sentiment of documents in one language, with one compiled lexicon and perhaps a model."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lodlink.core.compiled import Array, cached_array
from lodlink.core.document import Document, Mention, Opinion, OpinionWord
from lodlink.core.hashing import new_table, put_all
from lodlink.core.words import load_dictionary
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.sentiment.phrases import compile_phrases
from lodlink.lexicon_rdf.sentiment.scoring import saturated, score_text
from lodlink.lexicon_rdf.sentiment.targets.opinions import explain, polarities_of
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages, TargetModel, find_targets
from lodlink.lexicon_rdf.sentiment.version import phrases_version

LEXICON = "lexicon"
"""The `model` of an opinion that the lexicon's rules gave."""

_MENTION_OPINION, _DOCUMENT_OPINION = Mention._fields.index("opinion"), Document._fields.index("opinion")
_DOCUMENT_MENTIONS = Document._fields.index("mentions")


class Scorer:
    """Scores documents with the phrases that `compile_phrases` made."""

    def __init__(self, phrases: Array, language: str) -> None:
        self.language = language.partition("-")[0]
        table = new_table(len(phrases))
        put_all(table, phrases["key"].copy(), np.arange(len(phrases), dtype=np.int32))
        self._tables = (table, phrases, *load_dictionary(self.language))

    def score(
        self, document: Document, tokens: Array, words: bool = False, model: TargetModel | None = None
    ) -> Document:
        """Return the document with an opinion on it and on each mention. `model` gives those on mentions."""
        spans, rows = _disjoint_spans(document.mentions)
        sums, reasons, ratings = score_text(tokens, spans, *self._tables, words)
        explained: list[tuple[OpinionWord, ...]] = (
            _grouped(reasons, len(sums), document.text) if words else []
        )
        whole = Opinion(saturated(sums.item(0)), explained.pop(0) if words else (), LEXICON)
        if model and len(spans):
            passages, rows = self._passages(document.text, tokens, ratings, spans, rows)
            polarities, name = polarities_of(model.logits(passages)).tolist(), model.identifier
            explained = explain(model, passages, polarities) if words else []
        else:
            polarities, name = list(map(saturated, sums[1:].tolist())), LEXICON
        opinions = [Opinion(polarities[row], explained[row] if words else (), name) for row in rows]
        # Several times faster than _replace, which would cost more than the lexicon's rules.
        fields = list(document)
        fields[_DOCUMENT_OPINION] = whole
        fields[_DOCUMENT_MENTIONS] = tuple(map(_with_opinion, document.mentions, opinions))
        return Document._make(fields)

    def passages(self, document: Document, tokens: Array) -> tuple[Passages, Sequence[int]]:
        """Return what `score` gives a model to read, and the target that stands for each mention."""
        spans, rows = _disjoint_spans(document.mentions)
        *_, ratings = score_text(tokens, spans, *self._tables, False)
        return self._passages(document.text, tokens, ratings, spans, rows)

    def _passages(
        self, text: str, tokens: Array, ratings: Array, spans: Array, rows: Sequence[int]
    ) -> tuple[Passages, Sequence[int]]:
        targets, found = find_targets(tokens, spans)
        target_of = found.tolist()
        return Passages(text, self.language, tokens, ratings, targets), [target_of[row] for row in rows]


def _disjoint_spans(mentions: Sequence[Mention]) -> tuple[Array, Sequence[int]]:
    """Return start, end, start, end in order, and each mention's span. Those that overlap share one."""
    edges = [edge for mention in mentions for edge in mention[:2]]
    if edges == sorted(edges):
        return np.array(edges, np.int64), range(len(mentions))
    edges, row_of = [], {}
    for start, end in sorted(mention[:2] for mention in mentions):
        if edges and start < edges[-1]:
            edges[-1] = max(end, edges[-1])
        else:
            edges += [start, max(start, end)]
        row_of[start, end] = len(edges) // 2 - 1
    return np.array(edges, np.int64), [row_of[mention[:2]] for mention in mentions]


def _with_opinion(mention: Mention, opinion: Opinion) -> Mention:
    fields = list(mention)
    fields[_MENTION_OPINION] = opinion
    return tuple.__new__(Mention, fields)


def _grouped(reasons: Array, owners: int, text: str) -> list[tuple[OpinionWord, ...]]:
    words: list[list[OpinionWord]] = [[] for _ in range(owners)]
    for owner, start, end, share in reasons.tolist():
        words[owner].append(OpinionWord(start, end, text[start:end], share))
    return list(map(tuple, words))


def builtin_phrases(language: str) -> Array:
    """Return the phrases of a built-in lexicon, which is merged and compiled once for each user."""
    name = f"sentiment-{phrases_version()}-{language}"
    return cached_array(name, lambda: compile_phrases(builtin.builtin_lexicon(language)))


@cache
def builtin_scorer(language: str) -> Scorer:
    """Return the scorer of a built-in lexicon."""
    return Scorer(builtin_phrases(language), language)

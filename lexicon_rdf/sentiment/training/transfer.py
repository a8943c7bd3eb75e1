"""Unlabelled passages for the deep model to label, from which the fast one then learns (distillation)."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from scipy.special import softmax

from lodlink.core.compiled import Array
from lodlink.core.document import Document, Mention
from lodlink.core.tokens import STARTS_SENTENCE, TITLE, UPPER
from lodlink.documents.gold import Gold
from lodlink.lexicon_rdf.sentiment.scorer import builtin_scorer
from lodlink.lexicon_rdf.sentiment.targets.deep import BATCH_PIECES, DeepModel
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages
from lodlink.lexicon_rdf.sentiment.targets.pretrained import packed
from lodlink.lexicon_rdf.sentiment.training.examples import HINTS, Example, examples_of

_SHORTEST, _LONGEST = 4, 50
_UNRATED_SHARE = 0.2
"""Passages in which the lexicon knows no word are mostly neutral, and teach little."""
_MOST_PER_CORPUS = 9_000
_PASSAGES_AT_ONCE = 64
_SENTIMENT_HINT_SCALE = 3.0


def natural_passages(corpus: Iterable[Gold], random: np.random.Generator) -> list[Passages]:
    """Return a sample of the passages of a corpus whose names are marked."""
    documents = (
        gold.document._replace(
            mentions=(*gold.document.mentions, *(Mention(start, end, "") for start, end in gold.ignored))
        )
        for gold in corpus
    )
    passages = [
        passage
        for passage, *_ in examples_of(documents, builtin_scorer)
        if _SHORTEST <= len(passage.tokens) <= _LONGEST
        and (passage.ratings["listed"].any() or random.random() < _UNRATED_SHARE)
    ]
    return [passages[row] for row in random.permutation(len(passages))[:_MOST_PER_CORPUS]]


def spliced_passages(passages: Sequence[Passages], random: np.random.Generator) -> list[Passages]:
    """Make new text of the same genre: each passage up to one of its names, and another after one of its."""
    others = (passages[row] for row in random.permutation(len(passages)))
    documents = (_splice(*pair, random) for pair in zip(passages, others, strict=True))
    return [
        passage for passage, *_ in examples_of(documents, builtin_scorer) if len(passage.tokens) <= _LONGEST
    ]


def _splice(left: Passages, right: Passages, random: np.random.Generator) -> Document:
    left_names, right_names = _names(left), _names(right)
    left_cut, right_cut = (names[random.integers(len(names))][1] for names in (left_names, right_names))
    start, end = int(left.tokens["start"][0]), int(right.tokens["end"][-1])
    shift = left_cut - start - right_cut
    spans = chain(
        ((first - start, last - start) for first, last in left_names if last <= left_cut),
        ((first + shift, last + shift) for first, last in right_names if first >= right_cut),
    )
    return Document(
        left.text[start:left_cut] + right.text[right_cut:end],
        language=left.language,
        mentions=tuple(Mention(first, last, "") for first, last in spans),
    )


def _names(passage: Passages) -> list[tuple[int, int]]:
    """Return the spans of the targets, and of other capitalised words where those are rare and so names."""
    tokens = passage.tokens
    is_name = np.isin(tokens["shape"], (TITLE, UPPER)) & (tokens["flags"] & STARTS_SENTENCE == 0)
    is_name &= (tokens["end"] - tokens["start"] > 2) & (is_name.mean() < 0.25) & (passage.language != "de")
    for first, stop in passage.targets[:, 2:]:
        is_name[first:stop] = True
    edges = np.flatnonzero(np.diff(is_name, prepend=False, append=False)).reshape(-1, 2)
    return [(int(tokens["start"][first]), int(tokens["end"][stop - 1])) for first, stop in edges]


def labelled(passages: Sequence[Passages], teacher: DeepModel, summary: Array) -> Iterator[Example]:
    """Yield the passages with the teacher's probabilities, and with its states as `summary` sums them up."""
    for passage, states in zip(passages, _states(passages, teacher), strict=True):
        of_targets, of_tokens = np.split(states, [len(passage.targets)])
        answers = softmax(teacher.classify(of_targets, passage.language), axis=1)
        yield Example(passage, answers, (of_tokens @ summary[:-1] + summary[-1]).astype(np.float16))


def state_summary(sample: Sequence[Passages], teacher: DeepModel) -> Array:
    """Return an affine map from a state to `HINTS` numbers: its sentiment, and its principal components."""
    states = np.concatenate(list(_states(sample, teacher)))
    mean = states.mean(0)
    components = np.linalg.eigh(np.cov(states.T))[1][:, ::-1][:, : HINTS - 2]
    negative, neutral, positive = teacher.head
    directions = np.column_stack([positive - negative, positive + negative - 2 * neutral, components])
    directions /= (states @ directions).std(0)
    directions[:, :2] *= _SENTIMENT_HINT_SCALE
    return np.vstack([directions, -mean @ directions]).astype(np.float32)


def _states(passages: Sequence[Passages], teacher: DeepModel) -> Iterator[Array]:
    """Yield for each passage the states of its targets, and then of its tokens. It works on all cores."""

    def read(at: int) -> list[Array]:
        pieces = [
            teacher.base.pieces(_with_every_token(each)) for each in passages[at : at + _PASSAGES_AT_ONCE]
        ]
        states = np.concatenate([teacher.read(batch) for batch in packed(pieces, BATCH_PIECES)])
        return np.split(states, np.cumsum([len(each.targets) for each in pieces[:-1]]))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        yield from chain.from_iterable(pool.map(read, range(0, len(passages), _PASSAGES_AT_ONCE)))


def _with_every_token(passage: Passages) -> Passages:
    spans = np.arange(len(passage.tokens))[:, None] + [0, 0, 0, 1]
    return passage._replace(targets=np.concatenate([passage.targets, spans]))

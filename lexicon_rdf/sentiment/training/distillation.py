"""Gathers all that the fast model learns from."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

import numpy as np

from lodlink.core.compiled import Array
from lodlink.documents.gold import Gold
from lodlink.lexicon_rdf.sentiment.targets.deep import DeepModel
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages
from lodlink.lexicon_rdf.sentiment.targets.pretrained import Pretrained
from lodlink.lexicon_rdf.sentiment.training import transfer, vocabulary
from lodlink.lexicon_rdf.sentiment.training.examples import Example

WORD_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SAMPLE = 600
_GOLD_SHARE, _OWN_SHARE = 0.6, 0.9
"""How far a given label counts against the teacher's answer. Crowd labels are the noisier."""


class Corpora(NamedTuple):
    gold: list[list[Example]]
    own: list[list[Example]]
    """Our model-labelled sentences."""
    unlabelled: list[Iterable[Gold]]


class Material(NamedTuple):
    """Examples with the teacher's answers and hints, and the words' keys and start vectors."""

    gold: list[list[Example]]
    own: list[Example]
    unlabelled: list[Example]
    keys: Array
    vectors: Array


def gather(corpora: Corpora, teacher: DeepModel) -> Material:
    """Have the teacher read all the text and all the words."""
    random = np.random.default_rng(0)
    gold, own = [_passages(corpus) for corpus in corpora.gold], _passages(chain(*corpora.own))
    natural = [each for corpus in corpora.unlabelled for each in transfer.natural_passages(corpus, random)]
    spliced = [each for corpus in gold for each in transfer.spliced_passages(corpus, random)]
    real = list(chain(*gold, own, natural))
    summary = transfer.state_summary([real[row] for row in random.permutation(len(real))[:_SAMPLE]], teacher)
    base = Pretrained(WORD_BASE)
    words = vocabulary.choose_words(real, base)
    with ThreadPoolExecutor(1) as pool:
        taught_vectors = pool.submit(vocabulary.teacher_vectors, words, teacher)
        vectors = np.hstack([vocabulary.pretrained_vectors(words, base), taught_vectors.result()])
    return Material(
        [list(transfer.labelled(corpus, teacher, summary)) for corpus in gold],
        list(transfer.labelled(own, teacher, summary)),
        list(transfer.labelled(natural + spliced, teacher, summary)),
        np.array([word.key for word in words], np.uint64),
        vectors,
    )


def _passages(examples: Iterable[Example]) -> list[Passages]:
    return [example.passage for example in examples]


def blend(corpora: Corpora, taught: Material) -> list[Example]:
    """Return the examples of one epoch, in which each labelled one comes twice."""
    labelled = [
        example
        for corpus, copies in zip(corpora.gold, taught.gold, strict=True)
        for example in _mixed(_balanced(corpus), copies, _GOLD_SHARE)
    ]
    labelled += _mixed(chain(*corpora.own), taught.own, _OWN_SHARE)
    return 2 * labelled + taught.unlabelled


def _balanced(corpus: list[Example]) -> list[Example]:
    """Weigh a corpus's labels alike, so that its habits do not become those of its language."""
    counts = np.concatenate([example.answers for example in corpus]).sum(0)
    return [example._replace(answers=example.answers * counts.mean() / counts) for example in corpus]


def _mixed(given: Iterable[Example], taught: list[Example], share: float) -> list[Example]:
    return [
        copy._replace(answers=share * example.answers + (1 - share) * copy.answers)
        for example, copy in zip(given, taught, strict=True)
    ]

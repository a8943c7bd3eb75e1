"""Trains the fast model: from nothing, or further on a user's gold."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lodlink.core.compiled import Array
from lodlink.core.hashing import mix
from lodlink.core.tokens import URL
from lodlink.core.words import load_dictionary
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.fast import FastModel, vocabulary_table
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages
from lodlink.lexicon_rdf.sentiment.targets.recurrent import INPUTS, UNITS
from lodlink.lexicon_rdf.sentiment.targets.steps import UNKNOWN, passage_steps
from lodlink.lexicon_rdf.sentiment.training.calibration import UNCALIBRATED
from lodlink.lexicon_rdf.sentiment.training.examples import HINTS, Example, hidden_at_random
from lodlink.lexicon_rdf.sentiment.training.network import Network

_BATCH_PASSAGES = 48
_WARM_UP = 0.03
_HINT_WEIGHT = 1.0
_REFINING_PASSAGES, _MOST_REFINING_EPOCHS = 6000, 30
"""A little gold is read more often, until about so many passages have been."""


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    word_learning_rate: float


DISTILLING = Schedule(12, 2.5e-3, 0.2)
_REFINING = Schedule(4, 5e-4, 0.1)


class _Lesson(NamedTuple):
    steps: Array
    answers: Array
    hints: Array


class _WordVectors(nn.Module):
    """Each word's own correction, on top of a start vector that all words may learn to project together."""

    def __init__(self, start: Tensor, projection: nn.Module) -> None:
        super().__init__()
        self._start, self.projection = start, projection
        self.own = nn.Embedding.from_pretrained(torch.zeros(len(start), INPUTS), freeze=False, sparse=True)

    def forward(self, rows: Tensor) -> Tensor:
        return self.projection(self._start[rows]) + self.own(rows) * (rows != UNKNOWN)[..., None]


def distil(examples: Sequence[Example], keys: Array, vectors: Array) -> dict[str, Array]:
    """Return the arrays of a new model for the words with these keys and pretrained vectors."""
    torch.manual_seed(0)
    start = torch.from_numpy(np.pad(vectors, ((1, 0), (0, 0))))
    return _train(
        Network(), _WordVectors(start, nn.Linear(start.shape[1], INPUTS)), keys, examples, DISTILLING
    )


def refine(model_file: Path, examples: Sequence[Example]) -> dict[str, Array]:
    """Return the arrays of a model after more training. Words that are new to it get vectors of their own."""
    torch.manual_seed(0)
    model = FastModel(model_file)
    network, vectors = Network.from_weights(model.weights)
    new = _unknown_words(examples, model.keys)
    words = _WordVectors(torch.cat([vectors, vectors[UNKNOWN].expand(len(new), -1)]), nn.Identity())
    epochs = max(_REFINING.epochs, min(_MOST_REFINING_EPOCHS, _REFINING_PASSAGES // len(examples)))
    keys, schedule = np.concatenate([model.keys, new]), _REFINING._replace(epochs=epochs)
    return _train(network, words, keys, examples, schedule) | {"calibration": model.calibration}


def steps_of(passage: Passages, vocabulary: Array) -> Array:
    """Return the steps of one passage."""
    _, language, tokens, ratings, targets = passage
    return passage_steps(
        tokens, ratings, targets, LANGUAGES.index(language), vocabulary, *load_dictionary(language)
    )


def _unknown_words(examples: Sequence[Example], keys: Array) -> Array:
    vocabulary, found = vocabulary_table(keys), set()
    for passage in (example.passage for example in examples):
        steps = steps_of(passage, vocabulary)
        rows = steps["token"][(steps["word"] == UNKNOWN) & (steps["shape"] < URL)]
        found |= {mix(word, LANGUAGES.index(passage.language)) for word in passage.tokens["word"][rows]}
    return np.setdiff1d(np.array(list(found), np.uint64), keys)


def _train(
    network: Network, words: _WordVectors, keys: Array, examples: Sequence[Example], schedule: Schedule
) -> dict[str, Array]:
    random, vocabulary = np.random.default_rng(0), vocabulary_table(keys)
    lessons = [_lesson(example, vocabulary) for example in examples]
    guess = nn.Linear(2 * UNITS, HINTS)
    shared = [*network.parameters(), *words.projection.parameters(), *guess.parameters()]
    optimizers = {
        torch.optim.AdamW(shared, weight_decay=0.05, fused=True): schedule.learning_rate,
        torch.optim.Adagrad(
            words.own.parameters(), initial_accumulator_value=1e-4
        ): schedule.word_learning_rate,
    }
    for epoch in range(schedule.epochs):
        batches = _batches(lessons, random)
        for number, batch in enumerate(batches):
            steps, answers, hints = (np.concatenate(part) for part in zip(*batch, strict=True))
            rows = np.where(hidden_at_random(steps["listed"] != 0, random), UNKNOWN, steps["word"])
            logits, states = network(steps, words(torch.from_numpy(rows)))
            loss = -(torch.from_numpy(answers) * logits.log_softmax(1)).sum()
            if hints.size:
                missed = functional.mse_loss(guess(states), torch.from_numpy(hints).float(), reduction="none")
                loss += _HINT_WEIGHT * missed.mean(2).sum()
            (loss / _BATCH_PASSAGES).backward()
            done = (epoch + (number + 0.5) / len(batches)) / schedule.epochs
            for optimizer, rate in optimizers.items():
                optimizer.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1 - done)
                with torch.sparse.check_sparse_tensor_invariants(enable=False):
                    optimizer.step()
                optimizer.zero_grad()
    with torch.no_grad():
        return network.to_weights(words(torch.arange(len(keys) + 1)))._asdict() | {
            "keys": keys,
            "calibration": UNCALIBRATED,
        }


def _lesson(example: Example, vocabulary: Array) -> _Lesson:
    steps = steps_of(example.passage, vocabulary)
    hints = (
        np.empty((len(steps), 0))
        if example.hints is None
        else example.hints.take(steps["token"], 0, mode="clip")
    )
    return _Lesson(steps[None], example.answers, hints[None])


def _batches(lessons: list[_Lesson], random: np.random.Generator) -> list[list[_Lesson]]:
    """Return batches in a random order, each of passages of one length, so that none needs padding."""
    alike = defaultdict(list)
    for row in random.permutation(len(lessons)):
        alike[lessons[row].hints.shape].append(lessons[row])
    batches = [
        group[at : at + _BATCH_PASSAGES]
        for group in alike.values()
        for at in range(0, len(group), _BATCH_PASSAGES)
    ]
    return [batches[row] for row in random.permutation(len(batches))]

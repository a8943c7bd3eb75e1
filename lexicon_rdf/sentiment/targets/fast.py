"""The fast model: a small recurrent network that learned from the deep one."""

from pathlib import Path

import numpy as np

from lodlink.core.compiled import Array
from lodlink.core.hashing import new_table, put_all
from lodlink.core.words import load_dictionary
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages
from lodlink.lexicon_rdf.sentiment.targets.recurrent import Weights, run_network
from lodlink.lexicon_rdf.sentiment.targets.weights import load_weights


class FastModel:
    def __init__(self, path: Path) -> None:
        arrays, self.identifier = load_weights(path, "fast")
        self.keys = arrays.pop("keys")
        """The hash of each word that has a vector."""
        self.calibration = arrays.pop("calibration")
        """What is added to the logits in each language."""
        self.weights = Weights(**arrays)
        self._vocabulary = vocabulary_table(self.keys)

    def logits(self, passages: Passages) -> Array:
        _, language, tokens, ratings, targets = passages
        number = LANGUAGES.index(language)
        words = (self._vocabulary, *load_dictionary(language))
        return run_network(tokens, ratings, targets, number, *words, self.weights) + self.calibration[number]


def vocabulary_table(keys: Array) -> Array:
    """Return a table from the words' keys to their rows, which follow that of the unknown word."""
    table = new_table(len(keys))
    put_all(table, keys, np.arange(1, len(keys) + 1, dtype=np.int32))
    return table

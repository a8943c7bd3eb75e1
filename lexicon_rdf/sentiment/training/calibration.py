"""Sets how readily a model answers "neutral" in each language, as corpora differ much in that."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import f1_score

from lodlink.core.compiled import Array
from lodlink.core.document import Opinion
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.opinions import polarities_of
from lodlink.lexicon_rdf.sentiment.targets.passages import TargetModel
from lodlink.lexicon_rdf.sentiment.training.examples import Example

UNCALIBRATED = np.zeros((len(LANGUAGES), 3), np.float32)
_SHIFTS = np.linspace(-1.5, 1.0, 26, dtype=np.float32)[:, None] * np.array([0, 1, 0], np.float32)


def calibration(model: TargetModel, held_out: Sequence[Example]) -> Array:
    """Return what to add to each language's logits. A language without such gold follows the first."""
    shifts = {}
    for language in LANGUAGES:
        if examples := [example for example in held_out if example.passage.language == language]:
            logits = np.concatenate([model.logits(example.passage) for example in examples])
            expected = np.concatenate([example.answers for example in examples]).argmax(1) - 1
            scores = [f1_score(expected, _directions(logits + shift), average="macro") for shift in _SHIFTS]
            # The best single shift would fit the noise of so few targets.
            shifts[language] = _SHIFTS[2 + np.convolve(scores, np.ones(5), "valid").argmax()]
    return np.array([shifts.get(language, shifts[LANGUAGES[0]]) for language in LANGUAGES])


def _directions(logits: Array) -> list[int]:
    return [Opinion(polarity).direction for polarity in polarities_of(logits).tolist()]

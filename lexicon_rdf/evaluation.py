"""Scoring a lexicon, its sources and their majority vote against human ratings (D2.3.2, section 5.6)."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lodlink.core.document import NEUTRAL_BELOW, Document
from lodlink.lexicon_rdf.lexicon import ANY_PART_OF_SPEECH, Floats, Lexicon, Word
from lodlink.lexicon_rdf.readers.gold import Gold, LabelledWords, RatedSentences, RatedWords

MERGED, MAJORITY = "merged", "majority vote"
_RESAMPLES = 1000


class Result(NamedTuple):
    """The figures of one source or merge, with the 95% confidence interval of `f1`, or else of `r`."""

    system: str
    figures: dict[str, float]
    interval: tuple[float, float]


def evaluate(lexicon: Lexicon, gold: Gold) -> list[Result]:
    """Score a lexicon. On gold words each source is scored too, and unknown words count as neutral."""
    if isinstance(gold, LabelledWords):
        return _on_labelled_words(lexicon, gold)
    if isinstance(gold, RatedWords):
        systems = _scores_of(lexicon, list(gold.ratings))
        ratings = np.array(list(gold.ratings.values()))
        return [
            _correlation(name, np.nan_to_num(scores), ratings, coverage=float(np.mean(~np.isnan(scores))))
            for name, scores in systems
        ]
    return _on_sentences(lexicon, gold)


def _scores_of(lexicon: Lexicon, words: Sequence[Word]) -> list[tuple[str, Floats]]:
    """Return each source's scores, then the merged ones. An untagged word averages its entries."""
    rows: dict[Word, list[int]] = defaultdict(list)
    for row, (lemma, tag) in enumerate(lexicon.words):
        rows[lemma, ANY_PART_OF_SPEECH].append(row)
        if tag:
            rows[lemma, tag].append(row)
    untagged = {lemma: [row] for row, (lemma, tag) in enumerate(lexicon.words) if not tag}
    pairs = [
        (at, row) for at, word in enumerate(words) for row in rows.get(word) or untagged.get(word[0], [])
    ]
    positions, entries = np.array(pairs, int).reshape(-1, 2).T

    def averaged(scores: Floats, weights: Floats) -> Floats:
        weights = np.where(np.isnan(scores), 0, weights)[entries]
        total = np.bincount(positions, weights, len(words))
        weighted = np.bincount(positions, weights * np.nan_to_num(scores[entries]), len(words))
        return weighted / np.where(total > 0, total, np.nan)

    evenly = np.ones(len(lexicon.words))
    sources = lexicon.source_scores if len(lexicon.source_scores) > 1 else {}
    return [
        *((name, averaged(scores, evenly)) for name, scores in sources.items()),
        (MERGED, averaged(lexicon.sentiment, lexicon.weight)),
    ]


def _on_labelled_words(lexicon: Lexicon, gold: LabelledWords) -> list[Result]:
    *sources, (_, merged) = _scores_of(lexicon, gold.words)
    directions = np.array(gold.directions)
    # Tokens of one word stand or fall together, so it is words that are resampled.
    numbers = {word: number for number, word in enumerate(dict.fromkeys(gold.words))}
    units = np.array([numbers[word] for word in gold.words])
    results = [_classification(name, scores, 0, directions, units) for name, scores in sources]
    if sources:
        votes = majority_vote(np.column_stack([scores for _, scores in sources]))
        results.append(_classification(MAJORITY, votes, 0, directions, units))
    result = _classification(MERGED, merged, lexicon.threshold, directions, units)
    certainty = np.abs(np.abs(np.nan_to_num(merged)) - lexicon.threshold)
    counts = _counts(merged, lexicon.threshold, directions)
    result.figures["weighted_f1"] = float(_macro_scores(certainty @ counts)[2])
    return [*results, result]


def majority_vote(scores: Floats) -> Floats:
    """Return each row's most common direction among the sources that have one. The first breaks ties."""
    signs = np.sign(scores)
    support = (signs[:, :, None] == signs[:, None, :]).sum(2)
    return signs[np.arange(len(signs)), support.argmax(1)]


def _counts(scores: Floats, threshold: float, directions: Floats) -> Floats:
    """Return for each item whether it is right, predicted and gold: as positive, then as negative."""
    columns = []
    for sign in (1, -1):
        predicted, actual = sign * scores > threshold, directions == sign
        columns += [predicted & actual, predicted, actual]
    return np.column_stack(columns).astype(float)


def _macro_scores(totals: Floats) -> tuple[Floats, ...]:
    """Return precision, recall and F, each the mean of the positive and the negative class's."""
    right, predicted, actual = totals[..., 0::3], totals[..., 1::3], totals[..., 2::3]
    wholes = (predicted, actual, (predicted + actual) / 2)
    return tuple((right / np.maximum(whole, 1e-12)).mean(-1) for whole in wholes)


def _classification(name: str, scores: Floats, threshold: float, directions: Floats, units: Floats) -> Result:
    counts = _counts(scores, threshold, directions)
    by_unit = np.column_stack([np.bincount(units.astype(int), column) for column in counts.T])
    # Resampling the few distinct kinds of unit is the same as resampling the units.
    kinds, frequencies = np.unique(by_unit, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(by_unit), frequencies / len(by_unit), _RESAMPLES)
    low, high = np.percentile(_macro_scores(draws.astype(float) @ kinds)[2], (2.5, 97.5))
    figures = dict(zip(("precision", "recall", "f1"), map(float, _macro_scores(counts.sum(0))), strict=True))
    return Result(name, figures, (float(low), float(high)))


def _correlation(name: str, scores: Floats, ratings: Floats, **figures: float) -> Result:
    r = float(np.corrcoef(scores, ratings)[0, 1]) if scores.std() and ratings.std() else 0.0
    # Fisher's transformation.
    centre, margin = np.arctanh(np.clip(r, -0.999999, 0.999999)), 1.96 / np.sqrt(max(len(scores) - 3, 1e-6))
    return Result(
        name, figures | {"r": r}, (float(np.tanh(centre - margin)), float(np.tanh(centre + margin)))
    )


def sentence_scores(lexicon: Lexicon, texts: Sequence[str]) -> Floats:
    """Return the polarity that annotation with this lexicon gives each text, when it links no names."""
    from lodlink.core.tokens import tokenize
    from lodlink.lexicon_rdf.sentiment.phrases import compile_phrases
    from lodlink.lexicon_rdf.sentiment.scorer import Scorer

    scorer = Scorer(compile_phrases(lexicon), lexicon.language)
    opinions = (scorer.score(Document(text), tokenize(text)).opinion for text in texts)
    return np.array([opinion.polarity if opinion else 0.0 for opinion in opinions])


def _on_sentences(lexicon: Lexicon, gold: RatedSentences) -> list[Result]:
    scores, ratings = sentence_scores(lexicon, gold.texts), np.array(gold.ratings)
    result = _correlation(MERGED, scores, ratings)
    if not np.isin(ratings, (-1, 0, 1)).all():
        return [result]
    labelled = _classification(MERGED, scores, NEUTRAL_BELOW, ratings, np.arange(len(scores), dtype=float))
    return [labelled._replace(figures=result.figures | labelled.figures)]

"""Compares seven uses of posts' expansions, after Gorrell, Petrak and Bontcheva's experiment on tweets."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lodlink.documents.gold import Gold
from lodlink.linker.evaluation.corpus import count_matches
from lodlink.linker.evaluation.metrics import MatchCounts, mcnemar
from lodlink.linker.evaluation.results import ConditionResult
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import Model
from lodlink.linker.options import LinkOptions
from lodlink.linker.ranking import features
from lodlink.linker.ranking.passes import Passes
from lodlink.linker.ranking.ranker import Ranker, Ranking
from lodlink.linker.text.windows import Biography


class Condition(NamedTuple):
    """Which expansions are used, and whether a biography's entities become candidates of its handle."""

    name: str
    kinds: Collection[str]
    projects: bool


CONDITIONS = (
    Condition("Base", (), False),
    Condition("Id", ("biography",), False),
    Condition("Url", ("page",), False),
    Condition("Hash", ("hashtag",), False),
    Condition("Id + Proj", ("biography",), True),
    Condition("Id + Proj + Url", ("biography", "page"), True),
    Condition("All", ("biography", "page", "hashtag"), True),
)
# Link probability is the same for all of a span's candidates, and so is the tagger's verdict.
SINGLE_SCORES = tuple(
    score for score in features.SCORES if score not in ("link_probability", "mention", "coreference")
)


class _WithoutProjection(Ranker):
    """Lets a biography widen the context, but not add candidates to its handle."""

    def __init__(self, ranker: Ranker) -> None:
        self._ranker = ranker

    def rank(self, passes: Passes, biographies: tuple[Biography, ...], *, list_pruned: bool) -> Ranking:
        return self._ranker.rank(passes, (), list_pruned=list_pruned)


def _with_expansions(gold: Gold, kinds: Collection[str]) -> Gold:
    expansions = tuple(each for each in gold.document.expansions if each.kind in kinds)
    return gold._replace(document=gold.document._replace(expansions=expansions))


def _run(
    index: Index, model: Model, condition: Condition, corpus: Sequence[Gold], options: LinkOptions
) -> MatchCounts:
    linker = Linker(
        index, model, model.ranker() if condition.projects else _WithoutProjection(model.ranker())
    )
    return count_matches(linker, (_with_expansions(gold, condition.kinds) for gold in corpus), options)


def condition_results(
    linker: Linker, name: str, corpus: Sequence[Gold], options: LinkOptions
) -> Iterator[ConditionResult]:
    """Yield the result of each condition: for the whole linker, then for each of its scores alone."""
    models = {"lodlink": linker.model} | {score: linker.model.as_baseline(score) for score in SINGLE_SCORES}
    for system, model in models.items():
        runs = [_run(linker.index, model, condition, corpus, options) for condition in CONDITIONS]
        for condition, counts in zip(CONDITIONS, runs, strict=True):
            p_value = mcnemar(runs[0].outcomes, counts.outcomes)
            yield ConditionResult(name, system, condition.name, *counts.lenient, counts.accuracy, p_value)

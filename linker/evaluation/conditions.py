"""Runs a linker over gold corpora: as it is, with spans given, and under the slides' conditions."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lodlink.core.document import Document, Mention
from lodlink.core.tokens import tokenize
from lodlink.documents.gold import Gold
from lodlink.linker.evaluation.metrics import MatchCounts, given_span_figures, mcnemar
from lodlink.linker.linker import Linker
from lodlink.linker.model import Model
from lodlink.linker.options import MAX_CANDIDATES, LinkOptions
from lodlink.linker.ranking import features
from lodlink.linker.text.languages import language_code
from lodlink.linker.text.languages.detection import detect_language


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


def link(linker: Linker, document: Document, options: LinkOptions) -> tuple[Mention, ...]:
    """Link a document in its own language, or the one detected."""
    tokens = tokenize(document.text)
    language = (
        language_code(document.language) if document.language else detect_language(document.text, tokens)
    )
    return linker.link(document._replace(language=language), tokens, options)


def evaluate(
    linker: Linker, corpus: Sequence[Gold], options: LinkOptions, condition: Condition = CONDITIONS[-1]
) -> MatchCounts:
    """Link a corpus from its text alone, and score the result."""
    linker, tally = (
        Linker(linker.index, linker.model, projects=condition.projects),
        MatchCounts(linker.canonical),
    )
    for gold in corpus:
        expansions = tuple(each for each in gold.document.expansions if each.kind in condition.kinds)
        tally.add(gold, link(linker, gold.document._replace(mentions=(), expansions=expansions), options))
    return tally


def evaluate_given_spans(linker: Linker, corpus: Sequence[Gold]) -> tuple[float, float] | None:
    """Return the accuracy and the candidate recall on gold spans, or None if the gold has no spans."""
    options = LinkOptions(candidates=MAX_CANDIDATES)
    results = ((gold, link(linker, gold.document, options)) for gold in corpus if gold.document.mentions)
    return given_span_figures(results, linker.canonical)


def single_score(model: Model, feature: str | None) -> Model:
    """Return a baseline that picks the candidate with the most of one feature, or one at random."""
    column = features.NAMES.index(feature) if feature else -1
    # A score of the second pass needs a first choice of context, and frequency makes that.
    first = column if column < features.FIRST_PASS else features.NAMES.index("uri_frequency")
    return replace(
        model, kind="single", first_pass={"column": np.array(first)}, second_pass={"column": np.array(column)}
    )


def compare_conditions(
    linker: Linker, corpus: Sequence[Gold], options: LinkOptions
) -> Iterator[tuple[str, str, MatchCounts, float]]:
    """Yield each system and condition with its tally, and McNemar's p against the system's base."""
    models = {"lodlink": linker.model} | {score: single_score(linker.model, score) for score in SINGLE_SCORES}
    for system, model in models.items():
        tallies = [
            evaluate(Linker(linker.index, model), corpus, options, condition) for condition in CONDITIONS
        ]
        for condition, tally in zip(CONDITIONS, tallies, strict=True):
            yield system, condition.name, tally, mcnemar(tallies[0].outcomes, tally.outcomes)

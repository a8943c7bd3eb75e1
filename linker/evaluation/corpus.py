"""Runs a linker over a gold corpus, without letting it see the answers."""

from collections.abc import Iterable, Sequence

from lodlink.core.document import Mention
from lodlink.documents.gold import Gold
from lodlink.linker.evaluation.metrics import MatchCounts, given_span_figures
from lodlink.linker.evaluation.results import Evaluation
from lodlink.linker.linker import Linker
from lodlink.linker.options import MAX_CANDIDATES, LinkOptions


def count_matches(
    linker: Linker, corpus: Iterable[Gold], options: LinkOptions, counts: MatchCounts | None = None
) -> MatchCounts:
    """Link each document from its text alone, and count the matches with its gold, on top of `counts`."""
    counts = counts or MatchCounts(linker.canonical)
    for gold in corpus:
        counts.add(gold, linker.link(gold.document._replace(mentions=()), options).document.mentions)
    return counts


def _link_gold_spans(linker: Linker, gold: Gold) -> Sequence[Mention]:
    spans = tuple(Mention(key.start, key.end, key.text) for key in gold.document.mentions)
    options = LinkOptions(candidates=MAX_CANDIDATES)
    return linker.link(gold.document._replace(mentions=spans), options).document.mentions


def evaluate_corpus(linker: Linker, name: str, corpus: Sequence[Gold], options: LinkOptions) -> Evaluation:
    """Score a linker on a corpus twice: from the text alone, and with the gold's spans given."""
    counts = count_matches(linker, corpus, options)
    results = ((gold, _link_gold_spans(linker, gold)) for gold in corpus if gold.document.mentions)
    span_accuracy, candidate_recall = given_span_figures(results, linker.canonical) or (None, None)
    return Evaluation(
        name,
        counts.expected,
        counts.strict,
        counts.lenient,
        counts.accuracy,
        span_accuracy,
        candidate_recall,
        counts.calibration_error,
        tuple(counts.errors),
    )

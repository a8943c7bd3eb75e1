"""Merge and evaluate sentiment lexicons from Python, as `lodlink merge` and `lodlink evaluate` do."""

import math
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lodlink.core.arguments import Files, listed, own_errors
from lodlink.core.errors import InputError
from lodlink.core.files import replacing
from lodlink.lexicon_rdf.evaluation import evaluate
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.readers.gold import RatedSentences, read_gold
from lodlink.lexicon_rdf.readers.sources import group_files, read_sources
from lodlink.lexicon_rdf.sentimerge.merge import SourceFit, merge
from lodlink.lexicon_rdf.sentimerge.merged_file import UNDETERMINED, read_lexicon, write_lexicon
from lodlink.lexicon_rdf.sentimerge.report import format_report, plot_density, plot_format

if TYPE_CHECKING:
    from lodlink.kb.store.knowledge_base import KnowledgeBase


class MergeResult(NamedTuple):
    """A merged lexicon, and what the merge learned about its sources."""

    lexicon: Lexicon
    sources: list[SourceFit]
    prior_variance: float
    report: str
    """The text that `lodlink merge` prints."""


class LexiconScore(NamedTuple):
    """How well one lexicon agrees with one gold file."""

    gold: str
    system: str
    """The name of a source, `majority vote` or `merged`."""
    figures: dict[str, float]
    """Those of `precision`, `recall`, `f1`, `weighted_f1`, `coverage` and `r` that the gold allows."""
    interval: tuple[float, float]
    """The 95% confidence interval of `f1` if there is one, else of `r`."""


def merge_lexicons(
    sources: Files,
    output: str | Path | None = None,
    *,
    language: str,
    plot: str | Path | None = None,
    power_law: bool = False,
    keep_copies: bool = False,
    neutral: Mapping[str, float] | None = None,
    disagreements: int = 10,
) -> MergeResult:
    """Merge sentiment lexicons, trusting each as far as it agrees with the others (SentiMerge).

    Args:
        sources: Files, folders, or strings of the form `NAME=FILE`.
        output: Where to write the merged lexicon. It may not be one of the sources.
        language: The lexicons' language, such as `de`.
        plot: Where to draw the density of the polarities, as `.png`, `.svg` or `.pdf`.
        power_law: Also fit a power to each source's strengths.
        keep_copies: Count a score again where one source copies another.
        neutral: By the name of a source, the middle of its scale, where that is not 0.
        disagreements: How many disputed words the report lists.
    """
    sources = listed(sources)
    output, plot = (None if path is None else Path(path) for path in (output, plot))
    if disagreements < 0:
        raise InputError(f"disagreements must be 0 or more, not {disagreements}")
    for name, score in (neutral or {}).items():
        if not isinstance(score, int | float) or not math.isfinite(score):
            raise InputError(f"the neutral score of {name!r} must be a number, not {score!r}")
    image_format = plot_format(plot) if plot else ""
    with own_errors():
        inputs = [path for paths in group_files(sources).values() for path in paths]
        _check_targets([path for path in (output, plot) if path], inputs)
        merged = merge(
            read_sources(sources, neutral), language, power_law=power_law, discount_copies=not keep_copies
        )
        # The plot takes its place last, so that a failure to write either file changes neither.
        with ExitStack() as stack:
            if plot:
                plot_density(merged.lexicon, stack.enter_context(replacing(plot)), image_format)
            if output:
                write_lexicon(merged.lexicon, output)
    report = format_report(merged, disagreements)
    return MergeResult(merged.lexicon, merged.sources, merged.prior_variance, report)


def evaluate_lexicon(
    gold: Files,
    *,
    lexicon: Lexicon | str | Path | None = None,
    language: str | None = None,
    kb: "KnowledgeBase | None" = None,
) -> list[LexiconScore]:
    """Score a sentiment lexicon against rated words or sentences.

    Args:
        gold: Files of rated words or sentences.
        lexicon: A lexicon file, or the `lexicon` of a merge. Default: the one that annotation uses.
        language: The language of the lexicon in use, or of a file that names none.
        kb: The knowledge base, such as `Lodlink().kb`, whose loaded lexicons count as in use.
            Without one, only the built-in lexicon does.
    """
    scores: list[LexiconScore] = []
    with own_errors():
        if lexicon is None:
            scored = _lexicon_in_use(kb, language)
        else:
            scored = lexicon if isinstance(lexicon, Lexicon) else read_lexicon(Path(lexicon), language)
        for path in dict.fromkeys(map(Path, listed(gold))):
            ratings = read_gold(path)
            if isinstance(ratings, RatedSentences) and scored.language == UNDETERMINED:
                raise InputError(
                    "the lexicon does not name its language, which sentences need: add --language"
                )
            scores += (LexiconScore(str(path), *result) for result in evaluate(scored, ratings))
    return scores


def _lexicon_in_use(kb: "KnowledgeBase | None", language: str | None) -> Lexicon:
    from lodlink.lexicon_rdf.sentiment.in_use import lexicon_in_use

    if language is None:
        raise InputError("say which lexicon to score: --lexicon FILE, or --language for the one in use")
    generation = None if kb is None or kb.is_starter else kb.current()
    return lexicon_in_use(generation.store if generation else None, language)


def _check_targets(targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse to write a file that the merge reads, or to write one file twice."""
    if len(set(map(os.path.realpath, targets))) < len(targets):
        raise InputError(f"{targets[0]} is named for both the lexicon and the plot; give each its own file")
    for target in targets:
        if target.exists() and any(map(target.samefile, inputs)):
            raise InputError(f"{target} is one of the sources; write the merge to another file or folder")

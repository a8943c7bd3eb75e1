"""What a merge learned about its sources, as text and as a plot."""

from pathlib import Path

import numpy as np

from lodlink.core.columns import aligned
from lodlink.core.errors import InputError
from lodlink.lexicon_rdf.density import density
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.sentimerge.merge import Merge, SourceFit
from lodlink.lexicon_rdf.sentimerge.rescaling import FEWEST_SHARED_WORDS

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_POOR_AGREEMENT = 0.65


def _disputed_rows(lexicon: Lexicon) -> list[int]:
    if not lexicon.source_scores:
        return []
    scores = np.array(list(lexicon.source_scores.values()))
    conflict = np.minimum(np.fmax.reduce(scores), -np.fmin.reduce(scores))
    return np.argsort(-conflict, kind="stable")[: np.count_nonzero(conflict > 0)].tolist()


def _format_disagreements(lexicon: Lexicon, most_words: int) -> list[str]:
    """List the words that one source calls positive and another negative, the sharpest conflicts first."""
    rows = _disputed_rows(lexicon)
    lines = ["", f"Words on whose direction the sources disagree: {len(rows):,}"] if rows else []
    for row in rows[:most_words]:
        scores = ((name, scores[row]) for name, scores in lexicon.source_scores.items())
        votes = ", ".join(f"{name} {score:+.2f}" for name, score in scores if not np.isnan(score))
        lines.append(f"  {' '.join(lexicon.words[row]):<24} {lexicon.sentiment[row]:+.2f}  ({votes})")
    return lines


def format_report(merged: Merge, most_words: int = 10) -> str:
    """Describe each source's scale and reliability, what deserves a look, and the disputed words."""
    lexicon = merged.lexicon
    has_exponents = any(fit.exponent != 1 for fit in merged.sources)
    table = [
        ["Source", "Words", "Shared", "Scale", "Variance", "Weight", "Agreement"] + ["Power"] * has_exponents
    ]
    for fit in merged.sources:
        agreement = "-" if np.isnan(fit.agreement) else f"{fit.agreement:.0%}"
        numbers = [f"{fit.scale:.3f}", f"{fit.variance:.3f}", f"{1 / fit.variance:.1f}", agreement]
        power = [f"{fit.exponent:.2f}"] * has_exponents
        table.append([fit.name, f"{fit.words:,}", f"{fit.shared_words:,}", *numbers, *power])
    positive, negative = (np.count_nonzero(sign * lexicon.sentiment > lexicon.threshold) for sign in (1, -1))
    lines = [
        aligned(table, str.rjust),
        "",
        f"{len(lexicon.words):,} words: {positive:,} positive, {negative:,} negative, "
        f"{len(lexicon.words) - positive - negative:,} neutral (within ±{lexicon.threshold:.2f}). "
        f"Prior variance {merged.prior_variance:.3f}.",
        *(remark for fit in merged.sources for remark in _remarks(fit)),
        *_format_disagreements(lexicon, most_words),
    ]
    return "\n".join(lines)


def _remarks(fit: SourceFit) -> list[str]:
    remarks = [
        f"{fit.name} repeats {count:,} scores of {original}; each is counted once."
        for original, count in fit.copied.items()
    ]
    if fit.shared_words < FEWEST_SHARED_WORDS:
        remarks.append(
            f"{fit.name} has {fit.shared_words} words that another source scores independently, "
            "too few to measure its reliability: its variance is a typical one."
        )
    elif fit.agreement < _POOR_AGREEMENT:
        remarks.append(
            f"{fit.name} agrees with the others on only {fit.agreement:.0%} of directions: "
            "check its language, its sign and its neutral score."
        )
    return remarks


def plot_format(path: Path) -> str:
    """Return the image format that a file's name asks for."""
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"the plot's name must end in {', '.join(PLOT_SUFFIXES)}, not {path.name}")
    return path.suffix.lower().removeprefix(".")


def plot_density(lexicon: Lexicon, path: Path, image_format: str) -> None:
    """Draw the density of the merged polarities and of each source's."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.subplots()
    points, heights = density(lexicon.sentiment)
    axes.axvspan(
        -lexicon.threshold, lexicon.threshold, color="0.92", label=f"neutral: ±{lexicon.threshold:.2f}"
    )
    axes.plot(points, heights, color="black", linewidth=2, label="merged", zorder=3)
    for name, scores in lexicon.source_scores.items():
        label = name.replace("$", r"\$").lstrip("_")
        axes.plot(*density(scores[~np.isnan(scores)]), linewidth=1, alpha=0.7, label=label)
    # As in the paper, a peak of neutral words may leave the chart, so that the polar ones show.
    top = heights[np.abs(points) >= lexicon.threshold].max(initial=0.1)
    axes.set(xlabel="Polarity", ylabel="Density", xlim=(points[0], points[-1]), ylim=(0, 1.5 * top))
    axes.legend(fontsize="small")
    figure.savefig(path, format=image_format, dpi=120)

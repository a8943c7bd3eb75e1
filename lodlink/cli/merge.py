"""`lodlink merge`: several sentiment lexicons into one."""

import os
import re
from pathlib import Path

import click

from lodlink.core.folders import cache_folder


def _neutral_scores(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    scores = {}
    for value in values:
        match = re.fullmatch(r"(.+)=(-?\d{1,9}(?:\.\d+)?)", value)
        if match is None:
            raise click.BadParameter(f"expected SOURCE=SCORE, such as ratings=5, not {value!r}")
        scores[match[1]] = float(match[2])
    return scores


@click.command("merge", short_help="Merge sentiment lexicons into one.")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--language", required=True, help="The lexicons' language, such as de.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The merged lexicon.",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the density to a .png, .svg or .pdf.",
)
@click.option("--power-law", is_flag=True, help="Also fit a power to each source's strengths.")
@click.option("--keep-copies", is_flag=True, help="Count a score again where one source copies another.")
@click.option(
    "--neutral",
    multiple=True,
    metavar="SOURCE=SCORE",
    callback=_neutral_scores,
    help="The middle of a table's scale, where it is not 0.",
)
@click.option(
    "--disagreements",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="How many disputed words to list.",
)
def command(
    sources: tuple[str, ...],
    language: str,
    output: Path,
    plot: Path | None,
    power_law: bool,
    keep_copies: bool,
    neutral: dict[str, float],
    disagreements: int,
) -> None:
    """Merge sentiment lexicons, trusting each as far as it agrees with the others (SentiMerge).

    A SOURCE is a file, a folder, or NAME=FILE. Files whose names differ only in Positive, Negative,
    Neutral or a part of speech form one source, and so do files given the same NAME.

    \b
    Examples:
      lodlink merge germanlex.txt SentiWS_v2.0_*.txt --language de -o merged.tsv
      lodlink merge vader_lexicon.txt ours=ratings.csv --neutral ours=5 --language en -o en.tsv --plot en.png
      lodlink load merged.tsv
    """
    from lodlink.lexicons import merge_lexicons

    if plot:
        # matplotlib would keep its list of fonts in the home folder, which may be read-only.
        os.environ.setdefault("MPLCONFIGDIR", str(cache_folder() / "matplotlib"))
    merged = merge_lexicons(
        sources,
        output,
        language=language,
        plot=plot,
        power_law=power_law,
        keep_copies=keep_copies,
        neutral=neutral,
        disagreements=disagreements,
    )
    click.echo(merged.report)

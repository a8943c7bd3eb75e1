"""The part of `lodlink evaluate` that scores a sentiment lexicon."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lodlink.core.columns import aligned

if TYPE_CHECKING:
    from lodlink.lexicons import LexiconScore

_TITLES = {"f1": "F", "weighted_f1": "Weighted F", "r": "Pearson r"}


def evaluate_lexicon(
    gold_files: Sequence[Path],
    lexicon_file: Path | None = None,
    *,
    language: str | None = None,
    kb: Path | None = None,
    as_json: bool = False,
) -> None:
    """Print a lexicon's scores on each gold file. Without a file, score the lexicon that annotation uses."""
    from lodlink import lexicons

    knowledge_base = None
    if lexicon_file is None:
        from lodlink.service import Lodlink

        knowledge_base = Lodlink(kb).kb
    scores = lexicons.evaluate_lexicon(gold_files, lexicon=lexicon_file, language=language, kb=knowledge_base)
    if as_json:
        records = [
            {"gold": gold, "system": system, **figures, "interval": interval}
            for gold, system, figures, interval in scores
        ]
        click.echo(json.dumps(records, indent=2))
    else:
        by_gold = groupby(scores, lambda score: score.gold)
        click.echo("\n\n".join(f"{gold}\n{_format(list(rows))}" for gold, rows in by_gold))


def _format(scores: "list[LexiconScore]") -> str:
    names = list(scores[-1].figures)
    measure = "F" if "f1" in names else "r"
    table = [
        ["Lexicon", *(_TITLES.get(name, name.capitalize()) for name in names), f"95% interval of {measure}"]
    ]
    for _, system, figures, (low, high) in scores:
        cells = [f"{figures[name]:.3f}" if name in figures else "" for name in names]
        table.append([system, *cells, f"{low:.3f} to {high:.3f}"])
    return aligned(table, str.rjust)

"""The part of `lodlink evaluate` that scores a sentiment lexicon."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lodlink.core.columns import aligned
from lodlink.core.errors import InputError

if TYPE_CHECKING:
    from lodlink.lexicon_rdf.evaluation import Result
    from lodlink.lexicon_rdf.lexicon import Lexicon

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
    from lodlink.lexicon_rdf.evaluation import evaluate
    from lodlink.lexicon_rdf.readers.gold import RatedSentences, read_gold
    from lodlink.lexicon_rdf.sentimerge.merged_file import UNDETERMINED, read_lexicon

    lexicon = read_lexicon(lexicon_file, language) if lexicon_file else _lexicon_in_use(kb, language)
    results = {}
    for path in gold_files:
        gold = read_gold(path)
        if isinstance(gold, RatedSentences) and lexicon.language == UNDETERMINED:
            raise InputError(
                f"{lexicon_file} does not name its language, which sentences need: add --language"
            )
        results[str(path)] = evaluate(lexicon, gold)
    if as_json:
        records = [
            {"gold": gold, "system": result.system, **result.figures, "interval": result.interval}
            for gold, rows in results.items()
            for result in rows
        ]
        click.echo(json.dumps(records, indent=2))
    else:
        click.echo("\n\n".join(f"{gold}\n{_format(rows)}" for gold, rows in results.items()))


def _lexicon_in_use(kb: Path | None, language: str | None) -> "Lexicon":
    from lodlink.lexicon_rdf.rdf.stored import lexicon_in_use
    from lodlink.service import Lodlink

    if language is None:
        raise InputError("say which lexicon to score: --lexicon FILE, or --language for the one in use")
    base = Lodlink(kb).kb
    generation = None if base.is_starter else base.current()
    return lexicon_in_use(generation.store if generation else None, language)


def _format(results: "list[Result]") -> str:
    names = list(results[-1].figures)
    measure = "F" if "f1" in names else "r"
    table = [
        ["Lexicon", *(_TITLES.get(name, name.capitalize()) for name in names), f"95% interval of {measure}"]
    ]
    for system, figures, (low, high) in results:
        cells = [f"{figures[name]:.3f}" if name in figures else "" for name in names]
        table.append([system, *cells, f"{low:.3f} to {high:.3f}"])
    return aligned(table, str.rjust)

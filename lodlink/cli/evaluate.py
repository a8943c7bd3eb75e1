"""`lodlink evaluate`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lodlink.cli.options import kb_option
from lodlink.core.columns import aligned

if TYPE_CHECKING:
    from lodlink.documents.gold import Gold
    from lodlink.linker.evaluation.metrics import MatchCounts

_FILE = click.Path(exists=True, path_type=Path)


@click.command("evaluate", short_help="Score the linker or a lexicon on gold data.")
@click.argument("gold", nargs=-1, required=True, type=_FILE)
@kb_option
@click.option("--language", help="Language of documents, or of a lexicon, that name none.")
@click.option("--confidence", type=click.FloatRange(0, 1), help="Least probability of a link.")
@click.option("--errors", is_flag=True, help="List every missed, spurious and wrong link.")
@click.option(
    "--conditions", is_flag=True, help="Compare seven uses of posts' expansions, by McNemar's test."
)
@click.option("--hashtags", type=_FILE, help="Definitions of hashtags, as for `annotate`.")
@click.option("--profiles", type=_FILE, help="Users' biographies, as for `annotate`.")
@click.option("--lexicon", type=_FILE, help="Score this sentiment lexicon instead of the linker.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON instead of tables.")
def command(
    gold: tuple[Path, ...],
    kb: Path | None,
    language: str | None,
    confidence: float | None,
    errors: bool,
    conditions: bool,
    hashtags: Path | None,
    profiles: Path | None,
    lexicon: Path | None,
    as_json: bool,
) -> None:
    """Score the linker on gold in NIF, JSON Lines or GATE XML, or a lexicon on rated words or sentences.

    \b
    Examples:
      lodlink evaluate news.jsonl --errors
      lodlink evaluate posts.jsonl --conditions --profiles profiles.csv
      lodlink evaluate mlsa-words.txt --lexicon merged.tsv
    """
    from lodlink.lexicon_rdf.readers.gold import is_sentiment_gold

    if lexicon or all(path.is_file() and is_sentiment_gold(path) for path in gold):
        from lodlink.cli.evaluate_lexicon import evaluate_lexicon

        evaluate_lexicon(gold, lexicon, language=language, kb=kb, as_json=as_json)
        return
    from lodlink import LinkOptions, Lodlink
    from lodlink.linker.evaluation import experiments

    service = Lodlink(kb)
    service.kb.note_starter()
    linker, options = service.linker(), LinkOptions(confidence=confidence)
    rows: list[dict[str, Any]] = []
    mistakes = []
    for path in gold:
        corpus = list(_read(path, language, hashtags, profiles))
        if conditions:
            for system, condition, tally, p_value in experiments.compare_conditions(linker, corpus, options):
                row = {"gold": path.name, "system": system, "condition": condition, **tally.lenient._asdict()}
                rows.append(row | {"accuracy": tally.accuracy, "mcnemar_p": p_value})
            continue
        tally = experiments.evaluate(linker, corpus, options)
        rows.append(_figures(path.name, tally, experiments.evaluate_given_spans(linker, corpus)))
        mistakes += [{"gold": path.name, **mistake._asdict()} for mistake in tally.errors if errors]
    if as_json:
        click.echo(json.dumps({"figures": rows, "errors": mistakes}, indent=2, ensure_ascii=False))
        return
    if mistakes:
        click.echo(_table([list(mistakes[0]), *(mistake.values() for mistake in mistakes)]) + "\n")
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    click.echo(_table(cells if conditions else list(zip(*cells, strict=True))))


def _read(path: Path, language: str | None, hashtags: Path | None, profiles: Path | None) -> Iterator["Gold"]:
    from lodlink.documents.gold import read_gold
    from lodlink.documents.posts.expansion import expand, read_hashtags, read_profiles

    definitions, biographies = (
        read_hashtags(hashtags) if hashtags else {},
        read_profiles(profiles) if profiles else {},
    )
    for gold in read_gold(path):
        document = gold.document._replace(language=gold.document.language or language)
        yield gold._replace(document=expand(document, hashtags=definitions, profiles=biographies))


def _figures(name: str, tally: "MatchCounts", given: tuple[float, float] | None) -> dict[str, Any]:
    return {
        "gold": name,
        "links": tally.expected,
        **{f"strict_{measure}": value for measure, value in tally.strict._asdict().items()},
        **{f"lenient_{measure}": value for measure, value in tally.lenient._asdict().items()},
        "accuracy": tally.accuracy,
        **dict(zip(("gold_span_accuracy", "candidate_recall"), given or (None, None), strict=True)),
        "calibration_error": tally.calibration_error,
    }


def _table(rows: Sequence[Any]) -> str:
    return aligned(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else " ".join(str(value).split())

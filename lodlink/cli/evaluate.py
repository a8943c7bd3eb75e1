"""`lodlink evaluate`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from lodlink.cli.options import kb_option, refuse_options, sentiment_model_option
from lodlink.core.columns import aligned
from lodlink.core.settings import SentimentModelName

_FILE = click.Path(exists=True, path_type=Path)


@click.command("evaluate", short_help="Score the linker, sentiment or a lexicon on gold data.")
@click.argument("gold", nargs=-1, required=True, type=_FILE)
@kb_option
@click.option("--language", help="Language of documents, or of a lexicon, that name none.")
@click.option("--confidence", type=click.FloatRange(0, 1), help="Least probability of a link.")
@click.option("--errors", is_flag=True, help="List every missed, spurious and wrong link, or wrong opinion.")
@click.option(
    "--conditions", is_flag=True, help="Compare seven uses of posts' expansions, by McNemar's test."
)
@click.option("--hashtags", type=_FILE, help="Definitions of hashtags, as for `annotate`.")
@click.option("--profiles", type=_FILE, help="Users' biographies, as for `annotate`.")
@click.option("--lexicon", type=_FILE, help="Score this sentiment lexicon instead of the linker.")
@sentiment_model_option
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
    sentiment_model: SentimentModelName | None,
    as_json: bool,
) -> None:
    """Score the linker on gold in NIF, JSON Lines or GATE XML, or a lexicon on rated words or sentences.

    Gold whose spans have a "polarity" scores the sentiment toward them.

    \b
    Examples:
      lodlink evaluate news.jsonl --errors
      lodlink evaluate posts.jsonl --conditions --profiles profiles.csv
      lodlink evaluate opinions.jsonl --sentiment-model deep
      lodlink evaluate mlsa-words.txt --lexicon merged.tsv
    """
    from lodlink.lexicon_rdf.readers.gold import is_sentiment_gold

    if lexicon or all(path.is_file() and is_sentiment_gold(path) for path in gold):
        from lodlink.cli.evaluate_lexicon import evaluate_lexicon

        evaluate_lexicon(gold, lexicon, language=language, kb=kb, as_json=as_json)
        return
    from lodlink.opinion_models import is_opinion_gold
    from lodlink.service import Lodlink

    service, has_opinions = Lodlink(kb), bool(sentiment_model) or is_opinion_gold(gold)
    if has_opinions:
        refuse_options("gold of opinions", "confidence", "conditions", "hashtags", "profiles")
    else:
        service.kb.note_starter()
    options: dict[str, Any] = {
        "language": language,
        "confidence": confidence,
        "hashtags": hashtags,
        "profiles": profiles,
    }
    if conditions:
        rows = [result._asdict() for result in service.compare_conditions(gold, **options)]
        listed = []
    else:
        results = (
            service.evaluate_sentiment(gold, language=language, sentiment_model=sentiment_model)
            if has_opinions
            else service.evaluate(gold, **options)
        )
        rows = [result.figures() for result in results]
        listed = [
            {"gold": each.gold, **error._asdict()} for each in results for error in each.errors if errors
        ]
    if as_json:
        click.echo(json.dumps({"figures": rows, "errors": listed}, indent=2, ensure_ascii=False))
        return
    if listed:
        click.echo(_table([list(listed[0]), *(error.values() for error in listed)]) + "\n")
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    click.echo(_table(cells if conditions else list(zip(*cells, strict=True))))


def _table(rows: Sequence[Any]) -> str:
    return aligned(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else " ".join(str(value).split())

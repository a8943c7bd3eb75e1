"""`lodlink train`."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option, refuse_options
from lodlink.models import SELECTORS, SelectorName

_FILE = click.Path(exists=True, path_type=Path)


@click.command("train", short_help="Train the linker or the sentiment model on gold data.")
@click.argument("gold", nargs=-1, required=True, type=_FILE)
@kb_option
@click.option(
    "-o", "--output", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model's file."
)
@click.option(
    "--partial", multiple=True, type=_FILE, help="Gold that leaves some names unmarked. May be repeated."
)
@click.option(
    "--selector",
    type=click.Choice(SELECTORS),
    default="mlp",
    show_default=True,
    help="What chooses among candidates. `frequent` and `random` are baselines.",
)
def command(
    gold: tuple[Path, ...],
    kb: Path | None,
    output: Path,
    partial: tuple[Path, ...],
    selector: SelectorName,
) -> None:
    """Train a model on gold in NIF, JSON Lines or GATE XML.

    Gold whose spans have a "polarity" trains the fast sentiment model. Any other trains the linker.

    \b
    Examples:
      lodlink train news.jsonl tweets/ -o model.npz
      LODLINK_MODEL=model.npz lodlink evaluate held-out.jsonl
      lodlink train opinions.jsonl -o sentiment.npz
    """
    from lodlink.opinion_models import is_opinion_gold
    from lodlink.service import Lodlink

    service = Lodlink(kb)
    if is_opinion_gold(gold):
        refuse_options("gold of opinions", "partial", "selector")
        service.train_sentiment(gold, output)
        variable = "LODLINK_FAST_MODEL"
    else:
        service.kb.note_starter()
        service.train(gold, output, partial=partial, selector=selector)
        variable = "LODLINK_MODEL"
    click.echo(f"Wrote {output}. Use it with {variable}={output}.", err=True)

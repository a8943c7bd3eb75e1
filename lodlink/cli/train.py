"""`lodlink train`."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option
from lodlink.models import SELECTORS, SelectorName

_FILE = click.Path(exists=True, path_type=Path)


@click.command("train")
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

    \b
    Examples:
      lodlink train news.jsonl tweets/ -o model.npz
      LODLINK_MODEL=model.npz lodlink evaluate held-out.jsonl
    """
    from lodlink.service import Lodlink

    service = Lodlink(kb)
    service.kb.note_starter()
    service.train(gold, output, partial=partial, selector=selector)
    click.echo(f"Wrote {output}. Use it with LODLINK_MODEL={output}.", err=True)

"""`lodlink drop`: take back what sources gave."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option
from lodlink.core.wording import counted


@click.command("drop")
@click.argument("names", nargs=-1, required=True, metavar="SOURCE...")
@kb_option
def command(names: tuple[str, ...], kb: Path | None) -> None:
    """Remove what a source gave.

    Name a source as `lodlink info` lists it, by its file's name, or by a folder that it was in.
    Triples that another source or a SPARQL update also gave stay.

    \b
    Examples:
      lodlink drop my-entities.ttl
      lodlink drop dumps/de/
      lodlink drop starter
    """
    from lodlink.service import Lodlink

    for source in Lodlink(kb).drop(names):
        click.echo(f"Dropped {source.name} ({counted(source.triples, 'triple')})")

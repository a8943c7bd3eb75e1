"""`lodlink export`: write the knowledge base to one file."""

import sys
from pathlib import Path

import click

from lodlink.cli.options import kb_option


@click.command("export")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="The same as FILE.")
@kb_option
def command(file: Path | None, output: Path | None, kb: Path | None) -> None:
    """Write everything as N-Quads, which `lodlink load` restores.

    The export holds kept documents, private ones too. It goes to standard output unless FILE is given,
    and is compressed if FILE ends in .gz, .bz2, .xz or .zst. A FILE named .nt, .ttl or .rdf gets the
    default graph alone.

    \b
    Examples:
      lodlink export backup.nq.zst
      lodlink load --kb restored backup.nq.zst
    """
    if file and output:
        raise click.UsageError("Give FILE or --output, not both.")
    from lodlink.kb.export import is_partial
    from lodlink.service import Lodlink

    path = file or output
    if path is None or str(path) == "-":
        Lodlink(kb).export(sys.stdout.buffer)
        return
    Lodlink(kb).export(path)
    if is_partial(path):
        click.echo(f"{path} holds the default graph alone; for a full backup, name it .nq", err=True)
    else:
        click.echo(f"Exported everything to {path}.", err=True)

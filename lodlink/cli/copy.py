"""`lodlink copy`: make a consistent copy of the knowledge base."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option


@click.command("copy")
@click.argument("folder", type=click.Path(path_type=Path))
@kb_option
def command(folder: Path, kb: Path | None) -> None:
    """Copy the knowledge base, index included, even while it is in use.

    The copy is ready to serve at once. It holds private documents too, but not the server's token.

    \b
    Examples:
      lodlink copy /backups/kb-monday
      lodlink serve --kb /backups/kb-monday
    """
    from lodlink.service import Lodlink

    Lodlink(kb).copy(folder)
    click.echo(f"Copied the knowledge base to {folder}.", err=True)

"""`lodlink token`."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option


@click.command("token")
@kb_option
@click.option("--renew", is_flag=True, help="Replace the token. This also signs every browser out.")
def command(kb: Path | None, renew: bool) -> None:
    """Print the token for writing and for private documents.

    It is made on first use, and a running server takes it at once.

    \b
    Examples:
      lodlink token
      curl -H "Authorization: Bearer $(lodlink token)" http://127.0.0.1:8000/documents
    """
    from lodlink.service import Lodlink

    click.echo(Lodlink(kb).token(renew=renew))

"""`lodlink serve`."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option


@click.command("serve")
@kb_option
@click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--workers",
    default=1,
    show_default=True,
    type=click.IntRange(1),
    help="Server processes; up to one a core.",
)
def command(kb: Path | None, host: str, port: int, workers: int) -> None:
    """Serve annotation, SPARQL and Linked Data over HTTP.

    Loads, updates and kept documents reach the running server without a restart.

    \b
    Examples:
      lodlink serve
      lodlink serve --host 0.0.0.0 --port 2222 --workers 4
      LODLINK_BASE_IRI=https://example.org/kb/ lodlink serve
    """
    from lodlink.core.settings import Settings
    from lodlink.server.runner import serve

    serve(kb, host, port, workers, Settings.from_environment())

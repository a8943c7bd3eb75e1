"""`lodlink query`."""

import os
import sys
from pathlib import Path

import click

from lodlink.cli.options import kb_option
from lodlink.core.errors import InputError

FORMATS = ("table", "csv", "tsv", "json", "xml", "turtle", "ntriples", "jsonld", "rdfxml")


@click.command("query", short_help="Run a SPARQL query or update.")
@click.argument("sparql", required=False)
@kb_option
@click.option(
    "--file",
    "-f",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Read SPARQL from a file.",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: a table on a terminal and CSV elsewhere; Turtle for CONSTRUCT and DESCRIBE.",
)
@click.option("--as-guest", is_flag=True, help="See only what a caller without the token sees.")
def command(
    sparql: str | None, kb: Path | None, file: Path | None, format: str | None, as_guest: bool
) -> None:
    """Run a SPARQL query or update, given as text, in a file, or on standard input as `-`.

    The usual prefixes are predeclared. A running server sees an update at once.

    \b
    Examples:
      lodlink query 'SELECT * { dbr:Berlin ?property ?value }'
      lodlink query --format jsonld 'DESCRIBE dbr:Berlin'
      lodlink query 'INSERT DATA { dbr:Berlin skos:altLabel "Spree-Athen"@en }'
    """
    from lodlink.kb.sparql.columns import in_query_order, without_formulas
    from lodlink.kb.sparql.engine import Engine, is_update
    from lodlink.kb.sparql.table import as_table
    from lodlink.service import Lodlink

    text = _read(sparql, file)
    service = Lodlink(kb)
    engine = Engine(service.kb, service.settings)
    if is_update(text):
        if as_guest:
            raise click.UsageError("A guest cannot update.")
        engine.update(text)
        click.echo(f"Updated; the knowledge base is at generation {service.kb.current().number}.", err=True)
        return
    service.kb.note_starter()
    wants_table = format == "table" or (format is None and sys.stdout.isatty())
    formats = ["tsv", "turtle"] if wants_table else [format] if format else ["csv", "turtle"]
    data, written = engine.query(text, formats, owner=not as_guest)
    if written in ("csv", "tsv"):
        ordered = in_query_order(data.decode(), written, text)
        shown = (
            as_table(ordered, engine.iri_map.prefixes) if wants_table else without_formulas(ordered, written)
        )
        data = shown.encode()
    click.echo(data, nl=bool(data) and not data.endswith(b"\n"))


def _read(sparql: str | None, file: Path | None) -> str:
    if (sparql is None) == (file is None):
        raise click.UsageError("Give either SPARQL or --file.")
    if sparql is not None and sparql != "-":
        if os.path.isfile(sparql):  # noqa: PTH113 - Path.is_file raises on a long query
            raise InputError(f"{sparql} is a file: put --file before it.")
        return sparql
    try:
        return (file.read_bytes() if file else sys.stdin.buffer.read()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file or 'Standard input'} is not UTF-8.") from None

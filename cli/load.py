"""`lodlink load`: add files to the knowledge base."""

from pathlib import Path

import click

from cli.options import kb_option


@click.command("load")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="FILE_OR_FOLDER...")
@click.option("--language", help="Language of wikistats or a lexicon that does not show its own.")
@kb_option
def command(paths: tuple[Path, ...], language: str | None, kb: Path | None) -> None:
    """Add RDF, DBpedia dumps, wikistats or a merged lexicon, and bring the index up to date."""
    from lodlink import Lodlink

    report = Lodlink(kb).load(paths, language=language, progress=True)
    click.echo(f"Loaded {report.triples:,} triples")

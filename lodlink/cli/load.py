"""`lodlink load`: add files to the knowledge base."""

from pathlib import Path

import click

from lodlink.cli.options import kb_option, subset_options

starter_option = click.option(
    "--starter/--no-starter",
    default=None,
    help="Add the built-in entities for good, or do without. Default: they stay until DBpedia is loaded.",
)


@click.command("load")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="FILE_OR_FOLDER...")
@click.option(
    "--language", metavar="TAG", help="Language of wikistats or a lexicon that does not state its own."
)
@subset_options
@starter_option
@click.option(
    "--replace",
    is_flag=True,
    help="Let the files win: an export's texts take kept ids, and triples that updates deleted come back.",
)
@click.option("--collection", metavar="NAME", help="Keep an export's documents under NAME/ID.")
@kb_option
def command(
    paths: tuple[Path, ...],
    language: str | None,
    top: int | None,
    classes: tuple[str, ...],
    starter: bool | None,
    replace: bool,
    collection: str | None,
    kb: Path | None,
) -> None:
    """Add RDF, DBpedia dumps, wikistats, a lexicon or an export.

    Files may be compressed, and are told apart by their content. Loading a file again changes nothing;
    loading it after an edit replaces what it gave. A load that fails leaves the knowledge base as it was.

    \b
    Examples:
      lodlink load my-entities.ttl
      lodlink load --no-starter my-entities.ttl
      lodlink load --collection 2025 backup.nq.zst
      lodlink load --top 500000 dumps/
      lodlink load --class Person --class Organisation dumps/
    """
    if not paths and not starter:
        raise click.UsageError("Name a file or folder to load.")
    from lodlink.service import Lodlink

    report = Lodlink(kb).load(
        paths, language=language, top=top, classes=classes, starter=starter,
        replace=replace, collection=collection, progress=True,
    )  # fmt: skip
    click.echo(report)

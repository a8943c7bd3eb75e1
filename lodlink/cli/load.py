"""`lodlink load`: add files to the knowledge base."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lodlink.cli.options import kb_option, subset_options
from lodlink.core.wording import counted

if TYPE_CHECKING:
    from lodlink.kb.loading.load import LoadReport


def show_report(report: "LoadReport") -> None:
    """Sum a load up in one line."""
    parts = []
    if report.loaded:
        parts.append(
            f"Loaded {counted(report.triples, 'triple')} from {counted(len(report.loaded), 'source')}"
        )
    if report.restored:
        parts.append(f"restored {counted(report.restored, 'triple')}")
    if report.removed:
        parts.append(f"removed {counted(report.removed, 'old triple')}")
    if report.bad_lines:
        parts.append(f"skipped {counted(report.bad_lines, 'bad line')}")
    if report.unchanged:
        parts.append(f"{counted(len(report.unchanged), 'source')} unchanged")
    click.echo(f"{'; '.join(parts).capitalize() or 'Nothing changed'}.")


@click.command("load")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="FILE_OR_FOLDER...")
@click.option(
    "--language", metavar="TAG", help="Language of wikistats or a lexicon that does not state its own."
)
@subset_options
@click.option("--starter", is_flag=True, help="Add the built-in starter entities too.")
@kb_option
def command(
    paths: tuple[Path, ...],
    language: str | None,
    top: int | None,
    classes: tuple[str, ...],
    starter: bool,
    kb: Path | None,
) -> None:
    """Add RDF, DBpedia dumps, wikistats, a lexicon or an export.

    Files may be compressed, and are told apart by their content. Loading a file again changes nothing;
    loading it after an edit replaces what it gave. A load that fails leaves the knowledge base as it was.

    \b
    Examples:
      lodlink load my-entities.ttl
      lodlink load --starter my-entities.ttl
      lodlink load --top 500000 dumps/
      lodlink load --class Person --class Organisation dumps/
    """
    if not paths and not starter:
        raise click.UsageError("Name a file or folder to load.")
    from lodlink.kb.loading.subset import Subset
    from lodlink.service import Lodlink

    subset = Subset(top, classes)
    show_report(Lodlink(kb).load(paths, language=language, subset=subset, starter=starter, progress=True))

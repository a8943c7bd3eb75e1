"""`lodlink fetch`: download DBpedia and load it."""

from pathlib import Path

import click

from lodlink.cli.load import starter_option
from lodlink.cli.options import comma_list, kb_option, subset_options


@click.command("fetch", short_help="Download DBpedia and load it.")
@click.option("--language", "languages", **comma_list("TAG"), help="May be repeated. Default: en.")
@subset_options
@click.option(
    "--with", "extras", **comma_list("NAME"), help="Also get sentimerge, anchor-texts or another extra."
)
@click.option(
    "--without", **comma_list("NAME"), help="Leave out a file, such as page-links, or `all` but extras."
)
@click.option("--release", help="2016-10 (the default), or a Databus date such as 2022.12.01.")
@click.option("--mirror", metavar="URL", help="A server laid out like DBpedia's. Default: LODLINK_MIRROR.")
@click.option(
    "--table", type=click.Path(dir_okay=False, path_type=Path), help="TOML that overrides addresses."
)
@click.option("--show-table", is_flag=True, help="Print the built-in table of addresses, and stop.")
@click.option(
    "--downloads", type=click.Path(file_okay=False, path_type=Path), help="Default: your cache folder."
)
@click.option("--dry-run", is_flag=True, help="Say what would be downloaded, and stop.")
@starter_option
@kb_option
def command(
    languages: tuple[str, ...],
    top: int | None,
    classes: tuple[str, ...],
    extras: tuple[str, ...],
    without: tuple[str, ...],
    release: str | None,
    mirror: str | None,
    table: Path | None,
    show_table: bool,
    downloads: Path | None,
    dry_run: bool,
    starter: bool | None,
    kb: Path | None,
) -> None:
    """Download DBpedia's dumps and Spotlight's wikistats, and load them.

    It says first how much it will download. Run again, it resumes, and reuses the files that it has.

    \b
    Examples:
      lodlink fetch --language en --top 1000000
      lodlink fetch --language en,de --class Person --with sentimerge
      lodlink fetch --without all --with sentimerge
      lodlink fetch --release 2022.12.01 --dry-run
    """
    from lodlink.kb.remote.table import built_in_table
    from lodlink.service import Lodlink

    if show_table:
        click.echo(built_in_table(), nl=False)
        return
    report = Lodlink(kb).fetch(
        languages=languages, top=top, classes=classes, extras=extras, without=without,
        release=release, mirror=mirror, table=table, downloads=downloads, dry_run=dry_run, starter=starter,
        progress=True, announce=click.echo,
    )  # fmt: skip
    if not dry_run:
        click.echo(report)

"""`lodlink info`: say what the knowledge base holds."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from lodlink.cli.options import kb_option


@click.command("info")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--check", is_flag=True, help="Read every file to find damage, and repair the index if need be."
)
@kb_option
def command(as_json: bool, check: bool, kb: Path | None) -> None:
    """Show the knowledge base's version, size and sources.

    \b
    Examples:
      lodlink info
      lodlink info --check
      lodlink info --json --kb dbpedia
    """
    from lodlink.service import Lodlink

    service = Lodlink(kb)
    if check:
        repaired = ", ".join(service.check())
        verdict = f"Damaged, and compiled again: {repaired}." if repaired else "No file is damaged."
        click.echo(verdict, err=True)
    info = service.info()
    if as_json:
        click.echo(json.dumps(asdict(info), indent=2))
        return
    click.echo(
        f"Folder      {info.folder}{' (nothing loaded: the starter answers)' if info.is_starter else ''}"
    )
    click.echo(f"Version     generation {info.generation} of {info.published}, format {info.format}")
    click.echo(f"On disk     {info.disk_bytes / 1e6:,.1f} MB")
    click.echo(f"Triples     {sum(each.triples for each in info.sources):,}, summed over the sources")
    if info.edited:
        click.echo("Also holds  changes made by updates or kept documents")
    click.echo(f"\n{'Triples':>12}  {'Bad lines':>9}  {'Kind':<16}  {'Loaded':<10}  Source")
    for source in info.sources:
        counts = f"{source.triples:>12,}  {source.bad_lines:>9,}"
        click.echo(f"{counts}  {source.kind:<16}  {source.loaded[:10]}  {click.format_filename(source.name)}")

"""`lodlink pull`: load a subset of a SPARQL endpoint."""

from pathlib import Path

import click

from lodlink.cli.load import starter_option
from lodlink.cli.options import class_option, comma_list, kb_option


@click.command("pull", short_help="Load classes or entities from a SPARQL endpoint.")
@click.argument("endpoint")
@class_option
@click.option("--seed", "seeds", multiple=True, metavar="ENTITY", help="An IRI or a title. May be repeated.")
@click.option("--depth", type=click.IntRange(0), default=1, show_default=True, help="Steps from the seeds.")
@click.option("--language", "languages", **comma_list("TAG"), help="Take text in these languages only.")
@click.option("--graph", "graphs", multiple=True, metavar="IRI", help="The endpoint's graph to read.")
@click.option(
    "--page-size", type=click.IntRange(2), default=10_000, show_default=True, help="Rows a request."
)
@starter_option
@kb_option
def command(
    endpoint: str,
    classes: tuple[str, ...],
    seeds: tuple[str, ...],
    depth: int,
    languages: tuple[str, ...],
    graphs: tuple[str, ...],
    page_size: int,
    starter: bool | None,
    kb: Path | None,
) -> None:
    """Load classes, or seed entities and their neighbours, from a SPARQL endpoint.

    Each answer is checked against the endpoint's own count, so cut results are completed or refused.

    \b
    Examples:
      lodlink pull https://dbpedia.org/sparql --class SoccerClub --language en
      lodlink pull http://localhost:8890/sparql --seed Berlin --seed dbr:Paris --depth 2
    """
    from lodlink.service import Lodlink

    report = Lodlink(kb).pull(
        endpoint, classes=classes, seeds=seeds, depth=depth, languages=languages,
        graphs=graphs, page_size=page_size, starter=starter, progress=True,
    )  # fmt: skip
    click.echo(report)

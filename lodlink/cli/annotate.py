"""`lodlink annotate`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from lodlink.cli.options import kb_option, sentiment_model_option
from lodlink.core.document import Document
from lodlink.documents.output import ROW_KINDS, URI_SCHEMES, WriteOptions
from lodlink.documents.readers.files import INPUT_FORMATS, STANDARD_INPUT
from lodlink.documents.records import ReadOptions, decode, split_list
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.linker.options import LinkOptions

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("annotate")
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--text", help="Annotate this text instead of files.")
@click.option("--language", help="Such as en, de, bg or hi, for texts that give none. Default: detected.")
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(OUTPUT_FORMATS), case_sensitive=False),
    help="Default: by the name of --output, else turtle.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write to this file. The same command resumes an interrupted run.",
)
@click.option("--keep", is_flag=True, help="Also store the documents in the knowledge base, as private ones.")
@click.option("--collection", metavar="NAME", help="Keep the documents under NAME/ID, apart from others.")
@click.option("--replace", is_flag=True, help="Let another text take the id of a kept document.")
@click.option(
    "--input-format",
    type=click.Choice(INPUT_FORMATS, case_sensitive=False),
    help="Default: by each file's name and first bytes. `lines` is a text on each line.",
)
@click.option("--text-column", help="The CSV column or JSON key that holds the text. Default: text.")
@click.option("--confidence", type=float, help="Least probability of a link, from 0 to 1.")
@click.option("--types", multiple=True, help="Keep only these classes, such as Person,Place.")
@click.option("--candidates", type=int, default=0, help="List this many candidates on each mention.")
@click.option("--nil", is_flag=True, help="Also mark names that the knowledge base lacks.")
@click.option("--concepts", is_flag=True, help="Also link common nouns, such as inflation.")
@click.option("--respot", is_flag=True, help="Find mentions anew, even where the input gives spans.")
@click.option("--sentiment/--no-sentiment", default=True, help="Score documents and mentions. Default: on.")
@sentiment_model_option
@click.option("--opinion-words", is_flag=True, help="List the words behind each opinion.")
@click.option("--hashtags", type=_FILE, help="Definitions of hashtags, as CSV or JSON.")
@click.option("--profiles", type=_FILE, help="Names and biographies of users, as CSV or JSON.")
@click.option(
    "--fetch-pages", is_flag=True, help="Download the public pages that posts link to, for context."
)
@click.option(
    "--rows", type=click.Choice(ROW_KINDS), default=ROW_KINDS[0], help="What a row of CSV output is."
)
@click.option("--prefix", help="What the IRIs of NIF output begin with.")
@click.option(
    "--uri-scheme", type=click.Choice(URI_SCHEMES), default=URI_SCHEMES[0], help="How NIF names spans."
)
@click.option("--workers", type=click.IntRange(1), help="Processes for a large input. Default: all cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
@kb_option
def command(
    files: tuple[Path, ...], text: str | None, format_: str | None, output: Path | None, **flags: Any
) -> None:
    """Link the names in texts to entities, and score their sentiment.

    FILES are text, HTML, JSON, JSON Lines, CSV, NIF, GATE XML or posts of X, Mastodon and Bluesky, plain
    or compressed; folders of them; or - for standard input. A bad record is reported and left out, and
    the exit status is then 1.

    \b
    Examples:
      lodlink annotate --text "Barack Obama met Angela Merkel in Berlin." --format json
      lodlink annotate articles/ -o articles.ttl
      lodlink annotate survey.csv --text-column Answer -o linked.csv
      lodlink annotate tweets.jsonl.gz --hashtags tags.csv --keep -o tweets.linked.jsonl
      lodlink annotate january.csv --keep --collection january --format csv
    """
    from lodlink.corpus.run import Expansions, Job, annotate_corpus, format_for
    from lodlink.service import Lodlink

    if text is not None and files:
        raise click.ClickException("Give either --text or files, not both.")
    if text is None and not files and sys.stdin.isatty():
        raise click.ClickException("Nothing to annotate: give files, --text, or - for standard input.")
    # Path.exists would raise on a text too long to be a name.
    if len(files) == 1 and " " in str(files[0]) and not os.path.exists(files[0]):  # noqa: PTH110
        raise click.ClickException(
            f"{files[0]} does not exist. If it is the text itself, put --text before it."
        )
    if output and not output.parent.is_dir():
        raise click.ClickException(f"There is no folder {output.parent}")
    target = sys.stdout.buffer if output is None or str(output) == "-" else output
    link = LinkOptions(
        flags["confidence"],
        split_list(flags["types"]),
        flags["candidates"],
        flags["nil"],
        concepts=flags["concepts"],
    )
    job = Job(
        link,
        flags["language"],
        sentiment=flags["sentiment"],
        opinion_words=flags["opinion_words"],
        sentiment_model=flags["sentiment_model"],
        respot=flags["respot"],
        keep=flags["keep"],
        collection=flags["collection"],
        replace=flags["replace"],
    )
    service = Lodlink(flags["kb"])
    if not flags["quiet"]:
        service.kb.note_starter()
    report = annotate_corpus(
        service,
        (files or [STANDARD_INPUT]) if text is None else Document(decode(os.fsencode(text))),
        target,
        job,
        reading=ReadOptions(flags["input_format"], flags["text_column"]),
        writing=WriteOptions(
            format_ or format_for(target),
            prefix=flags["prefix"],
            uri_scheme=flags["uri_scheme"],
            rows=flags["rows"],
        ),
        expansions=Expansions(flags["hashtags"], flags["profiles"], flags["fetch_pages"]),
        workers=flags["workers"],
        scheduler=flags["scheduler"],
        progress=not flags["quiet"],
    )
    if report.bad_records:
        raise click.ClickException(f"Bad records were left out: {report.bad_records} of {report.records}.")

"""What `load`, `drop`, `export`, `fetch` and `pull` do, as functions over a knowledge base.

Each raises only `LodlinkError`s, and changes nothing if it fails. The modules that do the work load
NumPy and more, so each function imports them when it is called.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lodlink.core.arguments import File, Files, listed, own_errors
from lodlink.kb.kept.graphs import collection_prefix
from lodlink.kb.loading.report import LoadReport
from lodlink.kb.store.catalogue import Source
from lodlink.kb.store.knowledge_base import KnowledgeBase

__all__ = ["FetchReport", "LoadReport", "Source", "drop", "export", "fetch", "load", "pull"]

Names = str | Iterable[str]
"""One name, or several."""


@dataclass
class FetchReport(LoadReport):
    """What a fetch did. After a dry run, only its own two fields are filled in."""

    urls: list[str] = field(default_factory=list)
    download_bytes: int = 0
    """How much was left to download at the start, as far as the servers told."""


def load(
    kb: KnowledgeBase,
    paths: Files,
    *,
    language: str | None = None,
    top: int | None = None,
    classes: Names = (),
    starter: bool | None = None,
    replace: bool = False,
    collection: str | None = None,
    progress: bool = False,
) -> LoadReport:
    """Add RDF, DBpedia dumps, wikistats, lexicons or exports, from files and folders.

    `language` is that of tables which do not state their own. `top` keeps only so many of the most
    linked entities, and `classes` only their members.

    By default the starter stays until DBpedia takes its place. `starter=True` adds it for good, and
    `starter=False` leaves it out or drops it.

    `replace` lets the files win over what was done since: triples that updates deleted come back, and an
    export's documents and sources take the place of those with their names. Without it, another text under
    a kept id raises `ConflictError`. `collection` keeps an export's documents under `collection/ID`.
    """
    from lodlink.kb.loading import load as loading
    from lodlink.kb.loading.subset import Subset
    from lodlink.lexicon_rdf.rdf.publish import LEXICON_READER

    if collection is not None:
        collection = collection_prefix(collection).removesuffix("/")
    with own_errors():
        return loading.load(
            kb,
            listed(paths),
            language=language,
            readers=[LEXICON_READER],
            subset=Subset(top, listed(classes)),
            starter=starter,
            pin_starter=True,
            replace=replace,
            collection=collection,
            progress=progress,
        )


def drop(kb: KnowledgeBase, names: Files) -> list[Source]:
    """Remove what sources gave, and return them. Name each in full, by its file's name, or by its folder."""
    from lodlink.kb.loading import sources

    kb.require_stored()
    with own_errors():
        return sources.drop(kb, listed(names))


def export(kb: KnowledgeBase, target: File | IO[bytes]) -> None:
    """Write everything as N-Quads, private documents included, to a file or a binary stream.

    A file is compressed as its name says. One named `.nt`, `.ttl` or `.rdf` gets the default graph alone.
    """
    from lodlink.kb import export as exporting

    kb.require_stored()
    with own_errors():
        if isinstance(target, str | os.PathLike):
            exporting.export_file(kb.current(), Path(target))
        else:
            exporting.export(kb.current(), target)


def fetch(
    kb: KnowledgeBase,
    *,
    languages: Names = ("en",),
    top: int | None = None,
    classes: Names = (),
    extras: Names = (),
    without: Names = (),
    release: str | None = None,
    mirror: str | None = None,
    table: File | None = None,
    downloads: File | None = None,
    dry_run: bool = False,
    starter: bool | None = None,
    progress: bool = False,
    announce: Callable[[str], object] | None = None,
) -> FetchReport:
    """Download DBpedia's dumps and Spotlight's wikistats into the folder `downloads`, and load them.

    `extras` and `without` add and leave out files by their names in the table of addresses, which the TOML
    file `table` overrides. `announce` is given the list of downloads before any begins, and `dry_run` stops
    there. `top`, `classes` and `starter` are as for `load`.
    """
    from lodlink.kb.loading.subset import Subset
    from lodlink.kb.remote.fetch import Fetch
    from lodlink.kb.remote.table import AddressTable
    from lodlink.lexicon_rdf.rdf.publish import LEXICON_READER

    subset = Subset(top, listed(classes))
    with own_errors():
        mirror = mirror or os.environ.get("LODLINK_MIRROR")
        addresses = AddressTable(Path(table) if table else None, mirror, release)
        wanted = addresses.pick(listed(languages) or ["en"], listed(extras), listed(without))
        plan = Fetch(wanted, Path(downloads) if downloads else None)
        if announce:
            announce(plan.describe())
        report = LoadReport() if dry_run else plan.load(kb, subset, [LEXICON_READER], starter, progress)
    urls = [download.wanted.url for download in plan.downloads]
    return FetchReport(**vars(report), urls=urls, download_bytes=plan.bytes_left)


def pull(
    kb: KnowledgeBase,
    endpoint: str,
    *,
    classes: Names = (),
    seeds: Names = (),
    depth: int = 1,
    languages: Names = (),
    graphs: Names = (),
    page_size: int = 10_000,
    starter: bool | None = None,
    progress: bool = False,
) -> LoadReport:
    """Load from a SPARQL endpoint the members of `classes`, or `seeds` and their neighbours up to `depth`.

    `languages` limits the text that is taken, `graphs` names the endpoint's graphs to read, and `page_size`
    is the number of rows in a request. `starter` is as for `load`.
    """
    from lodlink.kb.remote.endpoint import Endpoint
    from lodlink.kb.remote.pull import pull as pull_subset

    with own_errors():
        return pull_subset(
            kb,
            Endpoint(endpoint, listed(graphs), page_size),
            classes=listed(classes),
            seeds=listed(seeds),
            depth=depth,
            languages=listed(languages),
            starter=starter,
            progress=progress,
        )

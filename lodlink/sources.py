"""What `load`, `drop`, `export`, `fetch` and `pull` do, as functions over a knowledge base.

Each raises only `LodlinkError`s, and changes nothing if it fails.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lodlink.core.errors import InputError, StorageError
from lodlink.kb import export as exporting
from lodlink.kb.loading import load as loading
from lodlink.kb.loading import sources
from lodlink.kb.loading.report import LoadReport
from lodlink.kb.loading.subset import Subset
from lodlink.kb.store.catalogue import Source
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.lexicon_rdf.rdf.publish import LEXICON_READER

__all__ = ["FetchReport", "LoadReport", "Source", "drop", "export", "fetch", "load", "pull"]

PathLike = str | os.PathLike[str]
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
    paths: PathLike | Iterable[PathLike],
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
    if collection is not None:
        # This imports the document writers, which would slow every other load's start.
        from lodlink.keeping import collection_prefix

        collection = collection_prefix(collection).removesuffix("/")
    with _own_errors():
        return loading.load(
            kb,
            _paths(paths),
            language=language,
            readers=[LEXICON_READER],
            subset=Subset(top, _listed(classes)),
            starter=starter,
            pin_starter=True,
            replace=replace,
            collection=collection,
            progress=progress,
        )


def drop(kb: KnowledgeBase, names: PathLike | Iterable[PathLike]) -> list[Source]:
    """Remove what sources gave, and return them. Name each in full, by its file's name, or by its folder."""
    kb.require_stored()
    with _own_errors():
        return sources.drop(kb, _paths(names))


def export(kb: KnowledgeBase, target: PathLike | IO[bytes]) -> None:
    """Write everything as N-Quads, private documents included, to a file or a binary stream.

    A file is compressed as its name says. One named `.nt`, `.ttl` or `.rdf` gets the default graph alone.
    """
    kb.require_stored()
    with _own_errors():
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
    table: PathLike | None = None,
    downloads: PathLike | None = None,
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
    # The HTTP clients are slow to import, and only `fetch` and `pull` need them.
    from lodlink.kb.remote.fetch import Fetch
    from lodlink.kb.remote.table import AddressTable

    subset = Subset(top, _listed(classes))
    with _own_errors():
        mirror = mirror or os.environ.get("LODLINK_MIRROR")
        addresses = AddressTable(Path(table) if table else None, mirror, release)
        wanted = addresses.pick(_listed(languages) or ["en"], _listed(extras), _listed(without))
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

    with _own_errors():
        return pull_subset(
            kb,
            Endpoint(endpoint, _listed(graphs), page_size),
            classes=_listed(classes),
            seeds=_listed(seeds),
            depth=depth,
            languages=_listed(languages),
            starter=starter,
            progress=progress,
        )


def _paths(paths: PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        # The reader of an export has left, as `head` does. That is for the caller to end on quietly.
        raise
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(str(error)) from error
    except OSError as error:
        raise StorageError(str(error)) from error

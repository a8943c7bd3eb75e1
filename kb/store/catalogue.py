"""What a generation records about itself: the sources that it was loaded from, and how it was written."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from lodlink.core.files import link_file

STARTER = "starter"
CLAIMED = "claimed"
"""The record of triples that were also written directly, and so outlive their sources."""
_FILE = "sources.json"


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Source:
    """A file or endpoint, and what it gave."""

    name: str
    """The file's absolute path, the endpoint's address, or `starter`."""
    kind: str
    digest: str
    """Of the content and of the options it was read with. It names the source's record."""
    triples: int = 0
    bad_lines: int = 0
    loaded: str = field(default_factory=_now)


@dataclass
class Catalogue:
    """Every source by its name, and whether the store holds anything else."""

    sources: dict[str, Source] = field(default_factory=dict)
    edited: bool = False
    """Something other than a load has written to the store, so it may differ from its sources."""
    updated: bool = False
    """Such a write went beyond kept documents, so it may have added or removed a source's triples."""
    published: str = ""
    unmerged_tables: int = 0
    """How many tables have been added to the store since the last merge."""
    erases: bool = True
    """Deleted documents are gone from the files. Earlier releases left their strings there."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Return the catalogue of a generation's folder."""
        stored = json.loads((folder / _FILE).read_bytes())
        sources = {source["name"]: Source(**source) for source in stored["sources"]}
        return cls(**{"erases": not stored["edited"]} | stored | {"sources": sources})

    def write(self, folder: Path, previous: Path | None) -> None:
        """Save the catalogue, with just the records that it names."""
        wanted = {source.digest for source in self.sources.values()} | {CLAIMED}
        records = records_folder(folder)
        records.mkdir(exist_ok=True)
        for file in records.iterdir():
            if file.name.partition(".")[0] not in wanted:
                file.unlink()
        for file in records_folder(previous).iterdir() if previous else ():
            if file.name.partition(".")[0] in wanted and not (records / file.name).exists():
                link_file(file, records / file.name)
        sources = [vars(source) for source in self.sources.values()]
        stored = vars(self) | {"sources": sources, "published": _now()}
        (folder / _FILE).write_text(json.dumps(stored))


def records_folder(generation_folder: Path) -> Path:
    """Return where a generation keeps what each source gave."""
    return generation_folder / "sources"

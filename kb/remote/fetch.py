"""Download DBpedia's dumps and Spotlight's wikistats, and load them. They stay compressed on disk."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from lodlink.core.errors import InputError, RemoteError, StorageError
from lodlink.core.progress import Meter
from lodlink.kb.loading.load import LoadReport, Reader, Subset, load
from lodlink.kb.remote.download import Download, Downloader
from lodlink.kb.remote.table import Wanted
from lodlink.kb.store.knowledge_base import KnowledgeBase

_notices = logging.getLogger("lodlink")


class Fetch:
    """A planned download. Making one asks the servers for sizes and checksums, and fetches nothing else."""

    def __init__(self, wanted: Sequence[Wanted], folder: Path | None = None) -> None:
        self._downloader = Downloader(folder or platformdirs.user_cache_path("lodlink") / "downloads")
        self.downloads: list[Download] = []
        for each in wanted:
            if found := self._downloader.look_up(each):
                self.downloads.append(found)
            elif each.needed:
                raise RemoteError(
                    f"{each.url} was not found (404): try --mirror, --release or --table, "
                    f"or go on with --without {each.name}"
                )
            else:
                _notices.warning("Left out %s for %s: %s was not found", each.name, each.language, each.url)
        self.bytes_left = sum(download.bytes_left for download in self.downloads)

    def describe(self) -> str:
        """Say what will be downloaded, and where to."""
        rows = [
            f"{_size(each.size):>10}  {'on disk' if each.is_done else '':<7}  "
            f"{each.checksum[0] if each.checksum else 'no checksum':<11}  {each.wanted.url}"
            for each in self.downloads
        ]
        unknown = any(each.size is None and not each.is_done for each in self.downloads)
        total = f"{'at least ' if unknown else ''}{_size(self.bytes_left)}"
        return "\n".join([*rows, f"To download: {total}, into {self._downloader.folder}"])

    def download(self, progress: bool = False) -> None:
        """Bring every file to disk."""
        folder = self._downloader.folder
        folder.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(folder).free) < self.bytes_left:
            raise StorageError(f"{folder} has {_size(free)} free of the {_size(self.bytes_left)} needed")
        with Meter("Downloading", self.bytes_left, progress) as meter:
            for download in self.downloads:
                self._downloader.get(download, meter.advance)

    def load(
        self,
        kb: KnowledgeBase,
        subset: Subset | None = None,
        readers: Sequence[Reader] = (),
        starter: bool | None = None,
        progress: bool = False,
    ) -> LoadReport:
        """Download and load. Sources are named by kind, so another release or subset replaces this one."""
        self.download(progress)
        names = {each.path: f"fetch/{each.wanted.language}/{each.wanted.name}" for each in self.downloads}
        languages = {each.path: each.wanted.language for each in self.downloads}
        try:
            return load(
                kb,
                names,
                language=languages,
                readers=readers,
                subset=subset,
                starter=starter,
                pin_starter=True,
                progress=progress,
                names=names,
            )
        except InputError as error:
            # Without a checksum, damage shows only now, and the file must not pass for a finished download.
            for each in self.downloads:
                if not each.checksum and str(error).startswith(str(each.path)):
                    each.discard()
                    raise RemoteError(f"{each.wanted.url}{str(error).removeprefix(str(each.path))}") from None
            raise


def _size(count: int | None) -> str:
    if count is None:
        return "unknown"
    scale, unit = next((pair for pair in ((1e9, "GB"), (1e6, "MB")) if count >= pair[0]), (1e3, "kB"))
    return f"{count / scale:.1f} {unit}"

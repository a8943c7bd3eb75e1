"""Download one file: resume what is partly there, and check what arrives."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import requests
from xxhash import xxh3_64_hexdigest

from lodlink.core.errors import RemoteError
from lodlink.kb.remote.backoff import TRANSIENT_STATUSES, USER_AGENT, TransientError, with_backoff
from lodlink.kb.remote.table import Wanted

TIME_LIMIT_S = 60
_PIECE_BYTES = 1 << 16
_MD5_LINE = re.compile(r"^([0-9a-fA-F]{32})\s+\*?(?:\S*/)?(\S+)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Download:
    """A file on a server, and its place on disk."""

    wanted: Wanted
    path: Path
    size: int | None
    version: str
    """What the server tells versions apart by, if anything."""
    checksum: tuple[str, str] | None

    @property
    def partial(self) -> Path:
        return self.path.with_name(f".{self.path.name}.part")

    @property
    def _note(self) -> Path:
        return self.path.with_name(f".{self.path.name}.json")

    @property
    def _identity(self) -> str:
        return json.dumps([self.wanted.url, self.size, self.checksum or self.version])

    @property
    def _is_begun(self) -> bool:
        """Whether what is on disk came from this version of the file."""
        return self._note.exists() and self._note.read_text() == self._identity

    @property
    def is_done(self) -> bool:
        return self._is_begun and self.path.exists()

    @property
    def bytes_left(self) -> int:
        begun = self.partial.stat().st_size if self._is_begun and self.partial.exists() else 0
        return 0 if self.is_done else max((self.size or 0) - begun, 0)

    def begin(self) -> None:
        """Clear away what came from another version."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self._is_begun:
            self.discard()
            self._note.write_text(self._identity)

    def discard(self) -> None:
        for path in (self._note, self.partial, self.path):
            path.unlink(missing_ok=True)


class Downloader:
    """Fetches files into a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": USER_AGENT, "Accept-Encoding": "identity"})
        self._checksums: dict[str, dict[str, str]] = {}
        self._has_answered = False

    def look_up(self, wanted: Wanted) -> Download | None:
        """Ask for a file's size and checksum. Return None if the server does not have it."""

        def headers() -> dict[str, str] | None:
            # A GET that is closed at once, since not every server allows HEAD.
            with self._get(wanted.url, allowed=(404, 410)) as reply:
                return {key.lower(): value for key, value in reply.headers.items()} if reply.ok else None

        if (found := with_backoff(headers)) is None:
            return None
        name = Path(unquote(urlsplit(wanted.url).path)).name
        place = xxh3_64_hexdigest(urljoin(wanted.url, ".").encode())[:8]
        path = self.folder / f"{wanted.language}-{place}" / (name.lstrip(".") or "download")
        length, tag = found.get("content-length", ""), found.get("etag", "W/")
        size = int(length) if length.isdecimal() and "content-encoding" not in found else None
        version = found.get("last-modified", "") if tag.startswith("W/") else tag
        return Download(
            wanted, path, size, version, wanted.checksum or self._listed_checksum(wanted.url, name)
        )

    def get(self, download: Download, received: Callable[[int], None]) -> None:
        """Bring a file to its place, unless it is there. `received` is told the size of each piece."""
        if download.is_done:
            return
        download.begin()
        with_backoff(lambda: self._continue(download, received))
        if fault := _fault(download):
            download.discard()
            raise RemoteError(f"{download.wanted.url} {fault}")
        download.partial.replace(download.path)

    def _continue(self, download: Download, received: Callable[[int], None]) -> None:
        """Read to the file's end. A connection that breaks after some progress is made again at once."""
        with download.partial.open("ab") as output:
            while (start := output.tell()) != download.size or not start:
                headers = {"Range": f"bytes={start}-"} if start else {}
                if start and download.version:
                    headers["If-Range"] = download.version
                try:
                    with self._get(download.wanted.url, headers, allowed=(416,)) as reply:
                        if not reply.headers.get("Content-Range", "").startswith(f"bytes {start}-"):
                            output.truncate(0)
                            output.seek(0)
                            if reply.status_code != 200:
                                raise TransientError(f"{download.wanted.url} cannot be resumed")
                        for piece in reply.iter_content(_PIECE_BYTES):
                            received(output.write(piece))
                    return
                except TransientError:
                    if output.tell() <= start:
                        raise

    def _listed_checksum(self, url: str, name: str) -> tuple[str, str] | None:
        listing = urljoin(url, "_checksums.md5")

        def read() -> dict[str, str]:
            with self._get(listing, allowed=(403, 404, 410)) as reply:
                return {file: md5.lower() for md5, file in _MD5_LINE.findall(reply.text if reply.ok else "")}

        if listing not in self._checksums:
            self._checksums[listing] = with_backoff(read)
        return ("md5", self._checksums[listing][name]) if name in self._checksums[listing] else None

    @contextmanager
    def _get(
        self, url: str, headers: dict[str, str] | None = None, allowed: tuple[int, ...] = ()
    ) -> Iterator[requests.Response]:
        try:
            with self._session.get(url, headers=headers, stream=True, timeout=TIME_LIMIT_S) as reply:
                self._has_answered = True
                message = f"{url} answered {reply.status_code} {reply.reason}"
                if reply.status_code in TRANSIENT_STATUSES | {500}:
                    raise TransientError(message, reply.headers.get("Retry-After"))
                if not reply.ok and reply.status_code not in allowed:
                    raise RemoteError(message)
                yield reply
        except requests.RequestException as error:
            cause: BaseException = error
            while deeper := cause.__cause__ or cause.__context__:
                cause = deeper
            raise (TransientError if self._has_answered else RemoteError)(
                f"Cannot get {url}: {cause}"
            ) from None


def _fault(download: Download) -> str | None:
    with download.partial.open("rb") as file:
        if file.read(256).lstrip().lower().startswith((b"<!doctype html", b"<html")):
            return "is a web page, not data: the file may have moved, which --mirror or --table can follow"
        if download.size not in (None, size := download.partial.stat().st_size):
            return f"gave {size:,} bytes of the {download.size:,} announced"
        file.seek(0)
        if download.checksum:
            algorithm, expected = download.checksum
            found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
            if found.hexdigest() != expected:
                return f"does not match its {algorithm} checksum; it was discarded, so try again"
    return None

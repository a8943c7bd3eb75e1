"""Expansions from the pages that posts link to: fetched on request, concurrently, and cached on disk."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from lodlink.core.document import Document, Expansion
from lodlink.core.errors import LodlinkError, RemoteError
from lodlink.core.folders import cache_folder
from lodlink.core.settings import Settings
from lodlink.documents.expansion.download import Page, download, is_public
from lodlink.documents.expansion.files import with_expansions
from lodlink.documents.posts.post import URL, Link, Post
from lodlink.documents.readers.html import html_text
from lodlink.documents.records import text_encoding

MOST_LINKS_OF_A_POST = 5
MOST_PAGE_CHARS = 10_000
_CONNECTIONS = 16
_PAGE_LIFE_S = 7 * 24 * 3600
_FAILURE_LIFE_S = 600
_MOST_CACHED_PAGES = 50_000


def page_text(page: Page) -> str:
    """Return the title and the article of a page, without its menus."""
    try:
        text = page.content.decode(text_encoding(page.charset or "utf-8-sig"), "replace")
    except (LookupError, ValueError):
        raise RemoteError(f"The page is in the unknown encoding {page.charset!r}") from None
    if page.media_type == "text/plain":
        return text
    if page.media_type not in ("text/html", "application/xhtml+xml"):
        raise RemoteError(f"The page is {page.media_type}, not HTML or text")
    return html_text(text, article_only=True)


class PageExpander:
    """Adds the text of linked pages to posts. A page that cannot be had is counted and left out."""

    def __init__(
        self, settings: Settings, cache: Path | None = None, is_allowed: Callable[[str], bool] = is_public
    ) -> None:
        self._settings = settings
        self._cache = cache or cache_folder() / "pages-1.sqlite"
        self._is_allowed = is_allowed
        self.failures = 0

    def expand(self, documents: Sequence[Document]) -> list[Document]:
        links = [_links(document) for document in documents]
        texts = self._texts({link.url for found in links for link in found})
        pages = [
            [Expansion("page", *link[:2], texts[link.url]) for link in found if texts[link.url]]
            for found in links
        ]
        return list(map(with_expansions, documents, pages))

    def _texts(self, urls: set[str]) -> dict[str, str]:
        if not urls:
            return {}
        texts = self._recall(urls)
        missing = list(urls - texts.keys())
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            fetched = dict(zip(missing, pool.map(self._fetch, missing), strict=True))
        self.failures += sum(not text for text in fetched.values())
        self._remember(fetched)
        return texts | fetched

    def _fetch(self, url: str) -> str:
        try:
            return page_text(download(url, self._settings, self._is_allowed))[:MOST_PAGE_CHARS]
        except LodlinkError:
            return ""

    def _open_cache(self) -> closing[sqlite3.Connection]:
        # The addresses show what the user's posts link to. SQLite gives its journal the same mode.
        self._cache.touch(mode=0o600)
        self._cache.chmod(0o600)
        cache = sqlite3.connect(self._cache)
        cache.execute("CREATE TABLE IF NOT EXISTS page (url TEXT UNIQUE, text TEXT, expires REAL)")
        cache.execute("CREATE INDEX IF NOT EXISTS expiry ON page (expires)")
        return closing(cache)

    def _recall(self, urls: set[str]) -> dict[str, str]:
        # A cache that is locked, read-only, full or damaged only costs time.
        with suppress(sqlite3.Error, OSError), self._open_cache() as cache:
            query = "SELECT url, text FROM page WHERE url = ? AND expires > ?"
            return dict(row for url in urls for row in cache.execute(query, (url, time.time())))
        return {}

    def _remember(self, texts: dict[str, str]) -> None:
        rows = [
            (url, text, time.time() + (_PAGE_LIFE_S if text else _FAILURE_LIFE_S))
            for url, text in texts.items()
        ]
        with suppress(sqlite3.Error, OSError), self._open_cache() as cache, cache:
            cache.executemany("REPLACE INTO page VALUES (?, ?, ?)", rows)
            cache.execute("DELETE FROM page WHERE expires <= ?", (time.time(),))
            cache.execute(
                "DELETE FROM page WHERE rowid <= (SELECT max(rowid) FROM page) - ?", (_MOST_CACHED_PAGES,)
            )


def _links(document: Document) -> Sequence[Link]:
    if isinstance(document.origin, Post) and document.origin.links:
        return document.origin.links[:MOST_LINKS_OF_A_POST]
    return [Link(*match.span(), match[0]) for match in URL.finditer(document.text)][:MOST_LINKS_OF_A_POST]

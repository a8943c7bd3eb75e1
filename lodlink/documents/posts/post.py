"""What the platforms' posts have in common."""

import html
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import regex

from lodlink.core.document import Document, Expansion

HASHTAG = regex.compile(r"(?<![\w&/])[#＃](\w+)")
HANDLE = regex.compile(r"(?<![\w/])[@＠]((\w+)(?:[.@-]+\w+)*)")
# Brackets belong to an address only in pairs, and punctuation only inside it.
URL = re.compile(r"https?://(?:[^\s<>\"()]|\([^\s<>\"()]*+\)){1,2000}(?<![.,;:!?'’”…])")

_BREAKS = re.compile(r"(</p>\s*<p\b)|<br\b|</(?:li|blockquote|h\d|pre)\b", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")

Json = dict[str, Any]


class Link(NamedTuple):
    """A span of a post, and the full address behind it."""

    start: int
    end: int
    url: str


class Post(NamedTuple):
    """What a platform says about a post besides its text, such as the addresses behind its short links."""

    links: tuple[Link, ...] = ()
    accounts: Mapping[str, str] = {}
    """The full name of each lower-cased handle, such as `ada@example.org` for `ada`."""
    is_truncated: bool = False
    """Whether the platform cut the text short, and the record lacks the rest."""


def joined(*parts: str | None) -> str:
    """Return the parts that are given, each on a line."""
    return "\n".join(part.strip() for part in parts if part and not part.isspace())


def text_of_html(markup: str) -> str:
    """Return the text of a post's HTML, with a line for each break and a blank line between paragraphs."""
    broken = _BREAKS.sub(lambda match: ("\n\n" if match[1] else "\n") + match[0].rpartition(">")[2], markup)
    return html.unescape(_TAG.sub("", broken))


def biographies(text: str, profiles: Mapping[str, str]) -> list[Expansion]:
    """Return an expansion for each handle of a text that has a profile, by its lower-cased name."""
    expansions = []
    for match in HANDLE.finditer(text) if profiles else ():
        # "@ada.Then" is one handle on some platforms, and a handle and a word on others.
        for group in (1, 2):
            if profile := profiles.get(match[group].casefold()):
                expansions.append(Expansion("biography", match.start(), match.end(group), profile))
                break
    return expansions


def post_document(
    text: str,
    identifier: object,
    *,
    language: str | None,
    date: str | None,
    url: str | None,
    expansions: list[Expansion],
    origin: Post,
) -> Document:
    """Return a post's document, having checked the types of what came from its JSON unchanged."""
    strings = (language, date, url, *(link.url for link in origin.links), *origin.accounts.values())
    if not isinstance(text, str) or not all(isinstance(value, str | None) for value in strings):
        raise TypeError("a string is expected")
    if not isinstance(identifier, str | int | None):
        raise TypeError("an id is a string or a number")
    expansions = sorted((found for found in expansions if found.text), key=lambda found: found.start)
    identifier = None if identifier is None else str(identifier)
    return Document(text, identifier, language, date, url, expansions=tuple(expansions), origin=origin)

"""Twitter and X: API v1.1, API v2 and archives.

The offsets of their entities are not used: they count the escaped text, and differ between the versions.
Links and handles are looked for in the unescaped text instead.
"""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lodlink.core.document import Document, Expansion
from lodlink.documents.posts.post import Json, Link, Post, biographies, joined, post_document

CUT_LENGTH = 250
"""X cuts a long post at the last space before 280 characters, so what is left has at least so many."""

_LONGER_FORMS = ("extended_tweet", "note_tweet", "note_post")
_ELLIPSIS_AT_END = re.compile(r"…(?:\s++https?://\S++){0,5}\s*\Z")
_SHORT_URL = re.compile(r"https?://[\w.-]+/\w+", re.ASCII)
_OLD_DATE = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([+-]\d\d)(\d\d) (\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Includes(NamedTuple):
    """What a v2 reply says of the users and tweets that its tweets refer to."""

    profiles: dict[str, str]
    tweets: Mapping[str, Json]


class _Body(NamedTuple):
    """A tweet's text, still escaped, with the users that it mentions and its links by their short address."""

    text: str
    mentions: list[Json]
    pages: dict[str | None, Json]
    is_truncated: bool


def read_includes(reply: Json) -> Includes:
    """Return the users and the tweets that a v2 reply includes."""
    includes = reply.get("includes") or {}
    tweets = {tweet["id"]: tweet for key in ("tweets", "posts") for tweet in includes.get(key) or ()}
    return Includes(_profiles(includes.get("users") or ()), tweets)


def read_v1(tweet: Json) -> Document:
    """Read a tweet of API v1.1 or of an archive."""
    # A retweet's own text is cut short.
    original = tweet.get("retweeted_status") or tweet
    body = _whole_text(original)
    authors = [part.get("user") for part in (tweet, original, original.get("quoted_status") or {})]
    profiles = _profiles([*body.mentions, *authors])
    return _document(tweet, body, profiles, original.get("lang"))


def read_v2(tweet: Json, includes: Includes) -> Document:
    """Read a post of API v2, whose fields are named after either tweets or posts."""
    original = tweet
    for reference in tweet.get("referenced_tweets") or tweet.get("referenced_posts") or ():
        if reference["type"] in ("retweeted", "reposted"):
            # twarc's flattened tweets hold what the API puts in `includes`.
            original = includes.tweets.get(reference["id"], reference if "text" in reference else tweet)
    body = _whole_text(original)
    profiles = _profiles([*body.mentions, original.get("author"), tweet.get("author")])
    return _document(tweet, body, ChainMap(includes.profiles, profiles), original.get("lang"))


def _whole_text(tweet: Json) -> _Body:
    """Return the longest form of a tweet's text that its record holds, with the entities of all its forms."""
    forms, longest = [tweet], tweet
    for key in _LONGER_FORMS:
        if (form := tweet.get(key)) and ("full_text" in form or "text" in form):
            forms.append(longest := form)
    text = longest["full_text"] if "full_text" in longest else longest["text"]
    mentions: list[Json] = []
    pages: dict[str | None, Json] = {}
    for form in forms:
        entities = form.get("entities") or {}
        mentions += entities.get("user_mentions") or entities.get("mentions") or ()
        # The entities of a long post lack the titles that those of its opening have.
        for page in entities.get("urls") or ():
            pages[page.get("url")] = pages.get(page.get("url"), {}) | page
    is_truncated = longest is tweet and (tweet.get("truncated") is True or _ends_as_cut(text, tweet, pages))
    return _Body(text, mentions, pages, is_truncated)


def _ends_as_cut(text: str, tweet: Json, pages: dict[str | None, Json]) -> bool:
    """Tell the ellipsis with which X ends a retweet or a long post from one that the author typed."""
    if "…" not in text or not _ELLIPSIS_AT_END.search(text):
        return False
    own_address = f"/status/{tweet.get('id_str') or tweet.get('id')}"
    links_to_itself = any((page.get("expanded_url") or "").endswith(own_address) for page in pages.values())
    return text.startswith("RT @") or len(text) >= CUT_LENGTH or links_to_itself


def _profiles(users: Iterable[Json | None]) -> dict[str, str]:
    return {
        handle.casefold(): joined(user.get("name"), user.get("description"))
        for user in users
        if user and (handle := user.get("screen_name") or user.get("username"))
    }


def _document(tweet: Json, body: _Body, profiles: Mapping[str, str], language: str | None) -> Document:
    text = body.text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    expansions, links, pages = biographies(text, profiles), [], body.pages
    for match in _SHORT_URL.finditer(text) if pages else ():
        if page := pages.get(match[0]):
            details = page.get("unwound") or page
            address = page.get("unwound_url") or page.get("expanded_url") or match[0]
            links.append(Link(*match.span(), address))
            summary = joined(details.get("title"), details.get("description"))
            expansions.append(Expansion("page", *match.span(), summary))
    identifier = tweet.get("id_str") or tweet.get("id")
    return post_document(
        text,
        identifier,
        language=language,
        date=iso_date(tweet.get("created_at")),
        url=identifier and f"https://x.com/i/status/{identifier}",
        expansions=expansions,
        origin=Post(tuple(links), is_truncated=body.is_truncated),
    )


def iso_date(date: str | None) -> str | None:
    """Return a date of v1.1 in ISO 8601, and any other as it is."""
    match = _OLD_DATE.fullmatch(date or "")
    if match is None:
        return date
    month, day, time, zone_hours, zone_minutes, year = match.groups()
    return f"{year}-{_MONTHS.index(month) + 1:02}-{day}T{time}{zone_hours}:{zone_minutes}"

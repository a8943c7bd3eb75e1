"""Twitter and X: API v1.1, API v2 and archives.

Their offsets count the escaped text, and differ between the versions. Each link is unique and each handle
stands for one user, so one pass over the unescaped text places them all.
"""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lodlink.core.document import Document, Expansion
from lodlink.documents.posts.post import Json, Link, Post, biographies, joined, post_document

_SHORT_URL = re.compile(r"https?://[\w.-]+/\w+", re.ASCII)
_OLD_DATE = re.compile(r"\w{3} (\w{3}) (\d\d) ([\d:]{8}) ([+-]\d\d)(\d\d) (\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Includes(NamedTuple):
    """What a v2 reply says of the users and tweets that its tweets refer to."""

    profiles: dict[str, str]
    tweets: Mapping[str, Json]


def read_includes(reply: Json) -> Includes:
    includes = reply.get("includes") or {}
    tweets = {tweet["id"]: tweet for tweet in includes.get("tweets") or ()}
    return Includes(_profiles(includes.get("users") or ()), tweets)


def read_v1(tweet: Json) -> Document:
    # A retweet's own text is cut short.
    original = tweet.get("retweeted_status") or tweet
    body = original.get("extended_tweet") or original
    entities = body.get("entities") or {}
    authors = [part.get("user") for part in (tweet, original, original.get("quoted_status") or {})]
    profiles = _profiles([*(entities.get("user_mentions") or ()), *authors])
    text = body["full_text"] if "full_text" in body else body["text"]
    return _document(tweet, text, entities, profiles, original.get("lang"))


def read_v2(tweet: Json, includes: Includes) -> Document:
    original = tweet
    for reference in tweet.get("referenced_tweets") or ():
        if reference["type"] == "retweeted":
            # twarc's flattened tweets hold what the API puts in `includes`.
            original = includes.tweets.get(reference["id"], reference if "text" in reference else tweet)
    body = original.get("note_tweet") or original
    entities = body.get("entities") or {}
    profiles = _profiles([*(entities.get("mentions") or ()), tweet.get("author")])
    return _document(
        tweet, body["text"], entities, ChainMap(includes.profiles, profiles), original.get("lang")
    )


def _profiles(users: Iterable[Json | None]) -> dict[str, str]:
    return {
        handle.casefold(): joined(user.get("name"), user.get("description"))
        for user in users
        if user and (handle := user.get("screen_name") or user.get("username"))
    }


def _document(
    tweet: Json, escaped: str, entities: Json, profiles: Mapping[str, str], language: str | None
) -> Document:
    text = escaped.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
    expansions, links = biographies(text, profiles), []
    pages = {page.get("url"): page for page in entities.get("urls") or ()}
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
        date=_iso_date(tweet.get("created_at")),
        url=identifier and f"https://x.com/i/status/{identifier}",
        expansions=expansions,
        origin=Post(tuple(links)),
    )


def _iso_date(date: str | None) -> str | None:
    match = _OLD_DATE.fullmatch(date or "")
    if match is None:
        return date
    month, day, time, zone_hours, zone_minutes, year = match.groups()
    return f"{year}-{_MONTHS.index(month) + 1:02}-{day}T{time}{zone_hours}:{zone_minutes}"

"""Tell which platform a JSON object came from, and read its posts."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.documents.posts import bluesky, mastodon, twitter
from lodlink.documents.posts.post import Json

Posts = list[Document | InputError]

_V1_KEYS = frozenset(("id_str", "extended_tweet", "retweeted_status"))
_V2_KEYS = frozenset((
    "edit_history_tweet_ids", "note_tweet", "referenced_tweets",
    "edit_history_post_ids", "note_post", "referenced_posts",
))  # fmt: skip
_STREAM_NOTICES = frozenset(("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "warning"))
_PAGES = ("data", "statuses", "results", "feed", "posts", "orderedItems")
_TWEET_ID = re.compile(r"[0-9]{10,}")
_NO_INCLUDES = twitter.Includes({}, {})
_DEEPEST_WRAPPING = 4
# What reading a field of the wrong type raises.
_MALFORMED = (AttributeError, TypeError, ValueError, LookupError)


def read_posts(value: Json) -> Posts | None:
    """Return the posts of a post, a page of posts or a stream's event, and None for any other object."""
    try:
        return _posts(value, 0)
    except _MALFORMED as error:
        return [_problem("reply", error)]


def page_items(value: Json) -> list[Any] | None:
    """Return the list that an object holds as an API's reply does, if it holds one."""
    return next((value[key] for key in _PAGES if isinstance(value.get(key), list)), None)


def _posts(value: Json, depth: int) -> Posts | None:
    if depth > _DEEPEST_WRAPPING:
        return None
    if "text" in value or "full_text" in value:
        return _bare_post(value)
    if "content" in value and isinstance(value.get("account"), dict):
        return _read("Mastodon status", mastodon.read_status, [value])
    # A table of one's own notes or questions may have these two keys as well.
    is_note = "content" in value and value.get("type") in ("Note", "Question")
    if is_note and (depth or "attributedTo" in value):
        return _read("ActivityPub note", mastodon.read_note, [value])
    if isinstance(record := value.get("record") or value.get("value"), dict) and "uri" in value:
        read = partial(bluesky.read_post, uri=value["uri"], author=value.get("author"))
        return _read("Bluesky post", read, [record])
    if "did" in value and "kind" in value:
        return _jetstream_event(value)
    data = value.get("data", [])
    tweets = data if isinstance(data, list) else [data]
    # Many APIs besides X's wrap their records in "data".
    if _object(value, "includes") or "result_count" in _object(value, "meta") or any(map(_is_tweet, tweets)):
        return _read("X post", partial(twitter.read_v2, includes=twitter.read_includes(value)), tweets)
    return _wrapped(value, depth + 1)


def _is_tweet(item: Any) -> bool:
    if not isinstance(item, dict) or "text" not in item:
        return False
    return not _V2_KEYS.isdisjoint(item) or bool(_TWEET_ID.fullmatch(str(item.get("id"))))


def _bare_post(value: Json) -> Posts | None:
    if not _V1_KEYS.isdisjoint(value):
        return _read("tweet", twitter.read_v1, [value])
    if not _V2_KEYS.isdisjoint(value) or _object(value, "entities").keys() & {"mentions", "urls", "hashtags"}:
        is_v1 = "full_text" in value or "user_mentions" in _object(value, "entities")
        read = twitter.read_v1 if is_v1 else partial(twitter.read_v2, includes=_NO_INCLUDES)
        return _read("X post", read, [value])
    if value.get("$type") == bluesky.POST_TYPE:
        return _read("Bluesky post", bluesky.read_post, [value])
    return None


def _jetstream_event(event: Json) -> Posts:
    commit = event.get("commit") or {}
    if commit.get("collection") != bluesky.POST_TYPE or "record" not in commit:
        return []
    uri = f"at://{event['did']}/{bluesky.POST_TYPE}/{commit['rkey']}"
    return _read("Bluesky post", partial(bluesky.read_post, uri=uri), [commit["record"]])


def _wrapped(value: Json, depth: int) -> Posts | None:
    for key in ("tweet", "post", "object"):
        if isinstance(value.get(key), dict):
            return _posts(value[key], depth)
    if items := page_items(value):
        pages = [_posts(item, depth) if isinstance(item, dict) else None for item in items]
        return None if None in pages else [post for page in pages for post in page or ()]
    is_notice = len(value) == 1 and not _STREAM_NOTICES.isdisjoint(value)
    is_boost = value.get("type") == "Announce" and "object" in value
    return [] if is_notice or is_boost else None


def _object(value: Json, key: str) -> Json:
    return found if isinstance(found := value.get(key), dict) else {}


def _read(kind: str, read: Callable[[Json], Document], items: Iterable[Any]) -> Posts:
    posts: Posts = []
    for item in items:
        try:
            posts.append(read(item))
        except _MALFORMED as error:
            posts.append(_problem(kind, error))
    return posts


def _problem(kind: str, error: Exception) -> InputError:
    cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has the wrong type or form"
    return InputError(f"not a valid {kind}: {cause}")

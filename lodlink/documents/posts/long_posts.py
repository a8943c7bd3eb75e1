"""The whole texts of an X archive's long posts. `tweets.js` has them cut short, and `note-tweet.js` whole."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from lodlink.documents.posts.post import Json
from lodlink.documents.posts.twitter import CUT_LENGTH, iso_date

# The two files share no id, so a post is matched by its time and its first words.
_MOST_SECONDS_APART = 60
_ADDRESSEES = re.compile(r"(?:@\w+\s+)*")
_LINK_OR_SPACE = re.compile(r"https?://\S*|\s+")


class _Note(NamedTuple):
    time: float
    text: str
    entities: Json


class LongPosts:
    """The entries of `note-tweet.js`, by their time. A malformed one is ignored: its post counts as cut."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self._notes = sorted(filter(None, map(_note, entries)), key=_time_of)

    def complete(self, entry: Any) -> None:
        """Give an entry of `tweets.js` its whole text, in the field where the API has it."""
        try:
            tweet = entry.get("tweet", entry)
            time = datetime.fromisoformat(iso_date(tweet["created_at"]) or "").timestamp()
            text = html.unescape(tweet["full_text"])
        except (AttributeError, TypeError, ValueError, LookupError):
            return
        first = bisect_left(self._notes, time - _MOST_SECONDS_APART, key=_time_of)
        last = bisect_right(self._notes, time + _MOST_SECONDS_APART, key=_time_of)
        opening = _words(text) if first < last else ""
        if not opening.endswith("…") and len(text) < CUT_LENGTH:
            return
        opening = opening.removesuffix("…")
        notes = [
            note for note in self._notes[first:last] if opening and _words(note.text).startswith(opening)
        ]
        if notes:
            note = min(notes, key=lambda note: abs(note.time - time))
            # The note of a reply lacks the handles of those to whom it replies.
            addressees = _addressees(text).removesuffix(_addressees(note.text))
            tweet["note_tweet"] = {
                "text": html.escape(addressees + note.text, False),
                "entities": note.entities,
            }


def _time_of(note: _Note) -> float:
    return note.time


def _note(entry: Any) -> _Note | None:
    try:
        note = entry["noteTweet"]
        core = note["core"]
        urls = [
            {"url": url["shortUrl"], "expanded_url": url["expandedUrl"]} for url in core.get("urls") or ()
        ]
        time = datetime.fromisoformat(note["createdAt"]).timestamp()
        return _Note(time, core["text"], {"urls": urls}) if isinstance(core["text"], str) else None
    except (AttributeError, TypeError, ValueError, LookupError):
        return None


def _addressees(text: str) -> str:
    return match[0] if (match := _ADDRESSEES.match(text)) else ""


def _words(text: str) -> str:
    """Return a text without what differs between the two files: addressees, links and spaces."""
    return _LINK_OR_SPACE.sub("", text.removeprefix(_addressees(text)))

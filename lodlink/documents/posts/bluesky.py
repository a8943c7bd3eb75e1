"""Bluesky: post views, bare records and Jetstream events. Facets count UTF-8 bytes."""

import re

from lodlink.core.document import Document, Expansion
from lodlink.documents.posts.post import Json, Link, Post, biographies, joined, post_document, text_of_html

POST_TYPE = "app.bsky.feed.post"

_CUT_MARK = re.compile(r"(?:\[(?:…|\.\.\.)\]|…)\s*\Z")


def read_post(record: Json, uri: str | None = None, author: Json | None = None) -> Document:
    """Read the record of a post. `uri` and `author` come from the view or the event around it."""
    text = record["text"]
    links = _links(text, record.get("facets") or [])
    # Bridgy Fed cuts a longer post from another network to fit, and keeps the original's HTML beside it.
    if (original := record.get("bridgyOriginalText")) and _CUT_MARK.search(text):
        text, links = text_of_html(original).strip(), ()
    profiles = {}
    if author and author.get("handle"):
        profiles[author["handle"].casefold()] = joined(author.get("displayName"), author.get("description"))
    expansions = biographies(text, profiles)
    embed = record.get("embed") or {}
    if text and (page := (embed.get("media") or embed).get("external")):
        # People often delete a link once its card shows. The card then explains the whole post.
        start, end, _ = next((link for link in links if link.url == page.get("uri")), (0, len(text), ""))
        expansions.append(Expansion("page", start, end, joined(page.get("title"), page.get("description"))))
    return post_document(
        text,
        uri,
        language=next(iter(record.get("langs") or ()), None),
        date=record.get("createdAt"),
        url=uri and uri.replace("at://", "https://bsky.app/profile/").replace(POST_TYPE, "post"),
        expansions=expansions,
        origin=Post(links),
    )


def _links(text: str, facets: list[Json]) -> tuple[Link, ...]:
    targets = sorted(
        (facet["index"]["byteStart"], facet["index"]["byteEnd"], feature["uri"])
        for facet in facets
        for feature in facet["features"]
        if "uri" in feature
    )
    data = text.encode()
    links, byte, position = [], 0, 0
    for byte_start, byte_end, uri in targets:
        if byte <= byte_start < byte_end <= len(data):
            start = position + _code_points(data[byte:byte_start])
            byte, position = byte_end, start + _code_points(data[byte_start:byte_end])
            links.append(Link(start, position, uri))
    return tuple(link for link in links if link.start < link.end)


def _code_points(data: bytes) -> int:
    return len(data.translate(None, bytes(range(0x80, 0xC0))))

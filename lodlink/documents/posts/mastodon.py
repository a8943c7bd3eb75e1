"""Mastodon: the API's statuses, and the ActivityPub notes of an archive."""

from urllib.parse import urlsplit

from lodlink.core.document import Document, Expansion
from lodlink.documents.posts.post import URL, Json, Post, biographies, joined, post_document, text_of_html


def read_status(status: Json) -> Document:
    """Read a status of the API. The text of a boost is that of the original."""
    original = status.get("reblog") or status
    text = joined(original.get("spoiler_text"), text_of_html(original["content"]))
    # The text gives a handle without its server, so the author is meant only if the accounts are the same.
    accounts = {user["username"].casefold(): _full_name(user) for user in original.get("mentions") or ()}
    authors = {_full_name(part["account"]): _profile(part["account"]) for part in (status, original)}
    profiles = {handle: authors[account] for handle, account in accounts.items() if account in authors}
    expansions = biographies(text, profiles)
    if card := original.get("card"):
        # A card previews the first link, under the address that the link led to.
        links = list(URL.finditer(text))
        for link in ([link for link in links if link[0] == card.get("url")] or links)[:1]:
            summary = joined(card.get("title"), card.get("description"))
            expansions.append(Expansion("page", *link.span(), summary))
    return post_document(
        text,
        status.get("id"),
        language=original.get("language"),
        date=status.get("created_at"),
        url=status.get("url") or original.get("url"),
        expansions=expansions,
        origin=Post(accounts=accounts),
    )


def read_note(note: Json) -> Document:
    """Read a note of ActivityPub."""
    names = [tag["name"].lstrip("@").casefold() for tag in note.get("tag") or () if tag["type"] == "Mention"]
    return post_document(
        joined(note.get("summary"), text_of_html(note["content"])),
        note.get("id"),
        language=next(iter(note.get("contentMap") or ()), None),
        date=note.get("published"),
        url=note.get("url"),
        expansions=[],
        origin=Post(accounts={name.partition("@")[0]: name for name in names}),
    )


def _full_name(user: Json) -> str:
    account = user.get("acct", "").casefold()
    host = urlsplit(user.get("url") or "").hostname
    return account if "@" in account or not host else f"{account}@{host}"


def _profile(account: Json) -> str:
    return joined(account.get("display_name"), text_of_html(account.get("note") or ""))

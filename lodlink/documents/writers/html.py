"""HTML: the text, with its mentions as links. Take away the tags, and exactly the input is left."""

import html
from collections.abc import Callable

from lodlink.core.document import Document, Mention
from lodlink.documents.writers.writer import WriteOptions, Writer

_HEAD = (
    b'<!DOCTYPE html><html><head><meta charset="utf-8">'
    b'<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
    b'<body style="max-width:44em;margin:2em auto;padding:0 1em;font:1.1em/1.6 system-ui,sans-serif">'
)
_TAIL = b"</body></html>"
_ARTICLE_STYLE = "white-space:pre-wrap;overflow-wrap:anywhere;margin-bottom:2em"


def html_writer(options: WriteOptions) -> Writer:
    return Writer(_article, _HEAD, b"\n", _TAIL)


def escape(text: str) -> str:
    """Make a text safe in HTML or XML. A parser would read a bare CR as LF."""
    return html.escape(text).replace("\r", "&#13;")


def marked_up(document: Document, mark: Callable[[Mention], str]) -> str:
    """Return the escaped text, with each mention as `mark` writes it. Of overlapping ones the first wins."""
    pieces: list[str] = []
    position = 0
    for mention in document.mentions:
        if mention.start >= position:
            pieces += (escape(document.text[position : mention.start]), mark(mention))
            position = mention.end
    return "".join(pieces) + escape(document.text[position:])


def link(mention: Mention) -> str:
    """Return a mention as a link. An IRI of another scheme, such as `javascript:`, is only shown."""
    text, iri = escape(mention.text), escape(mention.iri or "")
    if iri.lower().startswith(("http://", "https://")):
        return f'<a href="{iri}" title="{iri} ({mention.confidence:.2f})">{text}</a>'
    return f'<mark title="{iri or "Not in the knowledge base"}">{text}</mark>'


def _article(document: Document) -> bytes:
    attributes = {"data-id": document.id, "lang": document.language, "style": _ARTICLE_STYLE}
    if document.opinion:
        attributes["data-polarity"] = f"{document.opinion.polarity:.4f}"
    opening = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    return f"<article{opening}>{marked_up(document, link)}</article>".encode()

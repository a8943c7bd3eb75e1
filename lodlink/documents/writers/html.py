"""HTML: the text, with its mentions as links. Take away the tags, and exactly the input is left."""

from lodlink.core.document import Document
from lodlink.core.markup import escape
from lodlink.documents.output import WriteOptions, Writer

_HEAD = (
    b'<!DOCTYPE html><html><head><meta charset="utf-8">'
    b'<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
    b'<body style="max-width:44em;margin:2em auto;padding:0 1em;font:1.1em/1.6 system-ui,sans-serif">'
)
_TAIL = b"</body></html>"
_ARTICLE_STYLE = "white-space:pre-wrap;overflow-wrap:anywhere;margin-bottom:2em"


def html_writer(options: WriteOptions) -> Writer:
    return Writer(_article, _HEAD, b"\n", _TAIL)


def _article(document: Document) -> bytes:
    attributes = {"data-id": document.id, "lang": document.language, "style": _ARTICLE_STYLE}
    if document.opinion:
        attributes["data-polarity"] = f"{document.opinion.polarity:.4f}"
    opening = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
    return f"<article{opening}>{document.as_html()}</article>".encode()

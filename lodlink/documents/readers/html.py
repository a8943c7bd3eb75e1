"""HTML: a page's text, as a reader sees it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import BinaryIO

from lodlink.core.document import Document
from lodlink.core.errors import LimitError
from lodlink.documents.posts.post import joined
from lodlink.documents.readers.text import read_whole
from lodlink.documents.records import ReadOptions, Record, decode

MOST_TAGS = 100_000
MOST_DEPTH = 200

_MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(script|style)[\s>].*?(?:</\1\s*>|\Z) | <[!?][^>]*+>?
    | <(/?)([a-z][^\s/>]*+)((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)>? | <""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_ROLE = re.compile(r' (?:class|id|role)="[^"]*+"')
# These change no text, and the parser would copy an unclosed one into every later paragraph.
_FORMATTING = re.compile("b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u")
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr")
_MAY_STAY_OPEN = re.compile("dd|dt|li|option|p|td|th|tr")


def read_html(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Record]:
    yield Record(name, Document(html_text(decode(read_whole(stream, options)))), is_whole=True)


def html_text(markup: str, *, article_only: bool = False) -> str:
    """Return a page's title and its text outside `nav`, or only what looks like its article."""
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    tree = HTMLTree.parse("".join(_simplified(markup)))
    text = extract_plain_text(
        tree, main_content=article_only, alt_texts=False, list_bullets=False, skip_elements=["nav"]
    )
    return joined(tree.title, text)


def _simplified(markup: str) -> Iterator[str]:
    """Bound a page's nesting and attributes: an HTML parser takes time in the square of either."""
    position = 0
    open_names: list[str] = []
    for count, match in enumerate(_MARKUP.finditer(markup), 1):
        if count > MOST_TAGS:
            raise LimitError(f"a page may have {MOST_TAGS} tags")
        yield markup[position : match.start()]
        position = match.end()
        _, slash, name, attributes = match.groups("")
        name = name.lower()
        if match[0] == "<":
            yield "&lt;"
        elif slash:
            yield _close(name, open_names)
        elif name and not _FORMATTING.fullmatch(name):
            yield _open(name, attributes, open_names)
    yield markup[position:]


def _open(name: str, attributes: str, open_names: list[str]) -> str:
    tag = f"<{name}{''.join(_ROLE.findall(attributes)[:3])}>"
    if _VOID.fullmatch(name):
        return tag
    if name in takewhile(_MAY_STAY_OPEN.fullmatch, reversed(open_names)):
        tag = _close(name, open_names) + tag
    open_names.append(name)
    if len(open_names) > MOST_DEPTH:
        raise LimitError(f"the page is nested more than {MOST_DEPTH} levels deep")
    return tag + _close(name, open_names) if attributes.endswith("/") else tag


def _close(name: str, open_names: list[str]) -> str:
    """Return the end tags of an element and of all that is open inside it."""
    if name not in open_names:
        return ""
    closed = [open_names.pop()]
    while closed[-1] != name:
        closed.append(open_names.pop())
    return "".join(f"</{inner}>" for inner in closed)

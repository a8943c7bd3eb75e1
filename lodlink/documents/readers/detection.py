"""Find out which format an input has, from its file name and its first bytes."""

import re
from pathlib import PurePath

from lodlink.core.files import COMPRESSED
from lodlink.core.tables import find_header
from lodlink.documents.readers import unsupported
from lodlink.documents.records import TEXT_NAMES

HEAD_BYTES = 1 << 16

FORMAT_OF_SUFFIX = {
    ".txt": "text", ".text": "text", ".md": "text", ".html": "html", ".htm": "html",
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json",
    ".csv": "csv", ".tsv": "csv", ".tab": "csv",
    ".ttl": "turtle", ".nif": "turtle", ".nt": "ntriples", ".nq": "nquads", ".tql": "nquads",
    ".trig": "trig", ".jsonld": "jsonld", ".rdf": "rdfxml", ".xml": "gate",
}  # fmt: skip

_HTML = re.compile(rb"<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_XML = re.compile(rb"<\?xml\s+version\s*=[^>]*+>\s*+<")
_OTHER_DOCTYPE = re.compile(rb"<!doctype\s+(?!html|\s)", re.IGNORECASE)
_ROOT = re.compile(
    rb"(?P<prolog>(?:<\?.*?\?>\s*+|<!--.*?-->\s*+|<!(?i:doctype)\s[^\[>]*+(?:\[.*?\]\s*+)?>\s*+)*+)"
    rb"<(?P<name>[A-Za-z_][\w.:-]*+)(?P<attributes>\s[^>]*+|/?)>",
    re.DOTALL,
)
_DECLARATION = re.compile(rb"<\?xml\s|<!doctype\s", re.IGNORECASE)
_LAST_TAG = re.compile(rb"(?:</[\w.:-]+\s*|/)>\Z")
_SURE_ROOTS = ("html", "rss", "rdf:rdf", "gatedocument")
_BLOCK_TAGS = (
    "article", "aside", "blockquote", "body", "br", "center", "details", "div", "dl", "figure", "footer",
    "form", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hr", "iframe", "img", "link", "main",
    "meta", "nav", "ol", "p", "picture", "pre", "script", "section", "style", "table", "title", "ul",
)  # fmt: skip
_INLINE_TAGS = ("a", "b", "code", "em", "font", "i", "mark", "q", "s", "span", "strong", "u")
_TABLE_BYTES = 1 << 13
_MOST_WORDS_OF_A_COLUMN = 3
_JSON = re.compile(rb'\{\s*"|\[\s*[{\]]|window\.YTD\.')
_JSON_LD = re.compile(rb'"@(?:context|graph|id)"\s*:')
_TURTLE = re.compile(
    rb"(?:#.*+\s*+)*+(?:@prefix\s|@base\s|(?i:prefix)\s+[\w-]*:\s*<|(?:<[^<>\s]*>|_:\w+)\s+[<a])"
)


def suffix_of(name: str) -> str:
    """Return the ending of a name, without that of its compression: `.csv` for `Posts.CSV.gz`."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def detect_format(name: str, head: bytes, text_column: str | None = None) -> str:
    """Return the format of an input that begins with `head`. Raise `InputError` if it has no reader."""
    is_whole, head, suffix = len(head) < HEAD_BYTES, head.lstrip(), suffix_of(name)
    named = FORMAT_OF_SUFFIX.get(suffix)
    if named in ("json", "jsonl") or (named is None and _JSON.match(head)):
        return json_layout(head, named)
    root = _root_element(head, is_whole)
    if root and unsupported.is_feed(root, head):
        raise unsupported.refusal(unsupported.FEED)
    if named not in (None, "text", "html", "gate"):
        return named
    if root:
        return _markup_format(root, head, named)
    if kind := unsupported.textual_kind(suffix, head):
        raise unsupported.refusal(kind)
    if named:
        return named
    if _TURTLE.match(head):
        return "turtle"
    return "csv" if _is_table(head, text_column) else "text"


def _root_element(head: bytes, is_whole: bool) -> str | None:
    """Return the lower-cased name of the root of HTML or XML, and None for prose that begins with "<"."""
    match = _ROOT.match(head)
    if match is None:
        return "html" if _HTML.match(head) else "xml" if _XML.match(head) else None
    root = match["name"].decode().lower()
    is_declared = _DECLARATION.search(match["prolog"]) or b"xmlns" in match["attributes"]
    if is_declared or root in _SURE_ROOTS:
        return root
    # Prose that begins with a tag goes on after it, and the <names> of a chat log are never closed.
    is_closed = _LAST_TAG.search(head.rstrip()[-200:]) if is_whole else b"</" in head or b"/>" in head
    has_structure = b"=" in match["attributes"] or head[match.end() :].lstrip().startswith(b"<")
    is_one_element = head.rstrip().endswith(b"</" + match["name"] + b">")
    return root if is_closed and (has_structure or is_one_element) and root not in _INLINE_TAGS else None


def _markup_format(root: str, head: bytes, named: str | None) -> str:
    """Return the format of HTML or XML, and refuse XML that has no reader."""
    if root == "gatedocument":
        return "gate"
    if root == "rdf:rdf":
        return "rdfxml"
    is_declared_xml = _XML.match(head) or _OTHER_DOCTYPE.match(head)
    if root == "html" or _HTML.match(head):
        return "text" if named == "text" and not is_declared_xml else "html"
    # A page may begin with any tag, and Markdown may hold HTML.
    if not is_declared_xml and (named == "html" or (root in _BLOCK_TAGS and named != "gate")):
        return named or "html"
    raise unsupported.refusal(unsupported.XML)


def _is_table(head: bytes, text_column: str | None) -> bool:
    """Tell whether the first line is a header of short names, one of which is that of the text."""
    wanted = (text_column.strip().casefold(),) if text_column else TEXT_NAMES
    lines = head[:_TABLE_BYTES].decode(errors="replace").splitlines(keepends=True)

    def is_header(table: list[list[str]], position: int) -> bool:
        names = [cell.casefold() for cell in table[position]]
        is_short = text_column or all(len(name.split()) <= _MOST_WORDS_OF_A_COLUMN for name in names)
        return len(names) > 1 and bool(is_short) and any(name in wanted for name in names)

    header = find_header(lines[:1], is_header) if len(lines) > 1 else None
    # A space after the comma is how prose has it.
    return (
        header is not None and not header.dialect.is_spaced and header.dialect.separator in "".join(lines[1:])
    )


def json_layout(head: bytes, named: str | None) -> str:
    """Tell JSON, JSON Lines and JSON-LD apart, which users give under one another's names."""
    if b"nif" in head and b"isString" in head and _JSON_LD.search(head):
        return "jsonld"
    first_line, _, rest = head.lstrip().partition(b"\n")
    first_line = first_line.strip()
    if named == "jsonl":
        return "json" if first_line in (b"{", b"[") else "jsonl"
    is_whole_line = first_line.endswith(b"}") or not rest or rest.startswith(b'{"')
    return "jsonl" if first_line.startswith(b"{") and is_whole_line else "json"

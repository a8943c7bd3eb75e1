"""Recognise structured files for which there is no reader, so that their markup is never taken for prose."""

import re

from lodlink.core.errors import InputError

FEED = "an RSS or Atom feed"
XML = "XML other than GATE's or NIF"
_OFFICE, _MAIL = "an office document or a ZIP archive", "an e-mail message"
_MAILBOX, _CALENDAR, _RTF = "a mailbox", "a calendar or a contact card", "an RTF document"

_BINARY = [
    (kind, re.compile(signature))
    for kind, signature in (
        ("a PDF", rb"%PDF-"),
        (_OFFICE, rb"PK\x03\x04|\xd0\xcf\x11\xe0"),
        ("an image", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a"),
    )
]
_TEXTUAL = [
    (kind, re.compile(signature))
    for kind, signature in (
        (_RTF, rb"\{\\rtf\d"),
        (_CALENDAR, rb"(?i)BEGIN:V[A-Z]+[ \t]*[\r\n]"),
        (_MAILBOX, rb"From \S+ +\w{3} \w{3} +\d+ +\d+:\d\d.*+\n[\w-]+:"),
        ("a file of subtitles", rb"WEBVTT(?:[ \t].*)?\r?\n|\d+\r?\n\d\d:\d\d:\d\d[,.]\d+ --> "),
        ("a web archive", rb"WARC/\d\.\d+\r?\n"),
        ("an HTTP response", rb"HTTP/\d(?:\.\d)? \d{3}.*\n[\w-]+:"),
        ("a PostScript file", rb"%!PS"),
        ("a LaTeX document", rb"(?:%.*+\s*+)*+\\documentclass[\[{]"),
        ("a bibliography", rb"(?:%.*+\s*+)*+@[A-Za-z]+\{[^\s,]+,\s*\w+\s*=|TY  - [A-Z]+\s*\n"),
        ("a YAML file", rb"%YAML \d"),
        ("a signed or encrypted block", rb"-----BEGIN [A-Z ]+-----"),
    )
]
_KIND_OF_SUFFIX = {
    ".rss": FEED, ".atom": FEED, ".eml": _MAIL, ".emlx": _MAIL, ".mbox": _MAILBOX, ".rtf": _RTF,
    ".ics": _CALENDAR, ".vcf": _CALENDAR, ".yaml": "a YAML file", ".yml": "a YAML file",
}  # fmt: skip
_FEED_ROOTS = ("rss", "feed", "atom:feed")

# Lines of "Name: value", each perhaps continued on indented lines. Apple Mail puts a length above them.
_MAIL_HEADERS = re.compile(rb"(?:\d+ *\n)?((?:[A-Za-z][\w-]*+:.*+(?:\n[ \t].*+)*+(?:\n|\Z)){2,}+)")
_MACHINE_HEADER = re.compile(
    rb"^(?:mime-version: *\d|content-type: *\w+/|content-transfer-encoding:|dkim-signature:"
    rb"|received: *(?:from|by) .*[;(\[]|(?:message-id|return-path): *<|delivered-to:.*@|x-mailer:)",
    re.IGNORECASE | re.MULTILINE,
)
_SENDER = re.compile(rb"^from:.*\S@\w", re.IGNORECASE | re.MULTILINE)


def binary_kind(head: bytes) -> str | None:
    """Return what a file is, if its first bytes show that it is no text at all."""
    return next((kind for kind, signature in _BINARY if signature.match(head)), None)


def textual_kind(suffix: str, head: bytes) -> str | None:
    """Return what a file is, if its first bytes or its name show a format that is not read, XML apart."""
    if kind := next((kind for kind, signature in _TEXTUAL if signature.match(head)), None):
        return kind
    # A memo begins with "From:" and "Subject:" too, but has no address, and no header that a program wrote.
    headers = _MAIL_HEADERS.match(head)
    if headers and (_MACHINE_HEADER.search(headers[1]) or _SENDER.search(headers[1])):
        return _MAIL
    return _KIND_OF_SUFFIX.get(suffix)


def is_feed(root: str, head: bytes) -> bool:
    """Tell whether XML is a feed. RSS 1.0 has the same root as NIF in RDF/XML."""
    is_rss_1 = root == "rdf:rdf" and b"purl.org/rss/1.0" in head and b"<channel" in head
    return root in _FEED_ROOTS or is_rss_1


def refusal(kind: str, *, is_text: bool = True) -> InputError:
    """Return the error for a kind of file that is not read."""
    way_out = "save its text as UTF-8 plain text, CSV or JSON"
    if is_text:
        way_out += ", or read it with all its markup by --input-format text (informat=text over HTTP)"
    return InputError(f"{kind} is not read; {way_out}")

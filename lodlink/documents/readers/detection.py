"""Which format an input has: by its file name where that tells, else by its first bytes."""

import re
from pathlib import PurePath

from lodlink.core.files import COMPRESSED

FORMAT_OF_SUFFIX = {
    ".txt": "text", ".text": "text", ".md": "text", ".html": "html", ".htm": "html",
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json",
    ".csv": "csv", ".tsv": "csv", ".tab": "csv",
    ".ttl": "turtle", ".nif": "turtle", ".nt": "ntriples", ".nq": "nquads", ".tql": "nquads",
    ".trig": "trig", ".jsonld": "jsonld", ".rdf": "rdfxml", ".xml": "gate",
}  # fmt: skip

_HTML = re.compile(rb"<(?:!doctype\s+html|html[\s>])", re.IGNORECASE)
_JSON = re.compile(rb'\{\s*"|\[\s*[{\]]|window\.YTD\.')
_JSON_LD = re.compile(rb'"@(?:context|graph|id)"\s*:')
_TURTLE = re.compile(
    rb"(?:#.*+\s*+)*+(?:@prefix\s|@base\s|(?i:prefix)\s+[\w-]*:\s*<|(?:<[^<>\s]*>|_:\w+)\s+[<a])"
)


def suffix_of(name: str) -> str:
    """Return `.csv` for `Posts.CSV.gz`."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def detect_format(name: str, head: bytes) -> str:
    head = head.lstrip()
    named = FORMAT_OF_SUFFIX.get(suffix_of(name))
    if named in ("json", "jsonl") or (named is None and _JSON.match(head)):
        return json_layout(head, named)
    if named is None and _HTML.match(head):
        return "html"
    if named in ("gate", None) and head.startswith(b"<"):
        if b"<GateDocument" in head:
            return "gate"
        if b"<rdf:RDF" in head:
            return "rdfxml"
    return named or ("turtle" if _TURTLE.match(head) else "text")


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

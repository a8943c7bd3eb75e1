"""Defines the options and the shape that all output formats share, and names documents in output."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import xxhash
from pyoxigraph import NamedNode

from lodlink.core.document import Document
from lodlink.core.errors import InputError, NotAcceptableError
from lodlink.ontology.iri import mint
from lodlink.ontology.iri_map import LOCAL_BASE

URI_SCHEMES = ("RFC5147String", "OffsetBasedString", "CStringInst")
ROW_KINDS = ("document", "mention")

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class WriteOptions:
    """Which format to write, and how to name and lay out documents in it."""

    format: str = "turtle"
    """One of `formats.OUTPUT_FORMATS`."""
    single: bool = False
    """The input was one text, not a collection: JSON is an object, and `prefix` needs no id after it."""
    base: str = LOCAL_BASE
    """The public address under which documents and our own terms are named."""
    prefix: str | None = None
    """What NIF's IRIs begin with, in place of the document's IRI and `#`."""
    uri_scheme: str = URI_SCHEMES[0]
    columns: tuple[str, ...] = ()
    """The input's columns that CSV repeats."""
    rows: str = ROW_KINDS[0]
    """Whether CSV has a row for each document or for each mention."""

    def __post_init__(self) -> None:
        if self.uri_scheme not in URI_SCHEMES:
            raise InputError(f"urischeme must be one of {', '.join(URI_SCHEMES)}, not {self.uri_scheme!r}")
        if self.rows not in ROW_KINDS:
            raise InputError(f"rows must be {' or '.join(ROW_KINDS)}, not {self.rows!r}")
        if self.prefix is not None and not is_iri(self.prefix + "char=0,1"):
            raise InputError(
                f"prefix must begin an absolute IRI, as http://example.org/1# does: {self.prefix!r}"
            )


class Writer(NamedTuple):
    """A file is the head, then each document's bytes with the separator between them, then the tail."""

    write: Callable[[Document], bytes]
    head: bytes = b""
    separator: bytes = b""
    tail: bytes = b""


def document_name(document: Document) -> str:
    """Return the id of a document or, without one, the hash of its content."""
    return document.id or content_hash(document)


def content_hash(document: Document) -> str:
    """Return a hash of the text, date and address. Kept documents are named by it, so it must not change."""
    content = f"{document.text}\0{document.date}\0{document.url}"
    return xxhash.xxh3_128_hexdigest(content.encode(errors="surrogatepass"))[:20]


def document_iri(document: Document) -> str:
    """Return the stored IRI of a document."""
    return mint("document", document_name(document))


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def require_xml_text(text: str) -> str:
    """Return a text, or refuse it if it holds a control character that XML has no way to write."""
    if found := _NOT_XML.search(text):
        raise NotAcceptableError(
            f"XML cannot hold the character U+{ord(found[0]):04X}; ask for JSON or Turtle"
        )
    return text

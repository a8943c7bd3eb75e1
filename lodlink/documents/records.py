"""The options that readers take, the records that they yield, and the checks that they share."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from lodlink.core.document import Document, Mention
from lodlink.core.errors import InputError, LimitError, LodlinkError
from lodlink.core.language_tags import primary_language
from lodlink.core.settings import Settings
from lodlink.ontology.iri import NIL_NAMESPACE

TEXT_NAMES = ("text", "full_text", "content", "body", "tweet", "message", "comment", "review")
"""Where the text is looked for, in this order, when the user names no column or key."""

_MOST_OVERLAP = 20


@dataclass(frozen=True)
class ReadOptions:
    """How an input is read."""

    format: str | None = None
    """One of `files.INPUT_FORMATS`. With None, the file's name and first bytes decide."""
    text_column: str | None = None
    """The CSV column or JSON key that holds the text."""
    max_record_bytes: int = Settings.max_body_bytes


class Record(NamedTuple):
    """One entry of an input, such as a line or a row: its document, or what is wrong with it."""

    place: str
    content: Document | LodlinkError
    is_whole: bool = False
    """Whether the input is a single text, such as a page, and not a collection that has one entry."""

    def document(self) -> Document:
        """Return the document, or raise the problem with its place."""
        if isinstance(self.content, LodlinkError):
            raise placed(self.content, self.place)
        return self.content


class Fields(NamedTuple):
    """The other values of the CSV row or JSON object that a document came from, to be written back."""

    values: dict[str, Any]
    text_column: str | None = None
    """Set for a row, whose `values` are all of its cells."""


def placed(error: LodlinkError, place: str) -> LodlinkError:
    """Return an error of the same kind that says where it happened."""
    return type(error)(f"{place}: {error}")


def decode(data: bytes) -> str:
    """Return UTF-8 bytes as text, without their BOM and with their newlines untouched."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"byte {error.start + 1} is not UTF-8; save the text as UTF-8") from None


def text_encoding(charset: str) -> str:
    """Return a declared charset. Raise `LookupError` if it is unknown, or a slow codec and no charset."""
    if codecs.lookup(charset).name in ("punycode", "idna", "unicode-escape", "raw-unicode-escape"):
        raise LookupError(charset)
    return charset


def too_large(options: ReadOptions) -> LimitError:
    """Return the error for a record that is past the limit."""
    return LimitError(f"a record may have {options.max_record_bytes} bytes (LODLINK_MAX_BODY_BYTES)")


def language_code(tag: object) -> str | None:
    """Return `en` for `EN`, `en-GB` or `eng`, and None for whatever names no language, such as `und`."""
    code = primary_language(tag) if isinstance(tag, str) else None
    return code if code and len(code) == 2 else None


def checked_span(text: str, start: object, end: object) -> tuple[int, int]:
    """Return the offsets that an input gives, if they lie in the text."""
    if type(start) is not int or type(end) is not int:
        raise InputError("a span's start and end must be whole numbers")
    if not 0 <= start < end <= len(text):
        raise InputError(f"the span {start}-{end} is empty or outside the text of {len(text)} code points")
    return start, end


def given_mentions(text: str, spans: Iterable[tuple[object, object, str | None]]) -> tuple[Mention, ...]:
    """Return the mentions that an input marks by start, end and entity, in the order of the text."""
    checked = [(*checked_span(text, start, end), iri) for start, end, iri in spans]
    if sum(end - start for start, end, _ in checked) > _MOST_OVERLAP * len(text):
        raise LimitError(f"the spans cover the text more than {_MOST_OVERLAP} times over")
    checked.sort(key=lambda span: span[:2])
    return tuple(
        Mention(start, end, text[start:end], None if iri and iri.startswith(NIL_NAMESPACE) else iri)
        for start, end, iri in checked
    )


def split_list(values: Iterable[str]) -> tuple[str, ...]:
    """Return the items of an option that may be repeated, and may list several with commas."""
    return tuple(item.strip() for value in values for item in value.split(",") if item.strip())

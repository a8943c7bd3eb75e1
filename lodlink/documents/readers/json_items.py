"""Cut JSON in any layout into its objects, or an array into its items, without holding the whole file."""

import io
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from lodlink.core.errors import InputError, LimitError
from lodlink.documents.records import ReadOptions, too_large

_CHUNK_CHARS = 1 << 16
_LONGEST_TOKEN = 20
_SPACE = re.compile(r"\s*")
# An X archive assigns its array to a variable.
_ASSIGNMENT = re.compile(r"window\.[\w.]+\s*=")
_DECODER = json.JSONDecoder(parse_int=str)


def split_json(stream: BinaryIO, options: ReadOptions) -> Iterator[tuple[int, str]]:
    """Yield the line and the source of each value."""
    window = _Window(stream, options)
    window.next_character()
    window.skip(_ASSIGNMENT)
    while opening := window.next_character():
        if opening != "[":
            yield window.take_value()
            continue
        window.advance(1)
        while window.next_character() != "]":
            yield window.take_value()
            if window.next_character() == ",":
                window.advance(1)
            elif window.next_character() != "]":
                raise InputError(f"not valid JSON at line {window.line}: the array needs a comma or a ]")
        window.advance(1)


class _Window:
    def __init__(self, stream: BinaryIO, options: ReadOptions) -> None:
        # Bytes that are not UTF-8 spoil their own item only.
        self._file = io.TextIOWrapper(stream, "utf-8", "surrogateescape")
        self._options = options
        self._text, self._position = "", 0
        self.line = 1

    def advance(self, count: int) -> None:
        self.line += self._text.count("\n", self._position, self._position + count)
        self._position += count

    def skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self._text, self._position):
            self.advance(len(match[0]))

    def next_character(self) -> str:
        """Return what follows any white space, or nothing at the end."""
        self.skip(_SPACE)
        while self._position == len(self._text) and self._widen():
            self.skip(_SPACE)
        return self._text[self._position : self._position + 1]

    def take_value(self) -> tuple[int, str]:
        while True:
            try:
                _, end = _DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise LimitError(f"the JSON at line {self.line} is nested too deeply") from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if is_cut and self._widen():
                    continue
                self.advance(error.pos - self._position)
                raise InputError(
                    f"not valid JSON at line {self.line}: {error.msg.removesuffix(' at')}"
                ) from None
            value = self.line, self._text[self._position : end]
            self.advance(end - self._position)
            return value

    def _widen(self) -> bool:
        unread = self._text[self._position :]
        if len(unread) > self._options.max_record_bytes:
            raise too_large(self._options)
        more = self._file.read(max(_CHUNK_CHARS, len(unread)))
        if more:
            self._text, self._position = unread + more, 0
        return bool(more)

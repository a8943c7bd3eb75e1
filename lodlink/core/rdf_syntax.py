"""Parse untrusted RDF. What would crash the parser or exhaust memory is refused before it gets there."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, BinaryIO
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from lodlink.core.errors import InputError, LimitError

MAX_DEPTH = 100
MAX_ENTITY_CHARS = 4096
MAX_ENTITIES = 1000
BOM = b"\xef\xbb\xbf"
_CHUNK_BYTES = 4 << 20

# Brackets inside these tokens do not nest. The group is a long string that the chunk's end cut off.
_TURTLE_OPAQUE = re.compile(
    rb"""(?<!<)<[^<>\s]*+>|\#[^\r\n]*+|\\.
    |"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}|("{3}|'{3}).*+
    |"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
_JSON_STRING = re.compile(rb'"(?:[^"\\\n]++|\\.)*+"?')
_STEPS = {b"<<": 1, b">>": -1, b"[": 1, b"{": 1, b"]": -1, b"}": -1}


def parse_rdf(data: bytes | BinaryIO, format: RdfFormat, base_iri: str | None = None) -> Iterator[Quad]:
    """Yield the quads of a document. Raises `InputError` or `LimitError`, and never fetches anything."""
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    return parse_pieces(chunks(stream), format, base_iri)


def parse_pieces(pieces: Iterator[bytes], format: RdfFormat, base_iri: str | None = None) -> Iterator[Quad]:
    """Like `parse_rdf`, for a document in pieces that end where lines end."""
    check: Callable[[bytes], None]
    if format == RdfFormat.RDF_XML:
        check = _XmlCheck()
    elif format.file_extension == "jsonld":
        check, pieces = _JsonCheck(), iter([b"".join(pieces)])
    else:
        check = _TurtleCheck()
    name = "Turtle or TriG" if format == RdfFormat.TRIG else format.name
    try:
        yield from parse(_Checked(pieces, check), format, base_iri=base_iri)  # type: ignore[arg-type]
    except SyntaxError as error:
        raise InputError(f"Not valid {name}: {one_line(error.msg)}") from None
    except (ValueError, MemoryError, expat.ExpatError) as error:
        raise InputError(f"Not valid {name}: {one_line(str(error))}") from None


def chunks(stream: BinaryIO) -> Iterator[bytes]:
    """Read a stream in pieces that end where a line ends."""
    while chunk := stream.read(_CHUNK_BYTES):
        yield chunk if chunk.endswith(b"\n") else chunk + stream.readline()


def one_line(message: str) -> str:
    """Make a parser's message, which may quote the input, short and safe to print."""
    return "".join(char if char.isprintable() else " " for char in message[:300])


def check_triple_terms(lines: bytes) -> None:
    """Refuse N-Triples or N-Quads whose triple terms nest too deeply."""
    if lines.count(b"<<") > MAX_DEPTH:
        _TurtleCheck()(lines)


class _Checked(io.RawIOBase):
    """A stream that shows whole lines to a check before it hands them on."""

    def __init__(self, pieces: Iterator[bytes], check: Callable[[bytes], None]) -> None:
        self._pieces = pieces
        self._check = check
        self._ready = io.BytesIO()
        self._prefix = BOM

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ready.readinto(buffer):
            return count
        chunk = next(self._pieces, b"").removeprefix(self._prefix)
        self._prefix = b""
        self._check(chunk)
        self._ready = io.BytesIO(chunk)
        return self._ready.readinto(buffer)


def _deepen(depth: int, brackets: list[bytes]) -> int:
    depths = list(accumulate(map(_STEPS.__getitem__, brackets), initial=depth))
    if max(depths) > MAX_DEPTH:
        raise LimitError(f"The RDF is nested more than {MAX_DEPTH} levels deep")
    return max(depths[-1], 0)


class _TurtleCheck:
    """Only triple terms make the Turtle family's parser recurse."""

    def __init__(self) -> None:
        self._depth = 0
        self._open_quote = b""

    def __call__(self, chunk: bytes) -> None:
        chunk = self._open_quote + chunk
        if self._depth or b"<<" in chunk or b'"""' in chunk or b"'''" in chunk:
            parts = _TURTLE_OPAQUE.split(chunk)
            self._open_quote = (parts[-2] or b"") if len(parts) > 1 else b""
            self._depth = _deepen(self._depth, re.findall(rb"<<|>>", b" ".join(parts[::2])))


class _JsonCheck:
    """Both nesting and terms that are defined by way of other terms make the JSON-LD parser recurse."""

    def __call__(self, document: bytes) -> None:
        if document:
            _deepen(0, re.findall(rb"[][{}]", _JSON_STRING.sub(b"", document)))
            json.loads(document, object_pairs_hook=self._check_terms, parse_int=float)

    @staticmethod
    def _check_terms(pairs: list[tuple[str, Any]]) -> tuple[str, ...]:
        """Check an object as if it were a context, and return the texts that it holds."""
        if len(pairs) > MAX_DEPTH:
            uses: dict[str, set[str]] = {}
            for term, value in pairs:
                texts = [term, *(value if isinstance(value, tuple) else [str(value)])]
                uses.setdefault(term, set()).update(texts, (text.partition(":")[0] for text in texts))
                uses[term].discard(term)
            for _ in range(MAX_DEPTH):
                uses = {term: used for term, used in uses.items() if not uses.keys().isdisjoint(used)}
            if uses:
                raise LimitError(f"JSON-LD terms are defined through more than {MAX_DEPTH} others")
        return tuple(value for _, value in pairs if isinstance(value, str))


class _XmlCheck:
    """Expat reads ahead of Oxigraph, which would expand entities without bound and accept a cut-off file."""

    def __init__(self) -> None:
        self._depth = 0
        self._entity_sizes: dict[str, int] = {}
        self._parser = expat.ParserCreate()
        self._parser.EntityDeclHandler = self._declare
        self._parser.StartElementHandler = self._enter
        self._parser.EndElementHandler = self._leave
        self._parser.StartDoctypeDeclHandler = self._note_doctype
        self._has_doctype = self._finished = False
        self._entity_words = 0

    def __call__(self, chunk: bytes) -> None:
        if not self._finished:
            self._finished = not chunk
            self._parser.Parse(chunk, self._finished)
            self._entity_words += chunk.count(b"!ENTITY")
            # Oxigraph also acts on declarations that are repeated or commented out, which Expat passes over.
            if self._has_doctype and self._entity_words != len(self._entity_sizes):
                raise InputError("The XML has a repeated or commented-out ENTITY declaration: remove it")

    def _note_doctype(self, *_: object) -> None:
        self._has_doctype = True

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None or is_parameter:
            raise InputError(f"The XML declares the external or parameter entity {name}, which is not read")
        size = len(value) + sum(self._entity_sizes.get(used, 0) for used in re.findall("&([^&;]+);", value))
        self._entity_sizes[name] = size
        if size > MAX_ENTITY_CHARS or len(self._entity_sizes) > MAX_ENTITIES:
            raise LimitError(f"XML may declare {MAX_ENTITIES} entities of {MAX_ENTITY_CHARS} characters each")

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(f"The XML is nested more than {MAX_DEPTH} levels deep")

    def _leave(self, name: str) -> None:
        self._depth -= 1

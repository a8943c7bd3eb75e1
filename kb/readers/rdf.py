"""RDF files: dumps of a statement a line, whose bad lines are skipped, and documents in any syntax."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pyoxigraph import BlankNode, DefaultGraph, Literal, Quad, RdfFormat, Triple, parse

from kb.lines import Lines, to_blocks, to_lines, to_quads
from kb.readers.file import InputFile
from kb.readers.surface_forms import Entries, in_blocks
from kb.readers.tally import Tally
from kb.syntax import BOM, check_triple_terms, parse_rdf
from lodcore.errors import InputError, LimitError
from ontology.vocab import BASE, DBO

ANCHOR_TEXT = f"<{DBO}wikiPageWikiLinkText>".encode()

_NODE = rb"(?:<[^ ]*>|_:\S+)"
_STATEMENT = re.compile(rb"\s*" + _NODE + rb'\s*<[^ ]*>\s*[<"_].*\.\s*(?:#.*)?')
_TURTLE_START = re.compile(
    rb"\s*(?:@prefix|@base|@version|(?i:prefix\s+\S*:\s*<|base\s*<|version\s+\"|graph\s+[<_])|<[^ <>]*>\s|_:|<<)"
    rb"|\s*\[\s*(?:\]\s*)?(?:<|a\s)|\s*\{\s*<"
)
_XML_START = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|[\w.:-]+\s[^<>]*xmlns)")
_LINE_EXTENSIONS = {"nt", "nq", "tql", "ntriples", "nquads"}
_BY_EXTENSION = {"ttl": RdfFormat.TRIG, "trig": RdfFormat.TRIG, "n3": RdfFormat.TRIG}
_BY_EXTENSION |= {"rdf": RdfFormat.RDF_XML, "owl": RdfFormat.RDF_XML, "jsonld": RdfFormat.JSON_LD}
_BY_EXTENSION |= dict.fromkeys(_LINE_EXTENSIONS, RdfFormat.N_QUADS)
# In DBpedia's .tql files the graph is the Wikipedia revision that a triple came from.
_REVISION = re.compile(
    rb'^(\S+ \S+ (?:<[^ ]+>|".*"\S*)) <https?://[a-z-]+\.(?:wikipedia|wikidata|wikimedia)\.org/[^ ]*> \.$',
    re.M,
)
_ENDS_IN_GRAPH = re.compile(rb'\S+ \S+ (?:[^ "]+|".*"[^ "]*|<<\(.*\)>>) [^ "]*[^ ">]>? \.')
_PARSER_PLACE = re.compile(r"^Parser error .*?: ")


class NotADumpError(Exception):
    """A file that began with a statement a line turns out to be Turtle."""


def syntax_by_content(file: InputFile) -> RdfFormat | None:
    """Return the syntax that a file begins in. N-Quads stands for every dump, and TriG for Turtle too."""
    head = file.head.removeprefix(BOM).lstrip()
    lines = [line for line in file.head_lines if not line.lstrip().startswith(b"#")]
    if _XML_START.match(head):
        return RdfFormat.RDF_XML if b"22-rdf-syntax-ns#" in head and b"<html" not in head.lower() else None
    if head.startswith((b"{", b"[")) and re.search(rb'"@(?:context|id|graph)"', head):
        return RdfFormat.JSON_LD
    if lines and 2 * sum(bool(_STATEMENT.fullmatch(line)) for line in lines[:200]) >= len(lines[:200]):
        return RdfFormat.N_QUADS
    if lines and _TURTLE_START.match(lines[0] + b"\n"):
        return (
            RdfFormat.N_QUADS
            if file.extension in _LINE_EXTENSIONS and b"@prefix" not in head
            else RdfFormat.TRIG
        )
    return None


def syntax_by_name(file: InputFile) -> RdfFormat | None:
    """Return the syntax that a file's name promises."""
    return _BY_EXTENSION.get(file.extension)


def read_statements(file: InputFile, syntax: RdfFormat) -> Iterator[Lines]:
    """Yield a file's statements as they stand."""
    if syntax == RdfFormat.N_QUADS:
        try:
            yield from _read_dump(file)
            return
        except NotADumpError:
            syntax = RdfFormat.TRIG
    try:
        with file.open() as stream:
            if syntax == RdfFormat.TRIG and file.extension != "trig" and b"{" not in file.head:
                name = "Turtle"
            else:
                name = syntax.name
            quads = parse_rdf(stream, syntax, file.path.resolve().as_uri())
            yield from to_blocks(_numbered_blank_nodes(quads, file.digest))
    except (InputError, LimitError) as error:
        message = str(error).replace("valid TriG", f"valid {name}")
        raise type(error)(message if str(file.path) in message else f"{file.path}: {message}") from None


def read_rdf(blocks: Iterable[Lines], scratch: Path) -> Iterator[Lines]:
    """Yield what statements give the store: graphs are merged, and anchor texts become counts."""
    anchors = Tally(scratch)
    for lines in blocks:
        text = b"\n".join(lines)
        if ANCHOR_TEXT in text:
            anchors.count(filter(None, map(_anchor_key, lines)))
            lines = [line for line in lines if not _anchor_key(line)]
        yield lines
    yield from _anchor_counts(anchors)


def merge_graphs(lines: Lines) -> Lines:
    """Add each named graph's triples to the default graph. Our own graphs, which may be private, stay apart."""
    named = [quad for quad in to_quads(lines) if not isinstance(quad.graph_name, DefaultGraph)]
    return lines + to_lines(quad.triple for quad in named if not str(quad.graph_name).startswith(f"<{BASE}"))


def _read_dump(file: InputFile) -> Iterator[Lines]:
    any_good = False
    for first, chunk in file.numbered_chunks():
        try:
            check_triple_terms(chunk)
        except LimitError as error:
            raise LimitError(f"{file.path}: {error}") from None
        lines = _parse_skipping(file, first, chunk)
        any_good = any_good or bool(lines)
        yield lines
    if file.bad_line_count and not any_good:
        raise InputError(f"{file.path} has no valid line of N-Triples or N-Quads")


def _parse_skipping(file: InputFile, first: int, chunk: bytes) -> Lines:
    """Parse lines, and narrow any failure down to the lines that cause it."""
    lines: Lines = []
    pieces = [(first, chunk)]
    while pieces:
        number, piece = pieces.pop()
        try:
            lines += _parse_lines(piece, file.digest)
        except (SyntaxError, MemoryError) as error:
            rows = piece.rstrip(b"\n").split(b"\n")
            if len(rows) > 1:
                step = -(-len(rows) // 32)
                starts = reversed(range(0, len(rows), step))
                pieces += [(number + start, b"\n".join(rows[start : start + step])) for start in starts]
                continue
            if not file.bad_line_count and file.extension not in _LINE_EXTENSIONS:
                _check_not_turtle(piece, [rest for _, rest in reversed(pieces)])
            file.skip(number, _PARSER_PLACE.sub("", str(error.args[0])))
    return lines


def _check_not_turtle(line: bytes, following: list[bytes]) -> None:
    """Raise if the first line that is not N-Quads is Turtle, even with a mistake further on."""
    if re.match(rb"(?i)\s*@?(?:prefix|base)\s", line):
        raise NotADumpError
    try:
        for _ in parse(b"\n".join([line, *following]), RdfFormat.TRIG, base_iri=BASE):
            pass
    except (SyntaxError, MemoryError) as error:
        # A line that is cut short shows as a mistake in the next one.
        if (getattr(error, "lineno", None) or 0) <= 2 and not line.rstrip().endswith((b";", b"[", b"{")):
            return
    raise NotADumpError


def _parse_lines(text: bytes, digest: str) -> Lines:
    try:
        return to_lines(_labelled(parse(text, RdfFormat.N_TRIPLES), text, digest))
    except SyntaxError:
        lines = to_lines(_labelled(parse(text, RdfFormat.N_QUADS), text, digest))
    lines = _REVISION.sub(rb"\1 .", b"\n".join(lines)).split(b"\n")
    return merge_graphs(lines)


def _labelled(quads: Iterable[Quad], text: bytes, digest: str) -> Iterable[Quad]:
    if not re.search(rb'(?:^|[\s>"(])_:', text) if b"_:" in text else True:
        return quads
    return _relabelled(quads, lambda node: BlankNode(f"b{digest[:16]}x{node.value}"))


def _numbered_blank_nodes(quads: Iterable[Quad], digest: str) -> Iterator[Quad]:
    """Label blank nodes by the file's content and their order, which a second reading repeats."""
    numbers: dict[str, int] = {}

    def label(node: BlankNode) -> BlankNode:
        return BlankNode(f"b{digest[:16]}n{numbers.setdefault(node.value, len(numbers))}")

    for quad in _relabelled(quads, label):
        yield quad
        graph = quad.graph_name
        if not isinstance(graph, DefaultGraph) and not graph.value.startswith(BASE):
            yield Quad(*quad.triple)


def _relabelled(quads: Iterable[Quad], label: Callable[[BlankNode], BlankNode]) -> Iterator[Quad]:
    def term(old):  # type: ignore[no-untyped-def]
        if isinstance(old, Triple):
            return Triple(*map(term, old))
        return label(old) if isinstance(old, BlankNode) else old

    for quad in quads:
        yield Quad(*map(term, quad)) if "_:" in str(quad) else quad


def _anchor_key(line: bytes) -> bytes | None:
    """Return an anchor text and its target, to be counted."""
    target, predicate, rest = line.split(b" ", 2)
    if predicate == ANCHOR_TEXT and target.startswith(b"<") and rest.startswith(b'"') and rest[-3] != 62:
        text, _, language = rest[:-2].rpartition(b'"')
        return b"%b\t%b\t%b" % (language or b"@en", text, target)
    return None


def _anchor_counts(anchors: Tally) -> Iterator[Lines]:
    from itertools import groupby

    rows = ((key.decode().split("\t"), count) for key, count in anchors.totals())
    for tag, group in groupby(rows, lambda row: row[0][0]):
        pairs = ((_unescape(text), target[1:-1], count) for (_, text, target), count in group)
        yield from in_blocks(Entries(tag[1:]).senses(pair for pair in pairs if pair[0].strip()))


def _unescape(opened_literal: str) -> str:
    if "\\" not in opened_literal:
        return opened_literal[1:]
    literal = next(to_quads([f'<a:> <a:> {opened_literal}" .'.encode()])).object
    return literal.value if isinstance(literal, Literal) else ""

"""RDF files: dumps of a statement a line, whose bad lines are skipped, and documents in any syntax."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from pyoxigraph import BlankNode, DefaultGraph, Quad, RdfFormat, Triple, parse

from lodlink.core.errors import InputError, LimitError
from lodlink.core.rdf_syntax import BOM, check_triple_terms, parse_pieces
from lodlink.kb.loading.lines import Lines, split_blank_nodes, to_blocks, to_lines, to_quads
from lodlink.kb.loading.readers.file import InputFile
from lodlink.ontology.vocab import BASE

# As a syntax, N-Quads here stands for N-Triples too, and TriG for Turtle.
DUMP, TURTLE = RdfFormat.N_QUADS, RdfFormat.TRIG
_BY_EXTENSION = {
    **dict.fromkeys(("nt", "nq", "tql", "ntriples", "nquads"), DUMP),
    **dict.fromkeys(("ttl", "trig", "n3"), TURTLE),
    **dict.fromkeys(("rdf", "owl"), RdfFormat.RDF_XML),
    "jsonld": RdfFormat.JSON_LD,
}
_STATEMENT = re.compile(rb'\s*+(?:<[^>]*+>|_:\S++)\s*+<[^>]*+>\s*+[<"_].*\.\s*+(?:#|$)')
_DIRECTIVE = re.compile(rb"(?i)\s*@?(?:prefix\s+\S*:\s*<|base\s*<|version\s+[\"'])")
_TURTLE_START = re.compile(rb"(?i)\s*(?:<[^ <>]*>\s|_:|<<|graph\s+[<_]|\[\s*(?:\]\s*)?(?:<|a\s)|\{\s*<)")
_XML_START = re.compile(rb"<(?:\?xml|!--|!DOCTYPE|[\w.:-]+\s[^<>]*xmlns)")
# In DBpedia's .tql files the graph is only the Wikipedia revision that a triple came from.
_REVISION = re.compile(rb"<https?://[a-z.-]+\.wiki(?:pedia|media|data)\.org/wiki/[^ \"]*>")
_PARSER_PLACE = re.compile(r"^Parser error .*?: ")
_PIECES = 32
_HEAD_LINES = 200


class _NotADumpError(Exception):
    """A file that began with a statement a line turns out to be Turtle."""


def syntax_by_content(file: InputFile) -> RdfFormat | None:
    """Return the syntax that a file begins in."""
    head = file.head.removeprefix(BOM).lstrip()
    lines = [line for line in file.head_lines if not line.lstrip().startswith(b"#")][:_HEAD_LINES]
    if _XML_START.match(head):
        return RdfFormat.RDF_XML if b"22-rdf-syntax-ns#" in head else None
    if head.startswith((b"{", b"[")) and re.search(rb'"@(?:context|id|graph)"', head):
        return RdfFormat.JSON_LD
    if lines and _DIRECTIVE.match(lines[0]):
        return TURTLE
    if lines and 2 * sum(bool(_STATEMENT.match(line)) for line in lines) >= len(lines):
        return DUMP
    if _TURTLE_START.match(b"\n".join(lines)):
        return DUMP if syntax_by_name(file) == DUMP else TURTLE
    return None


def syntax_by_name(file: InputFile) -> RdfFormat | None:
    """Return the syntax that a file's name promises."""
    return _BY_EXTENSION.get(file.extension)


def read_rdf(file: InputFile, syntax: RdfFormat) -> Iterator[Lines]:
    """Yield a file's statements, with its named graphs merged into the default graph as well."""
    chunks = file.numbered_chunks()
    if syntax == DUMP:
        blocks = _read_dump(file, chunks)
    else:
        blocks = _read_document(file, syntax, (chunk for _, chunk in chunks))
    try:
        for lines in blocks:
            yield _merge_graphs(_own_blank_nodes(lines, f"b{file.digest[:16]}"))
    except (InputError, LimitError) as error:
        if str(error).startswith(str(file.path)):
            raise
        raise type(error)(f"{file.path}: {error}") from None


def _read_document(file: InputFile, syntax: RdfFormat, pieces: Iterator[bytes]) -> Iterator[Lines]:
    return to_blocks(parse_pieces(pieces, syntax, file.path.resolve().as_uri()))


def _read_dump(file: InputFile, chunks: Iterator[tuple[int, bytes]]) -> Iterator[Lines]:
    any_good = False
    for first, chunk in chunks:
        check_triple_terms(chunk)
        try:
            lines = _parse_skipping(file, first, chunk)
        except _NotADumpError:
            # Empty lines stand for those already read, so that an error names the right line.
            blank = chain(repeat(b"\n" * 1000, (first - 1) // 1000), [b"\n" * ((first - 1) % 1000) + chunk])
            yield from _read_document(file, TURTLE, chain(blank, (rest for _, rest in chunks)))
            return
        any_good = any_good or bool(lines)
        yield lines
    if file.bad_line_count and not any_good:
        raise InputError("it has no valid line of N-Triples or N-Quads")


def _parse_skipping(file: InputFile, first: int, chunk: bytes) -> Lines:
    """Parse lines, and narrow any failure down to the lines that cause it."""
    lines: Lines = []
    bad: list[tuple[int, str]] = []
    pieces = [(first, chunk)]
    while pieces:
        number, piece = pieces.pop()
        try:
            lines += to_lines(parse(piece, DUMP))
        except (SyntaxError, MemoryError) as error:
            rows = piece.splitlines()
            if len(rows) > 1:
                step = -(-len(rows) // _PIECES)
                starts = reversed(range(0, len(rows), step))
                pieces += [(number + start, b"\n".join(rows[start : start + step])) for start in starts]
            elif _is_turtle(file, number, rows[0], None if bad else [rest for _, rest in reversed(pieces)]):
                raise _NotADumpError from None
            else:
                bad.append((number, _PARSER_PLACE.sub("", str(error.args[0]))))
    for number, reason in bad:
        file.skip(number, reason)
    return lines


def _is_turtle(file: InputFile, number: int, line: bytes, following: list[bytes] | None) -> bool:
    """Tell whether a line that is not N-Quads is Turtle. Of a chunk's bad lines, the first is tried."""
    if _DIRECTIVE.match(line):
        return True
    if following is None or file.bad_line_count or syntax_by_name(file) == DUMP:
        return False
    rest = [row for piece in following for row in piece.splitlines() if row.strip()[:1] not in (b"", b"#")]
    mistake = _first_mistake(b"\n".join([line, *rest]), TURTLE, base_iri=BASE)
    if _first_mistake(line, DUMP, lenient=True) is None:
        # Only an IRI is at fault. Turtle allows relative ones, but deep in a dump they are broken links.
        return mistake is None and number <= _HEAD_LINES
    # A line that is cut short shows as a mistake in the next one.
    goes_on = not rest and re.search(rb'(?:[>"\s][;,]|\s[\[{]|""".*)\s*$', line)
    return mistake is None or mistake > 2 or bool(goes_on)


def _first_mistake(text: bytes, syntax: RdfFormat, **options: Any) -> int | None:
    """Return the number of the first line that does not parse."""
    try:
        for _ in parse(text, syntax, **options):
            pass
    except (SyntaxError, MemoryError) as error:
        return getattr(error, "lineno", None) or 1
    return None


def _own_blank_nodes(lines: Lines, prefix: str) -> Lines:
    """Keep a file's blank nodes apart from those of every other file."""

    def relabel(term: Any) -> Any:
        if isinstance(term, Triple):
            return Triple(*map(relabel, term))
        return BlankNode(prefix + term.value) if isinstance(term, BlankNode) else term

    plain, with_nodes = split_blank_nodes(lines)
    return plain + to_lines(Quad(*map(relabel, quad)) for quad in to_quads(with_nodes))


def _merge_graphs(lines: Lines) -> Lines:
    """Add named graphs' triples to the default graph. Our own graphs, which may be private, stay apart."""
    # Counted from its last quote, if it has one, a plain triple has one space or three.
    spaces = {line.count(b" ", line.rfind(b'"') + 1) for line in lines}
    if spaces <= {1, 3} and b"<<(" not in b"".join(lines):
        return lines
    merged, others = [], []
    for line in lines:
        triple, _, graph = line[:-2].rpartition(b" ")
        if _REVISION.fullmatch(graph) and triple.count(b" ") > 1:
            merged.append(triple + b" .")
        else:
            others.append(line)
    named = (quad for quad in to_quads(others) if not isinstance(quad.graph_name, DefaultGraph))
    public = (quad.triple for quad in named if not str(quad.graph_name).startswith(f"<{BASE}"))
    return merged + others + to_lines(public)

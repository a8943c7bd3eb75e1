"""Statements as N-Quads lines, spelt as the store writes them, so that they can be compared as bytes."""

from collections.abc import Iterable, Iterator
from itertools import compress, islice
from typing import Any, BinaryIO, TypeVar

import numpy as np
import numpy.typing as npt
from pyoxigraph import Quad, RdfFormat, Store, parse, serialize
from xxhash import xxh3_64_intdigest

from lodlink.core.rdf_syntax import chunks
from lodlink.ontology.vocab import DBO

Lines = list[bytes]
"""Lines without their line ends."""
Hashes = npt.NDArray[np.uint64]
Mask = npt.NDArray[np.bool_]

HASH = np.dtype("<u8")
BLOCK_LINES = 20_000
ANCHOR_TEXT = f"<{DBO}wikiPageWikiLinkText>".encode()
"""The predicate of DBpedia's dump of link texts."""
_Item = TypeVar("_Item")


def batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Gather rows or statements into lists of a block's size."""
    remaining = iter(items)
    while batch := list(islice(remaining, BLOCK_LINES)):
        yield batch


def to_lines(statements: Iterable[Any]) -> Lines:
    """Spell triples or quads as the store would."""
    text = serialize(statements, format=RdfFormat.N_QUADS) or b""
    lines = text.split(b"\n")[:-1]
    if b'"^^<' not in text:
        return lines
    # The store keeps values, not spellings: "01"^^xsd:int and "1"^^xsd:integer are one term to it.
    values = Store()
    values.extend(to_quads([line for line in lines if b'"^^<' in line]))
    respelt = values.dump(format=RdfFormat.N_QUADS) or b""
    return [line for line in lines if b'"^^<' not in line] + respelt.split(b"\n")[:-1]


def to_blocks(statements: Iterable[Any]) -> Iterator[Lines]:
    """Spell any number of statements, a block at a time."""
    return map(to_lines, batches(statements))


def read_blocks(stream: BinaryIO) -> Iterator[Lines]:
    """Read back what `join` gave, a block at a time."""
    return (chunk.split(b"\n")[:-1] for chunk in chunks(stream))


def to_quads(lines: Lines) -> Iterator[Quad]:
    """Read back lines that are known to be valid. Blank nodes keep their labels."""
    return parse(join(lines), RdfFormat.N_QUADS, lenient=True)


def split_blank_nodes(lines: Lines) -> tuple[Lines, Lines]:
    """Return the lines that have no blank node, and those that may have one."""
    if b"_:" not in b"".join(lines):
        return lines, []
    suspect = np.array([line.startswith(b"_:") or b" _:" in line for line in lines], bool)
    return select(lines, ~suspect), select(lines, suspect)


def join(lines: Lines) -> bytes:
    """Return lines as the content of a file."""
    return b"\n".join([*lines, b""])


def hashes_of(lines: Lines) -> Hashes:
    """Return a hash of each line."""
    return np.fromiter(map(xxh3_64_intdigest, lines), HASH, len(lines))


def select(lines: Lines, mask: Mask) -> Lines:
    """Return the lines at which a mask is true."""
    return lines if mask.all() else list(compress(lines, mask.tolist()))


def find_in(tables: Iterable[Hashes], hashes: Hashes) -> Mask:
    """Tell which hashes are in any of some sorted tables."""
    # Probes in order walk each table once, where probes at random would miss the cache.
    order = np.argsort(hashes)
    probes = hashes[order]
    found = np.zeros(len(hashes), bool)
    for table in tables:
        if len(table) and len(probes):
            hits = table.take(table.searchsorted(probes), mode="clip") == probes
            found[order[hits]] = True
            order, probes = order[~hits], probes[~hits]
    return found

"""Write a knowledge base as one N-Quads file, and restore it. Comments say which source gave what."""

import io
import json
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np
from pyoxigraph import DefaultGraph, NamedNode, RdfFormat, parse
from xopen import xopen
from xxhash import xxh3_128_hexdigest

from lodlink.core.errors import InputError, NotAcceptableError
from lodlink.core.files import COMPRESSED, replacing
from lodlink.core.rdf_syntax import check_triple_terms, one_line
from lodlink.kb.kept.graphs import ALL_DOCUMENTS, PUBLISHED_DOCUMENTS
from lodlink.kb.loading.lines import Lines, Mask, find_in, hashes_of, join, select, to_lines
from lodlink.kb.loading.readers.file import InputFile, extension_of
from lodlink.kb.loading.snapshot import Snapshot
from lodlink.kb.loading.sources import Change, read_claims
from lodlink.kb.store.catalogue import Source, records_folder
from lodlink.kb.store.generation import Generation
from lodlink.ontology.vocab import PREFIXES

HEADER = b"# lodlink export, format "
_FORMAT = b"1"
_SOURCE, _GRAPH, _DIRECT, _END = b"# source ", b"# graph ", b"# written directly", b"# end of export"
_MARK = re.compile(rb"^(#[^\r\n]*)", re.MULTILINE)
_IN_DOCUMENT_GRAPH = tuple(f" {graph} .".encode() for graph in (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS))
_SINK_BYTES = 8 << 20
_ONE_GRAPH = {"nt": RdfFormat.N_TRIPLES, "ttl": RdfFormat.TURTLE, "rdf": RdfFormat.RDF_XML}


def export(generation: Generation, output: IO[bytes]) -> None:
    """Write everything: every graph, and what each source gave."""
    catalogue = generation.catalogue
    folder = records_folder(generation.folder)
    snapshots = {source.digest: Snapshot(folder, source.digest) for source in catalogue.sources.values()}
    output.write(HEADER + _FORMAT + b"\n")
    present = _write_direct(generation, snapshots, output) if catalogue.edited else {}
    for source in catalogue.sources.values():
        snapshot = snapshots[source.digest]
        table, mask = snapshot.hashes(), present.get(source.digest)
        if mask is not None and not mask.all():
            # Updates have deleted some of it, so it no longer stands for its file's content.
            source = replace(source, digest=xxh3_128_hexdigest(table[mask].tobytes()))
        output.write(_SOURCE + json.dumps(vars(source)).encode() + b"\n")
        for lines in snapshot.blocks():
            kept = lines if mask is None else select(lines, mask[table.searchsorted(hashes_of(lines))])
            output.write(join(kept))
    output.write(_END + b"\n")


def is_partial(path: Path) -> bool:
    """Tell whether a file's name asks for a syntax that holds the default graph alone."""
    return extension_of(path) in _ONE_GRAPH


def export_file(generation: Generation, path: Path) -> None:
    """Write a file that appears whole or not at all, compressed as its name says, for its owner alone."""
    if (extension := extension_of(path)) in ("jsonld", "json", "xml", "n3", "trig", "csv", "zip"):
        raise NotAcceptableError(f"Cannot export as .{extension}: use .nq for everything, or .nt, .ttl, .rdf")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: leave it out to write to standard output")
    suffix = path.suffix.lower()
    compression: Any = suffix[1:].replace("bzip2", "bz2") if suffix in COMPRESSED else None
    with replacing(path, private=True) as draft, xopen(draft, "wb", threads=0, format=compression) as output:
        if is_partial(path):
            generation.store.dump(output, _ONE_GRAPH[extension], from_graph=DefaultGraph(), prefixes=PREFIXES)
        else:
            export(generation, output)


def _write_direct(
    generation: Generation, snapshots: dict[str, Snapshot], output: IO[bytes]
) -> dict[str, Mask]:
    """Write what belongs to no source, and return which of each snapshot's hashes are still in the store."""
    tables = {digest: snapshot.hashes() for digest, snapshot in snapshots.items() if len(snapshot.hashes())}
    present = {digest: np.zeros(len(table), bool) for digest, table in tables.items()}
    claims = read_claims(generation.folder)

    def sort_out(lines: Lines) -> None:
        hashes = hashes_of(lines)
        order = np.argsort(hashes)
        probes = hashes[order]
        given = np.zeros(len(lines), bool)
        for digest, table in tables.items():
            places = table.searchsorted(probes).clip(max=len(table) - 1)
            found = table[places] == probes
            present[digest][places[found]] = True
            given[order[found]] = True
        output.write(join(select(lines, ~given | find_in([claims], hashes))))

    store = generation.store
    for graph in store.named_graphs():
        if isinstance(graph, NamedNode) and not any(store.quads_for_pattern(None, None, None, graph)):
            output.write(_GRAPH + graph.value.encode() + b"\n")
    output.write(_DIRECT + b"\n")
    sink = _LineSink(sort_out)
    store.dump(sink, RdfFormat.N_QUADS)  # type: ignore[arg-type]
    sink.drain()
    return present


class _LineSink(io.RawIOBase):
    """Hands what is written to it on, in blocks of whole lines."""

    def __init__(self, take: Callable[[Lines], None]) -> None:
        self._take = take
        self._pending = bytearray()

    def write(self, data: Any) -> int:
        self._pending += data
        if len(self._pending) >= _SINK_BYTES:
            self.drain()
        return len(data)

    def drain(self) -> None:
        *lines, rest = bytes(self._pending).split(b"\n")
        self._pending = bytearray(rest)
        self._take(lines)


def restore(file: InputFile, change: Change, kept: Container[str], watch: Callable[[], None]) -> list[Source]:
    """Add what an export holds, and return its sources. A damaged export is refused as a whole.

    The documents whose IRIs are `kept` stay as they are: two versions would mix, or one be published again.
    """
    if file.head_lines[0].strip() != HEADER + _FORMAT:
        raise InputError(f"{file.path} was exported by a later release: upgrade lodlink")
    sources, mark = [], b""
    for mark, pieces in groupby(_sections(file, watch), lambda piece: piece[0]):
        blocks = (_parse(file, text) for _, text in pieces)
        try:
            if mark.startswith(_SOURCE):
                sources.append(change.put(_source(mark), blocks))
                continue
            if mark.startswith(_GRAPH):
                change.put_graph(NamedNode(mark.removeprefix(_GRAPH).decode()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{file.path} has a damaged comment line: {one_line(str(error))}") from None
        for lines in blocks:
            change.put_directly([line for line in lines if _document_of(line) not in kept])
    if mark != _END:
        raise InputError(f"{file.path} is truncated: an export ends with the line {_END.decode()!r}")
    return sources


def _document_of(line: bytes) -> str | None:
    if not line.endswith(_IN_DOCUMENT_GRAPH):
        return None
    return line[1:].partition(b">")[0].partition(b"#")[0].decode()


def _sections(file: InputFile, watch: Callable[[], None]) -> Iterator[tuple[bytes, bytes]]:
    """Yield pieces of N-Quads, each with the comment that it stands under."""
    mark = b""
    for _, chunk in file.numbered_chunks():
        watch()
        parts = _MARK.split(chunk) if chunk.startswith(b"#") or b"\n#" in chunk else [chunk]
        for position, part in enumerate(parts):
            if position % 2 == 0:
                yield mark, part
            elif part.startswith((_SOURCE, _GRAPH, _DIRECT, _END)):
                mark = part.rstrip()


def _parse(file: InputFile, text: bytes) -> Lines:
    check_triple_terms(text)
    try:
        return to_lines(parse(text, RdfFormat.N_QUADS))
    except (SyntaxError, MemoryError) as error:
        reason = one_line(str(error.args[0]).partition(": ")[2])
        raise InputError(f"{file.path} is truncated or damaged: {reason}") from None


def _source(mark: bytes) -> Source:
    source = Source(**json.loads(mark.removeprefix(_SOURCE)))
    # The digest becomes a file's name.
    if not re.fullmatch("[0-9a-f]{16,64}", source.digest):
        raise ValueError(f"{source.digest!r} is not a digest")
    return Source(
        str(source.name), str(source.kind), source.digest, 0, int(source.bad_lines), str(source.loaded)
    )

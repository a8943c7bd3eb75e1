"""Write a knowledge base as one N-Quads file, in which comments say which source gave what."""

import io
import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from pyoxigraph import DefaultGraph, NamedNode, RdfFormat
from xopen import xopen
from xxhash import xxh3_128_hexdigest

from lodlink.core.errors import ConflictError, InputError, NotAcceptableError
from lodlink.core.files import COMPRESSED, replacing
from lodlink.kb.loading.export_format import DELETED, DIRECT, END, FORMAT, GRAPH, HEADER, SOURCE
from lodlink.kb.loading.lines import Hashes, Lines, Mask, find_in, hashes_of, join, select
from lodlink.kb.loading.readers.file import extension_of
from lodlink.kb.loading.snapshot import Snapshot, read_hashes
from lodlink.kb.loading.sources import read_claims
from lodlink.kb.store.catalogue import records_folder
from lodlink.kb.store.generation import Generation
from lodlink.kb.store.knowledge_base import POINTER
from lodlink.ontology.vocab import PREFIXES

_HASHES_A_LINE = 1000
_SINK_BYTES = 8 << 20
_ONE_GRAPH = {"nt": RdfFormat.N_TRIPLES, "ttl": RdfFormat.TURTLE, "rdf": RdfFormat.RDF_XML}


def export(generation: Generation, output: IO[bytes]) -> None:
    """Write everything: every graph, and what each source gave."""
    catalogue = generation.catalogue
    folder = records_folder(generation.folder)
    snapshots = {source.digest: Snapshot(folder, source.digest) for source in catalogue.sources.values()}
    output.write(HEADER + FORMAT + b"\n")
    present = _write_direct(generation, snapshots, output) if catalogue.edited else {}
    for source in catalogue.sources.values():
        snapshot = snapshots[source.digest]
        table, mask = snapshot.hashes(), present.get(source.digest)
        if mask is not None and not mask.all():
            # Updates have deleted some of it, so it no longer stands for its file's content.
            source = replace(source, digest=xxh3_128_hexdigest(table[mask].tobytes()))
        output.write(SOURCE + json.dumps(vars(source)).encode() + b"\n")
        for lines in snapshot.blocks():
            kept = lines if mask is None else select(lines, mask[table.searchsorted(hashes_of(lines))])
            output.write(join(kept))
        _write_deleted(read_hashes(snapshot.deleted_path), output)
        if mask is not None:
            _write_deleted(table[~mask], output)
    output.write(END + b"\n")


def is_partial(path: Path) -> bool:
    """Tell whether a file's name asks for a syntax that holds the default graph alone."""
    return extension_of(path) in _ONE_GRAPH


def export_file(generation: Generation, path: Path) -> None:
    """Write a file that appears whole or not at all, compressed as its name says, for its owner alone."""
    _refuse_own_files(generation, path)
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


def _refuse_own_files(generation: Generation, path: Path) -> None:
    """Refuse to write over a file that a knowledge base is made of, or that this one was loaded from."""
    target = path.resolve()
    for place in (target, *target.parents):
        if place.name in (POINTER, "generations", "token") and place.with_name(POINTER).exists():
            raise ConflictError(f"{path} is part of the knowledge base in {place.parent}: export elsewhere")
    files = (Path(name) for name in generation.catalogue.sources if Path(name).is_absolute())
    if target.exists() and any(os.path.exists(file) and target.samefile(file) for file in files):  # noqa: PTH110
        raise ConflictError(f"{path} is one of the knowledge base's sources: export to another file")


def _write_deleted(hashes: Hashes, output: IO[bytes]) -> None:
    """Note what updates deleted, so that it stays deleted when its file is loaded after a restore."""
    for start in range(0, len(hashes), _HASHES_A_LINE):
        output.write(DELETED + hashes[start : start + _HASHES_A_LINE].tobytes().hex().encode() + b"\n")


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
            output.write(GRAPH + graph.value.encode() + b"\n")
    output.write(DIRECT + b"\n")
    sink = _LineSink(sort_out)
    store.dump(sink, RdfFormat.N_QUADS)  # type: ignore[arg-type]
    sink.drain()
    return present


class _LineSink(io.RawIOBase):
    """A stream that passes what is written to a function, in blocks of whole lines."""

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

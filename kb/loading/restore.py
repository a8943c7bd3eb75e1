"""Load an export: restore it into an empty knowledge base, or merge it into one that is in use."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np
from pyoxigraph import NamedNode, RdfFormat, parse
from xxhash import xxh3_64_intdigest

from lodlink.core.errors import InputError
from lodlink.core.progress import FileMeter
from lodlink.core.rdf_syntax import check_triple_terms, one_line
from lodlink.core.wording import counted
from lodlink.kb.loading.export_format import DELETED, DIRECT, END, FORMAT, GRAPH, HEADER, SOURCE
from lodlink.kb.loading.exported_documents import DocumentMerge, in_collection
from lodlink.kb.loading.lines import HASH, Lines, to_lines
from lodlink.kb.loading.readers.file import InputFile
from lodlink.kb.loading.report import LoadReport
from lodlink.kb.loading.sources import Change
from lodlink.kb.store.catalogue import STARTER, Source

_COMMENT = re.compile(rb"^(#[^\r\n]*)", re.MULTILINE)
_notices = logging.getLogger("lodlink")


class Restore:
    """Puts one export into a change. A damaged export is refused as a whole.

    A backup is loaded to get things back, so it brings back what updates have deleted since it was made.
    Loaded a second time, it is an unchanged file like any other, and corrections made in between hold.
    """

    def __init__(
        self, file: InputFile, change: Change, report: LoadReport, *, replace: bool, collection: str | None
    ) -> None:
        if file.head_lines[0].strip() != HEADER + FORMAT:
            raise InputError(f"{file.path} was exported by a later release: upgrade lodlink")
        self._file = file
        self._change = change
        self._replace = replace
        self._collection = collection
        self._report = report
        is_new = change.note_export(xxh3_64_intdigest(ascii((file.digest, collection)).encode()))
        self._undelete = is_new or replace
        self._sources: list[Source] = []
        self._latest_taken: Source | None = None

    def run(self, meter: FileMeter) -> list[Source]:
        """Add what the export holds, and return the sources that now stand for its own."""
        mark = b""
        pieces = _sections(meter.watch(self._file, self._file.numbered_chunks()))
        for mark, section in groupby(pieces, lambda piece: piece[0]):
            try:
                self._put_section(mark, (self._parse(text) for _, text in section))
            except (ValueError, TypeError) as error:
                raise InputError(f"{self._file.path} has a damaged line: {one_line(str(error))}") from None
        if mark != END:
            raise InputError(f"{self._file.path} is truncated: an export ends with the line {END.decode()!r}")
        return self._sources

    def _put_section(self, mark: bytes, blocks: Iterable[Lines]) -> None:
        if mark.startswith(SOURCE):
            self._put_source(_source(mark), blocks)
            return
        if mark.startswith(GRAPH) and self._undelete:
            self._change.put_graph(NamedNode(mark.removeprefix(GRAPH).decode()))
        if mark.startswith(DELETED) and self._latest_taken:
            hashes = np.frombuffer(bytes.fromhex(mark.removeprefix(DELETED).decode()), HASH)
            self._change.note_deleted(self._latest_taken, hashes)
        if self._collection is not None:
            blocks = (in_collection(lines, self._collection) for lines in blocks)
        documents = DocumentMerge(self._file.path, self._change, self._report, replace=self._replace)
        for lines in documents.take_from(blocks):
            self._change.put_directly(lines, undelete=self._undelete)

    def _put_source(self, source: Source, blocks: Iterable[Lines]) -> None:
        change, self._latest_taken = self._change, None
        present = change.sources.get(source.name)
        if source.name == STARTER and not present and not change.starts_empty:
            _notices.info("Left out the export's starter; `lodlink load --starter` adds the starter")
        elif present and present.digest != source.digest and not self._supersedes(source, present):
            lacking = change.review(present, blocks, undelete=self._undelete)
            if lacking and source.name != STARTER:
                _notices.warning(
                    "%s stays as it is loaded, without %s of the export's version; --replace takes that one",
                    source.name,
                    counted(lacking, "triple"),
                )
            self._sources.append(present)
        else:
            self._sources.append(change.put(source, blocks, undelete=self._undelete))
            if self._sources[-1] is not present:
                self._latest_taken = source

    def _supersedes(self, exported: Source, present: Source) -> bool:
        """Tell whether the export's version wins. An old backup must not undo the load of an edited file."""
        return exported.name != STARTER and (self._replace or exported.loaded > present.loaded)

    def _parse(self, text: bytes) -> Lines:
        check_triple_terms(text)
        try:
            return to_lines(parse(text, RdfFormat.N_QUADS))
        except (SyntaxError, MemoryError) as error:
            reason = one_line(str(error.args[0]).partition(": ")[2])
            raise InputError(f"{self._file.path} is truncated or damaged: {reason}") from None


def _sections(chunks: Iterable[tuple[int, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Yield pieces of N-Quads, each with the comment that it stands under."""
    mark = b""
    for _, chunk in chunks:
        parts = _COMMENT.split(chunk) if chunk.startswith(b"#") or b"\n#" in chunk else [chunk]
        for position, part in enumerate(parts):
            if position % 2 == 0:
                yield mark, part
            elif part.startswith((SOURCE, DELETED, GRAPH, DIRECT, END)):
                mark = part.rstrip()


def _source(mark: bytes) -> Source:
    source = Source(**json.loads(mark.removeprefix(SOURCE)))
    # The digest becomes a file's name.
    if not re.fullmatch("[0-9a-f]{16,64}", source.digest):
        raise ValueError(f"{source.digest!r} is not a digest")
    return Source(
        str(source.name), str(source.kind), source.digest, 0, int(source.bad_lines), str(source.loaded)
    )

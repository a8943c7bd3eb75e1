"""Merge an export's kept documents with a knowledge base's, so that no text is lost or made public."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, Store, serialize
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from lodlink.core.errors import ConflictError
from lodlink.core.files import decompressed, zstd
from lodlink.core.wording import counted
from lodlink.kb.kept.graphs import (
    ALL_DOCUMENTS,
    HAS_PART,
    KEPT_DOCUMENT,
    PUBLISHED_DOCUMENTS,
    TYPE,
    id_of,
    remove_quads,
    stored_quads,
)
from lodlink.kb.loading.lines import Lines, join, read_blocks
from lodlink.kb.loading.report import LoadReport
from lodlink.kb.loading.sources import Change
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import DCT, LL, NIF, PROV

_NAMED_IDS = 10
_NAMESPACE = f"<{mint('document', '')}".encode()
_PRIVATE, _PUBLIC = (f" {graph} .".encode() for graph in (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS))
_DECLARATION = f" {TYPE} {KEPT_DOCUMENT}".encode() + _PRIVATE
_HAS_PART, _TEXT, _ID = (
    f"<{iri}>".encode() for iri in (HAS_PART.value, f"{NIF}isString", f"{DCT}identifier")
)
# Annotating a text again changes these, even if it finds the same.
_PROVENANCE = {
    f"<{iri}>".encode() for iri in (f"{PROV}generatedAtTime", f"{PROV}wasAttributedTo", f"{LL}generation")
}


@dataclass(slots=True)
class _Fingerprint:
    """Sums of hashes, which do not depend on the order of a document's statements."""

    text: int = 0
    annotations: int = 0
    is_published: bool = field(default=False, compare=False)

    def add(self, line: bytes) -> None:
        subject, predicate, rest = line.split(b" ", 2)
        if predicate == _TEXT:
            self.text += xxh3_64_intdigest(rest)
        elif predicate not in _PROVENANCE and not (subject.startswith(b"_:") or rest.startswith(b"_:")):
            self.annotations += xxh3_64_intdigest(line)


class DocumentMerge:
    """Decides which of an export's documents come in. It holds a fingerprint of each, and spools the rest."""

    def __init__(self, export: Path, change: Change, report: LoadReport, *, replace: bool) -> None:
        self._export = export
        self._change = change
        self._report = report
        self._replace = replace
        self._exported: dict[bytes, _Fingerprint] = defaultdict(_Fingerprint)
        self._owners_of_blank_nodes: dict[bytes, bytes] = {}

    def take_from(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        """Add the documents among some lines to the change, and yield the other lines."""
        is_first = self._change.starts_empty and not self._change.has_documents
        return self._restore(blocks) if is_first else self._merge(blocks)

    def _restore(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        for lines in blocks:
            documents, others = _split(lines)
            self._report.documents += sum(line.endswith(_DECLARATION) for line in documents)
            self._change.put_documents(documents)
            yield others

    def _merge(self, blocks: Iterable[Lines]) -> Iterator[Lines]:
        # An export's lines are in no order, so no document is known before the last line is read.
        with tempfile.TemporaryFile(dir=self._change.scratch) as spool:
            with zstd.open(spool, "wb", level=1) as packed:
                for lines in blocks:
                    documents, others = _split(lines)
                    self._survey(documents)
                    packed.write(join(documents))
                    yield others
            if not self._exported or not (taken := self._choose()):
                return
            spool.seek(0)
            with decompressed(spool) as unpacked:
                for lines in read_blocks(unpacked):
                    private = [
                        line for line in lines if line.endswith(_PRIVATE) and self._owner(line) in taken
                    ]
                    public = [
                        line.removesuffix(_PRIVATE) + _PUBLIC for line in private if taken[self._owner(line)]
                    ]
                    self._change.put_documents(private + public)

    def _survey(self, lines: Lines) -> None:
        for line in lines:
            if line.startswith(b"_:"):
                continue
            document = self._owner(line)
            if line.endswith(_PUBLIC):
                self._exported[document].is_published = True
                continue
            self._exported[document].add(line)
            if _HAS_PART + b" _:" in line:
                self._owners_of_blank_nodes[line.split(b" ")[2]] = document

    def _owner(self, line: bytes) -> bytes:
        """Return the IRI of the document that a line belongs to."""
        subject = line[: line.index(b" ")]
        return self._owners_of_blank_nodes.get(subject) or subject.strip(b"<>").partition(b"#")[0]

    def _choose(self) -> dict[bytes, bool]:
        """Remove the kept documents that give way. Return those that come in, and whether each is public."""
        store, report = self._change.latest_store(), self._report
        taken, replaced, conflicting = {}, [], []
        for iri, exported in self._exported.items():
            kept = _fingerprint_in(store, NamedNode(iri.decode()))
            if kept is None:
                # It may have been deleted since the export, so only a full restore publishes it.
                taken[iri] = exported.is_published and self._change.starts_empty
            elif kept == exported:
                report.unchanged_documents += 1
            elif self._replace:
                taken[iri] = kept.is_published and kept.text == exported.text
                replaced.append(iri)
            elif kept.text == exported.text:
                report.annotated_otherwise.append(_id(iri))
            else:
                conflicting.append(_id(iri))
        if conflicting:
            raise ConflictError(self._conflict(sorted(conflicting)))
        for iri in replaced:
            self._remove(NamedNode(iri.decode()))
        report.documents += len(taken)
        report.replaced_documents += len(replaced)
        report.made_private += sum(self._exported[iri].is_published and not taken[iri] for iri in taken)
        return taken

    def _remove(self, document: NamedNode) -> None:
        draft = self._change.flushed_draft()
        for graph in (ALL_DOCUMENTS, PUBLISHED_DOCUMENTS):
            remove_quads(draft, stored_quads(draft.store, document, graph))

    def _conflict(self, ids: list[str]) -> str:
        more = f" and {len(ids) - _NAMED_IDS:,} more" if len(ids) > _NAMED_IDS else ""
        return (
            f"{self._export} has other texts than those kept under {counted(len(ids), 'id')}: "
            f"{', '.join(map(repr, ids[:_NAMED_IDS]))}{more}. Nothing was loaded. Add --collection NAME to "
            "keep the export's documents under NAME/ID, or --replace to let its texts take these ids."
        )


def in_collection(lines: Lines, collection: str) -> Lines:
    """Give each document that some lines speak of the id `collection/ID`."""
    namespace = f"<{mint('document', f'{collection}/')}".encode()
    id_start = str(Literal(f"{collection}/")).encode()[:-1]
    label_start = f"_:c{xxh3_64_hexdigest(namespace)}".encode()

    def move(line: bytes) -> bytes:
        subject, predicate, rest = line.split(b" ", 2)
        renamings = [(_NAMESPACE, namespace)]
        if line.endswith((_PRIVATE, _PUBLIC)):
            renamings += (
                [(b"_:", label_start), (b'"', id_start)] if predicate == _ID else [(b"_:", label_start)]
            )
        for old, new in renamings:
            subject, rest = (
                new + term[len(old) :] if term.startswith(old) else term for term in (subject, rest)
            )
        return b" ".join((subject, predicate, rest))

    return list(map(move, lines))


def _split(lines: Lines) -> tuple[Lines, Lines]:
    """Return the lines of the documents' graphs, and the others."""
    documents: Lines = []
    others: Lines = []
    for line in lines:
        # In the default graph, a triple whose object is one of these graphs has the same end.
        (documents if line.endswith((_PRIVATE, _PUBLIC)) and line.count(b" ") > 3 else others).append(line)
    return documents, others


def _fingerprint_in(store: Store, document: NamedNode) -> _Fingerprint | None:
    quads = stored_quads(store, document, ALL_DOCUMENTS)
    if not quads:
        return None
    fingerprint = _Fingerprint(is_published=Quad(document, TYPE, KEPT_DOCUMENT, PUBLISHED_DOCUMENTS) in store)
    for line in (serialize(quads, format=RdfFormat.N_QUADS) or b"").splitlines():
        fingerprint.add(line)
    return fingerprint


def _id(iri: bytes) -> str:
    return id_of(NamedNode(iri.decode()))

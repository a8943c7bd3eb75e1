"""Find the files to load, and tell by their content how each is read."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pyoxigraph import RdfFormat, Triple

from lodlink.core.errors import InputError
from lodlink.core.language_tags import language_tag
from lodlink.kb.loading.export_format import HEADER
from lodlink.kb.loading.lines import Lines, to_blocks
from lodlink.kb.loading.readers import rdf, wikistats
from lodlink.kb.loading.readers.anchor_texts import count_anchor_texts
from lodlink.kb.loading.readers.file import InputFile
from lodlink.kb.loading.subset import Selection
from lodlink.kb.store.knowledge_base import POINTER

RDF, LEXICON, EXPORT = "rdf", "lexicon", "export"
_UNKNOWN = "is not RDF, a lexicon, or wikistats (tabs, no quotes, whole numbers)"
_notices = logging.getLogger("lodlink")


class Reader(Protocol):
    """Reads a kind of file that a higher package knows."""

    def recognises(self, head: bytes) -> bool: ...

    def triples(self, path: Path, language: str | None) -> Iterable[Triple]: ...


@dataclass
class Input:
    """A file, and the way to read it."""

    file: InputFile
    kind: str
    syntax: RdfFormat | None = None
    reader: Reader | None = None
    language: str | None = None

    def blocks(self, scratch: Path, selection: Selection | None) -> Iterator[Lines]:
        """Yield the lines that the file gives the store. `scratch` is a folder for temporary files."""
        if self.syntax:
            blocks = rdf.read_rdf(self.file, self.syntax)
            yield from count_anchor_texts(map(selection.filter, blocks) if selection else blocks, scratch)
        elif self.reader:
            yield from to_blocks(self.reader.triples(self.file.path, self.language))
        else:
            yield from wikistats.Table(self.file, self.language or "und", scratch, selection).read(self.kind)


def find_inputs(
    paths: Iterable[Path],
    languages: str | Mapping[Path, str] | None,
    readers: Sequence[Reader],
    kb_folder: Path,
) -> list[Input]:
    """Return every file named, and every file of a known kind in the folders named."""
    inputs: dict[Path, Input] = {}
    for path in paths:
        language = languages.get(path) if isinstance(languages, Mapping) else languages
        language = language and language_tag(language)
        if path.is_dir():
            found = [_in_folder(InputFile(file), language, readers) for file in _walk(path, kb_folder)]
            if not any(found):
                raise InputError(f"{path} holds no RDF, wikistats or lexicon")
        elif path.is_file():
            file = InputFile(path)
            found = [_recognise(file, language, readers)]
            if not any(found):
                raise InputError(f"{path} {_what_it_is(file)}")
        else:
            raise InputError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}")
        inputs.update((each.file.path.resolve(), each) for each in found if each)
    _settle_languages([each for each in inputs.values() if each.kind in wikistats.KINDS])
    return list(inputs.values())


def _walk(folder: Path, kb_folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = {kb_folder.resolve() / "generations", folder.resolve()}
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        if POINTER in files:
            # What a knowledge base keeps of its sources looks like dumps.
            folders[:] = [name for name in folders if name != "generations"]
            files.remove(POINTER)
        real = {Path(parent, name).resolve(): name for name in folders if not name.startswith(".")}
        folders[:] = sorted(name for path, name in real.items() if path not in seen)
        seen.update(real)
        visible = (
            Path(parent, name) for name in sorted(files) if not name.startswith(".") and name[-1] != "~"
        )
        yield from filter(Path.is_file, visible)


def _in_folder(file: InputFile, language: str | None, readers: Sequence[Reader]) -> Input | None:
    found = _recognise(file, language, readers)
    if found is None:
        if rdf.syntax_by_name(file) or file.named_as_archive:
            raise InputError(f"{file.path} {_what_it_is(file)}")
        _notices.info("Left out %s, which %s", file.path, _what_it_is(file))
    elif found.kind == EXPORT:
        # A backup that lies beside its sources would bring back their old content.
        _notices.info("Left out %s, which is an export: name it to restore it", file.path)
        return None
    return found


def _recognise(file: InputFile, language: str | None, readers: Sequence[Reader]) -> Input | None:
    if _unreadable(file):
        return None
    if file.head_lines and file.head_lines[0].startswith(HEADER):
        return Input(file, EXPORT)
    if syntax := rdf.syntax_by_content(file):
        return Input(file, RDF, syntax)
    if table := wikistats.table_kind(file):
        own = wikistats.named_language(file) or language or wikistats.entity_language(file)
        return Input(file, table, language="und" if table == wikistats.URI_COUNTS else own)
    if syntax := rdf.syntax_by_name(file):
        return Input(file, RDF, syntax)
    reader = next((reader for reader in readers if reader.recognises(file.head)), None)
    return Input(file, LEXICON, reader=reader, language=language) if reader else None


def _unreadable(file: InputFile) -> str | None:
    start = file.head[:1024].lower()
    if file.head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "is in UTF-16: save it as UTF-8"
    if file.head.startswith(b"PK\x03\x04") or file.head[257:262] == b"ustar":
        return "is a zip or tar archive: unpack it, and load what it holds"
    if start.lstrip().startswith((b"<!doctype html", b"<html")) or (b"<html" in start and b"<?xml" in start):
        return "is a web page, not data: the download may have failed"
    if not file.size and file.named_as_archive:
        return "is an empty archive: the download may have failed"
    return None


def _what_it_is(file: InputFile) -> str:
    return _unreadable(file) or (_UNKNOWN if file.head.strip() else "is empty")


def _settle_languages(tables: list[Input]) -> None:
    """Give a wikistats table that shows no language that of the tables beside it."""
    for table in tables:
        if table.language is None:
            beside = {each.language for each in tables if each.file.path.parent == table.file.path.parent}
            if len(languages := beside - {None, "und"}) != 1:
                raise InputError(f"{table.file.path} does not show its language: give it with --language")
            table.language = languages.pop()

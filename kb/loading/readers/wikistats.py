"""DBpedia Spotlight's wikistats: four tables with tabs, no header and no quoting."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar

from pyoxigraph import Literal, NamedNode

from lodlink.core.errors import InputError
from lodlink.kb.loading.lines import Lines, batches
from lodlink.kb.loading.readers.file import InputFile
from lodlink.kb.loading.readers.spilling_counter import SpillingCounter
from lodlink.kb.loading.readers.surface_forms import Entries, count_line, in_blocks
from lodlink.kb.loading.subset import Selection
from lodlink.ontology.iri import respell, split_resource
from lodlink.ontology.vocab import LL

URI_COUNTS, PAIR_COUNTS = "uriCounts", "pairCounts"
FORM_COUNTS, TOKEN_COUNTS = "sfAndTotalCounts", "tokenCounts"
KINDS = URI_COUNTS, PAIR_COUNTS, FORM_COUNTS, TOKEN_COUNTS
CONTEXT_WORDS = 50

_IRI = rb"(?:[a-z]+://|urn:)[^\t]+"
_SHAPES = {
    TOKEN_COUNTS: re.compile(_IRI + rb"\t\{.*\}\s*"),
    PAIR_COUNTS: re.compile(rb"[^\t]*\t" + _IRI + rb"\t\d+\s*"),
    URI_COUNTS: re.compile(rb"(?:[^\t]*\t)??" + _IRI + rb"\t\d+\s*"),
    FORM_COUNTS: re.compile(rb"[^\t]*\t(?:-1|\d+)\t(?:-?\d+)?\s*"),
}
_NAMED_KIND = re.compile("|".join(_SHAPES), re.IGNORECASE)
_NAMED_LANGUAGE = re.compile(r"lang=([a-z]{2,3}(?:-[a-z0-9]{2,8})*)(?![a-z])")
# Most IRIs are spelt rightly already, and this is far quicker than respelling and validating them.
_PLAIN_RESOURCE = re.compile(r"http://(?:(?!en\.|www\.)[a-z]+\.)?dbpedia\.org/resource/[\w(),.'-]+", re.ASCII)
_MAX_COUNT = 1 << 48

_Row = TypeVar("_Row", bound=tuple[Any, ...])


def table_kind(file: InputFile) -> str | None:
    """Tell which table a file is by the shape of most of its first rows."""
    rows = file.head_lines[:200]
    named = _NAMED_KIND.search(file.path.name)
    # A name settles only what rows cannot: uriCounts with three columns, sfAndTotalCounts with two.
    shapes = dict(_SHAPES)
    if named and named[0].lower() == URI_COUNTS.lower():
        shapes = {URI_COUNTS: _SHAPES[URI_COUNTS]} | shapes
    if named and named[0].lower() == FORM_COUNTS.lower():
        shapes[FORM_COUNTS] = re.compile(rb"[^\t]*\t-?\d+(?:\t-?\d*)?\s*")
    votes = Counter(next((kind for kind in shapes if shapes[kind].fullmatch(row)), None) for row in rows)
    return next((kind for kind in shapes if votes[kind] and votes[kind] * 2 >= len(rows)), None)


def named_language(file: InputFile) -> str | None:
    """Return the language in a published file's name."""
    named = _NAMED_LANGUAGE.search(file.path.name.lower())
    return named[1] if named else None


def entity_language(file: InputFile) -> str | None:
    """Return the language of the DBpedia that a table's first entities belong to."""
    cells = (cell.decode(errors="replace") for row in file.head_lines[:200] for cell in row.split(b"\t"))
    votes = Counter(resource[0] for resource in map(split_resource, cells) if resource)
    return max(votes, key=votes.__getitem__, default=None)


def in_link_counts(file: InputFile) -> Iterator[tuple[str, int]]:
    """Yield the rows of uriCounts."""
    return _rows(file, lambda cells: (_entity(_columns(cells, 2, 3)[-2]), _count(cells[-1])))


def pair_counts(file: InputFile) -> Iterator[tuple[str, str, int]]:
    """Yield the rows of pairCounts."""
    return _rows(file, lambda cells: (_form(_columns(cells, 3, 3)[0]), _entity(cells[1]), _count(cells[2])))


class Table:
    """Turns one table into lines. Repeated rows are summed."""

    def __init__(self, file: InputFile, language: str, scratch: Path, selection: Selection | None) -> None:
        self._file = file
        self._language = language
        self._entries = Entries(language)
        self._counter = SpillingCounter(scratch)
        self._selection = selection

    def read(self, kind: str) -> Iterator[Lines]:
        """Yield what the table says."""
        readers = self._in_links, self._senses, self._form_counts, self._context_words
        return in_blocks(readers[KINDS.index(kind)]())

    def _in_links(self) -> Iterator[list[str]]:
        for entity, count in self._selected(in_link_counts(self._file), 0):
            self._counter.add(entity.encode(), count)
        for key, count in self._counter.totals():
            yield [count_line(key.decode(), "inLinkCount", count)]

    def _senses(self) -> Iterator[list[str]]:
        for form, entity, count in self._selected(pair_counts(self._file), 1):
            self._counter.add(f"{form}\t{entity}".encode(), count)
        rows = ((key.decode().partition("\t"), count) for key, count in self._counter.totals())
        return self._entries.senses((form, entity, count) for (form, _, entity), count in rows)

    def _form_counts(self) -> Iterator[list[str]]:
        for form, linked, seen in self._selected(_rows(self._file, _form_row), None):
            # -1 marks a lower-cased helper row, which is no form.
            if linked != -1:
                self._counter.add(form.encode(), linked << 64 | seen)
        for key, both in self._counter.totals():
            linked, seen = divmod(both, 1 << 64)
            entry, lines = self._entries.entry(key.decode())
            lines.append(count_line(entry, "timesLinked", linked))
            if seen:
                lines.append(count_line(entry, "timesSeen", max(seen, linked)))
            yield lines

    def _context_words(self) -> Iterator[list[str]]:
        for entity, words in self._selected(_rows(self._file, _token_row), 0):
            if words:
                yield [f"<{entity}> <{LL}contextWords> {Literal(words)}@{self._language} ."]

    def _selected(self, rows: Iterator[_Row], entity_column: int | None) -> Iterator[_Row]:
        """Keep the rows of the chosen entities; without a column of entities, those of their forms."""
        if self._selection is None:
            return rows
        test = self._selection.has_forms if entity_column is None else self._selection.has
        column = entity_column or 0
        return (
            row for batch in batches(rows) for row in compress(batch, test([row[column] for row in batch]))
        )


def _rows(file: InputFile, read: Callable[[list[str]], _Row]) -> Iterator[_Row]:
    row = None
    for first, chunk in file.numbered_chunks():
        for number, line in enumerate(chunk.splitlines(), first):
            if line := line.rstrip():
                try:
                    row = read(line.decode().split("\t"))
                except ValueError as error:
                    file.skip(number, str(error))
                else:
                    yield row
    if row is None:
        raise InputError(f"{file.path} has no valid row of wikistats")


def _form_row(cells: list[str]) -> tuple[str, int, int]:
    form, linked, *seen = _columns(cells, 2, 3)
    known = seen and not seen[0].startswith("-")
    return _form(form), -1 if linked == "-1" else _count(linked), _count(seen[0]) if known else 0


def _token_row(cells: list[str]) -> tuple[str, str]:
    page, tokens = _columns(cells, 2, 2)
    if not (tokens.startswith("{") and tokens.endswith("}")):
        raise ValueError("expected {(stem,count),...}")
    stems: Counter[str] = Counter()
    for pair in tokens[2:-2].split("),(") if len(tokens) > 2 else ():
        stem, _, count = pair.rpartition(",")
        stems[stem] += _count(count)
    return _entity(page), " ".join(stem for stem, _ in stems.most_common(CONTEXT_WORDS))


def _columns(cells: list[str], least: int, most: int) -> list[str]:
    if not least <= len(cells) <= most:
        raise ValueError(f"{len(cells)} columns are too {'few' if len(cells) < least else 'many'}")
    return cells


def _form(cell: str) -> str:
    if not cell.strip():
        raise ValueError("the surface form is empty")
    return cell.strip()


def _count(cell: str) -> int:
    if not cell.strip().isdecimal() or int(cell) > _MAX_COUNT:
        raise ValueError(f"{cell!r} is not a count")
    return int(cell)


def _entity(cell: str) -> str:
    if _PLAIN_RESOURCE.fullmatch(cell) and "__" not in cell and "/_" not in cell and cell[-1] != "_":
        return cell
    try:
        return NamedNode(respell(cell.strip())).value
    except ValueError:
        raise ValueError(f"{cell!r} is not an IRI") from None

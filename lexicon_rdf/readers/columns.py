"""Find out which columns of a table hold the word, its part of speech, and its score or label."""

import re
from collections.abc import Callable, Container
from typing import NamedTuple

from lodlink.core.errors import InputError
from lodlink.core.tables import Row
from lodlink.lexicon_rdf.lexicon import LONGEST_WORD, PARTS_OF_SPEECH
from lodlink.lexicon_rdf.readers.headers import SCORE_HEADERS, TAG_HEADERS, WORD_HEADERS, header_names
from lodlink.lexicon_rdf.readers.layouts import DIRECTIONS, MODIFIERS, directed
from lodlink.lexicon_rdf.readers.observations import Observation, Observations
from lodlink.lexicon_rdf.readers.rows import (
    SAMPLE_ROWS,
    is_lexicon_header,
    is_number,
    parse_number,
    parse_numbers,
    unprotect_cell,
)


class Table(NamedTuple):
    """Where a table's data begin, and which column holds what. A list of words has no score column."""

    first_row: int
    word: int
    score: int | None
    tag: int | None = None
    forms: int | None = None
    neutral: float = 0
    has_score_header: bool = False

    def read(self, cells: list[str]) -> list[Observation] | None:
        """Return what a row says, or None if it does not fit. A list's words all get the direction 1."""
        if self.score is None:
            return directed(cells[0], "", "positive") if len(cells) == 1 else None
        if len(cells) <= max(self.word, self.score) or not cells[self.word]:
            return None
        word, score = unprotect_cell(cells[self.word]), cells[self.score]
        tag = cells[self.tag] if self.tag is not None and self.tag < len(cells) else ""
        if is_number(score):
            has_forms = self.forms is not None and self.forms < len(cells)
            forms = split_forms(cells[self.forms or 0]) if has_forms else ()
            return [Observation(word, tag, parse_number(score) - self.neutral, 0, forms)]
        return directed(word, tag, score) if _is_label(score) else None

    def read_columns(self, columns: list[list[str]]) -> Observations | None:
        """Return the same as `read` for all rows at once, or None if any is not a word with a number."""
        if (
            self.score is None
            or self.forms is not None
            or max(self.word, self.score, self.tag or 0) >= len(columns)
        ):
            return None
        words, scores = columns[self.word], parse_numbers(columns[self.score])
        if scores is None or not all(words) or max(map(len, words)) > LONGEST_WORD:
            return None
        tags = [""] * len(words) if self.tag is None else columns[self.tag]
        return Observations(
            words, tags, [score - self.neutral for score in scores] if self.neutral else scores
        )


def split_forms(cell: str) -> tuple[str, ...]:
    """Return the inflected forms that a cell lists."""
    return tuple(re.findall(r"[^,]+", unprotect_cell(cell)))


def find_table(rows: list[Row]) -> Table | None:
    """Tell a table's columns by its header, else by what they hold. Return None if it is no lexicon."""
    sample = [row.cells for row in rows[:SAMPLE_ROWS]]
    first = next((index for index, cells in enumerate(sample) if _is_data(cells)), None)
    if first is None or sum(len(cells) == 1 for cells in sample) > 0.7 * len(sample):
        return _word_list(sample)
    # Rows between a known header and the first good row are bad rows, not titles.
    headers = [at for at, cells in enumerate(sample[:20]) if is_lexicon_header(cells)]
    first = headers[0] + 1 if headers else first
    body = sample[first:]
    width = max(map(len, body), default=0)
    names = header_names(sample[first - 1]) if first else []

    def holding(test: Callable[[str], object]) -> list[int]:
        columns = [[cells[at] for cells in body if at < len(cells) and cells[at]] for at in range(width)]
        return [at for at, cells in enumerate(columns) if sum(map(bool, map(test, cells))) > len(cells) / 2]

    def named(headers: Container[str]) -> list[int]:
        return [at for at, name in enumerate(names) if name in headers]

    numbers, labels = holding(is_number), holding(_is_label)
    words = named(WORD_HEADERS) or [at for at in range(width) if at not in numbers + labels] or labels[:1]
    if not words:
        return None
    tags = named(TAG_HEADERS) + holding(lambda cell: cell.lower() in PARTS_OF_SPEECH)
    word = next((at for at in words if at not in tags), words[0])
    numbers = [at for at in numbers if at != word and not _counts_rows(body, at)]
    scores = [at for at in named(SCORE_HEADERS) if at in numbers] or numbers
    if len(scores) > 1 and not named(SCORE_HEADERS):
        raise InputError("it has several columns of numbers; put the header 'score' over the one to use")
    score = next((at for at in scores + labels if at != word), None)
    if score is None:
        return None
    tag = next((at for at in tags if at not in (word, score, *numbers)), None)
    neutral = SCORE_HEADERS.get(names[score], 0) if score < len(names) else 0
    return Table(
        first, word, score, tag, next(iter(named({"forms"})), None), neutral, bool(named(SCORE_HEADERS))
    )


def _is_label(cell: str) -> bool:
    return cell.lower() in DIRECTIONS or cell.lower() in MODIFIERS


def _is_data(cells: list[str]) -> bool:
    return len(cells) > 1 and any(is_number(cell) or _is_label(cell) for cell in cells)


def _counts_rows(body: list[list[str]], column: int) -> bool:
    """Tell whether a column is a spreadsheet's or a data frame's row number."""
    cells = [cells[column] for cells in body if column < len(cells)]
    return len(cells) > 2 and any(cells == [str(start + n) for n in range(len(cells))] for start in (0, 1))


def _word_list(sample: list[list[str]]) -> Table | None:
    if not sample or sum(len(cells) == 1 and len(cells[0]) < 40 for cells in sample) < 0.7 * len(sample):
        return None
    return Table(int(header_names(sample[0])[0] in WORD_HEADERS), word=0, score=None)

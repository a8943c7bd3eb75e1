"""The file that `lodlink merge` writes. It begins with the columns of the published SentiMerge file."""

import csv
import math
from pathlib import Path

import numpy as np

from lodlink.core.errors import InputError
from lodlink.core.files import replacing
from lodlink.core.language_tags import language_tag
from lodlink.core.tables import Row
from lodlink.lexicon_rdf.lexicon import Floats, Lexicon, Word, normal_form, part_of_speech
from lodlink.lexicon_rdf.readers.columns import split_forms
from lodlink.lexicon_rdf.readers.headers import header_names
from lodlink.lexicon_rdf.readers.rows import (
    UNDECODED,
    is_number,
    parse_number,
    protect_cell,
    read_text,
    split_rows,
    unprotect_cell,
)
from lodlink.lexicon_rdf.readers.sources import read_sources
from lodlink.lexicon_rdf.readers.totals import ends_in_total
from lodlink.lexicon_rdf.sentimerge.merge import merge

COLUMNS = ("lemma", "PoS", "sentiment", "weight", "language", "forms")
SOURCE_PREFIX = "score:"
UNDETERMINED = "und"
_LARGEST_NUMBER = 1e12


def write_lexicon(lexicon: Lexicon, path: Path) -> None:
    """Write a lexicon as tab-separated UTF-8. A file already there stays whole until the new one is."""
    columns = [
        [protect_cell(lemma) for lemma, _ in lexicon.words],
        [protect_cell(tag) for _, tag in lexicon.words],
        _cells(lexicon.sentiment),
        _cells(lexicon.weight),
        [lexicon.language] * len(lexicon.words),
        [
            protect_cell(",".join(sorted(forms))) if forms else ""
            for forms in map(lexicon.forms.get, lexicon.words)
        ],
        *map(_cells, lexicon.source_scores.values()),
    ]
    try:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n")
            writer.writerow([*COLUMNS, *(SOURCE_PREFIX + name for name in lexicon.source_scores)])
            writer.writerows(zip(*columns, strict=True))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _cells(values: Floats) -> list[str]:
    # One format call for the whole column takes half the time of one for each number.
    return ("%.6g " * len(values) % tuple((values + 0.0).tolist())).replace("nan", "").split(" ")[:-1]


def _find_header(rows: list[Row]) -> int | None:
    """Return which of the first rows is a merged lexicon's header."""
    wanted = set(header_names(list(COLUMNS[:4])))
    return next(
        (index for index, row in enumerate(rows[:20]) if wanted <= set(header_names(row.cells))), None
    )


def read_lexicon(path: Path, language: str | None = None) -> Lexicon:
    """Read a merged lexicon, ours or the authors'. Any other lexicon is read as a merge of one source.

    `language` is used where the file names none.
    """
    rows = split_rows(read_text(path))
    header = _find_header(rows)
    if header is None:
        return merge(read_sources([path]), language or UNDETERMINED).lexicon
    titles, names = rows[header].cells, header_names(rows[header].cells)
    sources = {
        title[len(SOURCE_PREFIX) :]: at
        for at, title in enumerate(titles)
        if title.lower().startswith(SOURCE_PREFIX)
    }
    # A column that the file lacks is the empty cell added at the end of each row.
    lemma, tag, sentiment, weight, tagged_language, forms_column = (
        names.index(name) if name in names else -1 for name in header_names(list(COLUMNS))
    )
    entries: dict[Word, list[float]] = {}
    forms: dict[Word, set[str]] = {}
    languages = set()
    body = rows[header + 1 :]
    for _, cells, *_ in body:
        cells += [""] * max(1, len(titles) + 1 - len(cells))
    column = (parse_number(cells[sentiment]) for _, cells, *_ in body if is_number(cells[sentiment]))
    if body and ends_in_total(path, body[-1].cells[lemma], column):
        body.pop()
    for line, cells, *_ in body:
        word = (normal_form(unprotect_cell(cells[lemma])), part_of_speech(unprotect_cell(cells[tag])))
        try:
            entries[word] = _numbers([cells[at] for at in (sentiment, weight, *sources.values())])
        except ValueError:
            raise InputError(
                f"{path}, line {line}: expected a sentiment, a weight above 0, and scores"
            ) from None
        if not word[0] or UNDECODED in word[0]:
            raise InputError(f"{path}, line {line}: the lemma is empty or not UTF-8")
        if cells[forms_column]:
            forms[word] = set(map(normal_form, split_forms(cells[forms_column]))) - {word[0], ""}
        languages.add(cells[tagged_language].lower())
    if not entries:
        raise InputError(f"{path} has a header but no words")
    languages.discard("")
    if len(languages) > 1:
        raise InputError(f"{path} mixes the languages {', '.join(sorted(languages)[:5])}; keep one in a file")
    means, weights, *scores = np.array(list(entries.values())).T
    language = language_tag(next(iter(languages), language or UNDETERMINED))
    return Lexicon(language, list(entries), means, weights, forms, dict(zip(sources, scores, strict=True)))


def _numbers(cells: list[str]) -> list[float]:
    numbers = [parse_number(cell) if cell else math.nan for cell in cells]
    if math.isnan(numbers[0]) or not numbers[1] > 1 / _LARGEST_NUMBER:
        raise ValueError
    if any(abs(number) > _LARGEST_NUMBER for number in numbers):
        raise ValueError
    return numbers

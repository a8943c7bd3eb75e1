"""Human ratings of words and sentences, against which a lexicon is scored."""

import html
import re
from pathlib import Path
from typing import NamedTuple

from lodlink.core.errors import InputError
from lodlink.core.files import open_binary
from lodlink.core.tables import Row
from lodlink.lexicon_rdf.lexicon import Word, normal_form, part_of_speech
from lodlink.lexicon_rdf.readers.headers import sentence_header
from lodlink.lexicon_rdf.readers.rows import (
    SAMPLE_ROWS,
    decode,
    is_number,
    parse_number,
    read_text,
    split_rows,
)
from lodlink.lexicon_rdf.readers.sources import looks_like_lexicon, read_source

# MLSA's intensifiers, diminishers and shifters have no polarity of their own.
_MARKS = {"+": 1, "-": -1, "0": 0, "~": 0, "%": 0, "^": 0}
_LABELS = {"+": 1, "-": -1, "positive": 1, "negative": -1, "neutral": 0}
_WORD_ROW = re.compile(r"(?P<lemma>[^\t]+?)(?:_(?P<tag>[A-Z]+))?\t(?P<marks>[-+0~%^]+)")
_HEAD_BYTES = 1 << 16


class LabelledWords(NamedTuple):
    """A word and a direction for each token of a corpus."""

    words: list[Word]
    directions: list[int]


class RatedWords(NamedTuple):
    """A rating for each word of a list."""

    ratings: dict[Word, float]


class RatedSentences(NamedTuple):
    """Sentences, and a rating for each."""

    texts: list[str]
    ratings: list[float]


Gold = LabelledWords | RatedWords | RatedSentences


def is_sentiment_gold(path: Path) -> bool:
    """Tell ratings of sentiment from a corpus of entity links, by a file's first bytes."""
    with open_binary(path) as file:
        head = file.read(_HEAD_BYTES)
    if head.lstrip(b"\xef\xbb\xbf \r\n")[:1] in (b"{", b"[", b"<", b"@"):
        return False
    rows = split_rows(decode(head))
    return _has_labelled_words(rows) or _sentence_columns(rows) is not None or looks_like_lexicon(head)


def read_gold(path: Path) -> Gold:
    """Read MLSA's words, a table of words and ratings, or a table of ratings and sentences."""
    rows = split_rows(read_text(path))
    if _has_labelled_words(rows):
        return _read_labelled_words(path, rows)
    if columns := _sentence_columns(rows):
        return _read_sentences(path, rows[columns[0] :], *columns[1:])
    return RatedWords(read_source(path.name, [path]).scores)


def _has_labelled_words(rows: list[Row]) -> bool:
    sample = rows[:SAMPLE_ROWS]
    return sum(bool(_WORD_ROW.fullmatch("\t".join(row.cells))) for row in sample) > len(sample) / 2


def _read_labelled_words(path: Path, rows: list[Row]) -> LabelledWords:
    gold = LabelledWords([], [])
    for line, cells, *_ in rows:
        if row := _WORD_ROW.fullmatch("\t".join(cells)):
            gold.words.extend(
                [(normal_form(row["lemma"]), part_of_speech(row["tag"] or ""))] * len(row["marks"])
            )
            gold.directions.extend(_MARKS[mark] for mark in row["marks"])
        elif gold.words:
            raise InputError(f"{path}, line {line}: expected lemma_TAG and a +, - or 0 for each token")
    return gold


def _rating(cell: str) -> float | None:
    return parse_number(cell) if is_number(cell) else _LABELS.get(cell.lower())


def _sentence_columns(rows: list[Row]) -> tuple[int, int, int] | None:
    """Return the first row of data, the column of texts and that of ratings."""
    for index, row in enumerate(rows[:10]):
        if columns := sentence_header(row.cells):
            return index + 1, *columns
    # Hutto and Gilbert's files have no header: an identifier, the rating, and the text.
    sample = rows[:SAMPLE_ROWS]
    fitting = [
        index
        for index, (_, cells, *_) in enumerate(sample)
        if len(cells) in (2, 3) and _rating(cells[-2]) is not None and len(cells[-1].split()) > 1
    ]
    if len(fitting) <= len(sample) / 2:
        return None
    width = len(sample[fitting[0]].cells)
    first = next(
        at for at, row in enumerate(sample) if any(_rating(cell) is not None for cell in row.cells[:2])
    )
    return first, width - 1, width - 2


def _read_sentences(path: Path, rows: list[Row], text_column: int, rating_column: int) -> RatedSentences:
    gold = RatedSentences([], [])
    for line, cells, *_ in rows:
        rating = _rating(cells[rating_column]) if len(cells) > max(text_column, rating_column) else None
        if rating is None:
            raise InputError(f"{path}, line {line}: expected a text and its rating")
        # Tweets come from the API with "<3" as "&lt;3".
        gold.texts.append(html.unescape(cells[text_column]))
        gold.ratings.append(rating)
    if not gold.texts:
        raise InputError(f"{path} has a header but no sentences")
    return gold

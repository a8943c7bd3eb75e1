"""The layouts in which authors publish their lexicons: a pattern for a row, and what the row says."""

import re
from collections.abc import Callable
from typing import NamedTuple

from lodlink.lexicon_rdf.readers.observations import Observation
from lodlink.lexicon_rdf.readers.rows import NUMBER, parse_number

DIRECTIONS = {
    "positive": 1, "pos": 1, "positiv": 1, "strongpos": 1, "weakpos": 1, "+": 1,
    "negative": -1, "neg": -1, "negativ": -1, "strongneg": -1, "weakneg": -1, "-": -1,
    "neutral": 0, "neu": 0, "both": 0,
}  # fmt: skip
MODIFIERS = ("int", "shi")
"""Intensifiers and shifters have no polarity of their own."""

_CELL = r"[^\t]+"
_SIZE = rf"{NUMBER}|-"
_NO_SIZE, _ZERO_SIZE, _WEAK, _STRONG = 1, 2, 3, 4


class Layout(NamedTuple):
    """A published format. Its `pattern` matches a row whose cells are joined by tabs."""

    name: str
    pattern: re.Pattern[str]
    read: Callable[[re.Match[str]], list[Observation]]
    lists_senses: bool = False
    """A word has a row for each of its senses, and they are averaged. Elsewhere the last row wins."""
    has_header: bool = False


def directed(lemma: str, tag: str, label: str, group: int = _NO_SIZE) -> list[Observation]:
    """Return what a label such as "negative" says about a word."""
    if label.lower() in MODIFIERS:
        return []
    direction = DIRECTIONS[label.lower()]
    return [Observation(lemma, tag, direction, group if direction else 0)]


def _polart(row: re.Match[str]) -> list[Observation]:
    if row["label"].lower() in MODIFIERS:
        return []
    size = parse_number(row["size"])
    # Its scale ends at 1: the 5 and the 7 are typos for 0.5 and 0.7.
    size = size / 10 if size > 1 else size
    return [Observation(row["lemma"], row["tag"] or "", DIRECTIONS[row["label"].lower()] * size)]


def _sentiws(row: re.Match[str]) -> list[Observation]:
    forms = tuple(re.findall(r"[^,\t]+", row["forms"] or ""))
    return [Observation(row["lemma"], row["tag"], parse_number(row["score"]), forms=forms)]


def _clue(row: re.Match[str], direction: int) -> list[Observation]:
    size = row["positive" if direction > 0 else "negative"]
    if direction == 0:
        score, group = 0.0, 0
    elif size == "-" or parse_number(size) == 0:
        score, group = direction, _NO_SIZE if size == "-" else _ZERO_SIZE
    else:
        score, group = direction * abs(parse_number(size)), 0
    return [Observation(row["lemma"], row["tag"], score, group, (row["form"],))]


def _clues_2011(row: re.Match[str]) -> list[Observation]:
    flags = row["is_positive"], row["is_negative"], row["is_neutral"]
    return _clue(row, int(flags[0]) - int(flags[1])) if "1" in flags else []


def _clues_2012(row: re.Match[str]) -> list[Observation]:
    return _clue(row, DIRECTIONS[row["label"].lower()])


def _mpqa(row: re.Match[str]) -> list[Observation]:
    group = _STRONG if row["strength"].lower() == "strong" else _WEAK
    return directed(row["lemma"], row["tag"], row["label"], group)


def _sentiwordnet(row: re.Match[str]) -> list[Observation]:
    score = parse_number(row["positive"]) - parse_number(row["negative"])
    terms = re.findall(r"[^ ,\n]+", row["terms"])
    return [Observation(term.partition("#")[0], row["tag"], score) for term in terms]


def _morphcomp(row: re.Match[str]) -> list[Observation]:
    return directed(row["lemma"], row["tag"], row["label"])


def _vader(row: re.Match[str]) -> list[Observation]:
    return [Observation(row["lemma"], "", parse_number(row["score"]))]


def _labmt(row: re.Match[str]) -> list[Observation]:
    return [Observation(row["lemma"], "", parse_number(row["happiness"]) - 5)]


def _pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expression, re.IGNORECASE)


_LABEL = "|".join(map(re.escape, (*DIRECTIONS, *MODIFIERS)))
_CLUE = rf"(?P<form>{_CELL})\t(?P<lemma>{_CELL})\t(?P<tag>{_CELL})\t"

LAYOUTS = (
    Layout(
        "PolArt",
        _pattern(rf"(?P<lemma>\S+)\s(?P<label>{_LABEL})=(?P<size>{NUMBER})(?:\s(?P<tag>\w+))?"),
        _polart,
    ),
    Layout(
        "SentiWS",
        _pattern(rf"(?P<lemma>[^\t|]+)\|(?P<tag>[A-Z]+)\t(?P<score>{NUMBER})(?:\t(?P<forms>.*))?"),
        _sentiws,
    ),
    Layout(
        "GermanPolarityClues 2011 or GermanSentiSpin",
        _pattern(
            rf"{_CLUE}(?P<is_positive>[01])\t(?P<is_negative>[01])\t(?P<is_neutral>[01])"
            rf"\t(?P<positive>{_SIZE})\t(?P<negative>{_SIZE})\t(?:{_SIZE})"
        ),
        _clues_2011,
    ),
    Layout(
        "GermanPolarityClues 2012",
        _pattern(
            rf"{_CLUE}(?P<label>positive|negative|neutral)"
            rf"\t(?P<positive>{_SIZE})/-?(?P<negative>{_SIZE})/(?:{_SIZE})(?:\t\w+)?"
        ),
        _clues_2012,
    ),
    Layout(
        "MPQA",
        _pattern(
            r"type=(?P<strength>weak|strong)subj\s\S+\s(?:len=1\s)?word1=(?P<lemma>\S+)\spos1=(?P<tag>\w+)\s"
            rf".*?priorpolarity=(?P<label>{_LABEL})(?:\s.*)?"
        ),
        _mpqa,
    ),
    Layout(
        "SentiWordNet",
        _pattern(
            rf"(?P<tag>[anrsv])\t\d+\t(?P<positive>{NUMBER})\t(?P<negative>{NUMBER})"
            rf"\t(?P<terms>{_CELL})(?:\t.*)?"
        ),
        _sentiwordnet,
        lists_senses=True,
        has_header=True,
    ),
    Layout(
        "morphcomp", re.compile(r"(?P<lemma>\S+)_(?P<tag>[A-Z])\t(?P<label>POS|NEG|NEU|INT|SHI)"), _morphcomp
    ),
    Layout("VADER", _pattern(rf"(?P<lemma>{_CELL})\t(?P<score>{NUMBER})\t{NUMBER}\t\[.*"), _vader),
    # Word, rank, happiness from 1 to 9, deviation and frequency rank, under four headers.
    Layout(
        "labMT",
        _pattern(rf"(?P<lemma>{_CELL})\t\d+\t(?P<happiness>[1-9](?:[.,]\d+)?)\t\d[.,]\d+\t\d+"),
        _labmt,
        has_header=True,
    ),
)

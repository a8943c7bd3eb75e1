"""Reading lexicon files as their authors publish them, and grouping them into sources."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from statistics import fmean
from xml.parsers import expat

from lodlink.core.errors import InputError
from lodlink.core.tables import Row
from lodlink.lexicon_rdf.lexicon import (
    LONGEST_WORD,
    PARTS_OF_SPEECH,
    SourceLexicon,
    Word,
    normal_form,
    part_of_speech,
)
from lodlink.lexicon_rdf.readers.columns import find_table
from lodlink.lexicon_rdf.readers.headers import header_names
from lodlink.lexicon_rdf.readers.layouts import DIRECTIONS, LAYOUTS, Layout
from lodlink.lexicon_rdf.readers.observations import Observation, Observations
from lodlink.lexicon_rdf.readers.rows import (
    NUMBER,
    SAMPLE_ROWS,
    UNDECODED,
    decode,
    parse_number,
    read_text,
    split_columns,
    split_rows,
)
from lodlink.lexicon_rdf.readers.totals import ends_in_total

_MOST_BAD_ROWS = 0.02
"""Published lexicons have a typo or two. More than this share means that the file is misread."""
_HEAD_CHARACTERS = 1 << 16
# What tells the files of one source apart.
_PART = re.compile(
    r"(?<![a-z])(positive?|negative?|neutral|pos|neg|adj|adv|noun|verb|adjective|adverb|utf-?8)s?(?![a-z])",
    re.IGNORECASE,
)
_HEADERS_OF_THINGS = frozenset(("id", "iri", "uri", "url", "entity", "name", "title"))
_SUFFIXES = re.compile(r"(\.[a-z][a-z0-9]{1,3})+$", re.IGNORECASE)

_notices = logging.getLogger("lodlink")


def read_sources(
    arguments: Iterable[str | Path], neutral: Mapping[str, float] | None = None
) -> list[SourceLexicon]:
    """Read files and folders. `NAME=FILE` names a file's source, and files of one name form one source.

    `neutral` gives, by source name, the middle of a scale on which it is not zero.
    """
    groups, neutral = group_files(arguments), neutral or {}
    for name in neutral.keys() - groups.keys():
        raise InputError(f"no source is named {name!r}; the sources are {', '.join(groups)}")
    return [read_source(name, paths, neutral.get(name)) for name, paths in groups.items()]


def group_files(arguments: Iterable[str | Path]) -> dict[str, list[Path]]:
    """Name each file's source. A folder's Positive, Negative and Neutral files get the same name."""
    groups: dict[str, list[Path]] = defaultdict(list)
    names: dict[tuple[Path, str], str] = {}
    for argument in arguments:
        given, _, file = str(argument).partition("=")
        given, path = (given, Path(file)) if file and not Path(argument).exists() else ("", Path(argument))
        if not path.exists():
            raise InputError(f"{path} does not exist")
        for member in sorted(path.glob("[!.]*.*")) if path.is_dir() else [path]:
            stem = _source_name(member)
            key = (member.resolve().parent, stem.lower())
            if not given and key not in names:
                names[key] = f"{stem}-{len(groups) + 1}" if stem in groups else stem
            groups[given or names[key]].append(member)
    return dict(groups)


def _source_name(path: Path) -> str:
    name = re.sub(r"([-_ .])[-_ .]+", r"\1", _PART.sub("", _SUFFIXES.sub("", path.name))).strip("-_ .")
    return name or path.resolve().parent.name or "words"


def read_source(name: str, paths: Sequence[Path], neutral: float | None = None) -> SourceLexicon:
    """Read the files of one source. The last of duplicate rows wins."""
    source = SourceLexicon(name)
    for path in paths:
        parts = [part.lower() for part in _PART.findall(path.name)]
        direction = next((DIRECTIONS[part] for part in parts if part in DIRECTIONS), None)
        text = read_text(path)
        try:
            columns = _read_file(path, text, direction, neutral)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        _add(source, columns, next((part for part in parts if part in PARTS_OF_SPEECH), ""))
    if not any(source.scores.values()):
        raise InputError(f"{', '.join(map(str, paths)) or name}: no word has a polarity")
    return source


def _add(source: SourceLexicon, columns: Observations, default_tag: str) -> None:
    tags = {tag: part_of_speech(tag or default_tag) for tag in set(columns.tags)}
    lemmas = normal_form("\n".join(columns.lemmas)).split("\n") if columns.lemmas else []
    words = list(zip(lemmas, map(tags.__getitem__, columns.tags), strict=True))
    source.scores.update(zip(words, columns.scores, strict=True))
    if source.unspecified or any(columns.unspecified):
        groups = source.unspecified | dict(zip(words, columns.unspecified or repeat(0), strict=False))
        source.unspecified = {word: group for word, group in groups.items() if group}
    for word, forms in zip(words, columns.forms, strict=False):
        if forms and (others := set(map(normal_form, forms)) - {word[0]}):
            source.forms.setdefault(word, set()).update(others)


def _read_file(path: Path, text: str, direction: int | None, neutral: float | None) -> Observations:
    if is_pattern_xml(text):
        return _transpose(_average_senses(_read_pattern_xml(text)))
    head = split_rows(text[:_HEAD_CHARACTERS])
    if layout := find_layout(head):
        return _transpose(_read_layout(path, split_rows(text), layout))
    if (table := find_table(head)) is None:
        raise InputError("it is not a lexicon: expected rows of word, optional part of speech and score")
    if table.score is None and direction is None:
        raise InputError("it lists words without scores; put 'positive' or 'negative' in its name")
    if table.first_row and not table.has_score_header:
        _note_heading(path, head[table.first_row - 1])
    table = table if neutral is None else table._replace(neutral=neutral)
    cells = None if table.score is None else split_columns(text, head[table.first_row])
    columns = table.read_columns(cells) if cells else None
    columns = columns or _transpose(_read_rows(path, split_rows(text)[table.first_row :], table.read))
    if columns.lemmas and ends_in_total(
        path, columns.lemmas[-1], (x + table.neutral for x in columns.scores)
    ):
        columns = Observations._make(column[:-1] for column in columns)
    return columns if neutral is not None or table.neutral else _orient(columns, direction)


def _note_heading(path: Path, row: Row) -> None:
    """Say which row was taken for a heading, since a first row with a mistyped score looks like one."""
    _notices.info("%s: took line %d for a heading: %r", path, row.line, " ".join(row.cells)[:60])


def _transpose(observations: list[Observation]) -> Observations:
    return Observations(*zip(*observations, strict=True)) if observations else Observations((), (), ())


def looks_like_lexicon(head: bytes) -> bool:
    """Tell by a file's first bytes whether it is a lexicon with scores or labels."""
    text = decode(head)
    if is_pattern_xml(text):
        return True
    rows = [] if "\0" in text else split_rows(text)
    if find_layout(rows):
        return True
    try:
        table = find_table(rows)
    except InputError:
        return False
    if table is None or table.score is None:
        return False
    # A table of things and their ratings would otherwise take over from the built-in lexicon.
    names = header_names(rows[table.first_row - 1].cells) if table.first_row else []
    if not _HEADERS_OF_THINGS.isdisjoint(names[table.word : table.word + 1]):
        return False
    found = [table.read(row.cells) for row in rows[table.first_row :]]
    observations = [observation for row in found for observation in row or ()]
    # A table of counts has the same shape, but neither labels, nor negative numbers, nor such a header.
    is_polar = table.has_score_header or any(x.score < 0 or x.unspecified for x in observations)
    return is_polar and len(observations) > len(found) / 2


def find_layout(rows: list[Row]) -> Layout | None:
    """Return the published layout that most of the first rows have."""
    sample = ["\t".join(row.cells) for row in rows[:SAMPLE_ROWS]]
    for layout in LAYOUTS:
        if sum(layout.pattern.fullmatch(line) is not None for line in sample) > len(sample) / 2:
            return layout
    return None


def _read_layout(path: Path, rows: list[Row], layout: Layout) -> list[Observation]:
    def read(cells: list[str]) -> list[Observation] | None:
        match = layout.pattern.fullmatch("\t".join(cells))
        return layout.read(match) if match else None

    first = next(index for index, row in enumerate(rows) if read(row.cells) is not None)
    if first > layout.has_header:
        _note_heading(path, rows[first - 1])
    observations = _read_rows(path, rows[first:], read)
    return _average_senses(observations) if layout.lists_senses else observations


def _read_rows(
    path: Path, rows: list[Row], read: Callable[[list[str]], list[Observation] | None]
) -> list[Observation]:
    observations: list[Observation] = []
    bad_rows = []
    for row in rows:
        found = read(row.cells)
        if found is None or (found and not _is_word(found[0].lemma)):
            bad_rows.append(row)
        else:
            observations += found
    if bad_rows:
        text = " ".join(bad_rows[0].cells)
        cause = "has a quote that is not closed" if bad_rows[0].is_misquoted else "is not a word with a score"
        cause = "is not UTF-8" if UNDECODED in text else cause
        problem = f"{len(bad_rows)} of {len(rows)} rows; line {bad_rows[0].line} {cause}: {text[:60]!r}"
        if len(bad_rows) > _MOST_BAD_ROWS * len(rows):
            raise InputError(f"cannot read {problem}")
        _notices.warning("%s: skipped %s", path, problem)
    return observations


def _is_word(text: str) -> bool:
    return len(text) <= LONGEST_WORD and UNDECODED not in text and "\n" not in text


def _orient(columns: Observations, direction: int | None) -> Observations:
    """Give a table without negative scores the direction of its file's name."""
    scores = columns.scores
    if not scores or min(scores) < 0 or direction == 1:
        return columns
    if direction is not None:
        groups = columns.unspecified if direction else ()
        return columns._replace(scores=[score * direction for score in scores], unspecified=groups)
    if not any(columns.unspecified):
        raise InputError(
            f"its scores run from {min(scores):g} to {max(scores):g}, so it is unclear which are negative; "
            "give the neutral score to `lodlink merge --neutral SOURCE=SCORE`"
        )
    return columns


def _average_senses(observations: list[Observation]) -> list[Observation]:
    senses: dict[Word, list[float]] = defaultdict(list)
    for observation in observations:
        senses[observation.lemma.lower(), part_of_speech(observation.tag)].append(observation.score)
    return [Observation(lemma, tag, fmean(scores)) for (lemma, tag), scores in senses.items()]


def is_pattern_xml(text: str) -> bool:
    """Tell whether a text, or its head, is a lexicon in the XML of Pattern and TextBlob."""
    return text.lstrip().startswith(("<?xml", "<!", "<sentiment")) and "<sentiment" in text


def _read_pattern_xml(text: str) -> list[Observation]:
    observations: list[Observation] = []

    def read_element(name: str, attributes: dict[str, str]) -> None:
        if name != "word":
            return
        form, polarity = " ".join(attributes.get("form", "").split()), attributes.get("polarity", "")
        if not form or UNDECODED in form or not re.fullmatch(NUMBER, polarity):
            raise InputError(f"line {parser.CurrentLineNumber} needs a form in UTF-8 and a polarity")
        observations.append(Observation(form, attributes.get("pos", ""), parse_number(polarity)))

    def refuse_entity(*_: object) -> None:
        raise InputError("it declares XML entities, which a lexicon does not need")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = read_element, refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise InputError(f"it is not well-formed XML: {error}") from None
    return observations

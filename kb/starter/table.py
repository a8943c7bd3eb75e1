"""Reads the starter's tables.

A table is tab-separated, with a header and an entity a row. Within a cell, `;` separates values.

    title        the English Wikipedia title, which gives the IRI and the English label
    class        a class of `ontology/classes.txt`
    aliases      further English names, but none that is mostly an ordinary word
    description  a few telling words that will stay true
    relations    `property=title`, with a DBpedia property and another entity of the starter
    de, bg, hi   the label in that language, then any aliases; empty for lesser-known entities
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OTHER_LANGUAGES = ("de", "bg", "hi")


@dataclass(frozen=True)
class Entity:
    """One row. `names` holds, for each language that has any, the label and then the aliases."""

    title: str
    class_name: str
    description: str
    names: dict[str, list[str]]
    relations: list[tuple[str, str]]


def table_paths() -> list[Path]:
    """Return the tables, one a topic."""
    return sorted(Path(__file__).with_name("tables").glob("*.tsv"))


def entities() -> Iterator[Entity]:
    """Yield the entities of every table."""
    for path in table_paths():
        with path.open(encoding="utf-8", newline="") as table:
            yield from map(_entity, csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def _entity(row: dict[str, str]) -> Entity:
    names = {"en": [row["title"], *_values(row["aliases"])]}
    names |= {language: _values(row[language]) for language in OTHER_LANGUAGES if row[language]}
    relations = (relation.partition("=") for relation in _values(row["relations"]))
    return Entity(
        row["title"], row["class"], row["description"], names, [(name, title) for name, _, title in relations]
    )


def _values(cell: str) -> list[str]:
    return cell.split(";") if cell else []

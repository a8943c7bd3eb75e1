"""Augments gold documents by putting other entities in the place of their own.

A corpus names few entities, and all from the years in which it was written. Substituting the starter's names,
in each of its languages, teaches the model to link a known name whichever entity it belongs to.
"""

from collections import defaultdict
from random import Random

from pyoxigraph import Literal

from lodlink.core.document import Document, Mention
from lodlink.documents.gold import Gold
from lodlink.kb import starter
from lodlink.linker.index.reader import Index
from lodlink.linker.index.variants import PERSON
from lodlink.linker.text.languages import language_files
from lodlink.linker.training.augment import Edit, edited
from lodlink.ontology.vocab import RDFS, SKOS

_INFLECTED_SHARE = 0.2


class NameSubstituter:
    """The starter's names by language and class, for the entities that an index has."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._names: dict[tuple[str | None, int], list[tuple[str, str]]] = defaultdict(list)
        for subject, predicate, name in starter.triples():
            if predicate.value in (f"{RDFS}label", f"{SKOS}altLabel") and isinstance(name, Literal):
                coarse, bare = self._class_of(subject.value), name.value.partition(" (")[0].partition(",")[0]
                # A short alias may well mean another entity, where nothing in the text speaks for this one.
                is_clear = predicate.value == f"{RDFS}label" or " " in bare or name.language != "en"
                if coarse and is_clear and "(" not in name.value:
                    self._names[name.language, coarse].append((bare, subject.value))

    def _class_of(self, iri: str | None) -> int:
        number = self._index.number(iri) if iri else None
        return 0 if number is None else int(self._index.entities[number]["coarse"])

    def substitute(self, gold: Gold, random: Random) -> Gold | None:
        """Replace each name, but no adjective, with another of its class. Return None if there is none."""
        edits, iris, previous_end = [], [], 0
        data = language_files().get(gold.document.language or "", {})
        endings = data.get("endings", "").split() if "suffixes" in data else []
        for key in gold.document.mentions:
            names = self._names.get((gold.document.language, self._class_of(key.iri)))
            is_name = key.iri and (gold.document.language != "en" or key.text.replace(" ", "_") in key.iri)
            iri = key.iri
            if names and is_name and key.start >= previous_end and not key.text.islower():
                name, iri = random.choice(names)
                is_inflected = endings and random.random() < _INFLECTED_SHARE
                edits.append((key.start, key.end, name + endings[0] if is_inflected else name))
            iris.append(iri)
            previous_end = max(previous_end, key.end)
        return _relabelled(gold, edits, iris)

    def with_namesakes(self, gold: Gold, random: Random) -> Gold | None:
        """Give people who recur by surname a famous one. Half get a first name that makes them strangers."""
        people = [(name.split(), iri) for name, iri in self._names.get((gold.document.language, PERSON), ())]
        people = [(words, iri) for words, iri in people if len(words) == 2]
        keys = gold.document.mentions
        surnames = {key.text for key in keys}
        recurring = {
            key.text: key.text.split()[-1]
            for key in keys
            if " " in key.text and self._class_of(key.iri) == PERSON
        }
        renamed: dict[str, tuple[str, str | None]] = {}
        for name, surname in recurring.items():
            if people and surname in surnames:
                (first, last), iri = random.choice(people)
                other = random.choice([first, random.choice(people)[0][0]])
                renamed[name] = f"{other} {last}", iri if other == first else None
                renamed[surname] = last, renamed[name][1]
        edits = [(key.start, key.end, renamed[key.text][0]) for key in keys if key.text in renamed]
        return _relabelled(
            gold, edits, [renamed[key.text][1] if key.text in renamed else key.iri for key in keys]
        )

    def bare_name(self, language: str | None, random: Random) -> Gold | None:
        """Return a text that is nothing but a name."""
        groups = [names for (code, _), names in self._names.items() if code == language]
        if not groups:
            return None
        name, iri = random.choice(random.choice(groups))
        return Gold(Document(name, language=language, mentions=(Mention(0, len(name), name, iri),)), (), None)


def _relabelled(gold: Gold, edits: list[Edit], iris: list[str | None]) -> Gold | None:
    if not edits:
        return None
    result = edited(gold, edits)
    mentions = tuple(key._replace(iri=iri) for key, iri in zip(result.document.mentions, iris, strict=True))
    return result._replace(document=result.document._replace(mentions=mentions))

"""Write a synthetic knowledge base some times the reference's size, as DBpedia dumps and wikistats.

    python -m benchmarks.generate /tmp/tenfold --scale 10

Links, names and words follow power laws, as Wikipedia's do. The names are invented, so to time linking on
real text, generate at scale 9 with `--forms` set to real pair counts, and load the reference beside it:
the invented entities then compete for real names.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from itertools import islice, product
from pathlib import Path

import numpy as np
from xopen import xopen

from lodlink.core.files import open_text
from lodlink.ontology.iri import resource_iri
from lodlink.ontology.vocab import DBO, OWL, RDF, RDFS

ENTITIES = 850_000
# Rows for each entity, as in the reference. Its Hindi facts are counted among the facts.
REDIRECTS, PAGES, TYPES, FACTS, LINKS, ABSTRACTS, SHARED_FORMS = 0.91, 0.005, 0.55, 1.79, 2.31, 0.32, 0.48
LINKED = 0.94
TWINS = {"de": 0.2, "bg": 0.07, "hi": 0.05}
CLASSES = ("Person", "Settlement", "Album", "SoccerPlayer", "Film", "Company", "City", "SoccerClub", "Event")
PROPERTIES = ("birthPlace", "country", "team", "starring", "location", "genre", "isPartOf", "artist")
_SYLLABLES = ["".join(pair) for pair in product("bdfghklmnprstvz", ("a", "e", "i", "o", "u", "an", "er"))]
_BLOCK = 100_000
_STRIDE = 2_654_435_761


@cache
def word(number: int) -> str:
    """Return a different word for each number, short for small ones."""
    number += len(_SYLLABLES)
    syllables = []
    while number:
        number, digit = divmod(number, len(_SYLLABLES))
        syllables.append(_SYLLABLES[digit])
    return "".join(syllables)


def name(number: int) -> str:
    """Return a different name for each number. Some ten names share a surname."""
    family, member = divmod(number, 10)
    return f"{word(family * 7919 % 500 * 10 + member)} {word(family)}".title()


class Generator:
    """Writes each file. An entity's number is its rank by links."""

    def __init__(
        self, folder: Path, scale: float, compression: str, real_forms: list[str], seed: int
    ) -> None:
        self._folder = folder
        self._compression = compression
        self._real_forms = real_forms
        self._count = max(round(ENTITIES * scale), 100)
        self._aliases = range(self._count, self._count + self._rows(REDIRECTS))
        self._random = np.random.default_rng(seed)

    def write_labels(self) -> None:
        labels = ((number, f'"{name(number)}"@en') for number in range(self._aliases.stop))
        self._dump("labels_en", f"{RDFS}label", labels)

    def write_aliases(self) -> None:
        redirects = zip(self._aliases, self._targets(REDIRECTS), strict=True)
        self._dump("redirects_en", f"{DBO}wikiPageRedirects", redirects)
        pages = ((self._aliases.stop + row // 10, _iri(row)) for row in range(self._rows(PAGES)))
        self._dump("disambiguations_en", f"{DBO}wikiPageDisambiguates", pages)
        for language, share in TWINS.items():
            self._twins(language, self._rows(share))

    def write_facts(self) -> None:
        kinds = (f"<{DBO}{CLASSES[kind]}>" for kind in self._skewed(len(CLASSES), self._rows(TYPES)))
        self._dump("instance_types_en", f"{RDF}type", enumerate(kinds))
        facts = (
            f"{_iri(row // 4)} <{DBO}{PROPERTIES[row * 5 // 4 % len(PROPERTIES)]}> {target} ."
            for row, target in enumerate(self._targets(FACTS))
        )
        self._write("mappingbased_objects_en.ttl", facts)

    def write_pages(self) -> None:
        links = ((row // 60, target) for row, target in enumerate(self._targets(LINKS)))
        self._dump("page_links_en", f"{DBO}wikiPageWikiLink", links)
        self._dump("short_abstracts_en", f"{RDFS}comment", self._abstracts())

    def _abstracts(self) -> Iterator[tuple[int, str]]:
        vocabulary = [word(number) for number in range(200_000)]
        words = map(vocabulary.__getitem__, self._skewed(len(vocabulary), 50 * self._rows(ABSTRACTS)))
        for number in range(self._rows(ABSTRACTS)):
            yield number, f'"{name(number)} is {" ".join(islice(words, 50))}."@en'

    def _twins(self, language: str, count: int) -> None:
        def lines(number: int) -> str:
            page = f"<{resource_iri(name(number), language)}>"
            return (
                f'{page} <{RDFS}label> "{name(number)}"@{language} .\n{page} <{OWL}sameAs> {_iri(number)} .'
            )

        self._write(f"labels_and_links_{language}.ttl", map(lines, range(count)))

    def write_wikistats(self) -> None:
        linked = range(self._rows(LINKED))
        table = "spotlight-wikistats_type={}_lang=en.tsv".format
        self._write(table("uriCounts"), (f"{_iri(each)[1:-1]}\t{self._in_links(each)}" for each in linked))
        shared: Counter[str] = Counter()

        def pairs() -> Iterator[str]:
            for number in linked:
                yield f"{name(number)}\t{_iri(number)[1:-1]}\t{self._in_links(number)}"
            rows = self._rows(SHARED_FORMS)
            # Half are other names of one entity; the rest are short forms that many share.
            for row, rank in enumerate(self._skewed(rows, rows)):
                form = f"the {name(row)}" if row % 2 else self._shared_form(rank)
                shared[form] += 1
                yield f"{form}\t{_iri(row * _STRIDE % self._count)[1:-1]}\t1"

        self._write(table("pairCounts"), pairs())
        own = (f"{name(each)}\t{self._in_links(each)}\t{2 * self._in_links(each)}" for each in linked)
        others = (f"{form}\t{links}\t{20 * links}" for form, links in shared.items())
        self._write(table("sfAndTotalCounts"), (row for rows in (own, others) for row in rows))

    def _shared_form(self, rank: int) -> str:
        # Even Wikipedia's most ambiguous names have only some thousand senses, so the head is spread out.
        rank = rank * 50 + int(self._random.integers(50))
        return self._real_forms[rank] if rank < len(self._real_forms) else word(rank).title()

    def _in_links(self, rank: int) -> int:
        return max(1, int(0.03 * self._count / (rank + 1) ** 0.75))

    def _rows(self, share: float) -> int:
        return round(self._count * share)

    def _skewed(self, below: int, count: int) -> Iterator[int]:
        """Yield numbers by Zipf's law."""
        for start in range(0, count, _BLOCK):
            draws = (below + 1) ** self._random.random(min(_BLOCK, count - start))
            yield from (draws.astype(np.int64) - 1).tolist()

    def _targets(self, share: float) -> Iterator[str]:
        """Yield entities, half of them by Zipf's law and half from the long tail."""
        ranks = enumerate(self._skewed(self._count, self._rows(share)))
        return (_iri(rank if row % 2 else (row + rank) * _STRIDE % self._count) for row, rank in ranks)

    def _dump(self, file: str, predicate: str, rows: Iterable[tuple[int, str]]) -> None:
        self._write(f"{file}.ttl", (f"{_iri(subject)} <{predicate}> {value} ." for subject, value in rows))

    def _write(self, file: str, lines: Iterable[str]) -> None:
        with xopen(self._folder / f"{file}.{self._compression}", "wt") as output:
            output.writelines(f"{line}\n" for line in lines)


@lru_cache(1 << 16)
def _iri(number: int) -> str:
    return f"<{resource_iri(name(number))}>"


PARTS = (
    Generator.write_wikistats,
    Generator.write_pages,
    Generator.write_aliases,
    Generator.write_facts,
    Generator.write_labels,
)


def generate(folder: Path, scale: float, compression: str = "zst", pair_counts: Path | None = None) -> None:
    """Write every file, on all cores."""
    folder.mkdir(parents=True, exist_ok=True)
    forms = _ambiguous_forms(pair_counts) if pair_counts else []
    with ProcessPoolExecutor() as pool:
        writing = [
            pool.submit(part, Generator(folder, scale, compression, forms, seed))
            for seed, part in enumerate(PARTS)
        ]
    for each in writing:
        each.result()


def _ambiguous_forms(pair_counts: Path) -> list[str]:
    with open_text(pair_counts) as rows:
        return [form for form, _ in Counter(row.partition("\t")[0] for row in rows).most_common()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="1 is the reference's size")
    parser.add_argument("--compression", choices=("zst", "gz", "bz2"), default="zst")
    parser.add_argument("--forms", type=Path, help="a pairCounts file whose forms the entities share")
    arguments = parser.parse_args()
    generate(arguments.folder, arguments.scale, arguments.compression, arguments.forms)


if __name__ == "__main__":
    main()

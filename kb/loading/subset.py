"""Choose the most linked entities, or those of some classes, and keep only what describes them.

IRIs are held as 64-bit hashes, so that all of DBpedia's fit in a few hundred megabytes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from xxhash import xxh3_64_hexdigest

from lodlink.core.errors import InputError
from lodlink.core.runs import distinct
from lodlink.kb.loading.lines import ANCHOR_TEXT, HASH, Hashes, Lines, Mask, find_in, hashes_of, select
from lodlink.ontology.classes import ancestors, class_iri
from lodlink.ontology.vocab import DBO, DBR, OWL, RDF, RDFS

TYPE, SUBCLASS, SAME_AS, REDIRECT, DISAMBIGUATES, PAGE_LINK = (
    f"<{iri}>".encode()
    for iri in (
        f"{RDF}type", f"{RDFS}subClassOf", f"{OWL}sameAs",
        f"{DBO}wikiPageRedirects", f"{DBO}wikiPageDisambiguates", f"{DBO}wikiPageWikiLink",
    )
)  # fmt: skip
STRUCTURE = frozenset({TYPE, SUBCLASS, SAME_AS, REDIRECT, DISAMBIGUATES})
LINKS = frozenset({ANCHOR_TEXT, PAGE_LINK})

_BETWEEN_ENTITIES = frozenset({SAME_AS, REDIRECT, DISAMBIGUATES, PAGE_LINK})
_RESOURCE = re.compile(rb"<http://(?:[a-z_-]+\.)?dbpedia\.org/resource/")
NOT_AN_ARTICLE = re.compile(rb"<http://[^/]+/resource/(?:Category|File|Template|Kategorie|Datei):")
_SCHEMA_TYPE = re.compile(f"<(?:{RDF}|{RDFS}|{OWL}(?!Thing|NamedIndividual))".encode())
_ENGLISH = f"<{DBR}".encode()
_REDIRECT_HOPS = 4
_MERGE_FROM_ROWS = 4_000_000

Counts = npt.NDArray[np.int64]


@dataclass(frozen=True)
class Subset:
    """Which entities to keep."""

    top: int | None = None
    """Keep this many, the most linked first."""
    classes: Sequence[str] = ()
    """Keep only members of these classes or their subclasses, such as `Person` or `dbo:City`."""

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise InputError("--top must be at least 1")

    def __bool__(self) -> bool:
        return self.top is not None or bool(self.classes)


class Selection:
    """The chosen entities, with their redirects, disambiguation pages and twins in other languages."""

    def __init__(self, kept: Hashes, typed: Hashes) -> None:
        self._kept = kept
        self._typed = typed
        self.forms: Hashes | None = None
        """The surface forms of the kept entities, where known."""
        self.digest = xxh3_64_hexdigest(kept.tobytes())

    def has(self, iris: Iterable[str]) -> Mask:
        """Tell which IRIs are kept."""
        return find_in([self._kept], hash_iris(iris))

    def has_forms(self, forms: Sequence[str]) -> Mask:
        """Tell which surface forms may name a kept entity."""
        if self.forms is None:
            return np.ones(len(forms), bool)
        return find_in([self.forms], hashes_of([form.encode() for form in forms]))

    def filter(self, lines: Lines) -> Lines:
        """Drop lines about other entities, and links to them. Vocabularies, and facts' objects, stay."""
        parts = [line.split(b" ", 3) for line in lines]
        keep = self._passes([part[0] for part in parts])
        links = [place for place in np.flatnonzero(keep).tolist() if parts[place][1] in _BETWEEN_ENTITIES]
        keep[links] = self._passes([parts[place][2] for place in links])
        return select(lines, keep)

    def _passes(self, terms: Lines) -> Mask:
        hashes = hashes_of(terms)
        is_resource = np.fromiter(map(bool, map(_RESOURCE.match, terms)), bool, len(terms))
        return find_in([self._kept], hashes) | ~(is_resource | find_in([self._typed], hashes))


def hash_iris(iris: Iterable[str]) -> Hashes:
    """Hash IRIs as they are written in a line."""
    return hashes_of([f"<{iri}>".encode() for iri in iris])


class _Sums:
    """Counts by hash, merged as they come so that memory follows the number of keys."""

    def __init__(self) -> None:
        self._parts: list[tuple[Hashes, Counts]] = [(np.empty(0, HASH), np.empty(0, np.int64))]
        self._unmerged = 0

    def add(self, keys: Hashes, counts: Counts | None = None) -> None:
        self._parts.append((keys, np.ones(len(keys), np.int64) if counts is None else counts))
        self._unmerged += len(keys)
        if self._unmerged > max(_MERGE_FROM_ROWS, len(self._parts[0][0])):
            self.totals()

    def totals(self) -> tuple[Hashes, Counts]:
        keys, places = np.unique(np.concatenate([keys for keys, _ in self._parts]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts for _, counts in self._parts]), len(keys))
        self._parts, self._unmerged = [(keys, counts.astype(np.int64))], 0
        return self._parts[0]


class Survey:
    """Gathers types, redirects and link counts in a first reading of the files, and chooses by them."""

    def __init__(self, subset: Subset) -> None:
        self._subset = subset
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._members: dict[bytes, list[Hashes]] = defaultdict(list)
        self._own_entities: list[Hashes] = []
        self._pairs: dict[bytes, list[Hashes]] = defaultdict(list)
        self._in_links, self._anchor_texts, self._page_links = _Sums(), _Sums(), _Sums()

    def add_counts(self, iris: Sequence[str], counts: Sequence[int]) -> None:
        """Take link counts from wikistats."""
        self._in_links.add(hash_iris(iris), np.array(counts, np.int64))

    def add_lines(self, lines: Lines) -> None:
        """Take types, redirects and links from RDF."""
        rows: dict[bytes, list[tuple[bytes, bytes]]] = defaultdict(list)
        for line in lines:
            subject, predicate, target, _ = line.split(b" ", 3)
            rows[predicate].append((subject, target))
        self._add_types(rows[TYPE])
        for child, parent in rows[SUBCLASS]:
            self._parents[child[1:-1].decode()].append(parent[1:-1].decode(errors="replace"))
        twins = (sorted(pair, key=lambda iri: iri.startswith(_ENGLISH)) for pair in rows[SAME_AS])
        rows[SAME_AS] = [
            (alias, english)
            for alias, english in twins
            if english.startswith(_ENGLISH) and not alias.startswith(_ENGLISH)
        ]
        for predicate in (SAME_AS, REDIRECT, DISAMBIGUATES):
            self._pairs[predicate].append(hashes_of([iri for pair in rows[predicate] for iri in pair]))
        self._anchor_texts.add(_articles(subject for subject, _ in rows[ANCHOR_TEXT]))
        self._page_links.add(_articles(target for _, target in rows[PAGE_LINK]))

    def _add_types(self, rows: list[tuple[bytes, bytes]]) -> None:
        by_class = defaultdict(list)
        for member, kind in rows:
            by_class[kind].append(member)
        for kind, members in by_class.items():
            if not _SCHEMA_TYPE.match(kind):
                own = [member for member in members if member[:1] == b"<" and not _RESOURCE.match(member)]
                self._own_entities.append(hashes_of(own))
                if self._subset.classes:
                    self._members[kind].append(hashes_of(members))

    def choose(self) -> Selection:
        """Return the selection. Raises `InputError` if the files cannot settle it."""
        aliases = np.concatenate([self._table(SAME_AS), self._table(REDIRECT)])
        aliases = aliases[np.argsort(aliases[:, 0], kind="stable")]
        names, targets = aliases[:, 0].copy(), aliases[:, 1].copy()

        def resolve(hashes: Hashes) -> Hashes:
            for _ in range(_REDIRECT_HOPS if len(names) else 0):
                places = names.searchsorted(hashes).clip(max=len(names) - 1)
                hashes = np.where(names[places] == hashes, targets[places], hashes)
            return hashes

        pages = self._table(DISAMBIGUATES)
        chosen = distinct(resolve(self._class_members())) if self._subset.classes else None
        if self._subset.top is not None:
            keys, counts = self._link_counts()
            sums = _Sums()
            sums.add(resolve(keys), counts)
            if chosen is not None:
                sums.add(chosen, np.zeros(len(chosen), np.int64))
            keys, counts = sums.totals()
            eligible = ~find_in([np.sort(pages[:, 0])], keys)
            if chosen is not None:
                eligible &= find_in([chosen], keys)
            chosen = keys[eligible][np.argsort(-counts[eligible], kind="stable")[: self._subset.top]]
        kept = distinct(_joined([chosen] if chosen is not None else []))
        kept = distinct(np.append(kept, pages[find_in([kept], resolve(pages[:, 1])), 0]))
        kept = distinct(np.append(kept, names[find_in([kept], resolve(names))]))
        return Selection(kept, distinct(_joined(self._own_entities)))

    def _table(self, predicate: bytes) -> Hashes:
        return _joined(self._pairs[predicate]).reshape(-1, 2)

    def _class_members(self) -> Hashes:
        lineages = {kind: ancestors(kind[1:-1].decode(), self._parents) for kind in self._members}
        found = []
        for name in self._subset.classes:
            kinds = [kind for kind, lineage in lineages.items() if class_iri(name) in lineage]
            if not kinds:
                raise InputError(
                    f"No entity has the class {class_iri(name)}: check --class, and load the types too"
                )
            found += [part for kind in kinds for part in self._members[kind]]
        return _joined(found)

    def _link_counts(self) -> tuple[Hashes, Counts]:
        for sums in (self._in_links, self._anchor_texts, self._page_links):
            if len((totals := sums.totals())[0]):
                return totals
        raise InputError("--top needs link counts: load wikistats, anchor texts or page links with the rest")


def _articles(iris: Iterable[bytes]) -> Hashes:
    return hashes_of([iri for iri in iris if not NOT_AN_ARTICLE.match(iri)])


def _joined(parts: list[Hashes]) -> Hashes:
    return np.concatenate([np.empty(0, HASH), *parts])

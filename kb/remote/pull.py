"""Take a subset from a SPARQL endpoint: the members of classes, or seed entities and their neighbours."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Triple
from xopen import xopen

from lodlink.core.errors import InputError, NotFoundError
from lodlink.core.language_tags import language_tag
from lodlink.core.progress import Meter
from lodlink.core.wording import counted
from lodlink.kb.loading.lines import join, to_lines
from lodlink.kb.loading.load import LoadReport, load
from lodlink.kb.remote.endpoint import Endpoint, Row
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.classes import CLASSES, ancestors, class_iri
from lodlink.ontology.iri import resource_iri, respell, split_resource
from lodlink.ontology.vocab import DBO, DCT, FOAF, LL, OWL, PREFIXES, PROV, RDF, RDFS, XSD

ENTITIES_A_QUERY = 50
_ALIASING = f"<{DBO}wikiPageRedirects> <{DBO}wikiPageDisambiguates>"
# These lead to classes, categories, files and web pages, not to other entities.
_NOT_TO_NEIGHBOURS = frozenset(
    f"{RDF}type {OWL}sameAs {DCT}subject {PROV}wasDerivedFrom {FOAF}isPrimaryTopicOf {FOAF}depiction "
    f"{FOAF}homepage {DBO}thumbnail {DBO}wikiPageExternalLink {PREFIXES['dbp']}wikiPageUsesTemplate".split()
)
_notices = logging.getLogger("lodlink")


def pull(
    kb: KnowledgeBase,
    endpoint: Endpoint,
    *,
    classes: Sequence[str] = (),
    seeds: Sequence[str] = (),
    depth: int = 1,
    languages: Sequence[str] = (),
    starter: bool | None = None,
    progress: bool = False,
) -> LoadReport:
    """Load the subset as one source. Pulling the same subset again replaces it."""
    if not classes and not seeds:
        raise InputError("Say what to pull, with --class or --seed")
    if depth < 0:
        raise InputError("--depth must be at least 0")
    kinds = sorted({_iri(class_iri(name)) for name in classes})
    starts = sorted({_seed(seed) for seed in seeds})
    tags = sorted(set(map(language_tag, languages)))
    puller = _Puller(endpoint, tags, progress)
    choice = [*endpoint.graphs, *kinds, *starts, *tags]
    kb.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pull-", dir=kb.folder) as scratch:
        path = Path(scratch, "pulled.nt.zst")
        with xopen(path, "wb", compresslevel=1, threads=0) as output:
            for triples in puller.subset(kinds, starts, depth):
                # In order, so that the same answers give the same file.
                output.write(join(sorted(to_lines(triples))))
        if puller.invalid:
            _notices.warning("Skipped %d triples that are not valid RDF", puller.invalid)
        names = {path: f"{endpoint.url} {' '.join(choice)}"}
        return load(kb, [path], starter=starter, pin_starter=True, progress=progress, names=names)


def _seed(name: str) -> str:
    prefix, colon, local = name.partition(":")
    if colon and prefix in PREFIXES:
        name = respell(PREFIXES[prefix] + local)
    elif "://" not in name and prefix != "urn":
        name = resource_iri(name)
    elif split_resource(name) and "/resource/" not in name:
        name = respell(name)
    return _iri(name)


def _iri(text: str) -> str:
    try:
        return NamedNode(text).value
    except ValueError:
        raise InputError(f"{text!r} is not an IRI") from None


def _values(variable: str, iris: Iterable[str]) -> str:
    return f"VALUES ?{variable} {{ {' '.join(f'<{iri}>' for iri in iris)} }}"


def _groups(iris: Iterable[str]) -> list[list[str]]:
    ordered = sorted(iris)
    return [ordered[start : start + ENTITIES_A_QUERY] for start in range(0, len(ordered), ENTITIES_A_QUERY)]


class _Puller:
    def __init__(self, endpoint: Endpoint, languages: list[str], progress: bool) -> None:
        self._endpoint = endpoint
        self._progress = progress
        wanted = "".join(f' || LANGMATCHES(LANG(?o), "{language}")' for language in languages)
        in_language = f' && (!isLiteral(?o) || LANG(?o) = ""{wanted})' if languages else ""
        # A blank node's label means nothing outside one answer, so what it stands for cannot be asked.
        self._filter = f"FILTER(!isBlank(?s) && !isBlank(?o){in_language})"
        self.invalid = 0

    def subset(self, kinds: list[str], seeds: list[str], depth: int) -> Iterator[list[Triple]]:
        described: set[str] = set()
        frontier = set(seeds)
        for distance in range(depth + 1 if seeds else 0):
            neighbours: set[str] = set()
            for triples in self._describe(frontier, must_exist=distance == 0):
                yield triples
                neighbours.update(_neighbours(triples, frontier))
            described |= frontier
            frontier = neighbours - described
        for kind in kinds:
            subclasses, hierarchy = self._subclasses(kind)
            yield hierarchy
            members = self._members(subclasses)
            if not members:
                raise NotFoundError(f"{self._endpoint.url} has no entity of the class {kind}")
            yield from self._describe(members - described)
            described |= members

    def _subclasses(self, kind: str) -> tuple[set[str], list[Triple]]:
        """Return a class with its subclasses, DBpedia's and the endpoint's, and the latter's triples."""
        found = frontier = {kind} | {known for known in CLASSES if kind in ancestors(known)}
        hierarchy: list[Triple] = []
        while frontier:
            pattern = f"VALUES ?p {{ <{RDFS}subClassOf> }} ?s ?p ?o"
            triples = [
                each for group in _groups(frontier) for each in self._triples(_values("o", group), pattern)
            ]
            hierarchy += triples
            frontier = {str(triple.subject)[1:-1] for triple in triples} - found
            found = found | frontier
        return found, hierarchy

    def _members(self, kinds: set[str]) -> set[str]:
        members = set()
        for group in _groups(kinds):
            for row in self._endpoint.rows(["s"], f"{_values('kind', group)} ?s a ?kind FILTER(isIRI(?s))"):
                try:
                    members.add(NamedNode(row["s"]["value"]).value)
                except (ValueError, KeyError):
                    self.invalid += 1
        return members

    def _describe(self, entities: set[str], must_exist: bool = False) -> Iterator[list[Triple]]:
        """Yield what is said of entities, the pages that redirect to them, and their link counts."""
        with Meter("Pulling", len(entities), self._progress, " entities") as meter:
            meter.tell(f"Pulling {counted(len(entities), 'entity', 'entities')}")
            for position, group in enumerate(_groups(entities)):
                meter.reach(position * ENTITIES_A_QUERY)
                triples = self._triples(_values("s", group), "?s ?p ?o")
                if must_exist and (unknown := set(group) - {str(each.subject)[1:-1] for each in triples}):
                    raise NotFoundError(f"{self._endpoint.url} says nothing of {min(unknown)}")
                aliasing = (
                    f"{_values('entity', group)} VALUES ?aliasing {{ {_ALIASING} }} ?s ?aliasing ?entity ."
                )
                triples += self._triples(_values("o", group), f"VALUES ?p {{ {_ALIASING} }} ?s ?p ?o")
                triples += self._triples(aliasing, f"VALUES ?p {{ <{RDFS}label> }} ?s ?p ?o")
                yield triples + self._link_counts(group)

    def _link_counts(self, group: list[str]) -> list[Triple]:
        counting = (
            f"{{ SELECT ?s (COUNT(DISTINCT ?page) AS ?o) "
            f"WHERE {{ {_values('s', group)} ?page <{DBO}wikiPageWikiLink> ?s }} GROUP BY ?s }}"
        )
        term = {"p": {"type": "uri", "value": f"{LL}inLinkCount"}}
        return self._valid(row | term for row in self._endpoint.rows(["s", "o"], counting) if "s" in row)

    def _triples(self, bindings: str, pattern: str) -> list[Triple]:
        return self._valid(self._endpoint.rows(["s", "p", "o"], f"{bindings} {pattern} {self._filter}"))

    def _valid(self, rows: Iterable[Row]) -> list[Triple]:
        triples = []
        for row in rows:
            try:
                triples.append(
                    Triple(NamedNode(row["s"]["value"]), NamedNode(row["p"]["value"]), _term(row["o"]))
                )
            except (ValueError, KeyError):
                self.invalid += 1
        return triples


def _term(term: dict[str, str]) -> NamedNode | Literal:
    if term["type"] == "uri":
        return NamedNode(term["value"])
    if term.get("xml:lang"):
        return Literal(term["value"], language=term["xml:lang"])
    return Literal(term["value"], datatype=NamedNode(term.get("datatype", f"{XSD}string")))


def _neighbours(triples: list[Triple], entities: set[str]) -> Iterator[str]:
    for triple in triples:
        leads_out = str(triple.subject)[1:-1] in entities and triple.predicate.value not in _NOT_TO_NEIGHBOURS
        if leads_out and isinstance(triple.object, NamedNode):
            yield triple.object.value

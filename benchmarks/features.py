"""Each feature, as a job that Python, the command line and HTTP can each be given."""

import io
import json
import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode
from xml.sax.saxutils import quoteattr

from benchmarks import generate
from benchmarks.harness import Call
from benchmarks.inputs import (
    CORPORA,
    DOCUMENT_FORMATS,
    POST_FORMATS,
    InputFormat,
    documents_of,
    words_in,
    write_lexicons,
)
from lodlink import Lodlink
from lodlink.core.document import Document
from lodlink.corpus.job import Job
from lodlink.corpus.run import annotate_corpus
from lodlink.documents.output import WriteOptions
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.lexicon_rdf.readers.sources import read_sources
from lodlink.lexicon_rdf.sentimerge.merge import merge
from lodlink.lexicon_rdf.sentimerge.merged_file import write_lexicon
from lodlink.ontology.iri import split_resource
from lodlink.ontology.vocab import DBO, DBR, RDF, RDFS
from lodlink.server.http.negotiation import MEDIA_TYPES

_LARGE_WORDS = 100_000
_OPENREFINE_BATCH = 10
_HUBS = ("United_States", "France", "India", "London", "Germany", "Australia", "Canada", "Italy")


class Ways(NamedTuple):
    """One job, in each interface that offers it."""

    amount: int
    python: Callable[[], object] | None = None
    command: Sequence[object] = ()
    """The arguments of `lodlink`."""
    http: Sequence[Call] = ()


class Feature(NamedTuple):
    name: str
    unit: str
    make: Callable[[bool], Ways]
    """Makes the small job, or the large one. Each call takes the next input."""


class Features:
    def __init__(self, service: Lodlink, token: str, folder: Path) -> None:
        self._service, self._token, self._folder = service, token, folder
        self._kb = ("--kb", service.kb.folder)
        self._numbers = count()
        self.rewind(0)

    def rewind(self, row: int) -> None:
        """Begin the inputs of a row again, so that each interface is given the same."""
        self._documents = {name: islice(documents_of(name), 10 * row, None) for name in CORPORA}
        self._titles = self._shuffled_titles(row)

    def __iter__(self) -> Iterator[Feature]:
        for name, format_ in DOCUMENT_FORMATS.items():
            yield Feature(f"read {name}", "words", partial(self._annotate, source=format_))
        for name in [name for name in OUTPUT_FORMATS if name != "text"]:
            yield Feature(f"write {name}", "words", partial(self._annotate, output=name))
        for name in ("German", "Bulgarian", "Hindi"):
            yield Feature(f"language {name}", "words", partial(self._annotate, corpus=name))
        for name, format_ in POST_FORMATS.items():
            yield Feature(f"posts {name}", "posts", partial(self._annotate, corpus="posts", source=format_))
        yield Feature("sentiment off", "words", partial(self._annotate, job=Job(sentiment=False)))
        yield Feature("sentiment with words", "words", partial(self._annotate, job=Job(opinion_words=True)))
        yield Feature("merge", "ratings", self._merge)
        yield Feature("SPARQL", "rows", self._query)
        yield Feature("dereference Turtle", "hubs", partial(self._dereference, "/data/{}.ttl"))
        yield Feature("dereference page", "hubs", partial(self._dereference, "/page/{}"))
        for action in ("annotate", "spot", "candidates", "disambiguate"):
            yield Feature(f"Spotlight {action}", "words", partial(self._spotlight, action))
        yield Feature("reconcile", "names", self._reconcile)
        yield Feature("search", "names", partial(self._search, "/search?q={}", None))
        yield Feature(
            "search by 4 letters", "names", partial(self._search, "/reconcile/suggest/entity?prefix={}", 4)
        )
        # The writes come last, since they change what the others would meet.
        yield Feature("keep", "posts", partial(self._annotate, corpus="posts", job=Job(keep=True)))
        yield Feature("index new aliases", "aliases", self._add_aliases)
        yield Feature("load", "triples", self._load)

    def _path(self, suffix: str) -> Path:
        return self._folder / f"{next(self._numbers)}{suffix}"

    def _take(self, corpus: str, is_large: bool) -> list[Document]:
        """Return one document, or else 10,000 posts or 100,000 words."""
        if not is_large or corpus == "posts":
            return list(islice(self._documents[corpus], 10_000 if is_large else 1))
        taken, words = [], 0
        while words < _LARGE_WORDS:
            taken.append(next(self._documents[corpus]))
            words += words_in(taken[-1:])
        return taken

    def _annotate(
        self,
        is_large: bool,
        corpus: str = "news",
        source: InputFormat = DOCUMENT_FORMATS["JSON Lines"],
        output: str = "jsonl",
        job: Job = Job(),  # noqa: B008
    ) -> Ways:
        documents, path = self._take(corpus, is_large), self._path(source.suffix)
        # New ids, so that keeping replaces nothing.
        path.write_bytes(source.write([each._replace(id=f"{path.stem}-{each.id}") for each in documents]))
        switches = {"no-sentiment": not job.sentiment, "opinion-words": job.opinion_words, "keep": job.keep}
        flags = [f"--{name}" for name, is_on in switches.items() if is_on]
        query = urlencode({"sentiment": job.sentiment, "opinion_words": job.opinion_words, "keep": job.keep})
        accept, token = MEDIA_TYPES[output][0], self._token if job.keep else None
        return Ways(
            len(documents) if corpus == "posts" else words_in(documents),
            lambda: annotate_corpus(self._service, [path], io.BytesIO(), job, writing=WriteOptions(output)),
            ("annotate", *self._kb, path, "--format", output, "--workers", 1, *flags),
            [Call(f"/annotate?{query}", path.read_bytes(), source.media_type, accept, token)],
        )

    def _spotlight(self, action: str, is_large: bool) -> Ways:
        documents = self._take("news", is_large)
        texts = [self._spotted(each) if action == "disambiguate" else each.text for each in documents]
        forms = (urlencode({"text": text}).encode() for text in texts)
        return Ways(
            words_in(documents),
            http=[Call(f"/rest/{action}", form, accept="application/json") for form in forms],
        )

    def _spotted(self, document: Document) -> str:
        mentions = self._service.annotate(document).mentions
        spots = "".join(
            f'<surfaceForm name={quoteattr(each.text)} offset="{each.start}"/>' for each in mentions
        )
        return f"<annotation text={quoteattr(document.text)}>{spots}</annotation>"

    def _merge(self, is_large: bool) -> Ways:
        (sources, words), folder, output = (
            (10, 100_000) if is_large else (3, 1000),
            self._path(""),
            self._path(".tsv"),
        )
        write_lexicons(folder, sources, words)
        return Ways(
            sources * words,
            lambda: write_lexicon(merge(read_sources([folder]), "en").lexicon, output),
            ("merge", folder, "--language", "en", "-o", output),
        )

    def _query(self, is_large: bool) -> Ways:
        if is_large:
            rows = 100_000
            query = f"SELECT * {{ ?s dbo:wikiPageWikiLink ?o }} OFFSET {next(self._numbers)} LIMIT {rows}"
        else:
            rows, query = 1, f"SELECT * {{ <{next(self._titles)[0]}> ?p ?o }}"
        call = Call(f"/sparql?{urlencode({'query': query})}", accept="application/sparql-results+json")
        return Ways(
            rows, lambda: self._service.query(query), ("query", *self._kb, query, "--format", "json"), [call]
        )

    def _dereference(self, route: str, is_large: bool) -> Ways:
        titles = list(_HUBS) if is_large else [next(self._titles)[1].replace(" ", "_")]
        return Ways(len(titles), http=[Call(route.format(quote(title, safe=""))) for title in titles])

    def _reconcile(self, is_large: bool) -> Ways:
        batches = [
            [title for _, title in islice(self._titles, _OPENREFINE_BATCH)]
            for _ in range(100 if is_large else 1)
        ]
        queries = ({f"q{row}": {"query": name} for row, name in enumerate(batch)} for batch in batches)
        return Ways(
            len(batches) * _OPENREFINE_BATCH,
            lambda: [self._service.linker().lookup(name) for batch in batches for name in batch],
            http=[Call("/reconcile", urlencode({"queries": json.dumps(each)}).encode()) for each in queries],
        )

    def _search(self, route: str, letters: int | None, is_large: bool) -> Ways:
        names = [title[:letters] for _, title in islice(self._titles, 200 if is_large else 1)]
        return Ways(
            len(names),
            http=[Call(route.format(quote(name)), accept="application/json") for name in names],
        )

    def _add_aliases(self, is_large: bool) -> Ways:
        iris = [iri for iri, _ in islice(self._titles, 1000 if is_large else 1)]
        triples = (f'<{iri}> skos:altLabel "{generate.name(next(self._numbers))}"@en .' for iri in iris)
        update = f"INSERT DATA {{ {' '.join(triples)} }}"
        return Ways(
            len(iris),
            lambda: self._service.update(update),
            ("query", *self._kb, update),
            [Call("/sparql", update.encode(), "application/sparql-update", token=self._token)],
        )

    def _load(self, is_large: bool) -> Ways:
        lines, path = [], self._path(".nt")
        for number in islice(self._numbers, 3000 if is_large else 3):
            firm = f"<http://example.org/firm/{number}>"
            lines += [
                f'{firm} <{RDFS}label> "{generate.name(number)}"@en .\n',
                f"{firm} <{RDF}type> <{DBO}Company> .\n",
                f"{firm} <{DBO}location> <{next(self._titles)[0]}> .\n",
            ]
        path.write_text("".join(lines), "utf-8")
        call = Call("/store?default", path.read_bytes(), MEDIA_TYPES["ntriples"][0], token=self._token)
        return Ways(len(lines), lambda: self._service.load(path), ("load", *self._kb, path), [call])

    def _shuffled_titles(self, seed: int) -> Iterator[tuple[str, str]]:
        """Yield DBpedia's entities with their titles, in a seeded order."""
        index, chance = self._service.linker().index, random.Random(seed)
        while True:
            iri = index.entity(chance.randrange(len(index.entities))).iri
            if iri.startswith(DBR) and (resource := split_resource(iri)):
                yield iri, resource[1]

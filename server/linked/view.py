"""The store as the caller may see it. Pages and descriptions read it through nothing else."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from flask import g
from pyoxigraph import BlankNode, Literal, NamedNode

from lodlink.kb.store.generation import Generation
from lodlink.ontology.classes import COARSE_CLASSES, ancestors, coarse_class
from lodlink.ontology.iri import split_resource
from lodlink.ontology.vocab import BASE, DBO
from lodlink.server.http import context
from lodlink.server.linked.terms import in_words, local_name, term

Node = NamedNode | BlankNode

_LABELS = ("rdfs:label", "skos:prefLabel", "foaf:name", "schema:name", "dct:title")
_OWN_LABELS = ("dct:title", "ontolex:writtenRep", "nif:anchorOf", "rdfs:label")
_ABSTRACTS = ("rdfs:comment", "dbo:abstract", "dct:description", "schema:description", "skos:definition")
_MOST_VALUES = 300
_MOST_REDIRECTS = 50
_REMEMBERED_ANSWERS = 512
_BRIEF_CHARS = 240

_answers: WeakKeyDictionary[Generation, Callable[[bool, str], Any]] = WeakKeyDictionary()


class Summary(NamedTuple):
    """What a list shows of an entity."""

    iri: str
    label: str
    description: str
    classes: list[str]
    """Its classes and their superclasses, the most specific first."""
    kind: str
    """One of `COARSE_CLASSES`."""

    @property
    def class_name(self) -> str:
        return in_words(self.classes[0]) if self.classes else ""


class View:
    """Look-ups in stored IRIs, all in one generation."""

    def __init__(self) -> None:
        self.dataset = context.dataset()
        self.triples = self.dataset.triples

    def objects(self, subject: Any, predicate: str) -> Iterator[Any]:
        """Yield the values of a property, given by its prefixed name. Only a node has any."""
        if isinstance(subject, Node):
            yield from (triple.object for triple in self.triples(subject, term(predicate)))

    def value(self, subject: Any, *path: str) -> Any:
        """Return a value at the end of a path of properties, or None."""
        for predicate in path:
            subject = next(self.objects(subject, predicate), None)
        return subject

    def knows(self, node: NamedNode) -> bool:
        """Say whether any triple uses a node."""
        patterns = ((node, None, None), (None, None, node), (None, node, None))
        return any(next(self.triples(*pattern), None) is not None for pattern in patterns)

    def text(self, node: Any, predicates: tuple[str, ...]) -> Literal | None:
        """Return the text of the first property that has one, in English if possible."""
        for predicate in predicates:
            values = islice(self.objects(node, predicate), _MOST_VALUES)
            if texts := [value for value in values if isinstance(value, Literal)]:
                return min(texts, key=lambda text: _language_rank(text.language))
        return None

    def label(self, node: NamedNode) -> str:
        if node.value.startswith(BASE):
            form = self.value(node, "ontolex:canonicalForm") or node
            text = self.text(form, _OWN_LABELS)
        else:
            text = self.text(node, _LABELS)
        return text.value if text is not None and text.value.strip() else local_name(node.value)

    def quick_label(self, node: NamedNode) -> str:
        """Return a label for a long list. A DBpedia IRI holds its title, which saves the look-up."""
        return local_name(node.value) if split_resource(node.value) else self.label(node)

    def abstract(self, node: NamedNode) -> Literal | None:
        return self.text(node, _ABSTRACTS)

    def classes(self, node: Node) -> list[str]:
        """Return a node's classes and their superclasses: DBpedia's first, and the most specific first."""
        parents: Any = _Parents(self)
        stated = islice(self.objects(node, "rdf:type"), _MOST_VALUES)
        lines = [ancestors(value.value, parents) for value in stated if isinstance(value, NamedNode)]
        lines.sort(key=lambda line: (not line[0].startswith(DBO), -len(line), line[0]))
        return [iri for iri in dict.fromkeys(iri for line in lines for iri in line) if iri != _THING]

    def summary(self, node: NamedNode) -> Summary:
        classes, abstract = self.classes(node), self.abstract(node)
        description = "" if abstract is None else abstract.value
        if len(description) > _BRIEF_CHARS:
            description = description[:_BRIEF_CHARS].rsplit(" ", 1)[0] + " …"
        kind = COARSE_CLASSES[coarse_class(classes)]
        return Summary(node.value, self.label(node), description, classes, kind)

    def redirect_target(self, node: NamedNode) -> NamedNode:
        """Return the end of a chain of redirects, or the node itself if the chain does not end."""
        current = node
        for _ in range(_MOST_REDIRECTS):
            target = self.value(current, "dbo:wikiPageRedirects")
            if not isinstance(target, NamedNode):
                return current
            current = target
        return node

    def remembered(self, sparql: str) -> Any:
        """Answer a costly query once for each generation, and apart for the owner and for guests."""
        generation = context.service().kb.current()
        if generation not in _answers:
            _answers[generation] = lru_cache(_REMEMBERED_ANSWERS)(lambda _, query: context.query(query))
        return _answers[generation](self.dataset.owner, sparql)


def current_view() -> View:
    """Return the view for the current request."""
    if "view" not in g:
        g.view = View()
    return g.view


_THING = term("owl:Thing").value


class _Parents(NamedTuple):
    """The store's `rdfs:subClassOf`, as `ancestors` reads it."""

    view: View

    def get(self, iri: str, _: object) -> list[str]:
        parents = self.view.objects(NamedNode(iri), "rdfs:subClassOf")
        return [parent.value for parent in parents if isinstance(parent, NamedNode)]


def _language_rank(language: str | None) -> int:
    return 1 if language is None else 0 if language.partition("-")[0] == "en" else 2

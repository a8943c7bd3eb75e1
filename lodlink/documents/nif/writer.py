"""NIF with Marl opinions, as Turtle or N-Triples. Only mentions are spans: GERBIL counts every span."""

from collections.abc import Collection
from functools import lru_cache

import xxhash

from lodlink.core.document import LABELS, Candidate, Document, Mention, Opinion
from lodlink.documents.nif.reader import NifOrigin
from lodlink.documents.nif.terms import Names, Terms, literal
from lodlink.documents.output import URI_SCHEMES, WriteOptions, is_iri
from lodlink.ontology.iri import nil_iri
from lodlink.ontology.iri_map import IriMap

Graph = dict[str, list[str]]
"""Each subject's statements: a predicate and an object, already spelled."""

_NO_ORIGIN = NifOrigin("", {}, {})


class NifWriter:
    def __init__(self, options: WriteOptions, is_turtle: bool) -> None:
        self._options = options
        self._is_turtle = is_turtle
        self.terms = terms = Terms(IriMap(options.base), is_turtle)
        # Spelled once, because each is written for every mention.
        self._anchor_of, self._begin, self._end = (
            terms["nif:anchorOf"],
            terms["nif:beginIndex"],
            terms["nif:endIndex"],
        )
        self._identity, self._confidence = terms["itsrdf:taIdentRef"], terms["itsrdf:taConfidence"]
        self._index, self._double = terms["xsd:nonNegativeInteger"], terms["xsd:double"]
        self._has_opinion, self._value = terms["marl:hasOpinion"], terms["marl:polarityValue"]
        self._describes = terms["marl:describesObject"]
        self._phrase = {scheme: self._typed(scheme, "nif:Phrase") for scheme in URI_SCHEMES}
        self._context = {scheme: self._typed(scheme, "nif:Context", "nif:String") for scheme in URI_SCHEMES}
        self._opinions = {label: self._opinion_kind(label.capitalize()) for label in LABELS}
        self._model = lru_cache(16)(lambda name: f"{terms['ll:opinionModel']} {literal(name)}")
        self._classes = lru_cache(1 << 12)(self._class_statements)

    def head(self) -> str:
        return "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in self.terms.prefixes.items())

    def write(self, document: Document) -> str:
        return self.spell(self.graph(document))

    def spell(self, graph: Graph) -> str:
        if self._is_turtle:
            join = " ;\n    ".join
            return "".join([f"\n{node}\n    {join(statements)} .\n" for node, statements in graph.items()])
        return "".join([f"{node} " + f" .\n{node} ".join(said) + " .\n" for node, said in graph.items()])

    def graph(self, document: Document) -> Graph:
        """Return the input's own triples, with what we have to say added. The context comes first."""
        origin = document.origin if isinstance(document.origin, NifOrigin) else _NO_ORIGIN
        names = Names(document, self._options, self.terms.iri_map, origin.context)
        context = origin.context or names.span(0, len(document.text))
        graph: Graph = {context: []}
        for node, given in origin.nodes.items():
            graph[node] = [self.terms.statement(predicate, object_) for predicate, object_, _ in given]
        stated = _predicates(graph[context])
        self._add(graph[context], self._context_statements(document, names, origin), stated)
        reference = f"{self.terms['nif:referenceContext']} {context}"
        for mention in document.mentions:
            for node in origin.spans.get((mention.start, mention.end)) or (
                self._new_node(mention, names, origin),
            ):
                self._add_mention(graph, node, mention, reference, names)
        # A mention of the whole text is the context itself, and may have given it an opinion by now.
        if document.opinion and self._has_opinion not in _predicates(graph[context]):
            self._add_opinion(graph, context, f"{names.prefix}opinion", document.opinion, None)
        return graph

    def _new_node(self, mention: Mention, names: Names, origin: NifOrigin) -> str:
        node = names.span(mention.start, mention.end)
        is_taken = node in origin.nodes and node != origin.context
        return f"{node[:-1]}_mention>" if is_taken else node

    def _typed(self, scheme: str, *classes: str) -> list[str]:
        # NIF's validation suite knows nif:CStringInst by its earlier name.
        schemes = (f"nif:{scheme}", "nif:CStringImpl") if scheme == "CStringInst" else (f"nif:{scheme}",)
        objects = [self.terms[name] for name in (*classes, *schemes)]
        return [f"{self.terms.type} {object_}" for object_ in objects]

    def _add(self, statements: list[str], new: list[str], stated: Collection[str]) -> None:
        """Add what does not contradict the input. Classes never do."""
        if stated:
            present = set(statements)
            closed = set(stated) - {self.terms.type}
            new = [said for said in new if said not in present and said.partition(" ")[0] not in closed]
        statements += new

    def _context_statements(self, document: Document, names: Names, origin: NifOrigin) -> list[str]:
        terms = self.terms
        statements = [
            *self._context[names.scheme],
            f"{terms['nif:isString']} {literal(document.text)}",
            f'{self._begin} "0"^^{self._index}',
            f'{self._end} "{len(document.text)}"^^{self._index}',
        ]
        if document.id and not origin.context:
            statements.append(f"{terms['dct:identifier']} {literal(document.id)}")
        if document.language:
            statements.append(f"{terms['dct:language']} {literal(document.language)}")
        if document.date:
            statements.append(f"{terms['dct:date']} {terms.date(document.date)}")
        if document.url and is_iri(document.url):
            statements.append(f"{terms['nif:sourceUrl']} <{document.url}>")
        elif document.url:
            statements.append(f"{terms['dct:source']} {literal(document.url)}")
        return statements

    def _class_statements(self, types: tuple[str, ...]) -> list[str]:
        return [f"{self.terms['itsrdf:taClassRef']} {self.terms.iri(iri)}" for iri in types]

    def _add_mention(self, graph: Graph, node: str, mention: Mention, reference: str, names: Names) -> None:
        start, end, candidates = mention.start, mention.end, mention.candidates
        statements = [
            *self._phrase[names.scheme],
            reference,
            f"{self._anchor_of} {literal(mention.text)}",
            f'{self._begin} "{start}"^^{self._index}',
            f'{self._end} "{end}"^^{self._index}',
        ]
        entity = None
        if mention.is_decided:
            entity = f"<{self.terms.iri_map.public(mention.iri) if mention.iri else nil_iri(mention.text)}>"
            statements += (
                f"{self._identity} {entity}",
                f'{self._confidence} "{mention.confidence:.4f}"^^{self._double}',
                *self._classes(mention.types),
            )
        stated = _predicates(graph[node]) if node in graph else ()
        if self._identity not in stated:
            self._add(graph.setdefault(node, []), statements, stated)
        if stated and not candidates:
            # Two taIdentRefs on a span would say that they are the same entity, so ours becomes a unit.
            candidates = _own_link(mention, self._identity in stated)
        for rank, candidate in enumerate(candidates, 1):
            self._add_unit(graph, node, rank, candidate)
        if mention.opinion and self._has_opinion not in stated:
            self._add_opinion(graph, node, f"{names.prefix}opinion={start},{end}", mention.opinion, entity)

    def _add_unit(self, graph: Graph, node: str, rank: int, candidate: Candidate) -> None:
        terms = self.terms
        unit = f"_:u{xxhash.xxh3_64_hexdigest(node.encode())}r{rank}"
        graph[node].append(f"{terms['nif:annotationUnit']} {unit}")
        graph[unit] = [
            f"{terms.type} {terms['nif:AnnotationUnit']}",
            f"{self._identity} <{terms.iri_map.public(candidate.iri)}>",
            f'{terms["nif:confidence"]} "{candidate.confidence:.4f}"^^{terms["xsd:decimal"]}',
            f"{terms['nif:provenance']} <{terms.iri_map.base}>",
            *self._classes(candidate.types),
        ]

    def _opinion_kind(self, polarity: str) -> list[str]:
        terms = self.terms
        return [
            f"{terms.type} {terms['marl:Opinion']}",
            f'{terms["marl:minPolarityValue"]} "-1"^^{self._double}',
            f'{terms["marl:maxPolarityValue"]} "1"^^{self._double}',
            f"{terms['marl:hasPolarity']} {terms[f'marl:{polarity}']}",
        ]

    def _add_opinion(self, graph: Graph, holder: str, iri: str, opinion: Opinion, entity: str | None) -> None:
        terms, value = self.terms, opinion.polarity
        graph[holder].append(f"{self._has_opinion} <{iri}>")
        graph[f"<{iri}>"] = statements = [
            *self._opinions[opinion.label],
            f'{self._value} "{value:.4f}"^^{self._double}',
        ]
        if opinion.model:
            statements.append(self._model(opinion.model))
        if entity:
            statements.append(f"{self._describes} {entity}")
        for word in opinion.words:
            node = f"<{iri};word={word.start},{word.end}>"
            statements.append(f"{terms['ll:opinionWord']} {node}")
            graph[node] = [
                f"{terms['marl:opinionText']} {literal(word.text)}",
                f'{self._value} "{word.polarity:.4f}"^^{self._double}',
                f'{terms["ll:startOffset"]} "{word.start}"^^{terms["xsd:integer"]}',
                f'{terms["ll:endOffset"]} "{word.end}"^^{terms["xsd:integer"]}',
            ]


def _own_link(mention: Mention, is_span_linked: bool) -> tuple[Candidate, ...]:
    """Return the linker's link for a span of the input, if the span has another."""
    if mention.prediction:
        return (mention.prediction,)
    if is_span_linked and mention.is_decided:
        return (Candidate(mention.iri or nil_iri(mention.text), mention.confidence, {}, mention.types),)
    return ()


def _predicates(statements: list[str]) -> set[str]:
    return {statement.partition(" ")[0] for statement in statements}

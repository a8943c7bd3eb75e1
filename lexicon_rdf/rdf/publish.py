"""Turn a lexicon or its file into OntoLex-Lemon triples, for rdflib or for the store."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph
import xxhash
from pyoxigraph import NamedNode

from lodlink.core.errors import InputError

if TYPE_CHECKING:
    import rdflib

    from lodlink.lexicon_rdf.lexicon import Lexicon

OPINION_MODULE = Path(__file__).parent / "opinion.ttl"
SHAPES = Path(__file__).parent / "shapes.ttl"


def lexicon_graph(lexicon: "Lexicon", name: str, title: str | None = None) -> "rdflib.Graph":
    """Return a lexicon as an rdflib graph. `name` tells it from other lexicons of its language."""
    from rdflib import Graph

    from lodlink.lexicon_rdf.rdf.ontolex import describe
    from lodlink.ontology.vocab import PREFIXES

    graph = Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace, override=True, replace=True)
    for triple in describe(lexicon, name, title or name):
        graph.add(triple)
    return graph


def store_triples(lexicon: "Lexicon", name: str, title: str | None = None) -> Iterator[pyoxigraph.Triple]:
    """Return the triples of `lexicon_graph` one by one, as the store takes them."""
    from rdflib import Literal

    from lodlink.lexicon_rdf.rdf.ontolex import describe

    def convert(term: Any) -> Any:
        if type(term) is not Literal:
            return NamedNode(term)
        datatype = NamedNode(term.datatype) if term.datatype else None
        return pyoxigraph.Literal(term, language=term.language, datatype=datatype)

    for subject, predicate, value in describe(lexicon, name, title or name):
        yield pyoxigraph.Triple(NamedNode(subject), NamedNode(predicate), convert(value))


class LexiconReader:
    """Lets `lodlink load` take a merged lexicon, or any one source that `lodlink merge` reads."""

    def recognises(self, head: bytes) -> bool:
        """Tell a lexicon by its first few thousand bytes."""
        from lodlink.lexicon_rdf.readers.sources import looks_like_lexicon

        return looks_like_lexicon(head)

    def triples(self, path: Path, language: str | None) -> Iterator[pyoxigraph.Triple]:
        """Read a lexicon. Its name is a digest of its content, so two files never share an assessment."""
        from lodlink.lexicon_rdf.sentimerge.merged_file import UNDETERMINED, read_lexicon

        lexicon = read_lexicon(path, language)
        if lexicon.language == UNDETERMINED:
            raise InputError(f"{path} is a sentiment lexicon that does not name its language: add --language")
        return store_triples(lexicon, xxhash.xxh32_hexdigest(path.read_bytes()), title=path.name)


LEXICON_READER = LexiconReader()

import re
from pathlib import Path

from rdflib import OWL, RDF, RDFS, Graph, URIRef

from lodlink.lexicon_rdf.rdf.publish import OPINION_MODULE
from lodlink.ontology.vocab import LL

ROOT = Path(__file__).parents[2]
PACKAGES = ("kb", "lexicon_rdf", "linker", "lodlink", "server")
# The ways in which code spells a term of ours.
USE = re.compile(r'(?:\bll:|\bLL\.(?=\w+\b(?!\())|\bLL \+ "|\{LL\}|count_line\([^,()]+, ")([A-Za-z]\w+)')

ONTOLOGY = Graph().parse(ROOT / "ontology" / "terms.ttl").parse(OPINION_MODULE)
DECLARED = {str(term).removeprefix(LL) for term in ONTOLOGY.subjects(RDF.type) if term.startswith(LL)}


def test_every_term_in_the_code_is_declared():
    sources = [
        path
        for package in PACKAGES
        for suffix in ("py", "rq")
        for path in (ROOT / package).rglob(f"*.{suffix}")
    ]
    used = {name for path in sources for name in USE.findall(path.read_text("utf-8"))}
    assert (
        {"anchorCount", "contextWords", "KeptDocument", "opinionWord", "SentimentSource"} <= used <= DECLARED
    )


def test_every_term_is_defined_in_words():
    for term in (URIRef(LL + name) for name in DECLARED):
        assert ONTOLOGY.value(term, RDF.type) in (OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty)
        assert ONTOLOGY.value(term, RDFS.label)
        assert ONTOLOGY.value(term, RDFS.comment)
        assert ONTOLOGY.value(term, RDFS.isDefinedBy) == URIRef(LL.rstrip("#"))

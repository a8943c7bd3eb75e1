import pytest
from pyoxigraph import DefaultGraph, RdfFormat
from pyshacl import validate
from rdflib import RDF, Graph, Literal, URIRef

from lodlink.core.errors import InputError
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.lexicon import SourceLexicon
from lodlink.lexicon_rdf.rdf.publish import OPINION_MODULE, SHAPES, lexicon_graph
from lodlink.lexicon_rdf.rdf.stored import look_up, stored_lexicons
from lodlink.lexicon_rdf.sentimerge.merge import merge
from lodlink.lexicon_rdf.sentimerge.merged_file import write_lexicon
from lodlink.ontology.vocab import LEXINFO, LIME, LL, MARL, ONTOLEX


@pytest.fixture
def lexicon():
    first = SourceLexicon(
        "first", {("schön", "AJ"): 1, ("unbill", "N"): -1, (":-/", ""): -0.5, ("a/b#c", "XY"): 0}
    )
    first.forms["unbill", "N"] = {"unbilden"}
    return merge([first, SourceLexicon("second one", {("schön", "AJ"): 3, ("zagen", "V"): -1})], "de").lexicon


@pytest.fixture
def loaded(base, lexicon, tmp_path):
    write_lexicon(lexicon, tmp_path / "merged.tsv")
    base.load(tmp_path / "merged.tsv")
    return base


def violations(graph):
    conforms, _, report = validate(graph, shacl_graph=Graph().parse(SHAPES))
    return "" if conforms else report


def test_what_the_store_holds_conforms_to_the_shapes(loaded, write):
    loaded.load(write("authors.txt", "lemma\tPoS\tsentiment\tweight\nschön\tAJ\t0.5\t8\n"), language="de")
    dump = loaded.kb.current().store.dump(format=RdfFormat.N_TRIPLES, from_graph=DefaultGraph())
    graph = Graph().parse(data=dump, format="nt")
    assert len(set(graph.subjects(RDF.type, URIRef(f"{ONTOLEX}LexicalEntry")))) == 5
    assert violations(graph) == ""


@pytest.mark.parametrize(
    "lost", [f"{LL}polarityVariance", f"{LL}assessedBy", f"{ONTOLEX}writtenRep", f"{MARL}hasPolarity"]
)
def test_the_shapes_notice_what_is_missing(lexicon, lost):
    graph = lexicon_graph(lexicon, "test")
    graph.remove(next(graph.triples((None, URIRef(lost), None))))
    assert "Violation" in violations(graph)


def terms_used(lexicon, namespace):
    terms = {
        term for triple in lexicon_graph(lexicon, "test") for term in triple if not isinstance(term, Literal)
    }
    return {term for term in terms if str(term).startswith(namespace)}


def test_our_terms_are_declared(lexicon):
    assert set() < terms_used(lexicon, LL) <= set(Graph().parse(OPINION_MODULE).subjects())


@pytest.mark.parametrize(
    ("namespace", "file"), [(ONTOLEX, "ontolex.ttl"), (LIME, "lime.ttl"), (LEXINFO, "lexinfo-3.0.ttl")]
)
def test_other_terms_exist_in_their_vocabularies(lexicon, shared_data, namespace, file):
    vocabulary = Graph().parse(shared_data / "standards/vocabularies" / file)
    assert set() < terms_used(lexicon, namespace) <= set(vocabulary.subjects())


@pytest.mark.parametrize(
    ("form", "lemma"), [("Unbill", "unbill"), ("UNBILDEN", "unbill"), ("schöneren", "schön"), (":-/", ":-/")]
)
def test_a_word_is_found_by_any_form(loaded, form, lemma):
    assert [found.lemma for found in look_up(loaded.kb.current().store, form)] == [lemma]


def test_a_look_up_gives_the_merged_polarity_and_each_sources(loaded, lexicon):
    store, row = loaded.kb.current().store, lexicon.words.index(("schön", "AJ"))
    (found,) = look_up(store, "schön", "de")
    assert (found.part_of_speech, found.direction, found.lexicon_title) == (
        "adjective",
        "Positive",
        "merged.tsv",
    )
    assert (found.polarity, 1 / found.variance) == pytest.approx(
        (lexicon.sentiment[row], lexicon.weight[row]), 1e-4
    )
    assert found.sources == pytest.approx({name: x[row] for name, x in lexicon.source_scores.items()}, 1e-4)
    assert look_up(store, "schön", "fr") == look_up(store, '" } #', "de") == look_up(store, " ") == []


def test_each_lexicon_answers_by_form_or_by_lemma(loaded, write):
    loaded.load(write("forms.tsv", "schöneren\t1\nmies\t-1\n"), language="de")
    assert [found.lemma for found in look_up(loaded.kb.current().store, "schöneren")] == [
        "schöneren",
        "schön",
    ]


def test_a_lexicon_without_a_language_is_refused(base, write):
    with pytest.raises(InputError, match="--language"):
        base.load(write("ratings.tsv", "jolly\t1\ngloom\t-1\n"))
    assert stored_lexicons(base.kb.current().store) == []


def test_the_built_in_lexicons_are_published_with_their_credits():
    titles = [x.object.value for x in builtin.triples() if x.predicate.value.endswith("/title")]
    assert all(any(author in title for title in titles) for author in ("Hutto", "De Smedt", "Klenner"))

import re

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from pynif import NIFCollection
from pyoxigraph import Literal, NamedNode, RdfFormat, Store, parse

from lodlink.core.document import Document, Mention
from lodlink.core.errors import InputError, NotAcceptableError
from lodlink.documents.output import URI_SCHEMES, WriteOptions
from lodlink.documents.writers.formats import write_documents
from lodlink.ontology.vocab import DBO, DBR, ITSRDF, MARL, NIF, XSD
from tests.documents.documents import read_documents

SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}
PREFIXES = f"@prefix nif: <{NIF}> . @prefix itsrdf: <{ITSRDF}> . @prefix : <http://example.org/1#> .\n"
CONTEXT = PREFIXES + '<http://example.org/1#char=0,16> a nif:Context ; nif:isString "🎉🎉 Off to Lisbon" .\n'
STC = "http://persistence.uni-leipzig.org/nlp2rdf/ontologies/stc#"
SAMPLES = [
    "corpora/native/RSS-500.ttl",
    "corpora/native/oke2015-train.ttl",
    "corpora/native/example-maradona.ttl",
    "corpora/native/example-contextHashBasedString.ttl",
    "samples/nif/nif21-acquisition-companion-properties.ttl",
    "samples/nif/nif21-acquisition-generic-properties.ttl",
    "samples/gerbil/task1.ttl",
    "samples/gerbil/DBpedia_Spotlight-OKE_2015_Task_1_example_set-w-A2KB.ttl",
]


def span(start, end, more=""):
    reference = "nif:referenceContext <http://example.org/1#char=0,16>"
    return f':s{start} {reference} ; nif:beginIndex "{start}" ; nif:endIndex {end} ; {more} .\n'


def triples(data, syntax=RdfFormat.TURTLE):
    return [quad.triple for quad in parse(data, syntax)]


def objects(data, predicate):
    return [(t.subject.value, t.object.value) for t in triples(data) if t.predicate.value == predicate]


def link_all(document):
    return document._replace(mentions=tuple(m._replace(iri=DBR + "Lisbon") for m in document.mentions))


@st.composite
def marked_texts(draw):
    text = draw(
        st.text(st.sampled_from('a "\\\r\n\t<&é🎉İ\u0301\u2028') | st.characters(codec="utf-8"), min_size=1)
    )
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=6)))
    spans = zip(cuts[::2], cuts[1::2], strict=False)
    links = st.sampled_from([(None, 0), (None, 0.5), (DBR + "AT&T", 0.5)])
    mentions = [Mention(b, e, text[b:e], *draw(links)) for b, e in spans]
    return Document(text, draw(st.none() | st.text(min_size=1)), mentions=tuple(mentions))


@pytest.mark.parametrize("name", SYNTAXES)
@given(document=marked_texts(), scheme=st.sampled_from(URI_SCHEMES))
def test_what_is_written_is_read_back(documents, name, document, scheme):
    try:
        data = write_documents(document, WriteOptions(name, uri_scheme=scheme))
    except NotAcceptableError:
        assert name == "rdfxml"
        assert re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", f"{document.text}{document.id}")
        return
    (read,) = documents(data, format=name)
    assert (read.text, read.mentions) == (document.text, document.mentions)
    assert read.id == document.id or document.id is None


def test_the_syntaxes_say_the_same_to_another_parser(annotated):
    both = [annotated, Document("Oslo\r\nBergen", mentions=(Mention(6, 12, "Bergen"),))]
    names = {"turtle": "turtle", "ntriples": "nt", "jsonld": "json-ld", "rdfxml": "xml"}
    first, *rest = (rdflib.Graph().parse(data=write_documents(both, a), format=b) for a, b in names.items())
    assert all(first.isomorphic(graph) for graph in rest)
    assert rdflib.Literal("Oslo\r\nBergen") in set(first.objects())


def test_pynif_reads_it(annotated):
    whole = Document("Lisbon", "2", mentions=(Mention(0, 6, "Lisbon", DBR + "Lisbon", 1.0),))
    collection = NIFCollection.loads(write_documents([annotated, whole]).decode(), format="turtle")
    contexts = {context.mention: context for context in collection.contexts}
    nil, city = sorted(contexts[annotated.text].phrases, key=lambda phrase: phrase.beginIndex)
    assert (contexts[annotated.text].endIndex, nil.taIdentRef) == (22, "http://aksw.org/notInWiki/Zorvan")
    assert (city.beginIndex, city.endIndex, city.score, city.taIdentRef) == (16, 22, 0.9, DBR + "Lisbon")
    assert sorted(city.taClassRef) == [DBO + "City", DBO + "Place"]
    assert [phrase.taIdentRef for phrase in contexts["Lisbon"].phrases] == [DBR + "Lisbon"]


def test_opinions_and_rivals_add_no_span_that_gerbil_would_count(annotated):
    data = write_documents(annotated)
    assert len(objects(data, NIF + "referenceContext")) == 2
    assert len(objects(data, NIF + "annotationUnit")) == 2
    assert [value for _, value in objects(data, MARL + "hasPolarity")] == [MARL + "Positive"] * 2
    assert [value for _, value in objects(data, MARL + "describesObject")] == [DBR + "Lisbon"]
    assert [value for _, value in objects(data, MARL + "opinionText")] == ["loves"] * 2


@pytest.fixture(scope="module")
def complaints(shared_data):
    suite = triples((shared_data / "standards/vocabularies/nif-2.0-suite.ttl").read_bytes())
    (prefixes,) = (t.object.value for t in suite if t.predicate.value == STC + "sparqlPrefix")
    queries = [f"{prefixes}\n{t.object.value}" for t in suite if t.predicate.value == STC + "sparql"]
    assert len(queries) == 11
    cast = {
        NamedNode(XSD + "nonNegativeInteger"): lambda n: Literal(int(n.value)) if n.value.isdigit() else None
    }

    def run(data):
        store = Store()
        store.load(data, RdfFormat.TURTLE)
        return [row["message"] for query in queries for row in store.query(query, custom_functions=cast)]

    return run


@pytest.mark.parametrize("scheme", URI_SCHEMES)
def test_the_validation_suite_passes(complaints, annotated, scheme):
    data = write_documents([annotated, Document("")], WriteOptions(uri_scheme=scheme))
    assert complaints(data) == []
    assert len(complaints(data.replace(b'"22"', b'"23"'))) == 1


@pytest.mark.parametrize("path", SAMPLES)
def test_published_files_are_accepted_and_their_triples_survive(shared_data, path):
    source = (shared_data / path).read_bytes()
    written = triples(write_documents([link_all(d) for d in read_documents(shared_data / path)]))
    given = [quad.triple for quad in parse(source, RdfFormat.TURTLE, base_iri="http://relative/")]
    named = {t for t in given if "_:" not in str(t) and "http://relative/" not in str(t)}
    assert named <= set(written)
    assert len({t for t in written if "_:b" in str(t)}) == len({t for t in given if "_:" in str(t)})
    links = [t for t in set(written) if t.predicate.value == ITSRDF + "taIdentRef"]
    linked_before = {t.subject for t in given if t.predicate.value == ITSRDF + "taIdentRef"}
    assert not [t for t in links if t.subject in linked_before and t.object.value == DBR + "Lisbon"]


def test_a_large_file_is_read_from_disk_just_as_a_small_one(documents, annotated, monkeypatch):
    data = write_documents([annotated, annotated._replace(id="2")]) + b"<a:loose> <a:b> [] ."
    small = documents(data)
    monkeypatch.setattr("lodlink.documents.nif.spool.MOST_TRIPLES_IN_MEMORY", 3)
    assert documents(data) == small
    assert [document.id for document in small] == ["1", "2"]


def test_given_spans_get_their_link_on_their_own_node(documents):
    (document,) = documents(CONTEXT + span(10, 16) + ":other :says [ :nothing 1 ] .")
    assert [mention.text for mention in document.mentions] == ["Lisbon"]
    data = write_documents(link_all(document))
    assert objects(data, ITSRDF + "taIdentRef") == [("http://example.org/1#s10", DBR + "Lisbon")]
    assert [value for _, value in objects(data, NIF + "beginIndex")] == ["0", "10"]
    assert [value for _, value in objects(data, "http://example.org/1#nothing")] == ["1"]


def test_a_span_that_is_linked_already_gets_ours_as_an_annotation_unit(documents):
    (document,) = documents(CONTEXT + span(10, 16, "itsrdf:taIdentRef :theirs"))
    data = write_documents(link_all(document))
    ((_, unit),) = objects(data, NIF + "annotationUnit")
    links = dict(objects(data, ITSRDF + "taIdentRef"))
    assert links == {"http://example.org/1#s10": "http://example.org/1#theirs", unit: DBR + "Lisbon"}


def test_words_and_sentences_are_not_given_spans(documents):
    (document,) = documents(CONTEXT + span(3, 6, "a nif:Word") + span(0, 16, "a nif:Sentence"))
    assert document.mentions == ()


def test_new_spans_are_named_after_their_context(documents):
    (document,) = documents(CONTEXT)
    data = write_documents(document._replace(mentions=(Mention(10, 16, "Lisbon"),)))
    assert objects(data, NIF + "referenceContext") == [
        ("http://example.org/1#char=10,16", "http://example.org/1#char=0,16")
    ]


def test_utf16_indices_are_understood_where_the_quoted_text_shows_them(documents):
    (document,) = documents(CONTEXT + span(12, 18, 'nif:anchorOf "Lisbon"'))
    assert document.mentions == (Mention(10, 16, "Lisbon"),)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CONTEXT + span(10, 17), "outside the text"),
        (CONTEXT + span(-1, 3), "whole number"),
        (CONTEXT + '<http://example.org/1#char=0,16> nif:isString "Other" .', "one literal"),
        (PREFIXES + ":a :b :c .", "no nif:Context"),
        (PREFIXES + ":a :b", "Not valid Turtle"),
    ],
)
def test_bad_nif_names_its_cause(documents, data, cause):
    with pytest.raises(InputError, match=cause):
        documents(data)


def test_a_predicate_that_rdf_xml_cannot_write_is_refused(documents):
    with pytest.raises(NotAcceptableError, match="Turtle"):
        write_documents(documents(CONTEXT + ":a <http://example.org/p/50°> 1 ."), "rdfxml")


def test_a_prefix_is_joined_unchanged(annotated):
    options = WriteOptions(prefix="http://example.org/x", uri_scheme="OffsetBasedString")
    assert (
        objects(write_documents(annotated, options), NIF + "isString")[0][0]
        == "http://example.org/xoffset_0_22"
    )
    with pytest.raises(InputError, match="prefix"):
        WriteOptions(prefix="http://example.org/> <x")


@pytest.mark.parametrize(
    ("date", "value", "datatype"),
    [
        ("2024-05-01", "2024-05-01", "date"),
        ("2024-05-01 09:30", "2024-05-01T09:30:00", "dateTime"),
        ("2024-05-01T09:30:00.000Z", "2024-05-01T09:30:00.000Z", "dateTime"),
        ("2024-13-01", "2024-13-01", "string"),
        ("01/02/2024", "01/02/2024", "string"),
    ],
)
def test_only_an_unambiguous_date_is_typed(date, value, datatype):
    written = {triple.object for triple in triples(write_documents(Document("a", date=date, url="no <iri>")))}
    assert Literal(value, datatype=NamedNode(XSD + datatype)) in written

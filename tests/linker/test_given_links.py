"""A link that comes with a document is kept, and a link below the threshold is not called unknown."""

import json

import pytest
from click.testing import CliRunner
from pyoxigraph import RdfFormat, parse

from lodlink import Document, LinkOptions, Lodlink, LodlinkError, Mention, write_documents
from lodlink.cli.main import main
from lodlink.ontology.iri import NIL_NAMESPACE
from lodlink.ontology.vocab import DBO, DBR, ITSRDF, NIF, OWL

TEXT = "Barack Obama visited Berlin."
OBAMA, BERLIN, PARIS = DBR + "Barack_Obama", DBR + "Berlin", DBR + "Paris"
CONTEXT = f"""@prefix nif: <{NIF}> . @prefix itsrdf: <{ITSRDF}> . @prefix : <http://example.org/1#> .
:text nif:isString "{TEXT}" .
:person nif:referenceContext :text ; nif:beginIndex 0 ; nif:endIndex 12 .
:city nif:referenceContext :text ; nif:beginIndex 21 ; nif:endIndex 27 .
"""
INPUTS = {
    "given.jsonl": json.dumps(
        {"text": TEXT, "mentions": [{"start": 0, "end": 12}, {"start": 21, "end": 27, "iri": PARIS}]}
    ),
    "given.ttl": f"{CONTEXT} :city itsrdf:taIdentRef <{PARIS}> .",
    "given.xml": f"""<GateDocument><TextWithNodes><Node id="0"/>Barack Obama<Node id="12"/> visited <Node
        id="21"/>Berlin<Node id="27"/>.</TextWithNodes><AnnotationSet Name="Key">
        <Annotation Type="Mention" StartNode="0" EndNode="12"/>
        <Annotation Type="Mention" StartNode="21" EndNode="27">
        <Feature><Name>inst</Name><Value>{PARIS}</Value></Feature></Annotation></AnnotationSet></GateDocument>""",
}


@pytest.fixture(scope="module")
def service():
    return Lodlink()


@pytest.fixture
def annotate(tmp_path):
    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        result = CliRunner().invoke(main, ["annotate", str(tmp_path / name), *map(str, options)])
        assert result.exit_code == 0, result.stderr
        return result.stdout

    return run


def links(output):
    return [(mention["iri"], mention["confidence"]) for mention in json.loads(output)["mentions"]]


def identities(turtle):
    triples = parse(turtle, RdfFormat.TURTLE)
    return {t.subject.value: t.object.value for t in triples if t.predicate.value == ITSRDF + "taIdentRef"}


@pytest.mark.parametrize("name", INPUTS)
def test_a_given_link_is_written_and_kept(annotate, tmp_path, name):
    output = annotate(name, INPUTS[name], "--format", "jsonl", "--keep", "--kb", tmp_path / "kb")
    person, city = json.loads(output)["mentions"]
    assert (person["iri"], city["iri"], city["confidence"]) == (OBAMA, PARIS, 1)
    assert DBO + "Place" in city["types"]
    assert "candidates" not in city
    rows = Lodlink(tmp_path / "kb").query("SELECT (STR(?e) AS ?entity) { ?mention itsrdf:taIdentRef ?e }")
    assert sorted(row["entity"] for row in rows) == [OBAMA, PARIS]


@pytest.mark.parametrize("name", INPUTS)
def test_respotting_finds_links_anew(annotate, name):
    output = annotate(name, INPUTS[name], "--format", "jsonl", "--respot")
    assert [iri for iri, _ in links(output)] == [OBAMA, BERLIN]


def test_nif_gets_our_link_as_an_annotation_unit(annotate):
    found = identities(annotate("given.ttl", INPUTS["given.ttl"]))
    assert (found.pop("http://example.org/1#person"), found.pop("http://example.org/1#city")) == (
        OBAMA,
        PARIS,
    )
    assert list(found.values()) == [BERLIN]


@pytest.mark.parametrize(
    ("statements", "link"),
    [
        (f":city itsrdf:taIdentRef <{NIL_NAMESPACE}Berlin> .", (None, 1)),
        (f":city itsrdf:taIdentRef <{PARIS}> ; itsrdf:taConfidence 0.6 .", (PARIS, 0.6)),
        (f":city nif:annotationUnit [ itsrdf:taIdentRef <{PARIS}> ; nif:confidence 0.7 ] .", (PARIS, 0.7)),
        (f":city itsrdf:taIdentRef :own . :own <{OWL}sameAs> <{PARIS}> .", (PARIS, 1)),
        (f":city itsrdf:taIdentRef :own . :other <{OWL}sameAs> <{PARIS}> .", ("http://example.org/1#own", 1)),
    ],
)
def test_what_nif_says_of_a_span_reaches_json(annotate, statements, link):
    assert links(annotate("given.ttl", CONTEXT + statements, "--format", "jsonl"))[1] == link


def test_our_own_output_comes_back_as_it_was(service, annotate):
    first = service.annotate("Zorvan Quillith met Barack Obama in Berlin.", LinkOptions(nil=True))
    answers = [(mention.iri, mention.confidence) for mention in first.mentions]
    assert [iri for iri, _ in answers] == [None, OBAMA, BERLIN]
    assert write_documents(service.annotate(first), "json") == write_documents(first, "json")
    assert links(annotate("own.ttl", write_documents(first).decode(), "--format", "jsonl")) == answers
    as_json = write_documents(first, "jsonl").decode()
    assert annotate("own.jsonl", as_json, "--format", "jsonl") == as_json


@pytest.mark.parametrize("nil", [None, NIL_NAMESPACE + "Berlin"])
def test_a_nil_that_json_gives_is_kept(annotate, nil):
    record = {"text": TEXT, "mentions": [{"start": 21, "end": 27, "iri": nil}]}
    assert links(annotate("nil.jsonl", json.dumps(record), "--format", "jsonl")) == [(None, 1)]


@pytest.mark.parametrize(
    ("given", "kept", "is_known"),
    [
        ("https://en.wikipedia.org/wiki/Paris", "https://en.wikipedia.org/wiki/Paris", True),
        ("http://example.org/unheard-of", "http://example.org/unheard-of", False),
        (DBR + "Barack Obama", OBAMA, True),
        (NIL_NAMESPACE + "Berlin", None, False),
    ],
)
def test_a_given_iri_outlasts_any_threshold(service, given, kept, is_known):
    document = Document(TEXT, mentions=(Mention(21, 27, "Berlin", given),))
    (mention,) = service.annotate(document, LinkOptions(confidence=1)).mentions
    assert (mention.iri, mention.confidence, bool(mention.types)) == (kept, 1, is_known)


@pytest.mark.parametrize("iri", ["Berlin", "http://example.org/a> <b", "http://example.org/" + "a" * 2000])
def test_a_given_link_must_be_an_iri(service, iri):
    with pytest.raises(LodlinkError, match=r"21-27 .* no absolute IRI"):
        service.annotate(Document(TEXT, mentions=(Mention(21, 27, "Berlin", iri),)))


def test_a_link_below_the_threshold_is_left_out_and_unknown_names_stay(service):
    text = "Zorvan Quillith met Barack Obama in Berlin."
    unknown, *linked = service.annotate(text, LinkOptions(nil=True)).mentions
    assert unknown.iri is None
    assert linked
    assert all(mention.confidence < 1 for mention in linked)
    [only] = service.annotate(text, LinkOptions(confidence=1, nil=True)).mentions
    assert only._replace(opinion=None) == unknown._replace(opinion=None)


def test_a_name_that_several_entities_share_is_not_unknown(linker_of):
    towns = "".join(f'dbr:Vesta_{n} rdfs:label "Vesta"@en ; a dbo:City .' for n in range(5))
    linker, document = linker_of(towns), Document("The mayor of Vesta opened a bridge.")
    (mention,) = linker.link(document, LinkOptions(confidence=0.05)).document.mentions
    assert mention.confidence < linker.model.threshold
    assert linker.link(document, LinkOptions(nil=True)).document.mentions == ()


def test_a_given_span_below_the_threshold_is_neither_linked_nor_unknown(service):
    document = service.annotate(
        Document(TEXT, mentions=(Mention(21, 27, "Berlin"),)), LinkOptions(confidence=1)
    )
    assert links(write_documents(document, "json")) == [(None, 0)]
    assert identities(write_documents(document)) == {}
    assert b'"Berlin"' in write_documents(document)
    assert b"NIL" not in write_documents(document, "csv")

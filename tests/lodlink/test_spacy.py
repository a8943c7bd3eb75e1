import pickle

import pytest
import spacy
from spacy.tokens import Doc

from lodlink.ontology.vocab import DBR

TEXT = "Angela Merkel's trip to Paris delighted Zorvan Quux."


def linked(doc):
    return [(entity.text, entity.label_, entity.kb_id_.removeprefix(DBR)) for entity in doc.ents]


@pytest.fixture
def ruled():
    nlp = spacy.blank("en")
    patterns = [
        {"label": "GPE", "pattern": "Paris", "id": "own"},
        {"label": "PERSON", "pattern": "Zorvan Quux"},
    ]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


def test_alone_it_sets_entities_and_their_ids():
    nlp = spacy.blank("en")
    nlp.add_pipe("lodlink")
    doc = nlp(TEXT)
    assert [(text, iri) for text, _, iri in linked(doc)] == [
        ("Angela Merkel", "Angela_Merkel"),
        ("Paris", "Paris"),
    ]
    assert doc.ents[1].label_ == "City" and doc.ents[1]._.lodlink["confidence"] > 0.5
    assert Doc(nlp.vocab).from_bytes(doc.to_bytes()).ents[1]._.lodlink["label"] == "Paris"
    assert linked(pickle.loads(pickle.dumps(nlp))(TEXT)) == linked(doc)
    assert not nlp("").ents


def test_it_links_the_entities_that_the_pipeline_found(ruled):
    ruled.add_pipe("lodlink")
    doc = ruled(TEXT)
    assert linked(doc) == [("Paris", "GPE", "Paris"), ("Zorvan Quux", "PERSON", "NIL")]
    assert doc.ents[0].id_ == "own"


def test_a_saved_pipeline_keeps_its_options(ruled, tmp_path):
    ruled.add_pipe("lodlink", config={"respot": True, "types": ["Person"]})
    ruled.to_disk(tmp_path)
    assert [text for text, _, _ in linked(spacy.load(tmp_path)(TEXT))] == ["Angela Merkel"]

import io
import json

import pytest

from lodlink import keeping
from lodlink.core.document import Document
from lodlink.corpus.run import Job, WriteOptions, annotate_corpus
from lodlink.kb.kept.managing import iter_documents
from lodlink.ontology.vocab import DBR, NIF
from lodlink.service import Lodlink

LINKS = """
SELECT ?id ?entity ?model ?polarity {
  ?document ll:context ?context ; prov:wasAttributedTo ?model ; prov:generatedAtTime ?time ;
    ll:generation ?generation .
  ?context dct:identifier ?id .
  ?mention nif:referenceContext ?context ; itsrdf:taIdentRef ?entity .
  OPTIONAL { ?mention marl:hasOpinion/marl:polarityValue ?polarity }
} ORDER BY ?id
"""


@pytest.fixture
def service(tmp_path):
    return Lodlink(tmp_path / "kb")


def kept_ids(service):
    return [document.id for document in iter_documents(service.kb.current().store, private=True)]


def test_a_kept_document_answers_queries_until_it_is_replaced(service):
    keeping.keep(service, [service.annotate(Document("Berlin is a wonderful city.", "a/1"))])
    (row,) = service.query(LINKS)
    assert (row["id"], row["entity"]) == ("a/1", DBR + "Berlin")
    assert row["polarity"] > 0
    assert "/model/" in row["model"]
    keeping.keep(service, [service.annotate(Document("Barack Obama spoke.", "a/1"))], replace=True)
    assert [row["entity"] for row in service.query(LINKS)] == [DBR + "Barack_Obama"]


def test_a_corpus_is_kept_in_batches_under_the_ids_that_its_output_gives(service, tmp_path, monkeypatch):
    monkeypatch.setattr(keeping, "DOCUMENTS_PER_COMMIT", 2)
    monkeypatch.setattr("lodlink.corpus.job._BATCH_RECORDS", 2)
    records = [
        {"id": "1", "text": "a"},
        {"id": "1", "text": "b"},
        {"text": "c"},
        {"text": "d"},
        {"text": "e"},
    ]
    (tmp_path / "in.json").write_text(json.dumps(records))
    output = io.BytesIO()
    annotate_corpus(service, [tmp_path / "in.json"], output, Job(keep=True), writing=WriteOptions("json"))
    assert sorted(kept_ids(service)) == sorted(document["id"] for document in json.loads(output.getvalue()))


def test_the_other_triples_of_nif_input_are_not_kept(service, tmp_path):
    (tmp_path / "in.ttl").write_text(
        f'<http://example.org/c> <{NIF}isString> "Berlin" .'
        f'<{DBR}Berlin> <http://example.org/is> "a village" .'
    )
    annotate_corpus(service, [tmp_path / "in.ttl"], io.BytesIO(), Job(keep=True))
    assert service.query("ASK { ?document prov:wasDerivedFrom <http://example.org/c> }")
    assert not service.query("ASK { ?s <http://example.org/is> ?o }")


def test_a_document_that_cannot_be_kept_is_one_bad_record(service, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps([{"id": "x" * 2000, "text": "a"}, {"id": "2", "text": "b"}]))
    output = io.BytesIO()
    report = annotate_corpus(
        service, [tmp_path / "in.json"], output, Job(keep=True), writing=WriteOptions("json")
    )
    assert (report.bad_records, len(json.loads(output.getvalue())), kept_ids(service)) == (1, 1, ["2"])


def test_a_text_that_is_one_name_has_one_opinion(service):
    keeping.keep(service, [service.annotate(Document("Angela Merkel", "1"))])
    assert [row["entity"] for row in service.query(LINKS)] == [DBR + "Angela_Merkel"]


def test_the_user_hears_when_an_id_is_used_for_another_text(service, caplog):
    caplog.set_level("INFO", "lodlink")
    for text, is_told in (("a", False), ("a", False), ("b", True)):
        keeping.keep(service, [Document(text, "1")], replace=True)
        assert ("replaced by others with the same ids: 1" in caplog.text) == is_told

"""Training and evaluation from a program."""

import json

import numpy as np
import pytest

from lodlink import Lodlink, LodlinkError, Settings, models
from lodlink.linker.model import SHIPPED
from lodlink.linker.ranking.features import NAMES
from lodlink.ontology.vocab import DBR, ITSRDF, NIF, OWL


@pytest.fixture(scope="module")
def annotator():
    return Lodlink().annotator()


@pytest.fixture
def gold(tmp_path):
    mentions = [
        {"start": 0, "end": 12, "iri": DBR + "Paris"},
        {"start": 21, "end": 27, "iri": DBR + "Berlin"},
    ]
    path = tmp_path / "corpus" / "gold.jsonl"
    path.parent.mkdir()
    path.write_text(json.dumps({"id": "1", "text": "Barack Obama visited Berlin.", "mentions": mentions}))
    return path


def test_evaluation_does_not_see_the_gold_links(annotator, gold):
    (result,) = models.evaluate(annotator, gold)
    assert (result.gold, result.links, result.strict.f1) == ("gold.jsonl", 2, 0.5)
    assert (result.gold_span_accuracy, result.candidate_recall) == (0.5, 0.5)
    assert [(error.kind, error.found) for error in result.errors] == [("wrong entity", DBR + "Barack_Obama")]


def test_an_entity_that_only_a_nif_corpus_knows_is_nil(annotator, tmp_path):
    (tmp_path / "gold.ttl").write_text(f"""@prefix nif: <{NIF}> . @prefix : <http://example.org/> .
        :text nif:isString "Zorvan visited Berlin." .
        :a nif:referenceContext :text ; nif:beginIndex 0 ; nif:endIndex 6 ; <{ITSRDF}taIdentRef> :Zorvan .
        :b nif:referenceContext :text ; nif:beginIndex 15 ; nif:endIndex 21 ; <{ITSRDF}taIdentRef> :Berlin .
        :Berlin <{OWL}sameAs> <{DBR}Berlin> .""")
    (result,) = models.evaluate(annotator, tmp_path / "gold.ttl")
    assert (result.links, result.accuracy) == (1, 1)


def test_training_never_overwrites_its_gold(annotator, gold, tmp_path):
    before, link, other = gold.read_bytes(), tmp_path / "link.npz", tmp_path / "other.jsonl"
    link.symlink_to(gold)
    other.write_bytes(before)
    for complete, partial, output in [(gold, (), gold), (gold.parent, (), gold), (other, [gold], link)]:
        with pytest.raises(LodlinkError, match="one of the gold files"):
            models.train(annotator, complete, output, partial=partial)
    assert gold.read_bytes() == before


def test_bad_arguments_name_their_cause(annotator, gold, tmp_path):
    for cause, call in {
        "missing.jsonl": lambda: models.evaluate(annotator, tmp_path / "missing.jsonl"),
        "missing.csv": lambda: models.compare_conditions(annotator, gold, profiles=tmp_path / "missing.csv"),
        "at least one": lambda: models.evaluate(annotator, []),
        "from 0 to 1": lambda: models.evaluate(annotator, gold, confidence=2),
        "selector must": lambda: models.train(annotator, gold, tmp_path / "m.npz", selector="best"),
        "folder that exists": lambda: models.train(annotator, gold, tmp_path / "missing" / "m.npz"),
    }.items():
        with pytest.raises(LodlinkError, match=cause):
            call()


def test_the_file_of_a_baseline_opens(tmp_path):
    arrays = {
        name: array for name, array in np.load(SHIPPED).items() if not name.startswith(("first.", "second."))
    }
    column = np.array(NAMES.index("uri_frequency"))
    np.savez(
        tmp_path / "frequent.npz",
        **arrays | {"kind": "single", "first.column": column, "second.column": column},
    )
    service = Lodlink(settings=Settings(model=str(tmp_path / "frequent.npz")))
    assert [mention.iri for mention in service.annotate("She flew to Lisbon.").mentions] == [DBR + "Lisbon"]

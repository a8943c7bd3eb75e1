"""Loading an export into a knowledge base loses no text and publishes none."""

import pytest

from lodlink import sources
from lodlink.core.errors import ConflictError
from lodlink.kb.kept import managing
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from tests.kb.loading import keep_texts
from tests.kb.stores import content, rows
from tests.kb.test_sources import insert


@pytest.fixture
def backup(kb, tmp_path):
    """An export of `kb`, which keeps a published document and a private one."""
    sources.load(kb, [], starter=False)
    keep_texts(kb, {"1": "January's first", "2": "January's second"})
    managing.publish(kb, ["1"])
    insert(kb, f'<{mint("document", "1")}> <urn:note> "read" .')
    sources.export(kb, tmp_path / "backup.nq.zst")
    return tmp_path / "backup.nq.zst"


@pytest.fixture
def other(tmp_path):
    return KnowledgeBase(tmp_path / "other", Starter())


@pytest.fixture
def february(other):
    sources.load(other, [], starter=False)
    keep_texts(other, {"1": "February's first"})
    managing.publish(other, ["1"])
    return other


def texts(kb, graph="documents"):
    pattern = f"GRAPH <{mint('graph', graph)}> {{ ?context nif:isString ?text ; dct:identifier ?id }}"
    found = rows(kb, f"SELECT ?id ?text {{ {pattern} }}")
    assert len(found) == len(dict(found))
    return dict(found)


def test_another_text_under_a_kept_id_is_refused_before_anything_is_written(backup, february):
    before = content(february)
    with pytest.raises(ConflictError, match=r"1 id: '1'.*--collection.*--replace"):
        sources.load(february, backup)
    assert content(february) == before


def test_replace_gives_the_id_to_the_exports_text_and_keeps_it_private(backup, february):
    report = sources.load(february, backup, replace=True)
    assert texts(february) == {"1": "January's first", "2": "January's second"}
    assert not any("February" in line or "graph/published" in line for line in content(february))
    assert (report.documents, report.replaced_documents, report.made_private) == (2, 1, 1)


def test_a_collection_keeps_both_and_loading_it_again_changes_nothing(backup, february):
    before = content(february)
    sources.load(february, backup, collection="jan")
    assert texts(february) == {
        "1": "February's first",
        "jan/1": "January's first",
        "jan/2": "January's second",
    }
    assert texts(february, "published") == {"1": "February's first"}
    assert rows(february, "SELECT ?document { ?document <urn:note> ?note }") == [(mint("document", "jan/1"),)]
    generation = february.current().number
    assert sources.load(february, backup, collection="jan").unchanged_documents == 2
    assert february.current().number == generation
    managing.delete(february, ["jan/1", "jan/2"])
    assert {line for line in content(february) if "urn:note" not in line} == before


def test_equal_documents_change_nothing_even_with_replace(kb, backup):
    generation = kb.current().number
    assert str(sources.load(kb, backup, replace=True)) == "2 documents unchanged."
    assert kb.current().number == generation


def test_other_annotations_of_the_same_text_stay_and_are_reported(kb, backup):
    keep_texts(kb, {"1": "January's first"}, link="urn:corrected")
    before = content(kb)
    report = sources.load(kb, backup)
    assert content(kb) == before and report.annotated_otherwise == ["1"] and "'1'" in str(report)
    sources.load(kb, backup, replace=True)
    assert not any("urn:corrected" in line for line in content(kb))
    assert texts(kb, "published") == {"1": "January's first"}


@pytest.mark.parametrize(("withdraw", "came_back"), [(managing.delete, 1), (managing.unpublish, 0)])
@pytest.mark.parametrize("ids", [["1"], None])
def test_a_withdrawn_document_does_not_become_public_again(kb, backup, withdraw, came_back, ids):
    private = {line for line in content(kb) if "graph/published" not in line}
    withdraw(kb, ids)
    report = sources.load(kb, backup)
    assert content(kb) == private and report.made_private == came_back
    assert ("1 published document came back private" in str(report)) == bool(came_back)


def test_an_empty_knowledge_base_gets_everything_as_it_was(kb, backup, other):
    report = sources.load(other, backup)
    assert content(other) == content(kb) and (report.documents, report.made_private) == (2, 0)


def test_two_exports_in_one_load_are_checked_against_each_other(backup, february, tmp_path):
    sources.export(february, tmp_path / "february.nq")
    third = KnowledgeBase(tmp_path / "third", Starter())
    with pytest.raises(ConflictError):
        sources.load(third, [backup, tmp_path / "february.nq"])
    assert third.is_starter

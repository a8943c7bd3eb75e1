"""What an update corrected is not undone by loading the same thing again."""

import pytest

from lodlink import sources
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.stores import content, fact, labelled
from tests.kb.test_sources import delete, insert

WRONG, RIGHT, OTHER, NEW = fact("a", "Frieght"), fact("a", "Freight"), fact("b"), fact("c")


def correct(kb, wrong=WRONG, right=RIGHT):
    delete(kb, wrong)
    insert(kb, right)


@pytest.fixture
def file(kb, write):
    path = write("own.nt", WRONG + OTHER)
    sources.load(kb, path, starter=False)
    return path


def copy_of(kb, folder):
    sources.export(kb, folder.with_suffix(".nq"))
    copy = KnowledgeBase(folder, Starter())
    sources.load(copy, folder.with_suffix(".nq"))
    return copy


def test_an_unchanged_file_changes_nothing(kb, file):
    correct(kb)
    generation = kb.current().number
    report = sources.load(kb, file)
    assert (content(kb), kb.current().number) == ({RIGHT, OTHER}, generation)
    assert report.left_deleted == 1 and "--replace" in str(report)


def test_replace_brings_deleted_triples_back(kb, file):
    correct(kb)
    assert [sources.load(kb, file, replace=True).restored for _ in range(2)] == [1, 0]
    assert content(kb) == {WRONG, RIGHT, OTHER}


def test_a_correction_outlives_edits_elsewhere_in_the_file_and_a_move(kb, file):
    correct(kb)
    for rest in (OTHER + NEW, NEW):
        file.write_text(WRONG + rest)
        sources.load(kb, file)
    sources.load(kb, file.rename(file.with_name("moved.nt")))
    assert content(kb) == {RIGHT, NEW}


@pytest.mark.parametrize("added", ["", NEW])
def test_a_correction_outlives_backing_up_and_restoring(kb, file, tmp_path, added):
    correct(kb)
    restored = copy_of(copy_of(kb, tmp_path / "first"), tmp_path / "second")
    file.write_text(file.read_text() + added)
    sources.load(restored, file)
    assert content(restored) == {RIGHT, OTHER, added} - {""}
    assert "Frieght" not in (tmp_path / "second.nq").read_text()


def test_an_export_loaded_twice_changes_nothing(kb, file, tmp_path):
    insert(kb, NEW)
    restored = copy_of(kb, tmp_path / "restored")
    correct(restored)
    delete(restored, NEW)
    assert sources.load(restored, tmp_path / "restored.nq").left_deleted == 2
    assert content(restored) == {RIGHT, OTHER}
    sources.load(restored, tmp_path / "restored.nq", replace=True)
    assert content(restored) == {WRONG, RIGHT, OTHER, NEW}


def test_the_starter_loaded_again_changes_nothing(kb):
    correct(kb, labelled("Berlin"))
    before = content(kb)
    assert sources.load(kb, [], starter=True).left_deleted == 1
    assert content(kb) == before

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from click.testing import CliRunner
from pyoxigraph import RdfFormat

from lodlink.cli.main import main
from lodlink.core.errors import InputError, NotFoundError
from lodlink.kb.loading.load import load
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.copying import copy
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.stores import content, fact


@pytest.fixture
def loaded(kb, write):
    load(kb, [write("first.nt", fact(0))], starter=False)
    return kb


def test_every_copy_made_during_writes_opens_with_whole_writes(loaded, tmp_path):
    stop = Event()

    def keep_writing():
        writer, number = KnowledgeBase(loaded.folder, Starter()), 0
        while not stop.is_set():
            number += 1
            with writer.write() as draft:
                draft.store.load(fact(number), RdfFormat.N_QUADS)

    generations = set()
    with ThreadPoolExecutor() as threads:
        writing = threads.submit(keep_writing)
        try:
            for attempt in range(1000):
                copy(loaded, tmp_path / f"copy-{attempt}")
                copied = KnowledgeBase(tmp_path / f"copy-{attempt}", Starter())
                generations.add(number := copied.current().number)
                assert content(copied) == set(map(fact, range(number)))
                if len(generations) == 5:
                    break
        finally:
            stop.set()
    writing.result()
    assert len(generations) == 5


def test_a_copy_shares_no_file_and_has_no_token(loaded, tmp_path):
    (loaded.folder / "token").write_text("secret")
    result = CliRunner().invoke(main, ["copy", "--kb", str(loaded.folder), str(tmp_path / "copy")])
    assert result.exit_code == 0
    assert {path.name for path in (tmp_path / "copy").iterdir()} == {"generations", "lodlink.json"}
    assert {path.stat().st_nlink for path in (tmp_path / "copy").rglob("*") if path.is_file()} == {1}


def test_a_copy_overwrites_nothing(loaded, tmp_path):
    copy(loaded, tmp_path / "copy")
    for target in (tmp_path / "copy", tmp_path / "first.nt", loaded.folder, loaded.folder / "generations/9"):
        with pytest.raises(InputError):
            copy(loaded, target)


def test_a_missing_knowledge_base_is_not_copied(kb, tmp_path):
    with pytest.raises(NotFoundError):
        copy(kb, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()

import gc
import json
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyoxigraph import RdfFormat

from lodlink.core.errors import StorageError
from lodlink.kb.loading.sources import drop
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.compaction import MAX_SMALL_TABLES
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.loading import load_alone as load
from tests.kb.stores import EX, content, fact, names


@pytest.fixture
def loaded(kb, write):
    load(kb, [write("first.nt", fact("first"))])
    return kb


def add(kb, line):
    with kb.write() as draft:
        draft.store.load(line, RdfFormat.N_QUADS)


def on_disk(kb):
    return sorted(path.name for path in (kb.folder / "generations").iterdir())


def test_the_starter_answers_until_something_is_stored(kb, write):
    assert kb.is_starter and len(kb.current().store) > 0
    kb.refresh()
    assert not kb.folder.exists()
    load(kb, [write("own.nt", fact("own"))])
    assert content(kb) == {fact("own")}


def test_any_other_first_write_keeps_the_starter_as_a_source(kb):
    starter = content(kb)
    add(kb, fact("own"))
    assert content(kb) == starter | {fact("own")}
    drop(kb, ["starter"])
    assert content(kb) == {fact("own")}


def test_the_starter_can_be_loaded_on_request(kb, write):
    load(kb, [write("own.nt", fact("own"))], starter=True)
    assert names(kb) == ["own.nt", "starter"]


def test_derived_files_are_published_with_the_store(tmp_path, write):
    def derive(draft):
        (draft.folder / "derived").write_text(f"{len(draft.store)} {sorted(draft.touched)}")

    kb = KnowledgeBase(tmp_path / "kb", Starter(), derive)
    load(kb, [write("a.nt", fact("a") + fact("b"))])
    load(kb, [write("a.nt", fact("a") + fact("c"))])
    assert (kb.current().folder / "derived").read_text() == f"2 {[EX + 'b', EX + 'c']}"


def test_a_failed_write_leaves_nothing(loaded):
    with pytest.raises(ZeroDivisionError), loaded.write() as draft:
        draft.store.load(fact("lost"), RdfFormat.N_QUADS)
        raise ZeroDivisionError
    assert content(loaded) == {fact("first")}
    assert on_disk(loaded) == ["1"]


def test_a_reader_keeps_its_generation_even_before_opening_the_store(loaded):
    held = KnowledgeBase(loaded.folder, Starter()).current()
    add(loaded, fact("second"))
    add(loaded, fact("third"))
    assert len(held.store) == 1
    assert on_disk(loaded) == ["1", "3"]
    del held
    gc.collect()
    add(loaded, fact("fourth"))
    assert on_disk(loaded) == ["4"]


def test_concurrent_writers_lose_nothing_and_readers_never_fail(loaded):
    def work(number):
        kb = KnowledgeBase(loaded.folder, Starter())
        add(kb, fact(number))
        return fact(number) in content(kb)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(12)))
    assert len(content(loaded)) == 13


def test_many_small_writes_leave_few_files(loaded):
    lines = [
        fact(number, "long enough for the dictionary") + fact(number, graph=f"g{number}")
        for number in range(30)
    ]
    for line in lines:
        add(loaded, line)
    assert len(list(loaded.current().folder.glob("store/*.sst"))) <= MAX_SMALL_TABLES
    assert content(loaded) == set("".join([fact("first"), *lines]).splitlines(True))
    assert len(list(loaded.current().store.named_graphs())) == 30


def test_a_later_format_is_refused_and_left_alone(loaded, write):
    (loaded.folder / "lodlink.json").write_text(json.dumps({"format": 3, "generation": 7}))
    for action in (loaded.current, lambda: load(loaded, [write("b.nt", fact("b"))])):
        with pytest.raises(StorageError, match=r"format 3.*upgrade"):
            action()
    assert on_disk(loaded) == ["1"]


def test_generations_without_their_pointer_are_not_overwritten(loaded, write):
    add(loaded, fact("second"))
    (loaded.folder / "lodlink.json").unlink()
    with pytest.raises(StorageError, match=r"lodlink\.json"):
        load(loaded, [write("b.nt", fact("b"))])
    assert on_disk(loaded) == ["2"]


LOAD = """
import os, signal, sys
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.kb.loading.load import load
derive = (lambda draft: os.kill(os.getpid(), signal.SIGKILL)) if sys.argv[3] == "kill" else None
load(KnowledgeBase(sys.argv[1], Starter(), derive), [sys.argv[2]], starter=False)
"""


def test_a_kill_in_mid_load_leaves_the_previous_state(loaded, write):
    path = write("more.nt", fact("more"))
    assert (
        subprocess.run([sys.executable, "-c", LOAD, loaded.folder, path, "kill"]).returncode
        == -signal.SIGKILL
    )
    assert content(loaded) == {fact("first")}
    load(loaded, [path])
    assert content(loaded) == {fact("first"), fact("more")}
    assert on_disk(loaded) == ["2"]


@pytest.mark.parametrize(("lines", "room"), [(5000, 150_000), (60_000, 700_000), (60_000, 20_000)])
def test_a_disk_that_takes_no_more_leaves_the_previous_state(loaded, write, lines, room):
    path = write("large.nt", "".join(map(fact, range(lines))))
    run = subprocess.run(
        [sys.executable, "-B", "-c", LOAD, loaded.folder, path, ""],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert "StorageError" in run.stderr.splitlines()[-1] and "left as it was" in run.stderr
    assert content(loaded) == {fact("first")}
    assert on_disk(loaded) == ["1"]


def test_the_starter_notice_names_a_missing_or_empty_folder(kb, caplog):
    caplog.set_level("INFO", "lodlink")
    kb.note_starter()
    kb.folder.mkdir()
    kb.note_starter()
    assert f"{kb.folder} does not exist" in caplog.messages[0]
    assert f"{kb.folder} has nothing loaded" in caplog.messages[1]


def test_a_load_leaves_other_files_in_the_folder_alone(kb, write):
    others = [kb.folder / name for name in ("notes.txt", "next.json", "draft-1/a", "store/a", "1/a")]
    for path in others:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    before = set(kb.folder.iterdir())
    for name in ("first", "second"):
        load(kb, [write(f"{name}.nt", fact(name))])
    assert {path.read_text() for path in others} == {"mine"}
    assert {path.name for path in set(kb.folder.iterdir()) - before} == {"generations", "lodlink.json"}


def test_a_foreign_folder_named_generations_is_refused(kb, write):
    chapter = kb.folder / "generations" / "draft-novel"
    chapter.mkdir(parents=True)
    with pytest.raises(StorageError, match="not lodlink's"):
        load(kb, [write("own.nt", fact("own"))])
    assert chapter.exists()

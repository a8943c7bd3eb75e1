"""No damaged file gives a plausible wrong answer."""

import os
import shutil

import pytest
from click.testing import CliRunner

from lodlink import Lodlink
from lodlink.cli.main import main
from lodlink.core.errors import StorageError
from lodlink.kb.starter.building import Starter
from tests.kb.stores import EX, LABEL, content

TEXT = "We met Zorvan Widgets today."


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    (folder / "own.nt").write_text(f'<{EX}zorvan> {LABEL} "Zorvan Widgets" .\n')
    service = Lodlink(folder / "kb")
    service.load(folder / "own.nt", starter=False)
    return service


@pytest.fixture
def folder(original, tmp_path):
    original.copy(tmp_path / "kb")
    return tmp_path / "kb"


def file_in(folder, pattern):
    return max(folder.glob(f"generations/*/{pattern}"), key=lambda path: path.stat().st_size)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def zero(path):
    path.write_bytes(bytes(path.stat().st_size))


def zero_unseen(path):
    """As a failing disk would, which leaves the file's time alone."""
    status = path.stat()
    zero(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def links(folder):
    return [mention.iri for mention in Lodlink(folder).annotate(TEXT).mentions]


def check(folder):
    return CliRunner().invoke(main, ["info", "--check", "--kb", str(folder)])


@pytest.mark.parametrize(
    ("name", "damage"),
    [("strings", truncate), ("name_table", zero), ("entities", os.remove), ("manifest.json", truncate)],
)
def test_a_damaged_index_is_compiled_again(folder, name, damage):
    damage(file_in(folder, f"index/{name}"))
    assert links(folder) == [EX + "zorvan"]
    assert "No file is damaged" in check(folder).stderr


def test_a_write_does_not_build_on_a_damaged_index(folder):
    zero(file_in(folder, "index/name_table"))
    Lodlink(folder).update(f'INSERT DATA {{ <{EX}other> rdfs:label "Another Name" }}')
    assert links(folder) == [EX + "zorvan"]


def test_the_check_finds_damage_that_left_no_trace_even_after_a_write(folder):
    zero_unseen(file_in(folder, "index/name_table"))
    Lodlink(folder).update(f"INSERT DATA {{ GRAPH <{EX}notes> {{ <{EX}a> <{EX}b> 1 }} }}")
    result = check(folder)
    assert result.exit_code == 0 and "compiled again: index/name_table" in result.stderr
    assert links(folder) == [EX + "zorvan"]


@pytest.mark.parametrize("pattern", ["store/*.sst", "store/MANIFEST-*", "sources.json"])
def test_a_truncated_store_is_refused(folder, pattern):
    truncate(file_in(folder, pattern))
    with pytest.raises(StorageError, match=r"damaged.*restore"):
        Lodlink(folder).query("ASK { ?s ?p ?o }")


def test_the_check_fails_on_a_damaged_store(folder):
    zero_unseen(file_in(folder, "store/*.sst"))
    result = check(folder)
    assert result.exit_code == 1 and ".sst is damaged" in result.stderr


def test_a_damaged_source_is_neither_exported_nor_written_to(folder, tmp_path):
    truncate(file_in(folder, "sources/*"))
    result = CliRunner().invoke(main, ["export", "--kb", str(folder), str(tmp_path / "backup.nq")])
    assert "damaged" in result.stderr and not (tmp_path / "backup.nq").exists()
    with pytest.raises(StorageError, match="damaged"):
        Lodlink(folder).update(f"INSERT DATA {{ <{EX}a> <{EX}b> 1 }}")


def test_the_starter_does_not_answer_for_a_knowledge_base_that_lost_its_pointer(folder):
    (folder / "lodlink.json").unlink()
    with pytest.raises(StorageError, match=r"lodlink\.json is missing"):
        links(folder)


def test_a_plain_copy_with_new_times_is_not_taken_for_damaged(folder, tmp_path):
    plain = shutil.copytree(folder, tmp_path / "plain", copy_function=shutil.copyfile)
    assert links(plain) == [EX + "zorvan"]
    assert Lodlink(plain).info().generation == Lodlink(folder).info().generation


def test_a_damaged_starter_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built = Starter().built(None)
    whole = content(built)
    built.close()
    truncate(file_in(built.folder, "store/*.sst"))
    assert content(Starter().built(None)) == whole

import json

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.loading import keep_texts
from tests.kb.stores import fact


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.nt").write_text(fact("a") + "broken\n" + fact("b"))

    def invoke(command, *arguments, kb="kb"):
        return CliRunner().invoke(main, [command, "--kb", kb, *arguments], catch_exceptions=False)

    return invoke


def test_load_info_export_and_drop(run, tmp_path):
    assert (
        run("load", "--no-starter", "own.nt").stdout
        == "Loaded 2 triples from 1 source; skipped 1 bad line.\n"
    )
    assert run("load", "--no-starter", "own.nt").stdout == "1 source unchanged.\n"
    assert "generation 1" in run("info").stdout
    (tmp_path / "backup.nq").write_bytes(run("export").stdout_bytes)
    run("load", "backup.nq", kb="restored")
    (source,) = json.loads(run("info", "--json", kb="restored").stdout)["sources"]
    assert (source["name"], source["triples"]) == (str(tmp_path / "own.nt"), 2)
    assert run("drop", "own.nt").exit_code == 0
    assert json.loads(run("info", "--json").stdout)["sources"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["load", "missing.ttl"], "missing.ttl does not exist"),
        (["load", "own.nt", "--language", "not a tag"], "language tag"),
        (["load", "own.nt", "--top", "5"], "link counts"),
        (["load", "own.nt", "--collection", "old"], "an export"),
        (["drop", "missing.ttl"], "No source"),
        (["export", "nowhere/backup.nq"], "nowhere"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, cause):
    run("load", "--no-starter", "own.nt")
    result = run(*arguments)
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: ") and cause in result.stderr.splitlines()[-1]


def test_an_export_to_a_file_is_confirmed(run):
    run("load", "--no-starter", "own.nt")
    assert run("export", "backup.nq.gz").stderr == "Exported everything to backup.nq.gz.\n"


def test_one_triple_is_singular(run, tmp_path):
    (tmp_path / "one.nt").write_text(fact("a"))
    output = run("load", "--no-starter", "one.nt").output + run("info").output
    assert "1 triple" in output and "1 triples" not in output


@pytest.mark.parametrize("arguments", [["export", "backup.nq.zst"], ["export"], ["drop", "starter"]])
@pytest.mark.parametrize("named_by", ["option", "variable", "nothing"])
def test_a_command_that_needs_stored_data_refuses_an_empty_folder(tmp_path, monkeypatch, arguments, named_by):
    monkeypatch.chdir(tmp_path)
    backup = tmp_path / "backup.nq.zst"
    backup.write_bytes(b"the only copy")
    environment = {"LODLINK_KB": "typo" if named_by == "variable" else None, "XDG_DATA_HOME": str(tmp_path)}
    option = ["--kb", "typo"] if named_by == "option" else []
    result = CliRunner().invoke(main, [*arguments, *option], env=environment)
    assert (result.exit_code, result.stdout) == (1, "") and str(tmp_path) in result.stderr
    assert backup.read_bytes() == b"the only copy" and list(tmp_path.iterdir()) == [backup]


def test_load_offers_two_ways_past_a_taken_id(run, tmp_path):
    for name in ("kb", "other"):
        run("load", "--no-starter", "own.nt", kb=name)
        keep_texts(KnowledgeBase(tmp_path / name, Starter()), {"1": f"The text of {name}"})
    run("export", "other.nq", kb="other")
    assert run("load", "other.nq").exit_code == 1
    assert "Restored 1 document" in run("load", "other.nq", "--collection", "other").stdout
    assert "replaced 1 kept document" in run("load", "other.nq", "--replace").stdout

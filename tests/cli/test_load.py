import json

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from tests.kb.stores import fact


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.nt").write_text(fact("a") + "broken\n" + fact("b"))

    def invoke(command, *arguments, kb="kb"):
        return CliRunner().invoke(main, [command, "--kb", kb, *arguments], catch_exceptions=False)

    return invoke


def test_load_info_export_and_drop(run, tmp_path):
    assert run("load", "own.nt").stdout == "Loaded 2 triples from 1 source; skipped 1 bad line.\n"
    assert run("load", "own.nt").stdout == "1 source unchanged.\n"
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
        (["drop", "missing.ttl"], "No source"),
        (["export", "nowhere/backup.nq"], "nowhere"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 1
    assert result.stderr.splitlines()[-1].startswith("Error: ") and cause in result.stderr.splitlines()[-1]


def test_an_export_to_a_file_is_confirmed(run):
    run("load", "own.nt")
    assert run("export", "backup.nq.gz").stderr == "Exported everything to backup.nq.gz.\n"


def test_one_triple_is_singular(run, tmp_path):
    (tmp_path / "one.nt").write_text(fact("a"))
    output = run("load", "one.nt").output + run("info").output
    assert "1 triple" in output and "1 triples" not in output

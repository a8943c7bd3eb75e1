"""`query`, `documents` and `token`, used beside a running server."""

import json
import stat

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.kb.sparql.table import as_table
from lodlink.ontology.vocab import PREFIXES

LABEL = "SELECT ?label { dbr:Berlin rdfs:label ?label }"


@pytest.fixture
def lodlink(server):
    def run(command, *arguments, status=0, input=None):
        result = CliRunner().invoke(
            main, [command, "--kb", str(server.kb), *map(str, arguments)], input=input
        )
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run


def test_a_query_comes_as_text_file_or_input(lodlink, tmp_path):
    (tmp_path / "saved.rq").write_text(f"\ufeff# Written on Windows\r\n{LABEL}\r\n")
    assert lodlink("query", LABEL) == "label\nBerlin\n"
    assert lodlink("query", "--file", tmp_path / "saved.rq") == "label\nBerlin\n"
    assert json.loads(lodlink("query", "-", "--format", "json", input=LABEL))["head"] == {"vars": ["label"]}
    assert "dbr:Germany" in lodlink("query", "DESCRIBE dbr:Berlin")
    assert lodlink("query", "ASK {}") == "true\n"


def test_a_bad_query_gets_one_line(lodlink):
    assert lodlink("query", "SELECT {", status=1).count("\n") == 1
    assert "json, xml, csv, tsv" in lodlink("query", LABEL, "--format", "turtle", status=1)


def test_a_table_is_aligned_and_holds_no_control_character():
    tsv = '?city\t?note\n<http://dbpedia.org/resource/Berlin>\t"\x1b[2J"\n'
    assert as_table(tsv, PREFIXES) == '?city       ?note\ndbr:Berlin  "\\u001B[2J"\n'


def test_an_alias_added_by_update_is_linked_by_the_running_server(lodlink, server):
    def linked():
        reply = server.post(
            "/annotate", json={"text": "We flew to Zorvanton."}, headers={"Accept": "application/json"}
        )
        return [mention["iri"] for mention in reply.json()["mentions"]]

    assert "http://dbpedia.org/resource/Berlin" not in linked()
    lodlink("query", 'INSERT { ?city skos:altLabel "Zorvanton"@en } WHERE { ?city a dbo:City }')
    assert linked() == ["http://dbpedia.org/resource/Berlin"]


def test_documents_are_listed_published_and_deleted(lodlink):
    count = "SELECT (COUNT(*) AS ?n) { ?document a ll:KeptDocument }"
    lodlink("annotate", "--keep", "-", input='{"id": "note 1", "text": "Berlin is in Germany."}\n')
    id, state, kept, iri = lodlink("documents").strip().split("\t")
    assert (id, state, iri) == ("note 1", "private", "http://127.0.0.1:8000/document/note%201")
    assert kept.startswith("20")
    assert (lodlink("query", count), lodlink("query", count, "--as-guest")) == ("n\n1\n", "n\n0\n")
    assert "--all" in lodlink("documents", "delete", status=2)
    assert "'absent'" in lodlink("documents", "publish", "absent", status=1)
    lodlink("documents", "publish", "note 1")
    assert json.loads(lodlink("documents", "--json"))["published"]
    lodlink("documents", "delete", "--all")
    assert lodlink("documents") == ""


def test_the_token_is_stable_secret_and_renewable(lodlink, server):
    def status(token):
        return server.get("/documents", headers={"Authorization": f"Bearer {token.strip()}"}).status_code

    old = lodlink("token")
    assert (lodlink("token"), status(old)) == (old, 200)
    assert stat.S_IMODE((server.kb / "token").stat().st_mode) == 0o600
    assert (status(lodlink("token", "--renew")), status(old)) == (200, 401)

import csv
import gzip
import json
import subprocess

import pytest
from click.testing import CliRunner
from pynif import NIFCollection

from lodlink.cli.main import main
from lodlink.ontology.vocab import DBR
from tests.documents.posts import samples
from tests.serving import LODLINK

SENTENCE = "Barack Obama met Angela Merkel in Berlin."
ENTITIES = [DBR + "Barack_Obama", DBR + "Angela_Merkel", DBR + "Berlin"]


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, **options):
    return CliRunner().invoke(main, ["annotate", *arguments], catch_exceptions=False, **options)


def linked(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def entities(document):
    return [mention["iri"] for mention in document["mentions"]]


def test_text_in_nif_out():
    (context,) = NIFCollection.loads(run("--text", SENTENCE).stdout, format="turtle").contexts
    assert {phrase.taIdentRef for phrase in context.phrases} == set(ENTITIES)


def test_a_file_with_crlf_keeps_its_offsets(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfOslo\r\nBerlin")
    document = linked("a.txt", "--language", "en")
    assert (document["id"], document["text"]) == ("a.txt", "Oslo\r\nBerlin")
    assert (document["mentions"][-1]["start"], document["mentions"][-1]["end"]) == (6, 12)


def test_a_folder_is_a_collection_even_of_one(tmp_path):
    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "a.txt").write_text(SENTENCE)
    assert [entities(document) for document in linked("news")] == [ENTITIES]


def test_options_reach_the_linker():
    document = linked("--text", SENTENCE, "--types", "Place", "--candidates", "1", "--no-sentiment")
    assert entities(document) == [DBR + "Berlin"]
    assert [rival["iri"] for rival in document["mentions"][0]["candidates"]] == [DBR + "Berlin"]
    assert "opinion" not in document


def test_given_spans_are_disambiguated_unless_respotted(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": SENTENCE, "mentions": [{"start": 34, "end": 40}]}))
    assert entities(linked("a.jsonl")[0]) == [DBR + "Berlin"]
    assert entities(linked("a.jsonl", "--respot")[0]) == ENTITIES


def test_spreadsheets_in_and_out(tmp_path):
    (tmp_path / "a.csv").write_text(f"Nr;Answer\n1;{SENTENCE}\n2;\n")
    (tmp_path / "b.csv").write_text("Answer,Town\n=Berlin,Köln\n")
    assert run("a.csv", "b.csv", "--text-column", "answer", "-o", "out.csv").exit_code == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["Nr"], row["Town"]) for row in rows] == [("1", ""), ("2", ""), ("", "Köln")]
    assert (rows[0]["entities"].split(" | "), rows[2]["Answer"]) == (ENTITIES, "'=Berlin")


def test_posts_of_every_platform_in_one_file(tmp_path):
    posts = [samples.V1, samples.V2, samples.MASTODON, samples.BLUESKY]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    assert [document["id"] for document in linked("posts.jsonl")] == [
        "11",
        "12",
        "13",
        samples.BLUESKY["uri"],
    ]


def test_a_profile_explains_a_handle(tmp_path):
    (tmp_path / "users.csv").write_text(
        "handle,name,bio\nam_1954,Angela Merkel,Former chancellor of Germany\n"
    )
    post = ("--text", "Good talks with @am_1954 in Berlin", "--language", "en")
    assert DBR + "Angela_Merkel" not in entities(linked(*post))
    assert DBR + "Angela_Merkel" in entities(linked(*post, "--profiles", "users.csv"))


def test_a_pipe_with_a_bad_record():
    lines = f'{{"text": "{SENTENCE}"}}\n{{oops\n{{"text": "b"}}\n'
    command = [*LODLINK, "annotate", "-", "--format", "jsonl"]
    result = subprocess.run(command, input=gzip.compress(lines.encode()), capture_output=True)
    assert [json.loads(line)["text"] for line in result.stdout.splitlines()] == [SENTENCE, "b"]
    assert result.returncode == 1
    assert b"standard input, line 2: not valid JSON" in result.stderr
    assert b"documents/s" in result.stderr


@pytest.mark.parametrize("text", ["", " ", "...", "a", "🎉", "I like Berlin"])
def test_next_to_nothing_is_still_a_document(text):
    assert linked("--text", text)["text"] == text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt"], "missing.txt does not exist"),
        (["bad.ttl"], "bad.ttl: Not valid Turtle"),
        (["bad.ttl", "-o", "bad.ttl"], "overwritten"),
        (["--text", "a", "--confidence", "2"], "confidence"),
        (["--text", "a\x0b", "--format", "rdfxml"], "U+000B"),
        (["--text", "a", "bad.ttl"], "not both"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, cause):
    (tmp_path / "bad.ttl").write_text("<a> <b>")
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr.splitlines()[-1]

"""`annotate` writes over nothing that it reads, and over no result with an empty one."""

import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.core.document import Document
from lodlink.linker.model import SHIPPED
from lodlink.service import Lodlink
from tests.serving import LODLINK

POST = '{"text": "Off to Berlin #BER"}\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("posts.jsonl").write_text(POST)
    Path("tags.csv").write_text("hashtag,definition\nBER,Berlin airport\n")
    Path("users.csv").write_text("handle,name,bio\nam,Angela Merkel,Chancellor\n")
    Path("out.jsonl").write_text("an earlier result")


def snapshot(folder="."):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in Path(folder).rglob("*")}


def run(*arguments, **options):
    return CliRunner().invoke(main, ["annotate", *arguments], catch_exceptions=False, **options)


def refusal(*arguments, **options):
    before, result = snapshot(), run(*arguments, **options)
    assert (result.exit_code, snapshot()) == (1, before)
    return result.stderr


@pytest.mark.parametrize("name", [None, Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(("option", "file"), [("--hashtags", "tags.csv"), ("--profiles", "users.csv")])
def test_a_file_of_expansions_is_no_output_under_any_name(option, file, name):
    if name:
        name(Path("link.csv"), file)
    assert f"file of {option[2:]}" in refusal("posts.jsonl", option, file, "-o", "link.csv" if name else file)


def test_the_model_is_no_output(monkeypatch):
    monkeypatch.setenv("LODLINK_MODEL", shutil.copy(SHIPPED, "model"))
    assert "is the model" in refusal("posts.jsonl", "-o", "model")


@pytest.mark.parametrize("output", ["kb/lodlink.json", "kb/new.json", "link/lodlink.json"])
def test_no_output_goes_into_the_knowledge_base(output):
    Lodlink("kb").keep([Document("a")])
    Path("link").symlink_to("kb")
    assert "inside the knowledge base" in refusal("posts.jsonl", "--kb", "kb", "-o", output)


def test_the_files_beside_the_output_destroy_no_input_and_no_namesake():
    Path("out.jsonl.partial").write_text(POST)
    assert "among the input" in refusal("out.jsonl.partial", "-o", "out.jsonl")
    Path("out.jsonl.checkpoint").write_text("another program's")
    assert "not lodlink's" in refusal("posts.jsonl", "-o", "out.jsonl")


@pytest.mark.parametrize("arguments", ["- -o posts.jsonl < posts.jsonl", "posts.jsonl >> posts.jsonl"])
def test_a_redirection_does_not_hide_that_the_output_is_the_input(arguments):
    command = ["sh", "-c", f'"$@" {arguments}', "sh", *LODLINK, "annotate"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, Path("posts.jsonl").read_text()) == (1, POST)
    assert "among the input" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [("-", ""), ("-", "\n"), ("a.jsonl", ""), ("a.json", "[]"), ("a.txt", ""), ("a.csv", "id,text\n")],
)
def test_empty_input_replaces_no_result_but_may_make_one(name, content):
    Path(name).write_text(content)
    assert "holds no text" in refusal(name, "-o", "out.jsonl", input=content)
    assert run(name, "-o", "new.jsonl", input=content).exit_code == 0
    assert Path("new.jsonl").exists()


def test_a_descriptor_as_the_output_keeps_what_the_shell_appends_to():
    with Path("out.jsonl").open("a") as log:
        assert run("posts.jsonl", "--format", "text", "-o", f"/dev/fd/{log.fileno()}").exit_code == 0
    assert Path("out.jsonl").read_text() == "an earlier resultOff to Berlin #BER"


def test_without_keep_the_knowledge_base_is_neither_made_nor_changed():
    assert run("posts.jsonl", "--kb", "kb", "-o", "out.jsonl").exit_code == 0
    assert not Path("kb").exists()
    Lodlink("kb").keep([Document("a")])
    before = snapshot("kb"), Path("kb").stat().st_mtime_ns
    assert run("posts.jsonl", "posts.jsonl", "--kb", "kb", "-o", "out.ttl").exit_code == 0
    assert (snapshot("kb"), Path("kb").stat().st_mtime_ns) == before

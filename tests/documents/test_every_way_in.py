"""Inputs that are easily misread give the same result as a file, on standard input and over HTTP."""

import io
import json

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.server.app import create_app
from lodlink.service import Lodlink

TEXTS = ['"Great game by Arsenal', "Chelsea were dreadful", 'Merkel is 5 foot 5"', '"Lisbon" is lovely']
FEED = '<?xml version="1.0" encoding="UTF-8"?><rss version="2.0"><channel><title>News</title></channel></rss>'
MAIL = "From: Jo <jo@example.org>\nSubject: Siemens\nMIME-Version: 1.0\n\nQW5nZWxhIE1lcmtlbA==\n"


@pytest.fixture(params=["file", "standard input", "body", "upload"])
def annotate(request, tmp_path):
    """Return a function that gives the annotated texts, or else the error message."""

    def by_command(name, content):
        (tmp_path / name).write_text(content)
        source = str(tmp_path / name) if request.param == "file" else "-"
        result = CliRunner().invoke(main, ["annotate", source, "--format", "jsonl"], input=content)
        return result.exit_code == 0, result.stdout, result.stderr

    def by_http(name, content):
        data = content if request.param == "body" else {"input": (io.BytesIO(content.encode()), name)}
        reply = create_app(Lodlink()).test_client().post("/annotate?format=jsonl", data=data)
        return reply.status_code == 200, reply.text, reply.text

    def texts_or_error(name, content):
        is_ok, output, error = (by_http if request.param in ("body", "upload") else by_command)(name, content)
        return [json.loads(line)["text"] for line in output.splitlines()] if is_ok else error

    return texts_or_error


def test_stray_quotes_join_no_rows(annotate):
    table = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(TEXTS))
    assert annotate("stray-quotes.tsv", table) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "kind"), [("feed.rss", FEED, "Atom feed"), ("b.eml", MAIL, "e-mail message")]
)
def test_a_feed_or_an_e_mail_is_refused(annotate, name, content, kind):
    assert f"{kind} is not read" in annotate(name, content)


def test_renamed_fields_give_the_whole_text(annotate):
    long = {"id": "1", "text": "Berlin and…", "note_post": {"text": "Berlin and Paris"}}
    repost = {"id": "2", "text": "RT @a: Lis…", "referenced_posts": [{"type": "retweeted", "id": "3"}]}
    reply = {"data": [long, repost], "includes": {"posts": [{"id": "3", "text": "Lisbon"}]}}
    assert annotate("posts.jsonl", json.dumps(reply)) == ["Berlin and Paris", "Lisbon"]

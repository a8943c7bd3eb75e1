import json
import zipfile

import pytest

from lodlink.documents.writers.formats import write_documents
from tests.documents.documents import read_documents
from tests.documents.posts import samples

WHOLE = "A long post about Berlin that goes on to @am https://t.co/b"
CUT = "A long post about… https://t.co/a"
NOTE = {"text": WHOLE, "entities": {"urls": [{"url": "https://t.co/b", "title": "Merkel"}]}}
REPOST = {"id": "2", "text": "RT @a: A long…"}
NAMES = [("note_tweet", "referenced_tweets", "tweets"), ("note_post", "referenced_posts", "posts")]


def shapes(note, references, included):
    long = {"id": "1", "text": CUT, note: NOTE}
    yield long
    yield {"data": long}
    yield {"data": [long]}
    yield {"id_str": "1", "full_text": CUT, note: NOTE}
    yield {"id_str": "2", "text": "RT @a: A long…", "retweeted_status": long}
    for kind in ("retweeted", "reposted"):
        yield {"data": [REPOST | {references: [{"type": kind, "id": "1"}]}], "includes": {included: [long]}}
        yield REPOST | {references: [{"type": kind} | long]}


@pytest.mark.parametrize("value", [value for names in NAMES for value in shapes(*names)])
def test_a_long_post_and_its_repost_give_the_whole_text(documents, caplog, value):
    (post,) = documents(json.dumps(value))
    assert (post.text, [found.text for found in post.expansions], caplog.text) == (WHOLE, ["Merkel"], "")


@pytest.mark.parametrize(
    "value",
    [
        {"id_str": "1", "text": CUT, "truncated": True},
        {"id_str": "2", "text": "RT", "retweeted_status": {"text": CUT, "truncated": True}},
        {"tweet": {"id_str": "2", "full_text": "RT @a: A long…"}},
        REPOST | {"referenced_posts": [{"type": "retweeted", "id": "1"}]},
        {"id": "1", "text": "word " * 54 + "and… https://t.co/a", "edit_history_post_ids": ["1"]},
        {"id": "1", "text": CUT, "entities": {"urls": [{"expanded_url": "https://x.com/i/web/status/1"}]}},
    ],
)
def test_a_post_whose_whole_text_is_missing_is_reported_and_marked(documents, caplog, value):
    first, _ = documents(f"{json.dumps(value)}\n" * 2, "posts.jsonl")
    (notice,) = caplog.messages
    assert (notice.startswith("posts.jsonl, line 1: the platform cut"), notice[-3:]) == (True, " 2.")
    assert json.loads(write_documents(first, "jsonl"))["truncated"] is True


@pytest.mark.parametrize(
    "value",
    [samples.V1, samples.V2, {"id_str": "1", "full_text": "Well… https://t.co/a", "truncated": False}],
)
def test_a_whole_post_is_not_called_cut(documents, caplog, value):
    assert "truncated" not in json.loads(write_documents(documents(json.dumps(value)), "jsonl"))
    assert caplog.text == ""


def test_a_post_bridged_to_bluesky_gives_its_original(documents):
    record = samples.BLUESKY_RECORD | {"text": "Oslo and […]", "bridgyOriginalText": "<p>Oslo and Bergen</p>"}
    assert [post.text for post in documents(json.dumps(record))] == ["Oslo and Bergen"]


@pytest.mark.parametrize("name", ["archive.zip", "unpacked", "unpacked/data/tweets.js"])
def test_an_archives_long_posts_are_completed_from_its_notes(tmp_path, caplog, name):
    texts = ["@bob R&amp;D in Berlin… https://t.co/a", "R&amp;D", "Another matter…"]
    tweets = [
        {"tweet": {"id_str": str(number), "full_text": text, "created_at": "Fri Jan 02 10:00:00 +0000 2026"}}
        for number, text in enumerate(texts)
    ]
    notes = [
        {"noteTweet": {"createdAt": "2026-01-02T10:00:01.000Z", "core": {"text": text}}}
        for text in ("Something else", "R&D in Berlin and Paris")
    ]
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets)}")
        archive.writestr("data/note-tweet.js", f"window.YTD.note_tweet.part0 = {json.dumps([None, *notes])}")
        archive.extractall(tmp_path / "unpacked")
    found = [post.text for post in read_documents(tmp_path / name)]
    assert (found, caplog.text) == (["@bob R&D in Berlin and Paris", "R&D", "Another matter…"], "")

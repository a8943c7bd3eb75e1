import pytest

from lodlink.documents.posts.platforms import read_posts
from lodlink.documents.posts.post import Link
from tests.documents.posts import samples


def explained(document):
    return [(found.kind, document.text[found.start : found.end], found.text) for found in document.expansions]


def test_v1_gives_the_whole_unescaped_text_of_a_retweet():
    (post,) = read_posts(samples.V1)
    assert post[:4] == ("🎉 AT&T signs @NSubotic4 https://t.co/abc", "11", "en", "2013-10-03T17:27:00+00:00")
    assert explained(post) == [("biography", "@NSubotic4", "Neven Subotic")]
    assert post.origin.links == (Link(24, 40, "http://example.org/a"),)


def test_v2_takes_biographies_and_pages_from_the_reply():
    (post,) = read_posts(samples.V2)
    assert explained(post) == [
        ("biography", "@NSubotic4", "Neven Subotic\nBVB Dortmund"),
        ("page", "https://t.co/abc", "Swap\nA deal"),
    ]


def test_a_v2_retweet_is_read_from_the_included_original():
    retweet = {"id": "2", "text": "RT @a: Os…", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    (post,) = read_posts({"data": retweet, "includes": {"tweets": [{"id": "1", "text": "Oslo"}]}})
    assert (post.id, post.text) == ("2", "Oslo")


def test_mastodon():
    (post,) = read_posts(samples.MASTODON)
    assert post.text == "Football\n@ada AT&T\nwon\n\nhttps://example.org/news/a"
    assert explained(post) == [
        ("biography", "@ada", "Ada\nMaths & engines"),
        ("page", "https://example.org/news/a", "Swap\nA deal"),
    ]


def test_a_namesake_on_another_server_is_not_the_author():
    namesake = {"username": "ada", "acct": "ada@example.net"}
    (post,) = read_posts(samples.MASTODON | {"reblog": samples.MASTODON["reblog"] | {"mentions": [namesake]}})
    assert [found.kind for found in post.expansions] == ["page"]


def test_bluesky_facets_count_bytes():
    (post,) = read_posts(samples.BLUESKY)
    assert post.url == "https://bsky.app/profile/did:plc:a/post/3k"
    assert explained(post) == [
        ("page", "example.org/lo...", "Swap\nA deal"),
        ("biography", "@ada.example.org", "Ada"),
    ]


@pytest.mark.parametrize(
    ("value", "ids"),
    [
        ({"statuses": [samples.V1, samples.V1]}, ["11", "11"]),
        ({"tweet": samples.V1}, ["11"]),
        ({"feed": [{"post": samples.BLUESKY}]}, [samples.BLUESKY["uri"]]),
        (samples.JETSTREAM, [samples.BLUESKY["uri"]]),
        (samples.BLUESKY_RECORD, [None]),
        (samples.OUTBOX, ["14"]),
        ({"delete": {"status": {"id": 1}}}, []),
        ({"meta": {"result_count": 0}}, []),
        ({"did": "did:plc:a", "kind": "identity"}, []),
    ],
)
def test_pages_archives_and_streams(value, ids):
    assert [post.id for post in read_posts(value)] == ids


def test_a_plain_record_is_no_post():
    assert read_posts({"id": "1", "text": "a", "entities": ["http://example.org/a"], "data": {}}) is None


@pytest.mark.parametrize("kind", ["Note", "Question", "Announce"])
def test_a_records_own_type_does_not_make_it_activitypub(kind):
    assert read_posts({"type": kind, "content": "Is a < b and b > c?"}) is None


def test_a_bad_post_spoils_only_itself():
    bad, good = read_posts({"data": [{"id": "1"}, {"id": "1460323737035677698", "text": "Oslo"}]})
    assert (str(bad), good.text) == ("not a valid X post: it lacks 'text'", "Oslo")

import pytest

from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.documents.expansion.files import expand, read_hashtags, read_profiles
from lodlink.documents.posts.platforms import read_posts
from tests.documents.posts import samples


def explained(document):
    return [(document.text[found.start : found.end], found.text) for found in document.expansions]


def test_a_plain_text_post_is_expanded_in_any_casing():
    post = Document("🎉 @NSUBOTIC4.Joins #mufc #भारत, not a@nsubotic4 or http://example.org/#MUFC")
    expanded = expand(post, {"mufc": "A club", "भारत": "India"}, {"nsubotic4": "Neven"})
    assert explained(expanded) == [("@NSUBOTIC4", "Neven"), ("#mufc", "A club"), ("#भारत", "India")]


def test_a_profile_is_found_by_the_full_account_and_replaces_the_posts_own():
    (post,) = read_posts(samples.MASTODON)
    expanded = expand(post, profiles={"ada@example.org": "Countess", "ada@example.net": "Other"})
    assert explained(expanded) == [("@ada", "Countess"), ("https://example.org/news/a", "Swap\nA deal")]


@pytest.mark.parametrize(
    "content",
    [
        "hashtag,definition\n#MUFC,A club\nmufc,Reds\n",
        "\ufeffMy tags\r\n\r\nDefinition;Tag\r\nA club;MUFC\r\n;\r\nReds; MUFC\r\n",
        '{"#MUFC": ["A club", "Reds"]}',
        '[{"hashtag": "MUFC", "definition": "A club"}, {"Tag": "mufc", "text": "Reds"}]',
        '{"hashtag": "MUFC", "definition": "A club"}\n\n{"hashtag": "MUFC", "definition": "Reds"}\n',
    ],
)
def test_files_of_definitions(tmp_path, content):
    (tmp_path / "tags").write_text(content, newline="")
    assert read_hashtags(tmp_path / "tags") == {"mufc": "A club\nReds"}


@pytest.mark.parametrize(
    "content",
    [
        "Handle\tDisplay name\tBio\n@Ada\tAda L.\tMaths\n",
        '{"screen_name": "Ada", "name": "Ada L.", "description": "Maths"}',
        '{"acct": "ada", "display_name": "Ada L.", "note": "<p>Maths</p>"}',
        '{"ada": {"displayName": "Ada L.", "description": "Maths"}}',
    ],
)
def test_a_profile_begins_with_the_display_name(tmp_path, content):
    (tmp_path / "users").write_text(content)
    assert read_profiles(tmp_path / "users") == {"ada": "Ada L.\nMaths"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("mufc,A club\n", "header"), ("tag,x\na,b\n", "line 2.*definition"), ("{a", "line 1")],
)
def test_a_bad_file_names_its_cause(tmp_path, content, cause):
    (tmp_path / "tags").write_text(content)
    with pytest.raises(InputError, match=f"tags: .*{cause}"):
        read_hashtags(tmp_path / "tags")

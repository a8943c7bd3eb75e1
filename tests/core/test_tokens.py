import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink.core.tokens import STARTS_SENTENCE, URL, tokenize, tokenize_all
from lodlink.core.words import load_dictionary


def words(text, tokens=None):
    return [text[token["start"] : token["end"]] for token in (tokenize(text) if tokens is None else tokens)]


@given(st.text() | st.text("aB1.@#:/w \n_\u0301"))
def test_tokens_are_in_order_and_cover_every_letter(text):
    spans = [(int(token["start"]), int(token["end"])) for token in tokenize(text)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    covered = {position for span in spans for position in range(*span)}
    assert all(position in covered for position, character in enumerate(text) if character.isalpha())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("दिल्ली में है।", ["दिल्ली", "में", "है", "।"]),
        ("#BarackObama @NSubotic4", ["#", "Barack", "Obama", "@", "N", "Subotic", "4"]),
        ("McDonald's", ["McDonald", "'", "s"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_addresses_are_single_tokens():
    text = "See https://x.org/Paris, bit.ly/Rome or bonn@example.org. Amazon.com and U.S./Canada"
    tokens = tokenize(text)
    assert words(text, tokens[tokens["shape"] == URL]) == [
        "https://x.org/Paris",
        "bit.ly/Rome",
        "bonn@example.org",
    ]


def test_initials_end_no_sentence():
    text = "Ask Dr. J. Smith. He knows!\nYes"
    tokens = tokenize(text)
    assert words(text, tokens[tokens["flags"] & STARTS_SENTENCE != 0]) == ["Ask", "He", "Yes"]


def test_accents_count_for_words_but_not_for_letters():
    composed, decomposed, plain = tokenize(f"Schön {unicodedata.normalize('NFD', 'schön')} schon")
    assert composed["word"] == decomposed["word"] != plain["word"]
    assert composed["letters"] == plain["letters"]


def test_many_texts_keep_their_bounds():
    assert tokenize_all(["a b", "", "c"])[2].tolist() == [0, 2, 2, 3]


def test_the_dictionary_gives_lemmas():
    went, unknown = load_dictionary("en").look_up(tokenize("went Zorvan"))
    assert went["lower_lemma"] == tokenize("go")[0]["word"]
    assert unknown["lower_lemma"] == unknown["title_lemma"] == 0

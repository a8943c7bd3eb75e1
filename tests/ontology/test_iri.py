import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from lodlink.ontology.iri import (
    canonical_forms,
    decode_segment,
    encode_segment,
    mint,
    nil_iri,
    resource_iri,
    respell,
    split_resource,
)
from lodlink.ontology.vocab import DBR

GERMAN = "http://de.dbpedia.org/resource/"
titles = st.text(min_size=1).filter(lambda title: title.strip(" _"))


@pytest.mark.parametrize(
    ("title", "spelling"),
    [
        ('"Heroes"', "%22Heroes%22"),
        ("AT&T", "AT&T"),
        ("C++", "C++"),
        ("AC/DC", "AC/DC"),
        ("Who?", "Who%3F"),
        ("100%", "100%25"),
        (" Paris,  Texas ", "Paris,_Texas"),
        ("Zürich", "Zürich"),
    ],
)
def test_titles_are_spelled_as_dbpedia_does(title, spelling):
    assert resource_iri(title) == DBR + spelling


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (DBR + "Z%C3%BCrich_%28film%29", DBR + "Zürich_(film)"),
        (DBR + "100%2525", DBR + "100%2525"),
        ("https://en.m.wikipedia.org/wiki/C%2B%2B#History", DBR + "C++"),
        ("http://de.wikipedia.org/wiki/K%C3%B6ln", GERMAN + "Köln"),
        ("https://dbpedia.org/page/Berlin", DBR + "Berlin"),
        ("http://example.org/a%20b", "http://example.org/a%20b"),
    ],
)
def test_old_spellings_are_decoded_once(old, new):
    assert respell(old) == new


@given(titles)
def test_every_title_gives_a_valid_and_stable_iri(title):
    iri = NamedNode(resource_iri(title)).value
    assert respell(iri) == iri
    assert resource_iri(split_resource(iri)[1]) == iri
    assert NamedNode(nil_iri(title)).value.endswith(iri.removeprefix(DBR))


@given(st.text(min_size=1))
def test_minted_segments_are_valid_and_reversible(name):
    assert decode_segment(encode_segment(name)) == name
    assert NamedNode(mint("document", name)).value.count("/") == 4


def test_chains_of_redirects_and_same_as_end_in_english():
    forms = canonical_forms(
        [(GERMAN + "Coeln", GERMAN + "Köln"), (DBR + "Koln", DBR + "Cologne")],
        [(DBR + "Koln", GERMAN + "Köln"), (GERMAN + "Bonn", "http://example.org/bonn")],
    )
    assert forms == dict.fromkeys([GERMAN + "Coeln", GERMAN + "Köln", DBR + "Koln"], DBR + "Cologne")


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef"))))
def test_no_canonical_form_is_itself_an_alias_even_in_cycles(redirects):
    forms = canonical_forms(redirects, [])
    assert not forms.keys() & set(forms.values())

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad

from lodlink.core.document import Document, Mention
from lodlink.core.tokens import tokenize
from lodlink.lexicon_rdf.evaluation import sentence_scores
from lodlink.lexicon_rdf.sentiment.analyser import Sentiment
from lodlink.lexicon_rdf.sentiment.in_use import lexicon_in_use
from lodlink.lexicon_rdf.sentimerge.merged_file import read_lexicon
from lodlink.ontology.vocab import MARL


@pytest.mark.parametrize(
    ("language", "text", "sign"),
    [
        ("en", "A wonderful film.", 1),
        ("en", "The film wasn’t very good.", -1),
        ("en", "Not bad at all", 1),
        ("en", "No, it was good.", 1),
        ("en", "It is not only good.", 1),
        ("en", "They failed to impress.", -1),
        ("en", "The plot was bad, but the acting was good.", 1),
        ("en", "Two companies were squandering it.", -1),
        ("en", "See you there :)", 1),
        ("en", "Monday 😡", -1),
        ("en", "#EpicFail", -1),
        ("en", "Open C:/Users (see page 8) or https://example.org/great, @love", 0),
        ("en", "", 0),
        ("en", "The minister flew home.", 0),
        ("en", "The board elected a president.", 0),
        ("en", "The firm was fined.", -1),
        ("en", "A finer day.", 1),
        ("en", "We had no problems or delays.", 1),
        ("en", "It could not have been better.", 1),
        ("en", "It couldn't be worse.", -1),
        ("en", "They could not be trusted.", -1),
        ("de", "Das Fest war ein Erfolg", 1),
        ("de", "Ohne Ärger oder Streit.", 1),
        ("bg", "Филмът е прекрасен.", 1),
        ("hi", "खाना बहुत खराब था।", -1),
        ("en-GB", "Brilliant", 1),
        ("de", "Mit den schönsten Liedern.", 1),
        ("de", "Das ist kein guter Film.", -1),
        ("de", "Gut ist das nicht.", -1),
        ("de", "Der Zug fährt um acht.", 0),
    ],
)
def test_direction_by_the_built_in_lexicons(empty_base, language, text, sign):
    polarity = empty_base.polarity(text, language)
    assert (polarity > 0) - (polarity < 0) == sign


def test_degrees(empty_base):
    polarities = list(
        map(empty_base.polarity, ["slightly good", "good", "very good", "VERY GOOD", "VERY GOOD!"])
    )
    assert polarities == sorted(set(polarities))


def test_a_long_text_is_no_stronger_than_its_passages(empty_base):
    sentence = "The service at the station in the town was good on the day that we came. "
    assert empty_base.polarity(sentence * 1000) == pytest.approx(empty_base.polarity(sentence * 10))


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("I love Arsenal but hate Chelsea.", [1, -1]),
        ("Arsenal were superb and Chelsea were awful.", [1, -1]),
        ("Arsenal and Chelsea were awful.", [-1, -1]),
        ("Arsenal, who came by bus, were superb. Chelsea came by train.", [1, 0]),
        ("Arsenal came by bus. What a disgrace! #Chelsea", [0, -1]),
    ],
)
def test_each_mention_gets_what_is_said_of_it(empty_base, text, signs):
    mentions = empty_base.score(text, names=["Arsenal", "Chelsea"]).mentions
    assert [(m.opinion.polarity > 0) - (m.opinion.polarity < 0) for m in mentions] == signs


def test_the_words_of_a_name_are_no_opinion(empty_base):
    assert (
        empty_base.score(
            "Best Buy opens in Great Britain", names=["Best Buy", "Great Britain"]
        ).opinion.polarity
        == 0
    )


def test_words_are_given_on_request_with_their_cues(empty_base):
    text = "🎉 Arsenal were not very good"
    assert empty_base.score(text).opinion.words == ()
    document = empty_base.score(text, names=["Arsenal"], words=True)
    assert [word[:3] for word in document.mentions[0].opinion.words] == [
        (0, 1, "🎉"),
        (15, 28, "not very good"),
    ]


WORDS = st.sampled_from(
    ["good", "bad", "not", "very", "but", ",", ".", "!", ":)", "Rome", "\n", "İ", "can't", "#"]
)


@given(
    st.lists(WORDS).map(" ".join), st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9), st.booleans()))
)
def test_any_spans_keep_their_order_and_words_are_slices(empty_base, text, spans):
    mentions = tuple(Mention(at, at + size, "", "urn:x" if linked else None) for at, size, linked in spans)
    document = Document(text, language="en", mentions=mentions)
    scored = Sentiment(empty_base.kb.current()).score(document, tokenize(text), words=True)
    assert tuple(mention._replace(opinion=None) for mention in scored.mentions) == mentions
    for opinion in [scored.opinion, *(mention.opinion for mention in scored.mentions)]:
        assert -1 < opinion.polarity < 1
        assert all(text[word.start : word.end] == word.text != "" for word in opinion.words)
        assert opinion.polarity * sum(word.polarity for word in opinion.words) >= 0


def test_a_language_without_a_lexicon_has_no_opinions(empty_base):
    assert empty_base.score("Très bien :)", "fr").opinion is None


def test_a_loaded_lexicon_scores_its_words_and_follows_its_file(base, write):
    base.load(write("slang.tsv", "sick\t2\nmid\t-1\n"), language="en")
    assert base.polarity("That was sick") > 0
    assert base.polarity("wunderbar", "de") > 0
    base.load(write("slang.tsv", "sick\t-2\nmid\t1\n"), language="en")
    assert base.polarity("That was sick") < 0


def test_an_edit_in_the_store_changes_the_score_and_other_writes_do_not(base, write):
    base.load(write("slang.tsv", "sick\t2\nmid\t-1\n"), language="en")
    base.load(write("other.nt", '<urn:a> <urn:b> "c" .\n'))
    assert base.polarity("sick") > 0
    with base.kb.write() as draft:
        quads = draft.store.quads_for_pattern(None, NamedNode(f"{MARL}polarityValue"), None)
        for quad in [quad for quad in quads if "/sick#" in quad.subject.value]:
            draft.store.remove(quad)
            draft.store.add(Quad(quad.subject, quad.predicate, Literal(-1.0), quad.graph_name))
            draft.touch([quad])
        del quads
    assert base.polarity("sick") < 0


def test_compiled_lexicons_are_rebuilt_from_the_store(base, write):
    base.load(write("slang.tsv", "sick\t2\nmid\t-1\n"), language="en")
    before = base.polarity("sick")
    shutil.rmtree(*base.kb.current().folder.glob("sentiment-*"))
    assert base.polarity("sick") == before
    base.kb.refresh()
    assert [path.name for path in base.kb.current().folder.glob("sentiment-*/*.npy")] == ["en.npy"]


def test_german_nouns_are_told_by_their_capital_and_function_words_are_mute(base, write):
    base.load(write("de.tsv", "Recht\tNN\t1\nWeg\tNN\t1\nweg\tADV\t-1\nder\tART\t-1\n"), language="de")
    assert base.polarity("der Weg", "de") > 0 > base.polarity("er ist weg", "de")


def test_bulgarian_stems_and_double_negation(base, write):
    base.load(write("bg.tsv", "прекрасн\t1\nдобър\t0.8\nлош\t-1\n"), language="bg")
    assert base.polarity("прекрасната песен", "bg") > 0 < base.polarity("добрите хора", "bg")
    assert base.polarity("никога не е добър", "bg") < 0


def test_hindi_negates_backwards(base, write):
    base.load(write("hi.tsv", "अच्छा\t1\nबुरा\t-1\n"), language="hi")
    assert base.polarity("यह अच्छा है।", "hi") > 0 > base.polarity("यह अच्छा नहीं है।", "hi")


def test_words_that_a_loaded_lexicon_lacks_keep_their_built_in_scores(base, empty_base, write):
    file = write("slang.tsv", "love\tNN\t-200\nsick\tADJ\t200\n")
    base.load(file, language="en")
    text = "Berlin is wonderful, not awful."
    assert base.polarity(text) == empty_base.polarity(text) > 0
    assert base.polarity("loved") == base.polarity("love") < 0
    assert base.polarity("sick") == pytest.approx(0.38, abs=0.01)
    assert sentence_scores(lexicon_in_use(base.kb.current().store, "en"), [text]) == [base.polarity(text)]
    assert sentence_scores(read_lexicon(file, "en"), [text]) == [0]

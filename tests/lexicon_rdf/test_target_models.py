"""The shipped models of the sentiment toward a mention, on real parts."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink import Document, InputError, Mention, Opinion, Settings
from lodlink.core.tokens import tokenize
from lodlink.lexicon_rdf.sentiment.analyser import Sentiment
from lodlink.lexicon_rdf.sentiment.targets.loading import TargetModels
from lodlink.lexicon_rdf.sentiment.targets.opinions import polarities_of
from lodlink.lexicon_rdf.sentiment.targets.passages import LONGEST_PASSAGE, find_targets
from lodlink.lexicon_rdf.sentiment.targets.weights import shipped

MODELS = TargetModels(Settings())


@pytest.fixture(params=["fast", "deep"], scope="module")
def model(request):
    return request.getfixturevalue("deep_model") if request.param == "deep" else MODELS.get("fast")


def scored(base, model, marked, language="en", words=False):
    """Score a text whose names stand in square brackets."""
    text, mentions = "", []
    for number, part in enumerate(re.split(r"[\[\]]", marked)):
        if number % 2:
            mentions.append(Mention(len(text), len(text) + len(part), part))
        text += part
    document = Document(text, language=language, mentions=tuple(mentions))
    return Sentiment(base.kb.current()).score(document, tokenize(text), model, words=words)


def directions(*arguments):
    return [mention.opinion.direction for mention in scored(*arguments).mentions]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "[Google] was fined by the [EU].", [-1, 0]),
        ("en", "[Microsoft] beats estimates", [1]),
        ("en", "[Microsoft] shares are down 9%", [-1]),
        ("en", "[Macron] condemned [Putin] for the brutal attack", [0, -1]),
        ("en", "[Lakers] lose to [Celtics]", [-1, 1]),
        ("en", "The minister flew to [Oslo].", [0]),
        ("en", "[Arsenal] were superb and [Chelsea] were awful.", [1, -1]),
        ("en", "[Arsenal] and [Chelsea] were awful.", [-1, -1]),
        ("de", "Der Gewinn von [Siemens] bricht ein.", [-1]),
        ("de", "Das Fest in [Köln] beginnt am Montag.", [0]),
        ("bg", "[Пловдив] е прекрасен град.", [1]),
        ("bg", "[Левски] загуби отново.", [-1]),
        ("hi", "[भारत] ने शानदार जीत दर्ज की।", [1]),
        ("hi", "[टाटा] को भारी घाटा हुआ।", [-1]),
    ],
)
def test_each_target_gets_what_is_said_of_it(empty_base, model, language, text, expected):
    assert directions(empty_base, model, text, language) == expected


@pytest.mark.parametrize(
    ("text", "expected", "missed_by"),
    [
        ("[Microsoft]'s losses narrowed.", [1], ["deep"]),
        ("[Norvane] files for Chapter 11", [-1], ["fast", "deep"]),
    ],
)
def test_the_words_of_business_news(request, empty_base, model, text, expected, missed_by):
    if model.identifier[:4] in missed_by:
        request.applymarker(pytest.mark.xfail(reason="the shipped weights get this wrong"))
    assert directions(empty_base, model, text) == expected


def test_a_loaded_lexicon_changes_the_scores_and_explains_them(base, model, write):
    text = "That gig in [Berlin] was zorply."
    for score in (2, -2):
        base.load(write("slang.tsv", f"zorply\t{score}\nmid\t-1\n"), language="en")
        [mention] = scored(base, model, text, words=True).mentions
        assert mention.opinion.direction == np.sign(score)
        assert [(word.text, np.sign(word.polarity)) for word in mention.opinion.words] == [
            ("zorply", np.sign(score))
        ]


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [("en", "[Arsenal] were wicked.", "wicked"), ("bg", "[Варна] е ужасна.", "ужасен")],
)
def test_a_loaded_rating_outranks_what_the_model_knows_of_a_word(base, model, write, language, text, word):
    base.load(write("mine.tsv", f"{word}\t2\nmid\t-1\n"), language=language)
    assert directions(base, model, text, language) == [1]


def test_a_large_lexicon_does_not_overrule_the_model_on_new_words(base, model, write):
    filler = "".join(f"word{number}\t{1 - 2 * (number % 2)}\n" for number in range(2100))
    base.load(write("large.tsv", f"{filler}monday\t-1\n"), language="en")
    base.load(write("slang.tsv", "zorply\t2\nmid\t-1\n"), language="en")
    assert directions(base, model, "[Acme] will report on Monday. [Bolt] was zorply.") == [0, 1]


def test_an_opinion_without_a_rated_word_is_explained_by_others(empty_base, model):
    [mention] = scored(empty_base, model, "[Microsoft] shares are down 9%", words=True).mentions
    assert "down" in [word.text for word in mention.opinion.words]


def test_other_sentences_of_an_article_do_not_change_an_opinion(empty_base, model):
    sentence = "[Arsenal] played well against [Chelsea]. "
    alone = [mention.opinion.polarity for mention in scored(empty_base, model, sentence).mentions]
    article = ("It was an awful winter. " * 20 + sentence) * 3
    among = [mention.opinion.polarity for mention in scored(empty_base, model, article).mentions]
    assert among == pytest.approx(alone * 3, abs=0.02)


def test_a_post_is_read_whole(empty_base, model):
    assert directions(empty_base, model, "Just tried the new [Pixel]. Absolutely love it!") == [1]


def test_the_fast_model_does_not_see_the_name(empty_base):
    texts = (f"[{name}] spoke on Monday." for name in ("Trump", "Mother Teresa", "Terror Inc"))
    assert len({scored(empty_base, MODELS.get("fast"), text).mentions[0].opinion for text in texts}) == 1


def test_a_language_without_a_model_is_scored_by_its_lexicon(base, model, write):
    base.load(write("fr.tsv", "superbe\t2\nnul\t-2\n"), language="fr")
    [mention] = scored(base, model, "[Paris] est superbe", "fr").mentions
    assert (mention.opinion.label, mention.opinion.model) == ("positive", "lexicon")


def test_a_language_without_either_gets_a_notice(empty_base, model, caplog):
    language = {"fast": "sv", "deep": "fi"}[model.identifier[:4]]
    assert scored(empty_base, model, "[Oslo] är fint", language).mentions[0].opinion is None
    assert f"{language!r} get no opinion" in caplog.text


@pytest.mark.parametrize(
    "text", ["[x]" + "é" * 100_000 + " bad", "[\ud800] \ud800 good", "[ ] []", "[" + "a " * 900 + "]"]
)
def test_odd_text_gets_an_opinion(empty_base, model, text):
    assert all(
        -1 <= each.opinion.polarity <= 1 for each in scored(empty_base, model, text, words=True).mentions
    )


def test_many_spans_in_one_word_are_one_target():
    spans = np.repeat(np.arange(1001), 2)[1:-1]
    targets, target_of = find_targets(tokenize("a" * 1000), spans)
    assert len(targets) == 1 and target_of.tolist() == [0] * 1000


WORDS = st.sampled_from(["good", "Rome", ".", "!", "\n", "and a lot more of it " * 9, "'s", "#"])


@given(st.lists(WORDS, max_size=30).map(" ".join), st.lists(st.integers(0, 400), max_size=40))
def test_each_target_lies_in_a_passage_of_bounded_length(empty_base, text, edges):
    spans = np.array(sorted(min(edge, len(text)) for edge in edges[: len(edges) // 2 * 2]), np.int64)
    tokens = tokenize(text)
    for first, stop, own_first, own_stop in find_targets(tokens, spans)[0]:
        assert 0 <= first <= own_first <= own_stop <= stop <= min(len(tokens), first + LONGEST_PASSAGE)
    mentions = tuple(Mention(start, end, "") for start, end in spans.reshape(-1, 2).tolist())
    document = Document(text, language="en", mentions=mentions)
    for mention in (
        Sentiment(empty_base.kb.current()).score(document, tokens, MODELS.get("fast"), words=True).mentions
    ):
        assert -1 <= mention.opinion.polarity <= 1
        assert all(text[word.start : word.end] == word.text != "" for word in mention.opinion.words)


@given(st.tuples(*[st.floats(-20, 20, width=32)] * 3))
def test_the_label_is_polar_where_one_side_clearly_leads(logits):
    negative, neutral, positive = np.exp(logits)
    [polarity] = polarities_of(np.array([logits], np.float32))
    assert -1 <= polarity <= 1
    if abs(abs(positive - negative) / neutral - 1) > 1e-3 and abs(logits[0] - logits[2]) > 1e-3:
        assert Opinion(polarity).direction == np.sign(positive - negative) * (
            abs(positive - negative) > neutral
        )


def test_a_damaged_or_missing_model_is_refused(tmp_path):
    data = bytearray(shipped("fast").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "damaged.npz").write_bytes(data)
    linker_model = Path(__file__).parents[2] / "linker/model.npz"
    for path, message in (
        (tmp_path / "damaged.npz", "damaged"),
        (linker_model, "not a fast"),
        (tmp_path / "no", "read"),
    ):
        with pytest.raises(InputError, match=message):
            TargetModels(Settings(fast_model=str(path))).get()


def test_the_base_may_be_a_folder_and_must_be_the_right_one(empty_base, deep_model, tmp_path):
    from huggingface_hub import hf_hub_download

    folder = Path(hf_hub_download(Settings.deep_base, "config.json")).parent
    by_name = scored(empty_base, deep_model, "[Rome] is lovely")
    assert (
        scored(empty_base, TargetModels(Settings(deep_base=str(folder))).get("deep"), "[Rome] is lovely")
        == by_name
    )
    with pytest.raises(InputError, match=r"model\.safetensors"):
        TargetModels(Settings(deep_base=str(tmp_path))).get("deep")

"""The paper's figures and ours, on the lexicons and ratings as their authors published them."""

import numpy as np
import pytest

from lodlink.lexicon_rdf.builtin import builtin_lexicon
from lodlink.lexicon_rdf.evaluation import evaluate
from lodlink.lexicon_rdf.readers.gold import read_gold
from lodlink.lexicon_rdf.readers.sources import read_sources
from lodlink.lexicon_rdf.sentimerge.merge import merge
from lodlink.lexicon_rdf.sentimerge.merged_file import read_lexicon


@pytest.fixture
def lexicons(shared_data):
    return shared_data / "lexicons"


def german(lexicons, clues="*Clues-Prob*"):
    patterns = ("polart*", clues, "SentiWS_v1.8c*")
    return read_sources(path for pattern in patterns for path in sorted((lexicons / "de").glob(pattern)))


def figures(lexicon, gold):
    return [result.figures for result in evaluate(lexicon, read_gold(gold))]


def test_the_authors_recipe_gives_their_file_and_table(lexicons):
    polart, clues, sentiws = german(lexicons)
    lemmas = {
        line.partition(" ")[0]
        for line in next(lexicons.glob("de/polart*")).read_text("utf-8").lower().splitlines()
    }
    sentiws.scores = {word: score for word, score in sentiws.scores.items() if word[0] in lemmas}
    ours = merge([polart, clues, sentiws], "de").lexicon
    theirs = read_lexicon(lexicons / "de/sentimerge_nospin.txt")
    scores = dict(zip(ours.words, ours.sentiment, strict=True))
    pairs = [
        (scores[word], x) for word, x in zip(theirs.words, theirs.sentiment, strict=True) if word in scores
    ]
    assert len(pairs) > 15_200
    assert np.corrcoef(np.transpose(pairs))[0, 1] >= 0.999
    rows = [list(row.values()) for row in figures(ours, lexicons / "gold/mlsa-words.txt")[:3]]
    table = [[0.754, 0.733, 0.743], [0.705, 0.564, 0.626], [0.803, 0.513, 0.621]]
    assert np.array(rows) == pytest.approx(np.array(table), abs=0.005)


@pytest.mark.parametrize(("clues", "least"), [("*Clues-Prob*", 0.757), ("*Clues-*-Lemma*", 0.75)])
def test_mlsa_words(lexicons, clues, least):
    lexicon = merge(german(lexicons, clues), "de").lexicon
    assert figures(lexicon, lexicons / "gold/mlsa-words.txt")[-1]["f1"] >= least


def test_seven_english_sources_follow_valence_ratings(lexicons):
    lexicon = merge(read_sources([lexicons / "en"]), "en").lexicon
    assert len(lexicon.source_scores) == 7
    assert figures(lexicon, lexicons / "gold/warriner-valence.csv")[-1]["r"] >= 0.63


@pytest.mark.parametrize(("name", "least"), [("nytEditorialSnippets", 0.51), ("tweets", 0.8)])
def test_rated_english_sentences(lexicons, name, least):
    assert figures(builtin_lexicon("en"), lexicons / f"gold/{name}_GroundTruth.txt")[0]["r"] > least


@pytest.mark.parametrize(
    ("language", "good", "bad"),
    [
        ("bg", "Филмът е прекрасен.", "Това беше ужасна грешка."),
        ("hi", "फिल्म बहुत अच्छी है।", "फिल्म अच्छी नहीं है।"),
    ],
)
def test_the_bulgarian_and_hindi_lexicons_load_and_score(lexicons, base, language, good, bad):
    assert len(base.load(lexicons / language, language=language).loaded) == 2
    assert base.polarity(good, language) > 0 > base.polarity(bad, language)

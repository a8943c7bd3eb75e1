import json

import numpy as np
import pytest

from lodlink.cli.evaluate_lexicon import evaluate_lexicon
from lodlink.core.errors import LodlinkError
from lodlink.lexicon_rdf.evaluation import evaluate, majority_vote
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.readers.gold import is_sentiment_gold, read_gold

WORDS = [("glee", "N"), ("dire", "AJ"), ("fine", "AJ"), ("fine", "N")]
LEXICON = Lexicon("en", WORDS, np.array([2, -1, 1, -0.5]), np.ones(4))
GOLD = {
    "words": "glee_N\t++\ndire_AJ\t-0\nwoe_N\t-\nvery_AJ\t^\n",
    "ratings": "Word,V.Mean.Sum\nglee,9\ndire,3\nfine,5.5\ntable,5\n",
    "sentences": "1\t2.5\tWhat glee, today\n2\t-1\tA dire day\n3\t0.1\tA day\n4\t-0.5\tNo glee here\n",
    "labels": "id\tsentence\tpol_majority\n1\tWhat glee\t+\n2\tA dire day\t-\n3\tA day\t0\n",
}


def test_tokens_are_scored_and_unknown_words_are_neutral(write):
    (result,) = evaluate(LEXICON, read_gold(write("gold.txt", GOLD["words"])))
    assert result.figures == pytest.approx(
        {"precision": 0.75, "recall": 0.75, "f1": 0.75, "weighted_f1": 5 / 6}
    )
    assert result.interval[0] < 0.75 < result.interval[1]


def test_an_untagged_rating_is_compared_with_the_mean_of_its_entries(write):
    (result,) = evaluate(LEXICON, read_gold(write("gold.txt", GOLD["ratings"])))
    assert result.figures == pytest.approx({"coverage": 0.75, "r": 1})


def test_sentences_are_scored_as_annotation_scores_them(write):
    (rated,), (labelled,) = (evaluate(LEXICON, read_gold(write(x, GOLD[x]))) for x in ("sentences", "labels"))
    assert rated.figures["r"] > 0.9
    assert labelled.figures["f1"] == 1


def test_the_majority_vote_skips_absent_sources_and_the_first_breaks_ties():
    votes = majority_vote(np.array([[1, -2, -3], [np.nan, -1, 2], [0, 1, np.nan]]))
    assert list(votes) == [-1, -1, 0]


def test_sentiment_gold_is_told_from_link_corpora(write):
    assert all(is_sentiment_gold(write(name, text)) for name, text in GOLD.items())
    assert not is_sentiment_gold(write("links.jsonl", '{"id": 1, "text": "In Rome", "mentions": []}\n'))


def test_the_command_scores_the_lexicon_in_use(write, capsys):
    gold = write("gold.txt", "1\t2\tA wonderful day\n2\t-2\tAn awful day\n3\t0\tA day\n")
    evaluate_lexicon([gold], language="en", as_json=True)
    assert json.loads(capsys.readouterr().out)[0]["r"] > 0.9
    evaluate_lexicon([gold], language="en")
    assert "Pearson r" in capsys.readouterr().out
    with pytest.raises(LodlinkError, match="no sentiment lexicon for fr"):
        evaluate_lexicon([gold], language="fr")

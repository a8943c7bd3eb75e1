import pytest

from lodlink.core.document import Document, Mention
from lodlink.documents.gold import Gold
from lodlink.linker.evaluation.metrics import MatchCounts, mcnemar


def mention(start, end, iri, confidence=1.0):
    return Mention(start, end, "", iri, confidence)


def counted(keys, found, ignored=(), entities=None):
    counts = MatchCounts(lambda iri: iri.removesuffix("-redirect"))
    counts.add(Gold(Document("", mentions=tuple(keys)), ignored, entities), found)
    return counts


def test_strict_lenient_and_accuracy_by_the_papers_definitions():
    keys = [mention(0, 5, "a-redirect"), mention(10, 20, "b"), mention(30, 35, "c"), mention(40, 45, "d")]
    keys += [mention(50, 55, None), mention(60, 65, None)]
    found = [mention(0, 5, "a"), mention(14, 20, "b"), mention(30, 35, "x"), mention(50, 55, "y")]
    found += [mention(60, 65, None), mention(70, 75, "z"), mention(82, 90, "ignored")]
    counts = counted(keys, found, ignored=((80, 85),))
    assert counts.strict == pytest.approx((1 / 5, 1 / 4, 2 / 9))
    assert counts.lenient == pytest.approx((2 / 5, 2 / 4, 4 / 9))
    assert counts.accuracy == 3 / 6
    assert [error.kind for error in counts.errors] == [
        "wrong span",
        "wrong entity",
        "missed",
        "spurious",
        "spurious",
    ]


def test_one_link_answers_one_gold_mention():
    assert counted([mention(0, 5, "a"), mention(6, 9, "a")], [mention(0, 9, "a")]).lenient[:2] == (1, 0.5)


def test_gold_without_spans_is_compared_as_sets():
    counts = counted([], [mention(0, 1, "a"), mention(2, 3, "a"), mention(4, 5, "x")], entities=("a", "b"))
    assert counts.lenient == (0.5, 0.5, 0.5)


def test_calibration_error_weighs_bins_by_size():
    keys = [mention(0, 1, "a"), mention(2, 3, "a")]
    found = [mention(0, 1, "a", 0.9), mention(2, 3, "a", 0.9), mention(4, 5, "a", 0.4)]
    assert counted(keys, found).calibration_error == pytest.approx((2 * 0.1 + 0.4) / 3)


def test_mcnemar_counts_only_disagreements():
    assert mcnemar([True] * 9 + [False] * 6, [True] * 15) == pytest.approx(2 / 2**6)
    assert mcnemar([True, False], [True, False]) == 1

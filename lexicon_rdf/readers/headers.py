"""The names that the columns of lexicons and gold files go by."""

import re

WORD_HEADERS = {"word", "words", "lemma", "term", "token", "wordlower", "wort", "phrase", "form"}
TAG_HEADERS = {"pos", "postag", "tag", "partofspeech", "wordclass", "wortart"}
# A score's header, and where its scale is neutral if that is not at zero.
SCORE_HEADERS = {
    "sentiment": 0, "score": 0, "polarity": 0, "valence": 0, "value": 0, "rating": 0, "emomean": 0,
    "vmeansum": 5, "havg": 5, "happinessaverage": 5,
}  # fmt: skip
_PUNCTUATION = re.compile(r"[\W_]+")
_SENTENCE_HEADERS = ("sentence", "text")
_RATING_HEADERS = ("polmajority", "rating", "score", "polarity", "label")


def header_names(cells: list[str]) -> list[str]:
    """Return headers without their case, spaces and punctuation."""
    return [_PUNCTUATION.sub("", cell.lower()) for cell in cells]


def sentence_header(cells: list[str]) -> tuple[int, int] | None:
    """Return the columns of the sentences and of their ratings, if a row names both."""
    names = header_names(cells)
    sentences, ratings = (
        [names.index(name) for name in wanted if name in names]
        for wanted in (_SENTENCE_HEADERS, _RATING_HEADERS)
    )
    return (sentences[0], ratings[0]) if sentences and ratings else None

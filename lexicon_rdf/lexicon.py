"""Source lexicons and merged ones, and how their words and parts of speech are spelled."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import numpy.typing as npt

from lodlink.lexicon_rdf.density import neutral_threshold

Floats = npt.NDArray[np.float64]
Word = tuple[str, str]
"""A lower-cased lemma and its part of speech, which is empty where no source gives one."""

NOUN, VERB, ADJECTIVE, ADVERB = "N", "V", "AJ", "AV"
ANY_PART_OF_SPEECH = ""
LONGEST_WORD = 200
_FEWEST_WORDS_TO_BALANCE = 500

# The tags of STTS, Penn, WordNet, Universal Dependencies and the lexicons' own. STTS's ADJA stays apart,
# as in the published file: PolarityClues gives it to inflected forms that it rates on their own.
_TAGS = {
    NOUN: "n nn nns noun nouns nomen",
    VERB: "v vv vm va vb vbd vbg vbn vbp vbz verb verbs verben vvfin vvinf vvizu vvpp vvimp vmfin vafin",
    ADJECTIVE: "a s aj ad adj adjd adjx jj jjr jjs adjective adjectives",
    ADVERB: "r av adv rb rbr rbs adverb adverbs",
    ANY_PART_OF_SPEECH: "anypos",
}
PARTS_OF_SPEECH = {tag: name for name, tags in _TAGS.items() for tag in tags.split()}
_JOINING_UNDERSCORE = re.compile(r"(?<=[^\W_])_(?=[^\W_]{2})|(?<=[^\W_]{2})_(?=[^\W_])|(?<=[\u0900-\u097f])_")
_SPACES = re.compile(r"[^\S\n]+")


def part_of_speech(tag: str) -> str:
    """Return the published SentiMerge file's name for a tag. Other tags are put in upper case."""
    return PARTS_OF_SPEECH.get(tag.lower().rstrip("."), tag.upper()) if tag else tag


def normal_form(word: str) -> str:
    """Return the spelling by which words are matched: in lower case and NFC, with single spaces.

    Line breaks are kept, so that many words can be converted at once, one on each line.
    """
    if "_" in word:
        word = _JOINING_UNDERSCORE.sub(" ", word)
    return unicodedata.normalize("NFC", _SPACES.sub(" ", word).lower())


@dataclass
class SourceLexicon:
    """One author's lexicon, on its own scale, with neutral at zero."""

    name: str
    scores: dict[Word, float] = field(default_factory=dict)
    unspecified: dict[Word, int] = field(default_factory=dict)
    """The words that have a direction but no strength. Those with the same number get the same strength."""
    forms: dict[Word, set[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Lexicon:
    """Words with their merged polarity, on the scale where a source's root mean square is 1."""

    language: str
    words: list[Word]
    sentiment: Floats
    """The posterior mean."""
    weight: Floats
    """The posterior precision: one over the variance."""
    forms: Mapping[Word, set[str]] = field(default_factory=dict)
    source_scores: Mapping[str, Floats] = field(default_factory=dict)
    """Each source's rescaled scores, NaN where it lacks the word."""
    is_scaled: bool = False
    """Whether `sentiment` is on the scale of `text_polarities` already."""

    @cached_property
    def threshold(self) -> float:
        """The strength up to which a word counts as neutral."""
        return 0.0 if self.is_scaled else neutral_threshold(self.sentiment)

    def direction(self, polarity: float) -> str:
        """Return `Positive`, `Negative` or `Neutral`."""
        return "Neutral" if abs(polarity) <= self.threshold else "Positive" if polarity > 0 else "Negative"

    @cached_property
    def text_polarities(self) -> Floats:
        """What each word adds to a text: zero if it is neutral, and 1 for the typical polar word."""
        if self.is_scaled:
            return self.sentiment
        polarities = np.where(np.abs(self.sentiment) > self.threshold, self.sentiment, 0)
        positive, negative = np.flatnonzero(polarities > 0), np.flatnonzero(polarities < 0)
        if len(positive) > 2 * len(negative) > _FEWEST_WORDS_TO_BALANCE:
            # Where all frequent words were rated, most are mildly pleasant, and so would every text be.
            weakest_kept = np.sort(polarities[positive])[-len(negative)]
            polarities[positive[polarities[positive] < weakest_kept]] = 0
        polar = polarities[polarities != 0]
        return polarities / np.sqrt(np.mean(polar**2)) if len(polar) else polarities

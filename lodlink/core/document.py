"""A document and its annotations, as readers make them and writers take them. Offsets are code points."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from lodlink.core.markup import escape, marked_up

NEUTRAL_BELOW = 0.05
"""A polarity nearer to zero is neither positive nor negative."""
LABELS = ("negative", "neutral", "positive")
_HIGHLIGHT = '<span style="background:#f5c84255;border-radius:.25em;padding:.1em .2em">{}</span>'


class OpinionWord(NamedTuple):
    """A stretch of text and what it added to an opinion."""

    start: int
    end: int
    text: str
    polarity: float


class Opinion(NamedTuple):
    """A polarity from -1 to 1 and, on request, the words that gave it."""

    polarity: float
    words: tuple[OpinionWord, ...] = ()
    model: str | None = None
    """What gave it: `lexicon`, or a model's size and checksum, such as `fast-1a2b3c4d`."""

    @property
    def direction(self) -> int:
        """-1, 0 or 1. It goes by the polarity as it is written, to four places, so that the two agree."""
        written = round(self.polarity, 4)
        return 0 if abs(written) < NEUTRAL_BELOW else 1 if written > 0 else -1

    @property
    def label(self) -> str:
        """`negative`, `neutral` or `positive`."""
        return LABELS[self.direction + 1]


class Candidate(NamedTuple):
    """An entity that a mention may refer to, with the scores that ranked it."""

    iri: str
    confidence: float
    scores: Mapping[str, float]
    types: tuple[str, ...] = ()
    support: int = 0


class Mention(NamedTuple):
    """A span of a text, and the entity that it names.

    With a confidence but no `iri` it is NIL: a name that the knowledge base lacks. With neither it is
    undecided: a span that is still to be linked, or a given one whose link fell below the threshold.
    """

    start: int
    end: int
    text: str
    iri: str | None = None
    confidence: float = 0.0
    types: tuple[str, ...] = ()
    """Class IRIs, the most specific first."""
    support: int = 0
    """How many links point to the entity."""
    candidates: tuple[Candidate, ...] = ()
    opinion: Opinion | None = None
    label: str | None = None
    """The entity's name."""
    wikipedia: str | None = None
    """The address of the entity's article."""
    wikidata: str | None = None
    """The entity's Q-id, such as `Q64`."""
    prediction: Candidate | None = None
    """Where the input gave the link: the one that the linker would have chosen."""

    @property
    def is_decided(self) -> bool:
        """Whether the mention is linked or NIL."""
        return bool(self.iri or self.confidence > 0)

    def as_html(self) -> str:
        """Return the mention as a link. An IRI of another scheme, such as `javascript:`, is only shown."""
        text, iri = escape(self.text), escape(self.iri or "")
        if iri.lower().startswith(("http://", "https://")):
            return f'<a href="{iri}" title="{iri} ({self.confidence:.2f})">{text}</a>'
        title = iri or ("Not in the knowledge base" if self.is_decided else "Not linked")
        return f'<mark title="{title}">{text}</mark>'


class Expansion(NamedTuple):
    """Text that widens a post's context, and the span of the post that it explains."""

    kind: Literal["hashtag", "biography", "page"]
    start: int
    end: int
    text: str


class Document(NamedTuple):
    """A text and what is known about it. If it has mentions, annotating links those that are undecided."""

    text: str
    id: str | None = None
    language: str | None = None
    date: str | None = None
    url: str | None = None
    mentions: tuple[Mention, ...] = ()
    opinion: Opinion | None = None
    expansions: tuple[Expansion, ...] = ()
    origin: Any = None
    """What its reader needs to write the input back: other CSV cells, a NIF context's triples."""

    def as_html(self, mark: Callable[[Mention], str] = Mention.as_html) -> str:
        """Return the escaped text, with each mention as `mark` writes it."""
        return marked_up(self.text, ((each.start, each.end, mark(each)) for each in self.mentions))

    def _repr_html_(self) -> str:
        """Show the text with its mentions highlighted, as a notebook's result."""
        highlighted = self.as_html(lambda mention: _HIGHLIGHT.format(mention.as_html()))
        # The classes keep a notebook from reading the text between two dollar signs as a formula.
        opening = (
            'class="tex2jax_ignore mathjax_ignore" dir="auto" style="white-space:pre-wrap;line-height:1.8"'
        )
        return f"<div {opening}>{highlighted}</div>"

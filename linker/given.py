"""Mentions that come with a document: their spans stay as they are, and so does any link that they have."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from pyoxigraph import NamedNode

from lodlink.core.document import Candidate, Document, Mention
from lodlink.core.errors import InputError
from lodlink.linker.index.reader import Index, describe_iri
from lodlink.linker.text.languages import DEFAULT_LANGUAGE
from lodlink.ontology.iri import NIL_NAMESPACE, nil_iri, respell

_NEAR_SPANS = 8
# In NIF any number of spans may share one IRI, and the output repeats it for each.
_LONGEST_IRI = 2000


def with_given_spans(document: Document, linked: Sequence[Mention], index: Index) -> tuple[Mention, ...]:
    """Return a document's own mentions. One that gives only its span takes the link that was found there."""
    found = _at_spans(document.mentions, linked, document.text)
    return tuple(
        _with_given_link(own, given, index, document.language or DEFAULT_LANGUAGE)
        if given.is_decided
        else own
        for given, own in zip(document.mentions, found, strict=True)
    )


def _at_spans(spans: Sequence[Mention], linked: Sequence[Mention], text: str) -> list[Mention]:
    """Give each span, unchanged, the link of the tokens that it covers."""
    linked = sorted(linked, key=lambda mention: (mention.start, mention.end))
    starts, exact = [mention.start for mention in linked], {(each.start, each.end): each for each in linked}

    def nearest(span: Mention) -> Mention:
        place = bisect_left(starts, span.start)
        near = linked[max(place - _NEAR_SPANS, 0) : place + _NEAR_SPANS]
        found = min(
            (other for other in near if other.start < span.end and span.start < other.end),
            key=lambda other: abs(other.start - span.start) + abs(other.end - span.end),
            default=Mention(0, 0, ""),
        )
        return found._replace(start=span.start, end=span.end, text=text[span.start : span.end])

    return [exact.get((span.start, span.end)) or nearest(span) for span in spans]


def _with_given_link(own: Mention, given: Mention, index: Index, language: str) -> Mention:
    """Return a mention with the link that was given, and with the linker's own as its prediction."""
    prediction = None
    if own.is_decided:
        prediction = Candidate(own.iri or nil_iri(own.text), own.confidence, {}, own.types, own.support)
    # A link that an earlier run guessed does not become certain by being read again.
    confidence = given.confidence if 0 < given.confidence <= 1 else 1.0
    mention = Mention(
        own.start, own.end, own.text, None, confidence, candidates=own.candidates, prediction=prediction
    )
    if not given.iri or given.iri.startswith(NIL_NAMESPACE):
        return mention
    iri = _valid_iri(given.iri, given)
    number = index.number(iri)
    description = describe_iri(iri) if number is None else index.describe(number, language)
    return mention._replace(**description._replace(iri=iri)._asdict())


def _valid_iri(iri: str, span: Mention) -> str:
    """Return a given IRI. One of DBpedia or Wikipedia that lacks its escapes is respelled."""
    if len(iri) <= _LONGEST_IRI:
        with suppress(ValueError):
            return NamedNode(iri).value
        with suppress(ValueError):
            return NamedNode(respell(iri)).value
    raise InputError(
        f"the span {span.start}-{span.end} is linked to {iri[:80]!r}, which is no absolute IRI of up to "
        f"{_LONGEST_IRI} characters; correct it, or leave it out to have the span linked"
    )

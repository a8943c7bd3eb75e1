"""The spaCy component `lodlink`, which spaCy finds by its entry point."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from lodlink.core.document import Document, Mention
from lodlink.linker.options import LinkOptions

# spaCy imports this module for every pipeline, whether or not it uses the component.
if TYPE_CHECKING:
    from lodlink.service import Lodlink

NIL = "NIL"
"""The id that spaCy's own linker gives to a name that it cannot link."""
_MULTILINGUAL = ("xx", "mul")
_DEFAULTS: dict[str, Any] = {"kb": None, "confidence": None, "types": [], "respot": False, "sentiment": True}

Span.set_extension("lodlink", default=None, force=True)


@Language.factory(
    "lodlink", default_config=_DEFAULTS, assigns=["doc.ents", "token.ent_kb_id", "span._.lodlink"]
)
def make_component(
    nlp: Language,
    name: str,
    kb: str | None,
    confidence: float | None,
    types: list[str],
    respot: bool,
    sentiment: bool,
) -> "EntityLinker":
    return EntityLinker(kb, LinkOptions(confidence, tuple(types)), respot, sentiment)


class EntityLinker:
    """Links the entities that earlier components found. Without any such, or with `respot`, finds its own."""

    def __init__(self, kb: str | None, options: LinkOptions, respot: bool, sentiment: bool) -> None:
        self._kb, self._options, self._respot, self._sentiment = kb, options, respot, sentiment

    def __reduce__(self) -> tuple[Any, ...]:
        """Each of spaCy's worker processes opens the knowledge base for itself."""
        return EntityLinker, (self._kb, self._options, self._respot, self._sentiment)

    def __call__(self, doc: Doc) -> Doc:
        if self._respot or not doc.has_annotation("ENT_IOB"):
            self._find_entities(doc)
        elif doc.ents:
            self._link_entities(doc)
        return doc

    def _find_entities(self, doc: Doc) -> None:
        mention_of = {}
        for mention in self._mentions(doc, ()):
            span = doc.char_span(mention.start, mention.end, _class_name(mention), alignment_mode="expand")
            if span:
                mention_of[span] = mention
        # Two names within one of spaCy's tokens have grown into the same span.
        doc.ents = [_linked(span, mention_of[span]) for span in filter_spans(mention_of)]

    def _link_entities(self, doc: Doc) -> None:
        given = tuple(Mention(span.start_char, span.end_char, span.text) for span in doc.ents)
        mention_at = {(mention.start, mention.end): mention for mention in self._mentions(doc, given)}
        spans = [_linked(span, mention_at[span.start_char, span.end_char]) for span in doc.ents]
        doc.set_ents(spans, default="unmodified")

    def _mentions(self, doc: Doc, given: tuple[Mention, ...]) -> tuple[Mention, ...]:
        document = Document(
            doc.text, language=None if doc.lang_ in _MULTILINGUAL else doc.lang_, mentions=given
        )
        return self._service.annotate(document, self._options, sentiment=self._sentiment).mentions

    @cached_property
    def _service(self) -> "Lodlink":
        from lodlink.service import Lodlink

        return Lodlink(self._kb)


def _class_name(mention: Mention) -> str:
    return re.split("[/#:]", mention.types[0].rstrip("/#"))[-1] if mention.types else "Thing"


def _linked(span: Span, mention: Mention) -> Span:
    linked = Span(span.doc, span.start, span.end, span.label, kb_id=mention.iri or NIL, span_id=span.id)
    # Plain values, so that the document can be saved and sent between processes.
    linked._.lodlink = {
        "confidence": mention.confidence,
        "label": mention.label,
        "types": list(mention.types),
        "polarity": mention.opinion.polarity if mention.opinion else None,
        "wikipedia": mention.wikipedia,
        "wikidata": mention.wikidata,
    }
    return linked

"""Whether the starter is one of the sources: it stays until DBpedia takes its place, or it is dropped."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from lodlink.kb.loading.lines import join, to_blocks
from lodlink.kb.loading.readers.inputs import Input
from lodlink.kb.loading.sources import Change
from lodlink.kb.loading.subset import NOT_AN_ARTICLE
from lodlink.kb.store.catalogue import STARTER, Source
from lodlink.kb.store.knowledge_base import Starter
from lodlink.ontology.iri import split_resource
from lodlink.ontology.vocab import ONTOLEX, RDFS

PINNED_STARTER = "pinned starter"
"""The kind of a starter that the user asked for, and that stays beside DBpedia."""
# About as many as the starter has. Fewer would take away more entities than they bring.
MIN_DBPEDIA_ENTITIES = 2_500

_DBPEDIA = b"dbpedia.org/resource/"
_RESOURCE = r"(<http://(?:[a-z_-]+\.)?dbpedia\.org/resource/[^>]+>)"
_LABEL = re.compile(rf'^{_RESOURCE} <{re.escape(RDFS)}label> "(.*)"'.encode(), re.MULTILINE)
_SENSE = re.compile(rf"> <{re.escape(ONTOLEX)}reference> {_RESOURCE}".encode())


def put_starter(change: Change, starter: Starter, *, pinned: bool = False, undelete: bool = False) -> Source:
    """Add the starter, or bring it up to date. Once pinned, it stays so."""
    present = change.sources.get(STARTER)
    kind = PINNED_STARTER if pinned else present.kind if present else STARTER
    source = Source(STARTER, kind, starter.fingerprint())
    source = change.put(source, to_blocks(starter.triples()), undelete=undelete)
    change.sources[STARTER] = replace(source, kind=kind)
    return change.sources[STARTER]


def may_be_dbpedia(inputs: Sequence[Input]) -> bool:
    """Guess from the first lines of some files whether `brings_dbpedia` will hold."""
    return any(not each.file.is_small and _DBPEDIA in each.file.head for each in inputs)


def brings_dbpedia(change: Change, loaded: Iterable[Source]) -> bool:
    """Tell whether some sources name DBpedia's entities, and with the earlier ones name enough of them."""
    new = {source.name: source for source in loaded if source.name != STARTER}
    earlier = [source for name, source in change.sources.items() if name != STARTER and name not in new]
    from_new = _named_entities(change, new.values())
    if (first := next(from_new, None)) is None:
        return False
    entities = set()
    for entity in chain([first], from_new, _named_entities(change, earlier)):
        entities.add(entity)
        if len(entities) >= MIN_DBPEDIA_ENTITIES:
            return True
    return False


def _named_entities(change: Change, sources: Iterable[Source]) -> Iterator[bytes]:
    """Yield the articles that have their title as a label, or counted link texts, as in DBpedia's own data.

    A user's aliases, translations and references to DBpedia's entities are neither.
    """
    for source in sources:
        for text in map(join, change.snapshot_of(source).blocks()):
            if _DBPEDIA in text:
                titled = (iri for iri, label in _LABEL.findall(text) if _title(iri) == label.decode())
                yield from (
                    iri for iri in chain(titled, _SENSE.findall(text)) if not NOT_AN_ARTICLE.match(iri)
                )


def _title(iri: bytes) -> str | None:
    resource = split_resource(iri[1:-1].decode())
    return resource[1] if resource else None

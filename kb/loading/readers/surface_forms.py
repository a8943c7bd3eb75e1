"""Surface forms and their counts as OntoLex. Lines are formatted directly, since there are many millions."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal
from xxhash import xxh3_64_hexdigest

from lodlink.kb.loading.lines import BLOCK_LINES, Lines
from lodlink.ontology.iri import encode_segment, mint
from lodlink.ontology.vocab import LL, ONTOLEX, RDF, XSD

_INTEGER = f"^^<{XSD}integer> ."


def count_line(subject: str, term: str, count: int) -> str:
    """Return the line that gives a subject one of our counts."""
    return f'<{subject}> <{LL}{term}> "{count}"{_INTEGER}'


class Entries:
    """Describes the lexical entries of one language."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._namespace = mint("lexicon", language, "name", "")

    def entry(self, form: str) -> tuple[str, list[str]]:
        """Return a form's entry, and the lines that describe it."""
        entry = self._namespace + encode_segment(form)
        return entry, [
            f"<{entry}> <{RDF}type> <{ONTOLEX}LexicalEntry> .",
            f"<{entry}> <{ONTOLEX}canonicalForm> <{entry}#form> .",
            f"<{entry}#form> <{ONTOLEX}writtenRep> {Literal(form)}@{self._language} .",
        ]

    def senses(self, pairs: Iterable[tuple[str, str, int]]) -> Iterator[list[str]]:
        """Describe (form, entity, count) rows, in which equal forms stand together."""
        last_form, entry = None, ""
        for form, entity, count in pairs:
            if form != last_form:
                last_form = form
                entry, lines = self.entry(form)
                yield lines
            sense = f"{entry}#sense-{xxh3_64_hexdigest(entity.encode())[:12]}"
            yield [
                f"<{entry}> <{ONTOLEX}sense> <{sense}> .",
                f"<{sense}> <{ONTOLEX}reference> <{entity}> .",
                count_line(sense, "anchorCount", count),
            ]


def in_blocks(descriptions: Iterable[list[str]]) -> Iterator[Lines]:
    """Gather small groups of lines into blocks."""
    block: list[str] = []
    for lines in descriptions:
        block += lines
        if len(block) >= BLOCK_LINES:
            yield list(map(str.encode, block))
            block = []
    if block:
        yield list(map(str.encode, block))

"""Count DBpedia's anchor texts. A dump repeats a line for each link, and a store would keep it once."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from pyoxigraph import Literal

from lodlink.kb.loading.lines import ANCHOR_TEXT, Lines, to_quads
from lodlink.kb.loading.readers.spilling_counter import SpillingCounter
from lodlink.kb.loading.readers.surface_forms import Entries, in_blocks
from lodlink.ontology.iri import split_resource


def count_anchor_texts(blocks: Iterable[Lines], scratch: Path) -> Iterator[Lines]:
    """Yield all lines except anchor texts, and then the anchor texts as senses with their counts."""
    counter = SpillingCounter(scratch)
    for lines in blocks:
        if ANCHOR_TEXT in b"".join(lines):
            keys = list(map(_key, lines))
            counter.count(filter(None, keys))
            lines = [line for line, key in zip(lines, keys, strict=True) if key is None]
        yield lines
    rows = ((key.decode().split("\t"), count) for key, count in counter.totals())
    for language, group in groupby(rows, lambda row: row[0][0]):
        pairs = ((_unescape(text), target, count) for (_, text, target), count in group)
        yield from in_blocks(Entries(language).senses(pair for pair in pairs if pair[0].strip()))


def _key(line: bytes) -> bytes | None:
    """Return the language, the text as it is escaped, and the target."""
    target, predicate, rest = line.split(b" ", 2)
    text, _, tag = rest[1:-2].rpartition(b'"')
    if predicate != ANCHOR_TEXT or target[:1] != b"<" or rest[:1] != b'"' or b" " in tag or tag[:1] == b"^":
        return None
    language = tag[1:] or (split_resource(target[1:-1].decode()) or ("en",))[0].encode()
    return b"\t".join((language, text.strip(), target[1:-1]))


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    literal = next(to_quads([f'<urn:s> <urn:p> "{text}" .'.encode()])).object
    return literal.value if isinstance(literal, Literal) else text

"""Texts to time, and the files in which users bring them."""

import csv
import html
import io
import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import DATA
from lodlink.core.document import Document
from lodlink.documents.gold import read_gold
from lodlink.documents.writers.formats import write_documents
from lodlink.server.http.negotiation import MEDIA_TYPES

# Profiling was done on dev/aida-testa and train/neel2014-train.
CORPORA = {
    "news": ("train/aida-train",),
    "posts": ("train/brian", "train/yodie-train"),
    "German": ("dev/news100-de",),
    "Bulgarian": ("dev/slavicner-bg",),
    "Hindi": ("dev/qald9-hi",),
}


@cache
def texts_of(name: str) -> list[str]:
    """Return the texts of one of `CORPORA`."""
    paths = (DATA / f"corpora/{corpus}.jsonl.gz" for corpus in CORPORA[name])
    return [gold.document.text for path in paths for gold in read_gold(path)]


def documents_of(name: str) -> Iterator[Document]:
    """Yield the texts of a corpus round and round, each time under a new id."""
    return map(Document, cycle(texts_of(name)), map(str, count()))


def words_in(documents: list[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)


class InputFormat(NamedTuple):
    write: Callable[[list[Document]], bytes]
    suffix: str
    media_type: str


def _table(documents: list[Document]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows([("id", "text"), *((each.id, each.text) for each in documents)])
    return buffer.getvalue().encode()


def _json_lines(record: Callable[[Document], object]) -> InputFormat:
    def write(documents: list[Document]) -> bytes:
        return "".join(f"{json.dumps(record(document))}\n" for document in documents).encode()

    return InputFormat(write, ".jsonl", MEDIA_TYPES["jsonl"][0])


def _as_written(name: str, suffix: str) -> InputFormat:
    return InputFormat(partial(write_documents, options=name), suffix, MEDIA_TYPES[name][0])


def _escaped(post: Document) -> str:
    return html.escape(post.text, quote=False)


_USER = {"id": "1", "username": "account", "screen_name": "account", "acct": "account"}
DOCUMENT_FORMATS = {
    "text": _as_written("text", ".txt"),
    "Turtle": _as_written("turtle", ".ttl"),
    "N-Triples": _as_written("ntriples", ".nt"),
    "JSON-LD": _as_written("jsonld", ".jsonld"),
    "RDF/XML": _as_written("rdfxml", ".rdf"),
    "JSON": _as_written("json", ".json"),
    "JSON Lines": _as_written("jsonl", ".jsonl"),
    "CSV": InputFormat(_table, ".csv", MEDIA_TYPES["csv"][0]),
}
POST_FORMATS = {
    "Twitter 1.1": _json_lines(lambda post: {"id_str": post.id, "full_text": _escaped(post), "user": _USER}),
    "X 2": _json_lines(
        lambda post: {"data": {"id": post.id, "text": _escaped(post)}, "includes": {"users": [_USER]}}
    ),
    "Mastodon": _json_lines(
        lambda post: {"id": post.id, "content": f"<p>{_escaped(post)}</p>", "account": _USER}
    ),
    "Bluesky": _json_lines(lambda post: {"uri": f"at://account/{post.id}", "record": {"text": post.text}}),
}


def write_lexicons(folder: Path, sources: int, words: int) -> None:
    """Write lexicons that rate two thirds of one vocabulary each, with more and more noise."""
    folder.mkdir()
    random = np.random.default_rng(0)
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (words * 3 // 2, 9))
    vocabulary, truth = list(map("".join, letters)), random.normal(size=len(letters))
    for source in range(sources):
        rows = random.choice(len(vocabulary), words, replace=False)
        scores = (truth[rows] + random.normal(0, 0.3 + source / 10, words)) * (source + 1)
        lines = (f"{vocabulary[row]}\tNN\t{score:.4f}\n" for row, score in zip(rows, scores, strict=True))
        (folder / f"source{source}.tsv").write_text("".join(lines))

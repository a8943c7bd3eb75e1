"""Damaged input gives documents whose spans fit, or errors of our own. It never gives anything else."""

import copy
import json
import random

import pytest
from pyoxigraph import RdfFormat, parse

from lodlink.core.document import Document
from lodlink.core.errors import NotAcceptableError
from lodlink.documents.expansion.files import expand
from lodlink.documents.writers.formats import OUTPUT_FORMATS, write_documents
from tests.documents.posts import samples
from tests.documents.test_reading import GATE

ROUNDS = 300
PIECES = [
    b'"',
    b"\\",
    b"\n",
    b"\r",
    b",",
    b";",
    b"<",
    b">",
    b"{",
    b"]",
    b"\0",
    b"\xff",
    b"-",
    b"9",
    b"\\ud800",
    b"_:",
]
VALUES = [None, True, -1, 10**6, 1.5, "", "x", "http://[", [], {}, [[]], ["x"], [{}], {"text": 1}]
RECORD = {
    "id": "1",
    "text": "Go #MUFC",
    "date": "2024-05-01",
    "url": "http://example.org/",
    "language": "en",
    "mentions": [{"start": 4, "end": 8, "iri": None, "ignore": False}],
    "expansions": [{"kind": "hashtag", "start": 3, "end": 8, "text": "A club"}],
}
OBJECTS = [
    RECORD,
    samples.V1,
    samples.V2,
    samples.MASTODON,
    samples.BLUESKY,
    samples.JETSTREAM,
    samples.OUTBOX,
]


def check(records):
    assert all(record.place for record in records)
    for document in (record.content for record in records if isinstance(record.content, Document)):
        document = expand(document, {"mufc": "A club"}, {"ada": "Ada"})
        assert all(0 <= found.start < found.end <= len(document.text) for found in document.expansions)
        assert all(document.text[m.start : m.end] == m.text != "" for m in document.mentions)
        document = document._replace(mentions=tuple(m._replace(iri=None) for m in document.mentions))
        for name in OUTPUT_FORMATS:
            try:
                data = write_documents(document, name)
            except NotAcceptableError:
                assert name == "rdfxml"
                continue
            if name == "turtle":
                assert document.text in [quad.object.value for quad in parse(data, RdfFormat.TURTLE)]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        start, source = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 0, 1, 8, 10**6])] = rng.choice(
            [*PIECES, b"", data[source : source + 40]]
        )
    return bytes(data)


def places(value):
    for key in (
        list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", ["turtle", "ntriples", "jsonld", "rdfxml", "json", "jsonl", "csv", "gate"])
def test_damaged_bytes(records, annotated, name):
    data = GATE if name == "gate" else write_documents([annotated, annotated._replace(id="2")], name)
    rng = random.Random(name)
    for _ in range(ROUNDS):
        check(records(damaged(data, rng), format=rng.choice([name, name, None])))


@pytest.mark.parametrize("sample", OBJECTS, ids=range(len(OBJECTS)))
def test_fields_of_the_wrong_type(records, sample):
    rng = random.Random(0)
    for _ in range(ROUNDS):
        value = copy.deepcopy(sample)
        holder, key = rng.choice(list(places(value)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(VALUES)
        check(records(json.dumps(value), format="jsonl"))

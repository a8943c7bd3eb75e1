import io

import pytest

from lodlink.core.document import Candidate, Document, Mention, Opinion, OpinionWord
from lodlink.documents.readers.files import read_stream
from lodlink.documents.records import ReadOptions
from lodlink.ontology.vocab import DBO, DBR


@pytest.fixture(scope="session")
def records():
    def read(data, name="input", **options):
        data = data.encode() if isinstance(data, str) else data
        return list(read_stream(io.BytesIO(data), name, ReadOptions(**options)))

    return read


@pytest.fixture(scope="session")
def documents(records):
    return lambda *arguments, **options: [record.document() for record in records(*arguments, **options)]


@pytest.fixture
def annotated():
    """A document with a link, a NIL, rivals and opinions."""
    rivals = (
        Candidate(DBR + "Lisbon", 0.9, {"prior": 0.8}, (DBO + "City",), 12),
        Candidate(DBR + "Lisbon,_Ohio", 0.1, {"prior": 0.2}),
    )
    opinion = Opinion(0.5, (OpinionWord(10, 15, "loves", 0.5),))
    mentions = (
        Mention(3, 9, "Zorvan", None, 0.7),
        Mention(16, 22, "Lisbon", DBR + "Lisbon", 0.9, (DBO + "City", DBO + "Place"), 12, rivals, opinion),
    )
    return Document(
        "🎉🎉 Zorvan loves Lisbon", "1", "en", "2024-05-01", "http://example.org/a", mentions, opinion
    )

import html
import json
import re

import pytest
from pyoxigraph import RdfFormat, parse

from lodlink.core.document import Document, Mention
from lodlink.core.errors import LimitError, NotAcceptableError
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.output import WriteOptions
from lodlink.documents.records import Record
from lodlink.documents.writers.formats import write_documents
from lodlink.ontology.vocab import DBO, DBR

AWKWARD = 'Paris\x0b"Rome" & <Bonn>\r\n'


def test_json(annotated):
    data = json.loads(write_documents(annotated, "json"))
    assert list(data) == ["id", "language", "date", "url", "text", "mentions", "opinion"]
    nil, city = data["mentions"]
    assert nil == {"start": 3, "end": 9, "text": "Zorvan", "iri": None, "confidence": 0.7, "types": []}
    assert city["types"] == [DBO + "City", DBO + "Place"]
    assert city["opinion"]["words"] == [{"start": 10, "end": 15, "text": "loves", "polarity": 0.5}]
    assert [rival["scores"] for rival in city["candidates"]] == [{"prior": 0.8}, {"prior": 0.2}]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_collection_is_an_array_whatever_its_length(annotated, count):
    assert len(json.loads(write_documents([annotated] * count, "json"))) == count


def test_other_keys_and_columns_pass_through(documents):
    (record,) = documents('{"text": "a", "author": {"name": "Ada"}, "ID": "x", "opinion": "for"}')
    data = json.loads(write_documents(record, "jsonl"))
    assert (data["author"], data["id"], data["input_opinion"]) == ({"name": "Ada"}, "x", "for")
    (row,) = documents("Answer,text,Language\na,b,Klingon\n", "t.csv", text_column="Answer")
    data = json.loads(write_documents(row, "jsonl"))
    assert (data["text"], data["input_text"], data["Language"]) == ("a", "b", "Klingon")


def test_our_json_is_read_back(documents, annotated):
    (read,) = documents(write_documents(annotated, "jsonl"))
    assert read[:5] == annotated[:5]
    assert [mention[:4] for mention in read.mentions] == [mention[:4] for mention in annotated.mentions]
    assert read.origin is None


def test_a_control_character_is_written_or_clearly_refused():
    document = Document(AWKWARD)
    assert json.loads(write_documents(document, "json"))["text"] == AWKWARD
    assert AWKWARD in [quad.object.value for quad in parse(write_documents(document), RdfFormat.TURTLE)]
    with pytest.raises(NotAcceptableError, match=r"U\+000B"):
        write_documents(document, "rdfxml")


def test_html_minus_its_tags_is_the_input():
    mentions = (
        Mention(0, 5, "Paris", DBR + 'Paris"><script>'),
        Mention(2, 9, AWKWARD[2:9], DBR + "Overlap"),
        Mention(15, 21, "<Bonn>", "javascript:alert(1)"),
    )
    page = write_documents(Document(AWKWARD, '"><script>', mentions=mentions), "html").decode()
    assert html.unescape(re.sub("<[^>]*>", "", page)) == AWKWARD
    assert "<script" not in page
    assert re.findall('href="(....)', page) == ["http"]


def test_a_small_input_cannot_ask_for_a_huge_output(documents, annotated):
    with pytest.raises(LimitError, match="20 times"):
        documents(json.dumps({"text": "a" * 100, "mentions": [{"start": 0, "end": 100}] * 21}))
    with pytest.raises(LimitError, match="1000 characters"):
        write_documents(annotated._replace(id="a" * 1000))
    wide = annotated._replace(id="a" * 100_000, mentions=annotated.mentions * 500)
    with pytest.raises(LimitError, match="repeat"):
        write_documents(wide, WriteOptions("csv", rows="mention"))


def test_different_documents_never_share_an_id():
    given = [Document("a", "1"), Document("b", "1"), Document("a", "1"), Document("b", "1"), Document("c")]
    ids = [record.content.id for record in with_distinct_ids(Record("", document) for document in given)]
    assert (ids[0], ids[2], ids[4]) == ("1", "1", None)
    assert ids[1] == ids[3] != "1"

import csv
import io

import pytest

from lodlink.core.errors import InputError
from lodlink.documents.output import WriteOptions
from lodlink.documents.writers.formats import write_documents
from lodlink.ontology.vocab import DBO, DBR


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


@pytest.mark.parametrize(
    "table",
    [
        'id,text\n1,"Oslo, Norway"\n2,Köln\n',
        "\ufeffID;Text\r\n1;Oslo, Norway\r\n;\r\n\r\n2;Köln",
        "id\ttext\r1\tOslo, Norway\r2\tKöln\r",
        'sep=;\nReview\n\n"id";" text ";;\n1;Oslo, Norway;;\n2;Köln;;\n',
        "Survey of May,,\n,,\ntext,note,id\n" + '"Oslo, Norway",,1\nKöln,a;b;c;d;e,2\n',
        'id, text\n1, "Oslo, Norway"\n2, Köln\n',
        "id|text\n1|Oslo, Norway\n2|Köln\n",
    ],
)
def test_tables_as_people_save_them(documents, table):
    assert [(d.id, d.text) for d in documents(table, "t.csv")] == [("1", "Oslo, Norway"), ("2", "Köln")]


def test_a_single_column_may_hold_commas(documents):
    assert [d.text for d in documents("text\nOslo, Norway\nKöln; Bonn\n", "t.csv")] == [
        "Oslo, Norway",
        "Köln; Bonn",
    ]


def test_the_text_column_is_chosen_and_a_line_break_in_it_stays(documents):
    (document,) = documents('text,Answer\nx,"Oslo\r\nBergen"\n', "t.csv", text_column="answer")
    assert document.text == "Oslo\r\nBergen"


def test_a_missing_column_names_those_found(documents):
    with pytest.raises(InputError, match=r"'Frage', 'Antwort'.*--text-column"):
        documents("Frage;Antwort\na;b\n", "t.csv")


def test_a_cell_that_names_a_kind_of_text_is_not_taken_for_the_header(documents):
    with pytest.raises(InputError, match=r"'nr', 'kind', 'answer'.*--text-column"):
        documents("nr,kind,answer\n1,comment,Oslo is cold\n2,review,Köln is not\n", "t.csv")
    (document,) = documents("Exported on,1 May\nnr,comment\n1,Oslo is cold\n", "t.csv")
    assert document.text == "Oslo is cold"


@pytest.mark.parametrize(
    ("row", "cause"), [(b'2,"open', "not closed"), (b"2,a,b", "3 cells"), (b"2,K\xf6ln", "UTF-8")]
)
def test_a_bad_row_costs_only_itself(records, row, cause):
    first, bad, *rest = records(b'id,text\n1,"a\nb"\n' + row + b'\n3,c\n4,"d"\n', "t.csv")
    assert (bad.place, cause in str(bad.content)) == ("t.csv, line 4", True)
    assert [(r.place[-1], r.content.text) for r in (first, *rest)] == [("2", "a\nb"), ("5", "c"), ("6", "d")]


def test_tsv_need_not_quote(documents):
    table = 'id\ttext\n1\t"Hi," said Ada\n2\t"open\n3\tc\n'
    assert [document.text for document in documents(table, "t.tsv")] == ['"Hi," said Ada', '"open', "c"]


def test_the_other_columns_are_kept_and_none_is_overwritten(documents, annotated):
    (row,) = documents(f"note,note,text,polarity\na,b,{annotated.text},mine\n", "t.csv")
    (written,) = rows_of(write_documents([annotated._replace(origin=row.origin)], "csv"))
    assert written == {
        "note": "a",
        "note (column 2)": "b",
        "text": annotated.text,
        "polarity": "mine",
        "text_language": "en",
        "lodlink_polarity": "0.5000",
        "mentions": "Zorvan | Lisbon",
        "entities": f"NIL | {DBR}Lisbon",
        "confidences": "0.7000 | 0.9000",
        "entity_polarities": " | 0.5000",
        "labels": "",
        "wikipedia": "",
        "wikidata": "",
    }


def test_a_row_for_each_mention(annotated):
    _, row = rows_of(write_documents(annotated, WriteOptions("csv", rows="mention")))
    assert (row["id"], row["start"], row["entity"], row["type"]) == ("1", "16", DBR + "Lisbon", DBO + "City")
    assert "text" not in row


def test_no_cell_becomes_a_formula(documents):
    table = 'text,=head,n\n"=1+1","@SUM(A1)",-2.5\n" +A1","\tx",-1+A1\n'
    first, second = rows_of(write_documents(documents(table, "t.csv"), "csv"))
    assert [first["text"], first["'=head"], first["n"]] == ["'=1+1", "'@SUM(A1)", "-2.5"]
    assert [second["text"], second["'=head"], second["n"]] == ["' +A1", "'\tx", "'-1+A1"]


def test_the_header_must_be_within_the_first_lines(documents):
    assert len(documents("title\n" * 29 + "id,text\n1,a", "t.csv")) == 1
    with pytest.raises(InputError, match="first 30 lines"):
        documents("title\n" * 30 + "id,text\n1,a", "t.csv")


@pytest.mark.parametrize(("rows", "place"), [(0, "t.csv"), (40, "t.csv, line 42")])
def test_a_row_past_the_limit_ends_the_table(records, rows, place):
    *good, last = records("text\n" + "a\n" * rows + "b" * 5000 + "\nc\n", "t.csv", max_record_bytes=1000)
    assert (len(good), last.place, "LODLINK_MAX_BODY_BYTES" in str(last.content)) == (rows, place, True)


def test_another_key_called_text_does_not_replace_the_text(documents):
    found = documents('{"text": "Title", "body": "Oslo"}', text_column="body")
    (row,) = rows_of(write_documents(found, "csv"))
    assert (row["text"], row["input_text"]) == ("Oslo", "Title")

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink.core.errors import InputError
from lodlink.documents.expansion.files import read_hashtags, read_profiles

TEXTS = ['"Great game by Arsenal', "Chelsea were dreadful", 'Merkel is 5 foot 5"', '"Lisbon" is lovely']
LAYOUTS = [
    ("id|text", "{n}|{text}"),
    ("text|id", "{text}|{n}"),
    ("user|text", "{user}|{text}"),
    ("id|text|date", "{n}|{text}|2024-05-0{n}"),
    ("user|text|note", "{user}|{text}|"),
]


def table(layout, separator, texts=TEXTS, line_end="\n"):
    header, row = layout
    rows = [
        row.format(n=n, user=["ada", "bob99", "Cy Twombly", "dee"][n - 1], text=text)
        for n, text in enumerate(texts, 1)
    ]
    return "".join(line.replace("|", separator) + line_end for line in (header, *rows))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["t.tsv", "standard input"])
def test_stray_quotes_in_tsv_are_part_of_the_text(documents, layout, line_end, name):
    assert [d.text for d in documents(table(layout, "\t", line_end=line_end), name)] == TEXTS


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("separator", [",", ";", "|", ", "])
@pytest.mark.parametrize("between", [[], ["Chelsea were dreadful"]])
def test_a_stray_quote_in_csv_costs_its_row_and_is_named(records, layout, separator, between):
    texts = [TEXTS[0], *between, TEXTS[2], "Lisbon"]
    bad, *rest = records(table(layout, separator, texts), "t.csv")
    assert (bad.place, "not closed" in str(bad.content)) == ("t.csv, line 2", True)
    assert [record.content.text for record in rest] == texts[1:]


def test_stray_quotes_do_not_join_the_cells_of_a_row(documents):
    (document,) = documents('id\ttext\theight\n1\t"Tall\t6 foot 5"\n', "t.tsv")
    assert (document.text, document.origin.values["height"]) == ('"Tall', '6 foot 5"')


def test_a_stray_quote_in_the_header_swallows_no_row(documents):
    assert [d.id for d in documents('id\ttext\t"note\n1\ta\tb\n2\tc\t5"\n3\td\te\n', "t.tsv")] == list("123")


def test_a_quote_that_stays_open_past_the_limit_loses_no_row(documents):
    rows = "".join(f"{number}\tOslo\n" for number in range(1, 500))
    assert len(documents('id\ttext\n0\t"open\n' + rows, "t.tsv", max_record_bytes=1000)) == 500


def test_in_a_single_column_joined_lines_are_pointed_out(documents, caplog):
    assert len(documents("text\n" + "\n".join(TEXTS[:3]), "t.csv")) == 1
    assert "lines 2 to 4" in caplog.text


def saved(rows, separator, line_end, quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\n\nOslo is cold, and wet.\nThanks,\nBob",
        "Hello, world\nThanks, Bob",
        "It costs\n1,000 dollars",
        "First paragraph\n\tSecond, indented",
        "Pros; cons\nfast; dear",
        'She said "go"\n2,3 times',
        "1. Oslo\n2. Bergen\n3. Bodø\n",
    ],
)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("columns", [("id", "text"), ("text", "user"), ("user", "text", "id")])
def test_a_real_cell_keeps_its_line_breaks(documents, text, separator, columns):
    values = [{"id": "1", "user": "ada", "text": text}, {"id": "2", "user": "bob", "text": "Köln"}]
    rows = [columns, *([row[column] for column in columns] for row in values)]
    assert [d.text for d in documents(saved(rows, separator, "\n"), "t.csv")] == [text, "Köln"]


@given(st.lists(st.text('a1 ,;\t"\n', min_size=1).filter(str.strip), min_size=1), st.sampled_from(",;\t"))
def test_whatever_excel_saves_is_read_back(documents, texts, separator):
    data = saved([("id", "text"), *enumerate(texts)], separator, "\r\n")
    assert [document.text for document in documents(data, "t.csv")] == texts


def test_tables_of_hashtags_and_profiles_lose_no_row(tmp_path):
    path = tmp_path / "table"
    path.write_text('hashtag\tdefinition\nafc\t"Gunners\ncfc\tChelsea\nvinyl\tA 12"\n')
    assert read_hashtags(path) == {"afc": '"Gunners', "cfc": "Chelsea", "vinyl": 'A 12"'}
    path.write_text('handle,name,bio\nada,Ada,"Maths\nbob,Bob,Six foot 2"\n')
    with pytest.raises(InputError, match=r"line 2.*not closed"):
        read_profiles(path)

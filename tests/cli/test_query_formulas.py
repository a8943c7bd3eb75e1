"""The command's CSV and TSV are opened in spreadsheets, which must run none of their text."""

import csv
import io

import pytest
from click.testing import CliRunner
from pyoxigraph import QueryResultsFormat, parse_query_results

from lodlink import Document, Lodlink
from lodlink.cli.main import main

FORMULAS = ["=1+1 Berlin", " @SUM(A1)", "-2+3", '+cmd|"x"', "＝1"]
QUERY = "SELECT ?text (-1.5 AS ?number) { ?context nif:isString ?text }"


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    service = Lodlink(tmp_path_factory.mktemp("formulas") / "kb")
    service.keep(Document(text, language="en") for text in FORMULAS)

    def run(sparql, *options):
        return CliRunner().invoke(main, ["query", "--kb", str(service.kb.folder), sparql, *options]).stdout

    return run


def test_csv_marks_formulas_as_text_and_leaves_numbers(query):
    _, *rows = csv.reader(io.StringIO(query(QUERY)))
    assert sorted(rows) == sorted([f"'{text}", "-1.5"] for text in FORMULAS)


def test_csv_without_a_formula_is_the_standards(query):
    assert query('SELECT ("a-b" AS ?text) (-1.5 AS ?number) {}').split() == ["text,number", "a-b,-1.5"]


def test_tsv_has_no_formula_and_the_same_values(query):
    result = query(QUERY, "--format", "tsv")
    assert all(line.lstrip('" ').startswith("\\u") for line in result.splitlines()[1:])
    rows = parse_query_results(result, QueryResultsFormat.TSV)
    assert sorted(row["text"].value for row in rows) == sorted(FORMULAS)

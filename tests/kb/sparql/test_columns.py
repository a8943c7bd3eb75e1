import pytest

from lodlink.kb.sparql.columns import in_query_order


@pytest.mark.parametrize(
    ("sparql", "format", "expected"),
    [
        ("SELECT * {?s ?p ?o}", "csv", "s,p,o\r\nurn:s,urn:p,urn:o\r\n"),
        ("SELECT DISTINCT * {$s ?p []}", "tsv", "?s\t?p\n<urn:s>\t<urn:p>\n"),
        ('SELECT * {BIND("a,\\nb" AS ?z) BIND(1 AS ?a)}', "csv", 'z,a\r\n"a,\nb",1\r\n'),
        ("SELECT (COUNT(?s) * 2 AS ?n) ?s {?s ?p ?o} GROUP BY ?s", "csv", "n,s\r\n2,urn:s\r\n"),
    ],
)
def test_columns_follow_the_query(engine, sparql, format, expected):
    result = engine.query(sparql, [format], owner=True).data.decode()
    assert in_query_order(result, format, sparql) == expected

import pytest

from lodlink.core.errors import InputError
from lodlink.kb.sparql.engine import is_update


@pytest.mark.parametrize(
    ("sparql", "told"),
    [
        ("SELECT * {?s foo:bar ?o}", "column 14, near 'foo:bar ?o}': the prefix 'foo:' is not declared"),
        ("PREFIX a: <urn:>\nINSERT DATA { _:x a:b c:d }", "line 2, column 23, near 'c:d }': the prefix 'c:'"),
        ("SELEC * {?s ?p ?o}", "line 1, column 1, near 'SELEC * {?s ?p ?o}': expected SELECT, ASK"),
        ("SELECT * {?s ?p ?o} LIMT 3", "column 21, near 'LIMT 3'"),
        ('SELECT * {\n?s ?p "éé" ?x ?y ?z}', "line 2, column 12, near '?x ?y ?z}'"),
        ("SELECT * {?s ?p ?o", "after 'SELECT * {?s ?p ?o': a '{' is not closed"),
        ("SELECT * {dbr:Chelsea_F.C. ?p ?o}", "ends in a dot needs its whole IRI"),
        ('SELECT * {?s ?p "a b:c}', "the string is not closed"),
        ("SELECT * {?s ?p <http://a b>}", "IRI parsing failed"),
        ("SELECT ?s {?s ?p ?o} GROUP BY ?p", "a variable that is unbound"),
        ("", "line 1, column 1"),
    ],
)
def test_a_syntax_error_is_one_short_line(engine, sparql, told):
    with pytest.raises(InputError) as raised:
        engine.update(sparql) if is_update(sparql) else engine.query(sparql, owner=True)
    assert told in str(raised.value)
    assert len(str(raised.value)) < 150

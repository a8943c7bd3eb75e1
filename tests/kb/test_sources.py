import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from lodlink.core.errors import NotFoundError
from lodlink.kb.loading import feeder
from lodlink.kb.loading.lines import hashes_of, to_lines
from lodlink.kb.loading.sources import claim, drop
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.loading import load_alone
from tests.kb.stores import EX, content, fact, names, rows

XSD = "http://www.w3.org/2001/XMLSchema#"


def insert(kb, line):
    with kb.write() as draft:
        draft.store.update(f"INSERT DATA {{ {line} }}")
        claim(draft, parse(line, RdfFormat.N_QUADS))


def delete(kb, line):
    with kb.write() as draft:
        draft.store.update(f"DELETE DATA {{ {line} }}")


def test_loading_twice_changes_nothing(kb, write):
    path = write("a.ttl", f"<{EX}a> <{EX}p> [ <{EX}q> 1 ] .")
    load_alone(kb, [path])
    before = content(kb)
    report = load_alone(kb, [path, path.parent / "a.ttl"])
    assert (len(report.loaded), len(report.unchanged), kb.current().number) == (0, 1, 1)
    assert content(kb) == before


def test_an_edited_file_replaces_what_it_gave_but_not_what_another_gives(kb, write):
    load_alone(kb, [write("a.nt", fact("old") + fact("shared")), write("b.nt", fact("shared"))])
    assert load_alone(kb, [write("a.nt", fact("new"))]).removed == 1
    assert content(kb) == {fact("new"), fact("shared")}


def test_one_value_in_two_spellings_is_one_shared_triple(kb, write):
    line = f'<{EX}a> <{EX}p> "{{}}"^^<{XSD}{{}}> .\n'
    load_alone(kb, [write("a.nt", line.format("01", "int")), write("b.nt", line.format("1", "integer"))])
    drop(kb, ["a.nt"])
    assert rows(kb, "SELECT ?o {?s ?p ?o}") == [("1",)]
    drop(kb, ["b.nt"])
    assert content(kb) == set()


@pytest.mark.parametrize("bulk_from", [1, 50_000])
def test_blank_nodes_belong_to_their_file(kb, write, monkeypatch, bulk_from):
    monkeypatch.setattr(feeder, "BULK_FROM_LINES", bulk_from)
    text = "".join(f'_:b <{EX}p> "{{0}} {number}" .\n' for number in range(5))
    load_alone(kb, [write("a.nt", text.format("a") + fact("a")), write("b.nt", text.format("b"))])
    assert len(rows(kb, "SELECT DISTINCT ?s {?s ?p ?o FILTER isBlank(?s)}")) == 2
    load_alone(kb, [write("a.nt", f'_:b <{EX}p> "edited" .')])
    drop(kb, ["b.nt"])
    assert rows(kb, "SELECT ?o {?s ?p ?o}") == [("edited",)]


def test_a_moved_file_is_followed(kb, write, tmp_path):
    old = write("old.nt", fact("a"))
    load_alone(kb, [old])
    load_alone(kb, [old.rename(tmp_path / "new.nt")])
    load_alone(kb, [write("new.nt", fact("b"))])
    assert (names(kb), content(kb)) == (["new.nt"], {fact("b")})


def test_two_files_of_one_name_are_two_sources_even_if_one_is_gone(kb, write, tmp_path, caplog):
    first = write("one/data.nt", fact("one"))
    load_alone(kb, [first])
    first.unlink()
    load_alone(kb, [write("two/data.nt", fact("two"))])
    assert content(kb) == {fact("one"), fact("two")}
    assert "lodlink drop" in caplog.text
    with pytest.raises(NotFoundError, match="Several"):
        drop(kb, ["data.nt"])
    drop(kb, [str(tmp_path / "one")])
    assert content(kb) == {fact("two")}


def test_a_drop_with_an_unknown_name_drops_nothing(kb, write):
    load_alone(kb, [write("a.nt", fact("a"))])
    with pytest.raises(NotFoundError, match="nothing"):
        drop(kb, ["a.nt", "nothing.nt"])
    assert content(kb) == {fact("a")}


def test_quads_are_found_once_by_a_plain_query_and_by_their_graph(kb, write):
    load_alone(
        kb,
        [write("1.nq", fact("a", graph="g1")), write("2.nq", fact("a", graph="g2") + fact("b", graph="g2"))],
    )
    assert rows(kb, "SELECT (COUNT(*) AS ?n) { ex:a ?p ?o }") == [("1",)]
    assert rows(kb, "SELECT ?s FROM ex:g1 { ?s ?p ?o }") == [(EX + "a",)]
    with kb.write() as draft:
        draft.store.update(f"DELETE WHERE {{ <{EX}a> ?p ?o }}")
    assert rows(kb, "SELECT ?s { ?s ?p ?o }") == [(EX + "b",)]
    drop(kb, ["1.nq", "2.nq"])
    assert (content(kb), list(kb.current().store.named_graphs())) == (set(), [])


def test_the_spelling_and_hash_of_a_line_never_change():
    """Records on disk depend on both."""
    lines = to_lines(
        [Triple(NamedNode(EX + "é"), NamedNode(EX + "p"), Literal('\t"é\\\n\x0b🎉', language="en-GB"))]
    )
    assert lines == [f'<{EX}é> <{EX}p> "\\t\\"é\\\\\\n\\u000B🎉"@en-gb .'.encode()]
    assert hashes_of(lines).tolist() == [4288028242200758896]


FACTS = st.sampled_from([fact(name) for name in "abc"])
STEPS = st.one_of(
    st.tuples(
        st.sampled_from(["load", "replace"]),
        st.dictionaries(st.sampled_from("xy"), st.frozensets(FACTS), min_size=1),
    ),
    st.tuples(st.just("drop"), st.sampled_from("xy")),
    st.tuples(st.sampled_from(["insert", "delete"]), FACTS),
)


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=4, max_size=7))
def test_the_store_follows_a_plain_model(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("model")
    kb = KnowledgeBase(folder / "kb", Starter())
    files, inserted, expected = {}, set(), set()
    for action, what in [("load", {"x": frozenset([fact("a")])}), *steps]:
        if action in ("load", "replace"):
            for name, lines in what.items():
                (folder / f"{name}.nt").write_text("".join([f"# {name}\n", *sorted(lines)]))
                expected |= lines if action == "replace" else lines - files.get(name, set())
            load_alone(kb, [folder / f"{name}.nt" for name in what], replace=action == "replace")
            files.update(what)
        elif action == "drop" and files.pop(what, None) is not None:
            drop(kb, [f"{what}.nt"])
        elif action == "insert":
            insert(kb, what)
            inserted.add(what)
            expected.add(what)
        elif action == "delete":
            delete(kb, what)
            inserted.discard(what)
            expected.discard(what)
        expected &= inserted.union(*files.values())
        assert content(kb) == expected


@pytest.mark.parametrize("insert_first", [True, False])
def test_an_inserted_triple_outlives_a_source_that_gave_it_too(kb, write, insert_first):
    load_alone(kb, [write("other.nt", "")])
    steps = [lambda: insert(kb, fact("a")), lambda: load_alone(kb, [write("a.nt", fact("a") + fact("b"))])]
    for step in steps if insert_first else reversed(steps):
        step()
    drop(kb, ["a.nt"])
    assert content(kb) == {fact("a")}

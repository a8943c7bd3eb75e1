import pytest
from pyoxigraph import Literal, NamedNode, Triple

from lodlink.core.errors import ConflictError, InputError
from lodlink.kb.export import export_file
from lodlink.kb.kept import managing
from lodlink.kb.loading.load import load
from lodlink.kb.loading.sources import drop
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import DBR
from tests.kb.keeping import keep_triples
from tests.kb.loading import load_alone
from tests.kb.stores import EX, content, fact, names
from tests.kb.test_sources import delete, insert


@pytest.fixture
def used(kb, write):
    """A knowledge base with something of every kind in it."""
    files = {
        "a.nt": fact("a") + fact("shared") + fact("deleted") + fact("claimed"),
        "b.trig": f'{fact("shared")} <{EX}g> {{ [] <{EX}p> "# not a comment" }}',
        "pairs.tsv": f"Paris\t{DBR}Paris\t4\n",
    }
    load_alone(kb, [write(name, text) for name, text in files.items()])
    insert(kb, fact("claimed"))
    delete(kb, fact("deleted"))
    with kb.write() as draft:
        draft.store.update(
            f"INSERT DATA {{ GRAPH <{EX}own> {{ {fact('own')} }} }} ; CREATE GRAPH <{EX}empty>"
        )
    iris = {name: mint("document", name) for name in ("private", "public")}
    keep_triples(
        kb, {iri: [Triple(NamedNode(iri), NamedNode(EX + "p"), Literal("text"))] for iri in iris.values()}
    )
    managing.publish(kb, ["public"])
    return kb


@pytest.fixture
def other(tmp_path):
    return KnowledgeBase(tmp_path / "other", Starter())


def test_an_export_restores_everything_and_sources_stay_sources(used, other, tmp_path):
    path = tmp_path / "backup.nq.gz"
    export_file(used.current(), path)
    assert path.stat().st_mode & 0o077 == 0
    for _ in range(2):
        load(other, [path])
    assert (content(other), names(other), other.current().number) == (content(used), names(used), 1)
    assert set(other.current().store.named_graphs()) == set(used.current().store.named_graphs())
    assert [each.id for each in managing.iter_documents(other.current().store, private=False)] == ["public"]
    for kb in (used, other):
        drop(kb, ["a.nt", "pairs.tsv"])
    assert content(other) == content(used) and fact("claimed") in content(other)


def test_an_export_of_loaded_files_alone_restores_them(kb, other, write, tmp_path):
    load_alone(kb, [write("a.nt", fact("a")), write("copy.nt", fact("a")), write("empty.nt", "")])
    export_file(kb.current(), tmp_path / "backup")
    load_alone(other, [tmp_path / "backup"])
    assert (content(other), names(other)) == ({fact("a")}, ["a.nt", "copy.nt", "empty.nt"])


def test_an_export_brings_back_what_was_deleted_since(kb, write, tmp_path):
    load_alone(kb, [write("a.nt", fact("a") + fact("b"))])
    export_file(kb.current(), tmp_path / "backup.nq")
    delete(kb, fact("a"))
    load_alone(kb, [tmp_path / "backup.nq"])
    assert content(kb) == {fact("a"), fact("b")}


@pytest.mark.parametrize("name", ["a.nt", "link.nq", "kb/generations/1/x.nq", "kb/lodlink.json", "kb/token"])
def test_an_export_never_overwrites_a_source_or_the_knowledge_base(kb, write, tmp_path, name):
    load_alone(kb, [write("a.nt", fact("a"))])
    (tmp_path / "link.nq").symlink_to(tmp_path / "a.nt")
    with pytest.raises(ConflictError, match=r"sources|part of the knowledge base"):
        export_file(kb.current(), tmp_path / name)
    assert (tmp_path / "a.nt").read_text() == fact("a") and content(kb) == {fact("a")}


def test_an_old_export_does_not_undo_the_load_of_an_edited_file(kb, write, tmp_path, caplog):
    load_alone(kb, [write("a.nt", fact("old"))])
    export_file(kb.current(), tmp_path / "backup.nq")
    load(kb, [write("a.nt", fact("new"))])
    load(kb, [tmp_path / "backup.nq"])
    assert content(kb) == {fact("new")} and "--replace" in caplog.text
    load(kb, [tmp_path / "backup.nq"], replace=True)
    assert content(kb) == {fact("old")}


def test_a_later_export_brings_a_copy_up_to_date(kb, other, write, tmp_path):
    load_alone(other, [write("a.nt", fact("old"))])
    load_alone(kb, [write("a.nt", fact("new"))])
    export_file(kb.current(), path := tmp_path / "later.nq")
    path.write_text(path.read_text().replace('"loaded": "2', '"loaded": "3'))
    load(other, [path])
    assert content(other) == {fact("new")}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: text.rindex("# end")], "truncated"),
        (lambda text: text[:-30], "truncated"),
        (lambda text: text.replace("format 1", "format 2"), "later release"),
        (lambda text: text.replace('"digest": "', '"digest": "../'), "damaged"),
    ],
)
def test_a_damaged_export_is_refused(used, other, tmp_path, damage, message):
    path = tmp_path / "backup.nq"
    export_file(used.current(), path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=message):
        load(other, [path])
    assert other.is_starter


def test_a_triple_syntax_gets_the_default_graph_and_no_documents(used, other, tmp_path):
    export_file(used.current(), tmp_path / "part.ttl")
    load_alone(other, [tmp_path / "part.ttl"])
    assert fact("a") in content(other) and not any("document" in line for line in content(other))

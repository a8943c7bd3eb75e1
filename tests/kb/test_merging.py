"""Small writes keep a store's tables few without rewriting its large ones."""

import secrets

import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store
from rocksdict import CompactOptions

from lodlink.kb.loading.load import load
from lodlink.kb.store import compaction
from lodlink.kb.store.table_format import convert
from lodlink.kb.store.tables import STRINGS, opened
from tests.kb.stores import fact

GRAPH = NamedNode("urn:graph")


def random_quads(count):
    return [
        Quad(NamedNode(f"urn:{secrets.token_hex()}"), GRAPH, Literal(secrets.token_hex()), GRAPH)
        for _ in range(count)
    ]


def tables(kb):
    return {table.name: table.stat().st_size for table in kb.current().folder.glob("store/*.sst")}


def test_merging_after_small_writes_leaves_the_large_tables_alone(tmp_path):
    store, quads = Store(tmp_path), random_quads(30_000)
    store.bulk_extend(quads)
    store.optimize()
    del store
    large = {table for table in tmp_path.glob("*.sst") if table.stat().st_size > 100_000}
    for number in range(12):
        # Oxigraph would merge so small a store by itself, which it has no time for in a large one.
        with opened(tmp_path) as families:
            for key in (b"\x01" + bytes([number]), b"\xf0" + bytes([number])):
                families[STRINGS].put(key, b"text")
    compaction.merge_tables(tmp_path, tmp_path, unmerged=compaction.MAX_SMALL_TABLES)
    assert large <= set(tmp_path.glob("*.sst"))
    with opened(tmp_path) as families:
        assert int(families[STRINGS].property_value("rocksdb.num-files-at-level0")) < 2
    assert set(Store.read_only(str(tmp_path))) == set(quads)


@pytest.mark.parametrize("large_write_bytes", [1, 1 << 30])
def test_merges_lose_no_quad_and_bring_none_back(kb, write, monkeypatch, large_write_bytes):
    monkeypatch.setattr(compaction, "_LARGE_WRITE_BYTES", large_write_bytes)
    load(kb, [write("one.nt", fact("first"))])
    expected = set(kb.current().store)
    for count in (3000, *[5] * 13):
        added, removed = random_quads(count), expected.pop()
        with kb.write() as draft:
            draft.store.extend(added)
            draft.store.remove(removed)
        expected.update(added)
    assert set(kb.current().store) == expected
    assert len(tables(kb)) < 14 * 7


def test_converting_a_table_leaves_the_file_that_readers_have(tmp_path):
    store, quads = Store(tmp_path / "old"), random_quads(100)
    store.extend(quads)
    store.flush()
    store.backup(tmp_path / "new")
    del store
    before = {table: table.read_bytes() for table in tmp_path.glob("old/*.sst")}
    for table in tmp_path.glob("new/*.sst"):
        convert(table)
    assert any(table.stat().st_nlink == 1 for table in tmp_path.glob("new/*.sst"))
    assert before == {table: table.read_bytes() for table in before}
    assert set(Store.read_only(str(tmp_path / "new"))) == set(quads)


def test_a_bulk_merge_ends_though_rocksdb_calls_another_pending(tmp_path):
    Store(tmp_path)
    with opened(tmp_path) as families:
        # As many runs as set a merge off, but no two of a like size.
        for keys in (8100, 2700, 900, 300, 100):
            for _ in range(keys):
                families[STRINGS].put(secrets.token_bytes(16), secrets.token_bytes(50))
            families[STRINGS].flush()
    compaction._merge_in_bulk(tmp_path)
    with opened(tmp_path) as families:
        assert sum(1 for _ in families[STRINGS].keys()) == 12_100  # noqa: SIM118


def test_a_table_of_strings_that_do_not_compress_is_converted(tmp_path):
    def add_random_text():
        store = Store(tmp_path)
        store.add(Quad(NamedNode("urn:x"), NamedNode("urn:p"), Literal(secrets.token_urlsafe(900)), GRAPH))
        store.flush()

    def merging_at_once(options):
        options.set_disable_auto_compactions(False)
        options.set_level_zero_file_num_compaction_trigger(1)

    # Oxigraph tries to compress only what it merges from one deep level into another.
    deepest = CompactOptions()
    deepest.set_change_level(True)
    deepest.set_target_level(6)
    add_random_text()
    with opened(tmp_path) as families:
        families[STRINGS].compact_range(None, None, deepest)
    add_random_text()
    with opened(tmp_path, merging_at_once) as families:
        compaction._merge_while(families, lambda: True)
    Store(tmp_path).optimize()
    with opened(tmp_path) as families:
        assert sum(len(text) == 1200 for text in families[STRINGS].values()) == 2
    assert len(Store.read_only(str(tmp_path))) == 2

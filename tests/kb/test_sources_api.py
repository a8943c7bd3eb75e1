"""`lodlink.sources` takes plain Python values, and raises only lodlink's errors."""

import io

import pytest

from lodlink import sources
from lodlink.core.errors import LodlinkError
from lodlink.ontology.vocab import DBR
from tests.kb.stores import fact, labelled, rows, typed


def test_a_subset_is_chosen_by_keywords(kb, write):
    dump = write("dump.nt", labelled("Paris", "Bonn", "Ada") + typed("Paris", "City") + typed("Bonn", "City"))
    counts = write("counts.tsv", f"{DBR}Ada\t20\n{DBR}Paris\t9\n{DBR}Bonn\t2\n")
    sources.load(kb, [str(dump), counts], top=1, classes="City", starter=False)
    assert rows(kb, "SELECT ?label { ?s rdfs:label ?label }") == [("Paris",)]


def test_an_export_goes_to_a_stream_and_a_source_is_dropped_by_its_path(kb, write):
    sources.load(kb, path := write("own.nt", fact("a")), starter=False)
    sources.export(kb, stream := io.BytesIO())
    assert fact("a").encode() in stream.getvalue()
    assert [source.name for source in sources.drop(kb, path)] == [str(path)]


@pytest.mark.parametrize(
    "call",
    [
        lambda kb: sources.load(kb, "missing.ttl"),
        lambda kb: sources.load(kb, "x" * 5000),
        lambda kb: sources.load(kb, "own.nt", top=0),
        lambda kb: sources.load(kb, "own.nt", collection="../"),
        lambda kb: sources.export(kb, "own.nt/backup.nq"),
        lambda kb: sources.export(kb, "x" * 5000),
        lambda kb: sources.fetch(kb, table="missing.toml", mirror="no address"),
        lambda kb: sources.pull(kb, "no address", classes="City"),
    ],
)
def test_a_mistake_raises_an_error_of_the_family(kb, write, tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)
    sources.load(kb, write("own.nt", fact("a")), starter=False)
    with pytest.raises(LodlinkError):
        call(kb)

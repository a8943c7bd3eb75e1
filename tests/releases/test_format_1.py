"""A knowledge base, an export and a model of format 1 open whole. See `format-1/README.md`."""

import gzip
import json
import tarfile
from pathlib import Path

import pytest
from pyoxigraph import NamedNode

from lodlink import Document, Lodlink, sources
from lodlink.core.settings import Settings
from lodlink.kb.kept import managing
from tests.kb.stores import EX, LABEL, content

FIXTURES = Path(__file__).with_name("format-1")
QUADS = set(gzip.decompress((FIXTURES / "expected/quads.nq.gz").read_bytes()).decode().splitlines(True))
SOURCES = json.loads((FIXTURES / "expected/info.json").read_bytes())["sources"]
ANNOTATIONS = list(map(json.loads, (FIXTURES / "expected/annotations.jsonl").read_bytes().splitlines()))


def open_fixture(kind, folder):
    service = Lodlink(folder / "kb", Settings(model=str(FIXTURES / "model.npz")))
    if kind == "export":
        sources.load(service.kb, FIXTURES / "export.nq.gz")
    else:
        with tarfile.open(FIXTURES / "kb.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return service


@pytest.fixture(scope="module", params=["knowledge base", "export"])
def opened(request, tmp_path_factory):
    """For tests that only read."""
    return open_fixture(request.param, tmp_path_factory.mktemp("format-1"))


def publication_states(kb):
    return {each.id: each.published for each in managing.iter_documents(kb.current().store, private=True)}


def test_every_quad_and_graph_is_there(opened):
    assert content(opened.kb) == QUADS
    assert opened.kb.current().store.contains_named_graph(NamedNode(EX + "empty"))


def test_the_sources_are_the_same(opened):
    found = [vars(source) for source in opened.kb.current().catalogue.sources.values()]
    # An export leaves out the one triple of the first source that the update deleted.
    assert found[0]["name"] == SOURCES[0]["name"] and found[0]["triples"] >= SOURCES[0]["triples"] - 1
    assert found[1:] == SOURCES[1:]


def test_documents_are_as_private_or_public_as_they_were(opened):
    assert publication_states(opened.kb) == {"private/1": False, "public": True}


@pytest.mark.parametrize("expected", ANNOTATIONS, ids=lambda document: document["id"])
def test_the_model_gives_the_same_links_and_the_lexicon_the_same_opinions(opened, expected):
    document = opened.annotate(expected["text"], language="en")
    for mention, same in zip(document.mentions, expected["mentions"], strict=True):
        assert (mention.start, mention.end, mention.iri) == (same["start"], same["end"], same["iri"])
        assert mention.confidence == pytest.approx(same["confidence"], abs=1e-3)
    assert document.opinion.polarity == pytest.approx(expected["opinion"]["polarity"], abs=1e-3)


def test_the_export_merged_into_its_own_knowledge_base_changes_nothing(tmp_path):
    kb = open_fixture("knowledge base", tmp_path).kb
    report = sources.load(kb, FIXTURES / "export.nq.gz")
    assert (report.loaded, report.unchanged_documents, content(kb)) == ([], 2, QUADS)


@pytest.mark.parametrize("kind", ["knowledge base", "export"])
def test_it_can_be_written_to(kind, tmp_path):
    service = open_fixture(kind, tmp_path)
    label = f'<{EX}Westmoor> {LABEL} "Westmoor Mills" .\n'
    (tmp_path / "more.nt").write_text(label)
    sources.load(service.kb, tmp_path / "more.nt")
    sources.drop(service.kb, "suppliers.trig")
    service.update(f"DROP GRAPH <{EX}notes>")
    assert content(service.kb) == {
        line for line in QUADS if "/suppl" not in line and "/notes" not in line
    } | {label}

    document = service.annotate(
        Document("On Monday Westmoor Mills moved to Norhaven.", id="new"), language="en"
    )
    assert [mention.iri for mention in document.mentions] == [EX + "Westmoor", EX + "Norhaven"]
    service.keep([document])
    managing.publish(service.kb, ["private/1"])
    managing.delete(service.kb, ["public"])
    assert publication_states(service.kb) == {"new": False, "private/1": True}

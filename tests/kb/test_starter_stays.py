"""The starter stays until DBpedia takes its place, or it is dropped."""

import pytest

from lodlink import Lodlink, sources
from lodlink.kb.loading.starter import MIN_DBPEDIA_ENTITIES
from lodlink.kb.starter.building import Starter
from lodlink.kb.starter.table import entities
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.vocab import DBR, SKOS
from tests.kb.stores import EX, LABEL, content, fact, labelled, names

TOWNS = [f"Town_{number}" for number in range(MIN_DBPEDIA_ENTITIES)]
DBPEDIA = labelled(*TOWNS)


def about_towns(predicate, value):
    return "".join(f"<{DBR}{town}> {predicate} {value} .\n" for town in TOWNS)


def test_dbpedia_must_bring_about_as_many_entities_as_the_starter_has():
    assert pytest.approx(len(list(entities())), rel=0.2) == MIN_DBPEDIA_ENTITIES


@pytest.mark.parametrize(
    "text",
    [
        fact("own"),
        about_towns(f"<{SKOS}altLabel>", '"Our branch"') + about_towns(LABEL, '"Stadt"@de'),
        "".join(f"<{EX}{town}> <{EX}near> <{DBR}{town}> .\n" for town in TOWNS),
        labelled(*TOWNS[:1000]),
    ],
    ids=["own entities", "aliases", "mentions", "a little of DBpedia"],
)
def test_a_first_load_is_added_to_the_starter(kb, write, text):
    starter = content(kb)
    report = sources.load(kb, write("own.nt", text))
    assert content(kb) == starter | set(text.splitlines(True)) and len(report.loaded) == 1


@pytest.mark.parametrize(
    "text",
    [
        DBPEDIA,
        DBPEDIA.replace("//dbpedia", "//de.dbpedia"),
        "".join(f"T\t{DBR}{town}\t2\n" for town in TOWNS),
    ],
    ids=["labels", "German labels", "wikistats"],
)
def test_dbpedia_as_the_first_load_stands_alone(kb, write, text):
    sources.load(kb, write("dump", text))
    assert names(kb) == ["dump"]


def test_dbpedia_takes_the_place_later_even_in_parts(kb, write):
    sources.load(kb, write("own.nt", fact("own") + labelled("Berlin")))
    assert not sources.load(kb, write("1.nt", labelled(*TOWNS[:1500]))).dropped_starter
    assert "starter was dropped" in str(sources.load(kb, write("2.nt", labelled(*TOWNS[1500:]))))
    assert content(kb) == {fact("own"), labelled("Berlin"), *DBPEDIA.splitlines(True)}


@pytest.mark.parametrize("asked_first", [True, False])
def test_a_starter_that_was_asked_for_stays(kb, write, asked_first):
    sources.load(kb, write("own.nt", fact("own")), starter=asked_first or None)
    if not asked_first:
        sources.load(kb, [], starter=True)
    sources.load(kb, write("dump.nt", DBPEDIA))
    assert names(kb) == ["dump.nt", "own.nt", "starter"]


def test_a_dropped_starter_comes_back_neither_by_a_load_nor_by_an_export(kb, write, tmp_path):
    sources.load(kb, write("own.nt", fact("own")))
    sources.export(kb, tmp_path / "backup.nq")
    sources.drop(kb, ["starter", "own.nt"])
    sources.load(kb, [write("more.nt", fact("more")), tmp_path / "backup.nq"])
    assert content(kb) == {fact("own"), fact("more")}


@pytest.mark.parametrize("starter", [None, True, False])
def test_an_export_restores_the_starter_as_it_was(kb, write, tmp_path, starter):
    sources.load(kb, write("own.nt", fact("own")), starter=starter)
    sources.export(kb, tmp_path / "backup.nq")
    restored = KnowledgeBase(tmp_path / "restored", Starter())
    sources.load(restored, tmp_path / "backup.nq")
    assert restored.current().catalogue.sources == kb.current().catalogue.sources
    assert content(restored) == content(kb)


def test_links_and_sentiment_with_the_starter_and_after_it(tmp_path, write):
    service = Lodlink(tmp_path / "kb")

    def annotate():
        document = service.annotate("Merkel praised the wonderful Acme Widgets.", language="en")
        assert document.opinion.polarity > 0.3
        return [mention.iri for mention in document.mentions if mention.iri]

    sources.load(service.kb, write("own.nt", f'<{EX}Acme> {LABEL} "Acme Widgets" .\n'))
    assert annotate() == [DBR + "Angela_Merkel", EX + "Acme"]
    sources.load(service.kb, write("dump.nt", DBPEDIA))
    assert annotate() == [EX + "Acme"]

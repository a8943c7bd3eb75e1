import weakref

import pytest

from lodlink.linker.index import compile as compiling
from lodlink.linker.index.layout import ANCHOR
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import SHIPPED, Model
from lodlink.ontology.vocab import DBO, DBR, PREFIXES

EX = "http://example.org/"
BASE = r"""
dbr:Cologne rdfs:label "Cologne"@en ; a dbo:City ; dbo:country dbr:Germany ; ll:inLinkCount 7 .
dbr:Germany rdfs:label "Germany"@en ; a dbo:Country .
dbr:Koln rdfs:label "Koln"@en ; dbo:wikiPageRedirects dbr:Cologne .
<http://de.dbpedia.org/resource/Köln> rdfs:label "Köln"@de ; owl:sameAs dbr:Cologne .
<http://de.dbpedia.org/resource/Deutz> rdfs:label "Deutz"@de .
dbr:Paris\,_Texas rdfs:label "Paris, Texas"@en ; rdfs:comment "A \"city\",\n\tin Texas\\"@en .
dbr:Lutetia rdfs:label "Lutetia"@en ; dbo:wikiPageDisambiguates dbr:Paris\,_Texas .
dbr:Angela_Merkel rdfs:label "Angela Merkel"@en ; a dbo:Politician .
dbr:International_Monetary_Fund rdfs:label "International Monetary Fund"@en ; a dbo:Organisation .
dbr:Category:Cities rdfs:label "Cities"@en .
dbo:City rdfs:label "city"@en .
<http://dbpedia.org/datatype/minute> a rdfs:Datatype ; rdfs:label "minute"@en .
ex:Firm rdfs:label "Firm" ; rdfs:subClassOf dbo:Company .
ex:acme foaf:name "Acme Widgets" ; a ex:Firm ; rdfs:label 7, ex:notText .
[] rdfs:label "Nameless" .
ex:entry ontolex:canonicalForm ex:form ; ontolex:sense ex:sense .
ex:form ontolex:writtenRep "Cathedral City"@en . ex:sense ontolex:reference dbr:Koln ; ll:anchorCount 3 .
"""


def found(linker, name, **options):
    return [candidate.iri.removeprefix(DBR) for candidate in linker.lookup(name, **options)]


@pytest.fixture(scope="module")
def linker(linker_of):
    return linker_of(BASE)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("koln", ["Cologne"]),
        ("Cathedral City", ["Cologne"]),
        ("Deutz", ["http://de.dbpedia.org/resource/Deutz"]),
        ("Paris", ["Paris,_Texas"]),
        ("Lutetia", ["Paris,_Texas"]),
        ("Merkel", ["Angela_Merkel"]),
        ("A. Merkel", ["Angela_Merkel"]),
        ("A.D. Merkel", ["Angela_Merkel"]),
        ("I.M.F.", ["International_Monetary_Fund"]),
        ("Меркел", ["Angela_Merkel"]),
        ("Angela Merkle", ["Angela_Merkel"]),
        ("Acme Widgets Ltd", [EX + "acme"]),
        *((name, []) for name in ("Cities", "city", "minute", "Firm", "Nameless", "7", "", "?")),
    ],
)
def test_names(linker, name, expected):
    assert found(linker, name) == expected


def test_a_replaced_index_is_freed_at_once(linker_of):
    linker = linker_of(BASE)
    assert found(linker, "Colog", prefix=True) == ["Cologne"]
    index = weakref.ref(linker.index)
    del linker
    assert index() is None


def test_search_by_beginning_and_class(linker):
    assert (
        found(linker, "An", prefix=True) == ["Angela_Merkel"] and found(linker, "Angelx", prefix=True) == []
    )
    assert found(linker, "Angel", prefix=True) == ["Angela_Merkel"]
    assert found(linker, "Cologne", types=["Place"]) == ["Cologne"]
    assert found(linker, "Cologne", types=["Person"]) == []


def test_aliases_lead_to_the_entity_with_its_classes(linker):
    entity = linker.entity("https://de.wikipedia.org/wiki/K%C3%B6ln")
    assert (entity.iri, entity.support, entity.types[0]) == (DBR + "Cologne", 7, DBO + "City")
    assert {DBO + "Company", DBO + "Organisation"} < set(linker.entity(EX + "acme").types)
    assert DBO + "Animal" not in linker.entity(DBR + "Angela_Merkel").types


def test_a_form_that_two_tables_count_keeps_its_senses_count(linker_of):
    entries = linker_of(BASE + "ex:entry ll:timesLinked 3, 4 ; ll:timesSeen 6, 40 .").index.names.entries
    assert set(entries[entries["kinds"] & ANCHOR != 0][["count", "seen"]].tolist()) == {(3, 30)}


def test_an_empty_store_compiles(linker_of):
    assert found(linker_of(""), "Paris") == []


CHANGES = [
    (
        'INSERT DATA { ex:new rdfs:label "Brand New" ; dbo:city dbr:Cologne ; rdfs:comment "new thing" }',
        [EX + "new"],
    ),
    ('INSERT DATA { dbr:Germany skos:altLabel "Bundesrepublik"@en }', [DBR + "Germany"]),
    ("DELETE WHERE { dbr:Angela_Merkel ?p ?o }", [DBR + "Angela_Merkel"]),
    ("DELETE WHERE { dbr:Koln dbo:wikiPageRedirects ?o }", [DBR + "Koln", DBR + "Cologne"]),
    ("INSERT DATA { ex:acme owl:sameAs dbr:Germany }", [EX + "acme", DBR + "Germany"]),
    (
        'DELETE WHERE { ex:form ?p ?o } ; INSERT DATA { ex:form ontolex:writtenRep "Dome Town"@en }',
        [EX + "form"],
    ),
    ("INSERT DATA { ex:Firm rdfs:subClassOf dbo:Bank }", [EX + "Firm"]),
]
NAMES = [
    "Brand New",
    "Bundesrepublik",
    "Merkel",
    "Koln",
    "Cologne",
    "Köln",
    "Acme Widgets",
    "Cathedral City",
    "Dome Town",
]


def contents(folder):
    linker = Linker(Index(folder), Model.load(SHIPPED))
    index = linker.index

    def related(iri):
        start, length = index.relations.rows[index.number(iri)].item()
        return sorted(
            index.entity(number).iri
            for number in index.relations.entries["entity"][start : start + length].tolist()
        )

    return {
        name: {(each.iri, each.types, *related(each.iri)) for each in linker.lookup(name)} for name in NAMES
    }


def test_overlays_give_what_a_whole_compile_does(store_of, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "SMALLEST_BASE", 0)
    store = store_of(BASE + "".join(f'ex:e{n} rdfs:label "Filler {n}" .' for n in range(20)))
    compiling.compile_base(store, tmp_path / "0")
    before = contents(tmp_path / "0")
    for step, (update, touched) in enumerate(CHANGES, 1):
        store.update(update, prefixes=PREFIXES | {"ex": EX})
        compiling.compile_changes(store, tmp_path / str(step), tmp_path / str(step - 1), touched)
        compiling.compile_base(store, tmp_path / f"whole-{step}")
        assert (tmp_path / str(step) / "entities").samefile(tmp_path / "0" / "entities")
        assert contents(tmp_path / str(step)) == contents(tmp_path / f"whole-{step}"), update
    assert contents(tmp_path / "0") == before != contents(tmp_path / str(len(CHANGES)))


def test_an_overlay_that_outgrows_its_room_becomes_a_base(store_of, tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "SMALLEST_BASE", 0)
    compiling.compile_base(store_of(BASE), tmp_path / "old")
    store = store_of(BASE + "".join(f'ex:e{n} rdfs:label "Filler {n}" .' for n in range(500)))
    compiling.compile_changes(store, tmp_path / "new", tmp_path / "old", [f"{EX}e{n}" for n in range(500)])
    assert not (tmp_path / "new" / "overlay.npz").exists()
    assert Index(tmp_path / "new").number(EX + "e499") is not None


def test_a_large_base_is_compiled_in_pieces_to_the_same_effect(store_of, tmp_path, monkeypatch):
    def vectors_of(folder):
        rows, entries = Index(folder).vectors[:2]
        return [entries[start : start + length].tolist() for start, length in rows.tolist()]

    store = store_of(BASE)
    compiling.compile_base(store, tmp_path / "whole")
    monkeypatch.setattr("lodlink.linker.index.names._ENTITIES_A_SHARD", 2)
    monkeypatch.setattr("lodlink.linker.index.vectors._CHUNK", 2)
    compiling.compile_base(store, tmp_path / "pieces")
    assert contents(tmp_path / "pieces") == contents(tmp_path / "whole")
    assert vectors_of(tmp_path / "pieces") == vectors_of(tmp_path / "whole")

"""Updates do what Oxigraph alone would do, and say exactly which IRIs they touched."""

import pytest
from pyoxigraph import CanonicalizationAlgorithm, Dataset, Store

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.kb.kept.graphs import ALL_DOCUMENTS
from lodlink.kb.loading.load import load
from lodlink.kb.loading.sources import drop
from lodlink.kb.sparql.engine import STORED, Engine
from lodlink.kb.sparql.graphs import delete_graph, write_uploads
from lodlink.kb.sparql.session import Session
from lodlink.kb.sparql.updates import run_update
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.vocab import BASE, PREFIXES

PROLOGUE = "PREFIX : <urn:> "
START = PROLOGUE + "DROP ALL ; INSERT DATA { :a :p :b . :b :p :c . :c :q 1 GRAPH :g { :x :p :y } }"


class Recorder:
    """Runs jobs in this process, to see their drafts."""

    def __init__(self, folder):
        self.kb = KnowledgeBase(folder, Starter(), self.note)
        self.session = Session(Settings())
        self.update(START)

    def note(self, draft):
        self.touched = " ".join(sorted(iri.removeprefix("urn:") for iri in draft.touched))

    def update(self, sparql):
        run_update(self.session, self.kb, sparql, BASE, ((), ()))


@pytest.fixture
def recorder(engine):
    return Recorder(engine.kb.folder)


def contents(store):
    dataset = Dataset(store)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset), set(store.named_graphs())


@pytest.mark.parametrize(
    ("update", "touched"),
    [
        ("INSERT DATA { :d :p 'a ; } #' ; :p [ :q 1 ] GRAPH :g { :e :p 1 } }", "d"),
        ("delete data { :a :p :b } ;", "a"),
        ("INSERT DATA { :d owl:sameAs :e }", "d e"),
        ("DELETE WHERE { ?s :q ?o }", "c"),
        ("DELETE WHERE { GRAPH :g { ?s ?p ?o } . :a :p ?z }", "a"),
        ("INSERT { ?o :r [] # note\n } WHERE { :a :p ?o }", "b"),
        ("DELETE { ?s :p ?o . } INSERT { ?o :r ?s } WHERE { ?s :p ?o . ?o :q 1 }", "b c"),
        ("INSERT { :d :p 1 GRAPH :h { ?s :p 2 } ?s :p 3 } USING :g WHERE { ?s :p ?o }", "d x"),
        ("INSERT { ?new :p 1 } WHERE { BIND(IRI(CONCAT('urn:', 'n')) AS ?new) }", "n"),
        ("INSERT { ?s :p ?unbound } WHERE { ?s :q 1 }", ""),
        ("INSERT { :d :p 1 } WHERE {} ; INSERT { ?g :p 2 } WHERE { GRAPH ?g {} }", "d g"),
        ("INSERT DATA { :d :r :e } ; INSERT { ?o :r 1 } WHERE { ?s :r ?o }", "d e"),
        ("WITH :g DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }", ""),
        ("CREATE GRAPH :h ; CLEAR NAMED ; DROP SILENT GRAPH :none", ""),
        ("ADD :g TO DEFAULT", "x"),
        ("COPY DEFAULT TO :g", ""),
        ("COPY SILENT GRAPH :g TO DEFAULT", "a b c x"),
        ("MOVE DEFAULT TO :g", "a b c"),
        ("CLEAR DEFAULT", "a b c"),
        ("DROP ALL", "a b c"),
    ],
)
def test_an_update_has_its_standard_effect_and_names_what_it_touched(recorder, update, touched):
    recorder.update(PROLOGUE + update)
    assert recorder.touched == touched
    plain = Store()
    plain.update(START)
    plain.update(PROLOGUE + update, prefixes=PREFIXES)
    assert contents(recorder.kb.current().store) == contents(plain)


@pytest.mark.parametrize(
    "update",
    [
        "INSERT { ?s :r ?o } WHERE { GRAPH ?g { SELECT ?s ?o { ?s :p ?o } } }",
        "INSERT { ?g :r ?o } WHERE { GRAPH ?g { :x :p :y { SELECT ?o { ?s :p ?o } } } }",
        "INSERT { :d :r ?n } WHERE { GRAPH ?g { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } }",
        "INSERT { ?h :r ?o } WHERE { GRAPH ?g { GRAPH ?h { ?s :p ?o } } }",
        "INSERT { :d :r ?o } WHERE { GRAPH ?g { VALUES ?o { :y 'secret' } FILTER EXISTS { ?s :p ?o } } }",
        "INSERT { ?s :r ?o , ?n } WHERE { :a :p ?b GRAPH ?g { ?s :p ?o OPTIONAL { ?s :q ?n } } }",
        "DELETE { GRAPH ?g { ?s ?p ?o } } INSERT { ?s :load [ ?p ?o ] } WHERE { GRAPH ?g { ?s ?p ?o } }",
        "WITH :g INSERT { ?x :r ?o } WHERE { ?x :q ?n GRAPH ?g { ?s :p ?o } }",
        "INSERT { ?s :r ?o } USING :g WHERE { { ?s :p ?o } UNION { GRAPH ?g { ?s :p ?o } } }",
        "INSERT { ?s :r ?o } USING NAMED :g WHERE { GRAPH ?g { SELECT ?s ?o { ?s :p ?o } } }",
    ],
)
def test_an_update_inserts_the_same_whether_or_not_documents_are_kept(recorder, update):
    more = PROLOGUE + "INSERT DATA { GRAPH :g { [] :p 'blank' ; :q 1 } } ; "
    keep = f"INSERT DATA {{ GRAPH {ALL_DOCUMENTS} {{ :x :p :y , 'secret' }} }} ; "
    recorder.update(f"{more} {keep} {update} ; DROP GRAPH {ALL_DOCUMENTS}")
    plain = Store()
    plain.update(START)
    plain.update(more + update)
    assert contents(recorder.kb.current().store) == contents(plain)


def test_uploads_name_what_they_touched(recorder):
    def upload(name, replace):
        write_uploads(
            recorder.session, recorder.kb, name, BASE, [(b"<urn:d> <urn:p> 1 .", "turtle")], replace
        )
        return recorder.touched

    assert [upload("urn:g", True), upload(None, False), upload(None, True)] == ["", "d", "a b c d"]
    delete_graph(recorder.session, recorder.kb, None, BASE)
    assert recorder.touched == "d"


def test_a_failing_operation_undoes_those_before_it(engine):
    generation = engine.kb.current().number
    with pytest.raises(InputError, match="urn:none"):
        engine.update("INSERT DATA { <urn:half> a 1 } ; DROP GRAPH <urn:none>")
    assert engine.kb.current().number == generation


def test_an_inserted_triple_outlives_a_source_that_gave_it_too(tmp_path):
    (tmp_path / "two.nt").write_text("<urn:a> <urn:p> <urn:b> .\n<urn:c> <urn:p> <urn:d> .\n")
    engine = Engine(KnowledgeBase(tmp_path / "kb", Starter()), Settings())
    load(engine.kb, [tmp_path / "two.nt"], starter=False)
    engine.update("INSERT { ?s ?p <urn:b> } WHERE { ?s ?p <urn:b> }")
    drop(engine.kb, ["two.nt"])
    assert engine.values("SELECT ?s { ?s ?p ?o }", owner=True, iri_map=STORED) == [{"s": "urn:a"}]

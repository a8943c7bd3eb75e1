import pytest

from lodlink.service import Lodlink
from tests.serving import running_server

ENTITIES = """
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dbr: <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
dbr:Berlin a dbo:City ; rdfs:label "Berlin"@en ; dbo:country dbr:Germany .
dbr:Germany a dbo:Country ; rdfs:label "Germany"@en .
"""


@pytest.fixture(scope="session")
def new_kb(tmp_path_factory):
    def make():
        folder = tmp_path_factory.mktemp("served")
        (folder / "entities.ttl").write_text(ENTITIES)
        Lodlink(folder / "kb").load([folder / "entities.ttl"], starter=False)
        return folder / "kb"

    return make


@pytest.fixture(scope="session")
def _shared_server(new_kb):
    with running_server(new_kb()) as server:
        yield server


@pytest.fixture
def server(_shared_server):
    """The real server, holding just the two entities."""
    reset = ENTITIES.replace("@prefix", "#")
    _shared_server.update(f"DROP ALL ; INSERT DATA {{ {reset} }}")
    return _shared_server

import pytest

from lodlink.core.settings import Settings
from lodlink.kb.loading.load import load
from lodlink.kb.sparql.engine import Engine
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sparql")
    (folder / "one.nt").write_text("<urn:s> <urn:p> <urn:o> .\n")
    kb = KnowledgeBase(folder / "kb", Starter())
    load(kb, [folder / "one.nt"], starter=False)
    engine = Engine(kb, Settings(base_iri="https://example.org/"))
    yield engine
    engine.close()

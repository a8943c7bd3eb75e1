import pytest

from kb.knowledge_base import KnowledgeBase
from kb.load import load
from kb.sparql.engine import Engine
from lodcore.settings import Settings


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sparql")
    (folder / "one.nt").write_text("<urn:s> <urn:p> <urn:o> .\n")
    kb = KnowledgeBase(folder / "kb")
    load(kb, [folder / "one.nt"])
    engine = Engine(kb, Settings(base_iri="https://example.org/"))
    yield engine
    engine.close()

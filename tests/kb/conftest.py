import pytest

from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase


@pytest.fixture
def kb(tmp_path):
    return KnowledgeBase(tmp_path / "kb", Starter())


@pytest.fixture
def write(tmp_path):
    """Save text or bytes under a name, and return the path."""

    def save(name, data):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    return save

import os
from pathlib import Path

import pytest
from hypothesis import settings

from lodlink import RemoteError, Settings
from lodlink.lexicon_rdf.sentiment.targets.loading import TargetModels

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Keep every test away from the user's knowledge base and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LODLINK_")]:
            patch.delenv(name)
        patch.setenv("LODLINK_KB", str(tmp_path_factory.mktemp("default") / "kb"))
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The reference data beside the checkout, which is not ours to commit."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def deep_model():
    """The deep sentiment model, whose pretrained base is downloaded once."""
    try:
        return TargetModels(Settings()).get("deep")
    except RemoteError as error:
        pytest.skip(str(error))

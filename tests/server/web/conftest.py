"""A small knowledge base with awkward names, a hub, hostile text, and a private and a published document."""

import os
import shutil

import pytest

import lodlink
from lodlink.core.document import Document, Mention, Opinion
from lodlink.kb.kept import managing
from lodlink.kb.store.owner_token import make_token
from lodlink.ontology.vocab import DBO, DBR
from lodlink.server.app import create_app
from tests.server.web.sample import FACTS, HOSTILE, LEXICON, PAIR_COUNTS, PUBLIC_TEXT, SECRET_TEXT
from tests.serving import running_server


def _annotated(id, text, date, polarity, **entities):
    mentions = tuple(
        Mention(start, start + len(name), name, iri, 0.9, (DBO + "City",), opinion=Opinion(polarity))
        for name, iri in entities.items()
        for start in [text.index(name)]
    )
    return Document(text, id, "en", date, mentions=mentions, opinion=Opinion(polarity))


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    files = tmp_path_factory.mktemp("secret-folder")
    (files / "facts.ttl").write_text(FACTS, "utf-8")
    (files / "pairCounts").write_text(PAIR_COUNTS, "utf-8")
    (files / "merged.tsv").write_text(LEXICON, "utf-8")
    service = lodlink.Lodlink(tmp_path_factory.mktemp("web") / "kb")
    service.load(sorted(files.iterdir()), language="en", starter=False)
    lisbon = DBR + "Lisbon"
    service.keep(
        [
            _annotated("open/1", PUBLIC_TEXT, "2024-03-01", 0.5, Lisbon=lisbon),
            _annotated("open-2", "Lisbon is dull.", "2024-03-04T10:00:00Z", -0.25, Lisbon=lisbon),
            _annotated(HOSTILE, HOSTILE + " Acme", HOSTILE, 0, Acme="javascript:alert(1)"),
            _annotated("hush", SECRET_TEXT, "1999-01-01", -1, Lisbon=lisbon, Zanzibar=DBR + "Zanzibar"),
        ]
    )
    managing.publish(service.kb, ["open/1", "open-2", HOSTILE])
    return service.kb.folder


@pytest.fixture(scope="package")
def owner(folder):
    return {"Authorization": f"Bearer {make_token(folder)}"}


@pytest.fixture(scope="package")
def client(folder):
    return create_app(lodlink.Lodlink(folder)).test_client()


@pytest.fixture(scope="package")
def server(folder, owner):
    with running_server(folder, allowed_hosts="kb.example") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from tests.server.web.chromium import running_chromium  # Skips the test if Playwright is missing.

    with running_chromium() as running:
        yield running


@pytest.fixture
def copy(folder, owner, tmp_path):
    """A service over a copy that a test may change."""
    return lodlink.Lodlink(shutil.copytree(folder, tmp_path / "kb", copy_function=os.link))

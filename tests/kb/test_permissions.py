"""Other users of the machine cannot read a knowledge base."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat

from lodlink.kb.loading.load import load
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.copying import copy
from lodlink.kb.store.integrity import CHECKSUMS
from lodlink.kb.store.knowledge_base import KnowledgeBase
from tests.kb.stores import fact

SECRET = "QZ7XK2VJ9WPB4MHD8RTC"
NOBODY = 65534


@pytest.fixture
def kb(write):
    """In a folder that was there already, and that everyone may enter."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        made = KnowledgeBase(Path(name), Starter())
        load(made, [write("first.nt", fact("first", SECRET))], starter=False)
        yield made


def open_to_others(folder):
    generations = folder / "generations"
    return [path for path in (generations, *generations.rglob("*")) if path.stat().st_mode & 0o077]


def leave_as_the_first_release_did(kb):
    (kb.current().folder / CHECKSUMS).unlink()
    subprocess.run(["chmod", "-R", "go+rX", kb.folder], check=True)
    kb.close()


def add(kb):
    with kb.write() as draft:
        draft.store.load(fact("second"), RdfFormat.N_QUADS)


def test_every_write_and_copy_is_private(kb, tmp_path):
    assert not open_to_others(kb.folder)
    add(kb)
    copy(kb, tmp_path / "copy")
    assert not open_to_others(kb.folder) and not open_to_others(tmp_path / "copy")


def test_an_open_folder_of_the_first_release_is_closed_on_first_use(kb):
    leave_as_the_first_release_did(kb)
    kb.current()
    assert not open_to_others(kb.folder)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_finds_no_text(kb):
    def is_found():
        grep = ["grep", "-rqs", SECRET, kb.folder]
        return subprocess.run(grep, user=NOBODY, group=NOBODY, extra_groups=[]).returncode == 0

    assert not is_found()
    leave_as_the_first_release_did(kb)
    assert is_found()
    kb.current()
    assert not is_found()


def test_an_owner_can_open_the_folder_to_a_group(kb):
    subprocess.run(["chmod", "-R", "g+rX", kb.folder], check=True)
    add(kb)
    assert {path.stat().st_mode & 0o777 for path in kb.current().folder.rglob("*")} == {0o750, 0o640}

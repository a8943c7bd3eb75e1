"""lodlink runs where it can write to nothing but a temporary folder."""

import os
import shutil
import subprocess
import sys
import time

import pytest
import requests

from lodlink import Lodlink
from lodlink.core.errors import StorageError
from lodlink.core.folders import cache_folder
from tests.serving import START_LIMIT_S, free_port

OWN = '<http://example.org/zorvan> <http://www.w3.org/2000/01/rdf-schema#label> "Zorvan Widgets" .\n'


@pytest.fixture
def confined(tmp_path):
    """The start of a command that sees the whole machine read-only, but for an empty temporary folder."""
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    home.mkdir()
    scratch.mkdir()
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", scratch, scratch]
    variables = ["--setenv", "HOME", home, "--setenv", "TMPDIR", scratch, "--unsetenv", "XDG_CACHE_HOME"]
    command = ["bwrap", "--die-with-parent", *mounts, *variables]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap may not run here")
    return [*command, sys.executable, "-m", "lodlink"]


def test_annotate_and_serve_run_with_a_read_only_home_and_knowledge_base(confined, tmp_path):
    (tmp_path / "own.nt").write_text(OWN)
    Lodlink(tmp_path / "kb").load(tmp_path / "own.nt")
    kb, text = ["--kb", tmp_path / "kb"], "Zorvan Widgets is wonderful."

    annotated = subprocess.run([*confined, "annotate", *kb, "--text", text], capture_output=True, text=True)
    assert "example.org/zorvan" in annotated.stdout, annotated.stderr

    kept = subprocess.run([*confined, "annotate", *kb, "--text", text, "--keep"], capture_output=True)
    assert kept.returncode == 1 and b"Read-only" in kept.stderr and b"Traceback" not in kept.stderr

    port = free_port()
    with subprocess.Popen([*confined, "serve", *kb, "--port", str(port)]) as server:
        try:
            assert "example.org/zorvan" in when_ready(server, port, "/annotate", text=text)
            assert "Zorvan" in when_ready(
                server, port, "/sparql", query="DESCRIBE <http://example.org/zorvan>"
            )
        finally:
            server.kill()


def when_ready(server, port, path, **parameters):
    deadline = time.monotonic() + START_LIMIT_S
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return requests.get(f"http://127.0.0.1:{port}{path}", parameters, timeout=60).text
        except requests.ConnectionError:
            time.sleep(0.1)
    pytest.fail("The server did not start")


def test_a_cache_that_others_could_write_to_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    folder = cache_folder()
    assert folder == tmp_path / f"lodlink-cache-{os.geteuid()}"
    folder.chmod(0o777)
    with pytest.raises(StorageError, match="XDG_CACHE_HOME"):
        cache_folder()

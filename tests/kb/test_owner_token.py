import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from lodlink.kb.store.owner_token import ensure_token, read_token
from tests.serving import LODLINK


def test_first_uses_at_the_same_time_get_one_token(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        tokens = set(threads.map(ensure_token, [tmp_path / "kb"] * 8))
    assert tokens == {read_token(tmp_path / "kb")}


def test_the_token_and_a_folder_made_for_it_are_private(tmp_path):
    folder = tmp_path / "kb"
    ensure_token(folder)
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "token")] == [0o700, 0o600]


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_read_only_folder_gives_its_token_or_says_why_none_can_be_made(tmp_path):
    def token(*options):
        read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tmp_path, tmp_path]
        command = [*read_only, *LODLINK, "token", "--kb", tmp_path, *options]
        return subprocess.run(command, capture_output=True, text=True)

    missing = token()
    made = ensure_token(tmp_path)
    for refused in (missing, token("--renew")):
        assert refused.returncode == 1
        assert f"A token cannot be written to {tmp_path}: Read-only file system" in refused.stderr
    assert token().stdout == made + "\n"

import bz2
import gzip
import lzma

import pytest

from lodlink.core.errors import InputError
from lodlink.core.files import open_binary, open_text, replacing, zstd

COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress]
TEXT = "".join(f"line {number} é\r\n" for number in range(2000))


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS])
def test_the_bytes_decide_the_compression(tmp_path, compress):
    path = tmp_path / "named-wrongly.gz"
    path.write_bytes(compress(TEXT.encode("utf-8-sig")))
    with open_text(path) as file:
        assert file.read() == TEXT


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_truncated_archive_is_refused_by_name(tmp_path, compress):
    path = tmp_path / "cut"
    path.write_bytes(compress(TEXT.encode())[:-20])
    with pytest.raises(InputError, match="cut is truncated"), open_binary(path) as file:
        file.read()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"file": "old"}


@pytest.mark.parametrize(("private", "mode"), [(False, 0o640), (True, 0o600)])
def test_a_replaced_file_keeps_its_link_and_gains_no_readers(tmp_path, private, mode):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch()
    path.chmod(0o640)
    link.symlink_to(path)
    with replacing(link, private=private) as draft:
        draft.write_text("new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", mode)

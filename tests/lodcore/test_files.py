import bz2
import gzip
import lzma

import pytest

from lodcore.errors import InputError
from lodcore.files import open_binary, open_text, zstd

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

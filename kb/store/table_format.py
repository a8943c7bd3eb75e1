"""Turn a RocksDB table of format 7, which rocksdict cannot read, into one of format 6.

The two differ only in how a table's properties name its compression, so none of its data is touched.
Oxigraph writes format 7 for its strings alone. This file can go once rocksdict reads it.
"""

import os
import re
import shutil
import struct
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64_intdigest

# A fixed start, the checksum, its salt, the size of the list of blocks, the format, a fixed end.
_FOOTER = struct.Struct("<5s4s4sI24xI8s")
_FOOTER_START = b"\x04\x3e\x00\x7a\x00"
_BLOCK_TRAILER_BYTES = 5
_PROPERTIES_HANDLE = re.compile(rb"rocksdb\.properties([\x80-\xff]*[\0-\x7f])([\x80-\xff]*[\0-\x7f])")
# The properties `compression` and `compression_options`. Each is three lengths, its key's end and its value.
_COMPRESSION = re.compile(
    rb"\x0c\x07.ression(?:;;|BuiltinV2;(?:04)?;)\x13\x08([\x80-\xff][\0-\x7f])_options", re.S
)
_LZ4 = b"\x0c\x07\x03ressionLZ4\x13\x08%b_options"


def convert(table: Path) -> None:
    """Convert a table if it has format 7. One that another generation shares is copied first."""
    with table.open("rb") as file:
        patches = _patches(file)
    if not patches:
        return
    if table.stat().st_nlink > 1:
        Path(shutil.copy(table, table.with_suffix(".copy"))).replace(table)
    with table.open("r+b") as file:
        for offset, data in patches.items():
            file.seek(offset)
            file.write(data)


def _patches(file: BinaryIO) -> dict[int, bytes]:
    """Return the new properties and footer by their offsets, or nothing for any other kind of table."""
    footer_offset = os.fstat(file.fileno()).st_size - _FOOTER.size
    footer = os.pread(file.fileno(), _FOOTER.size, footer_offset)
    start, checksum, salt, list_size, version, end = _FOOTER.unpack(footer)
    if (start, version) != (_FOOTER_START, 7):
        return {}
    block_list = os.pread(file.fileno(), list_size, footer_offset - _BLOCK_TRAILER_BYTES - list_size)
    if not (handle := _PROPERTIES_HANDLE.search(block_list)):
        raise OSError(f"The table {file.name} lists no properties")
    offset, size = map(_varint, handle.groups())
    stored = os.pread(file.fileno(), size + _BLOCK_TRAILER_BYTES, offset)
    old, old_checksum = stored[:-4], stored[-4:]
    if not (new := _naming_lz4(old)):
        raise OSError(f"The table {file.name} names an unknown compression")
    unsigned = [_FOOTER.pack(start, bytes(4), salt, list_size, each, end) for each in (7, 6)]
    return {
        offset: new + _updated(old_checksum, old, new),
        footer_offset: _FOOTER.pack(start, _updated(checksum, *unsigned), salt, list_size, 6, end),
    }


def _naming_lz4(properties: bytes) -> bytes | None:
    """Name the compression as format 6 does. The note on its options, which nothing reads, keeps the size."""
    if not (found := _COMPRESSION.search(properties)):
        return None
    end = found.end() + _varint(found[1])
    length = end - found.start() - len(_LZ4 % bytes(2))
    entries = _LZ4 % bytes([length & 0x7F | 0x80, length >> 7]) + b" " * length
    return properties[: found.start()] + entries + properties[end:]


def _updated(checksum: bytes, old: bytes, new: bytes) -> bytes:
    """Move a checksum by the change of its data, so that one that was wrong stays wrong."""
    before, after = (xxh3_64_intdigest(data[:-1]) ^ data[-1] * 0x6B9083D9 for data in (old, new))
    return ((int.from_bytes(checksum, "little") - before + after) % 2**32).to_bytes(4, "little")


def _varint(data: bytes) -> int:
    return sum((byte & 0x7F) << 7 * position for position, byte in enumerate(data))

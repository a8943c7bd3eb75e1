"""Who is at the other end of a connection, as far as the operating system can tell."""

import socket
import struct
import sys
from contextlib import suppress
from ipaddress import ip_address

from werkzeug import Request

# See sock_diag(7). /proc/net/tcp says the same, but takes milliseconds to read.
_NETLINK_SOCK_DIAG = 4
_SOCK_DIAG_BY_FAMILY = 20
_NLM_F_REQUEST = 1
_TCP_ESTABLISHED = 1
_ALL = 0xFFFFFFFF
# Each is a netlink header, followed by an inet_diag_req_v2 or an inet_diag_msg. Unused fields are padding.
_QUESTION = struct.Struct("=IHH8x BB2xI 4s16s16s4xII")
_ANSWER = struct.Struct("=4xH10x xB2x 48x 12xI")


def peer_of(request: Request) -> str:
    """Return the caller's address and, for a loopback connection on Linux, the user who opened it."""
    address = request.remote_addr or ""
    if sys.platform == "linux" and (port := request.environ.get("REMOTE_PORT")) and request.server:
        with suppress(OSError, ValueError, struct.error):
            if ip_address(address).is_loopback:
                return f"{address} user {_user_of((address, int(port)), request.server)}"
    return address


def _user_of(client: tuple[str, int], server: tuple[str, int | None]) -> int | None:
    """Ask the kernel whose socket is connected from one address and port to another."""
    source, target = ip_address(client[0]), ip_address(server[0].strip("[]"))
    question = _QUESTION.pack(
        *(_QUESTION.size, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST),
        *(socket.AF_INET if source.version == 4 else socket.AF_INET6, socket.IPPROTO_TCP, _ALL),
        struct.pack("!HH", client[1], server[1]),
        source.packed,
        (source if target.is_unspecified else target).packed,
        *(_ALL, _ALL),
    )
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(question)
        kind, state, user = _ANSWER.unpack_from(kernel.recv(4096))
    return user if (kind, state) == (_SOCK_DIAG_BY_FAMILY, _TCP_ESTABLISHED) else None

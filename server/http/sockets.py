"""What the kernel is asked to do about connections, where granian has no option."""

import os
import resource
import socket
import sys
from contextlib import suppress
from pathlib import Path

_MOST_OPEN_FILES = 1 << 16
_MOST_UNSENT_BYTES = 1 << 17


def allow_many_connections() -> None:
    """Raise the limit on open files. At the usual 1,024, idle connections could use it up."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_OPEN_FILES)
    if 0 <= soft < wanted:
        # macOS has a further limit, which it does not report here.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def limit_unread_replies(port: int, stall_limit_s: float) -> None:
    """Have Linux buffer little for a client that does not read, and close its connection in the end.

    The options are set on this process's sockets at the port. Later connections inherit the listener's.
    """
    if sys.platform != "linux":
        return
    for entry in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if not entry.is_socket():
                continue
            with socket.socket(fileno=os.dup(int(entry.name))) as opened:
                if opened.family in (socket.AF_INET, socket.AF_INET6) and opened.getsockname()[1] == port:
                    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(stall_limit_s * 1000))
                    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _MOST_UNSENT_BYTES)

"""Download one page that a stranger linked to: public addresses only, and bounded in time, size and hops."""

import contextlib
import http.client
import ipaddress
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from lodlink.core.errors import InputError, RefusedError, RemoteError
from lodlink.core.settings import Settings

_REDIRECTS = (301, 302, 303, 307, 308)
_PORTS = {"http": 80, "https": 443}
_HEADERS = {"User-Agent": "lodlink", "Accept": "text/html, text/plain;q=0.9, */*;q=0.1"}
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")


class Page(NamedTuple):
    content: bytes
    media_type: str
    charset: str | None
    is_whole: bool


def is_public(address: str) -> bool:
    """Tell whether an IP address is on the open internet, and no tunnel to a private one."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address) and (ip not in _GLOBAL_UNICAST or ip.sixtofour or ip.teredo):
        return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def download(url: str, settings: Settings, is_allowed: Callable[[str], bool] = is_public) -> Page:
    """Return at most `max_page_bytes` of a page, following redirects."""
    deadline = time.monotonic() + settings.fetch_time_limit_s
    address = url
    try:
        for _ in range(settings.max_redirects + 1):
            with _reply(address, deadline, is_allowed) as reply:
                if reply.status in _REDIRECTS and reply.headers["Location"]:
                    address = urljoin(address, reply.headers["Location"])
                    continue
                if reply.status != 200:
                    raise RemoteError(f"{url} answered with status {reply.status}")
                content = reply.read(settings.max_page_bytes + 1)
                _seconds_left(deadline)
                is_whole = len(content) <= settings.max_page_bytes
                kind = reply.headers.get_content_type(), reply.headers.get_content_charset()
                return Page(content[: settings.max_page_bytes], *kind, is_whole)
    except (OSError, http.client.HTTPException) as error:
        cause = f"too slow ({settings.cite('fetch_time_limit_s')})" if time.monotonic() >= deadline else error
        raise RemoteError(f"{url} could not be fetched: {cause}") from None
    except ValueError:
        raise InputError(f"{address!r} is not a valid web address") from None
    raise RemoteError(f"{url} redirects too often ({settings.cite('max_redirects')})")


def _seconds_left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


@contextlib.contextmanager
def _reply(
    url: str, deadline: float, is_allowed: Callable[[str], bool]
) -> Iterator[http.client.HTTPResponse]:
    parts = urlsplit(url)
    if parts.scheme not in _PORTS or not parts.hostname:
        raise RefusedError(f"Only http and https addresses are fetched, not {url!r}")
    host, port = parts.hostname, parts.port or _PORTS[parts.scheme]
    target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), "%/?:@!$&'()*+,;=")
    with contextlib.ExitStack() as stack:
        plain = stack.enter_context(_connect(host, port, deadline, is_allowed))
        # A socket's own time-out starts anew with each byte, so a timer cuts the connection at the deadline.
        timer = threading.Timer(_seconds_left(deadline), _cut, [stack.enter_context(plain.dup())])
        timer.start()
        stack.callback(timer.cancel)
        connection = stack.enter_context(contextlib.closing(http.client.HTTPConnection(host, port)))
        connection.default_port = _PORTS[parts.scheme]
        connection.sock = (
            _tls().wrap_socket(plain, server_hostname=host) if parts.scheme == "https" else plain
        )
        connection.request("GET", target, headers=_HEADERS)
        yield stack.enter_context(connection.getresponse())


def _connect(host: str, port: int, deadline: float, is_allowed: Callable[[str], bool]) -> socket.socket:
    """Connect to the very address that was checked, so that a second look-up cannot swap it."""
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_allowed, addresses)):
        raise RefusedError(f"{host} is a private address, which is never fetched")
    for address in addresses[:-1]:
        with contextlib.suppress(OSError):
            connected = socket.create_connection((address, port), _seconds_left(deadline) / 2)
            connected.settimeout(None)
            return connected
    return socket.create_connection((addresses[-1], port), _seconds_left(deadline))


def _cut(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()

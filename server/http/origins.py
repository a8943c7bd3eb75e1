"""Which web pages may read the server, and under which host names it answers.

A browser on this machine can reach a loopback server on behalf of any page that it shows. Such a page gives
itself away by `Origin` or `Sec-Fetch-Site`, or by `Host` if it has pointed its own name at 127.0.0.1.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple, TypeVar
from wsgiref.types import WSGIEnvironment

from lodlink.core.errors import InputError, RefusedError
from lodlink.core.settings import Settings, variable_of
from lodlink.kb.sparql.engine import configured_iri_map
from lodlink.server.http.address import BAD_HOST

_ANY = "*"
_HOST = re.compile(r"([a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]{2,45}\])(?::([0-9]{1,5}))?")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{0,31}")
_DEFAULT_PORTS = {"http": 80, "https": 443}

_Entry = TypeVar("_Entry")


class Host(NamedTuple):
    name: str
    port: int | None
    is_loopback: bool


class Origin(NamedTuple):
    scheme: str
    host: Host


class OriginPolicy:
    """The pages and host names that the settings allow, for a server on loopback or on the network."""

    def __init__(self, settings: Settings, *, is_on_loopback: bool) -> None:
        origins = _listed(
            settings, "allowed_origins", _listed_origin, "origins such as https://app.example.org:8443"
        )
        hosts = _listed(settings, "allowed_hosts", _host_of, "host names such as kb.example.org")
        public = _origin_of_address(configured_iri_map(settings).base)
        # A base IRI on another host says that a proxy publishes the server to everyone.
        is_published = not is_on_loopback or (public is not None and not public.host.is_loopback)

        self.admits_any_page = None in origins or (is_published and not origins)
        self._admits_any_host = None in hosts or not (is_on_loopback or hosts)
        self._origins = {origin for origin in origins if origin}
        self._host_names = {host.name for host in hosts if host}
        if public and settings.base_iri:
            self._origins.add(public)
            self._host_names.add(public.host.name)

    def check(self, environ: WSGIEnvironment) -> None:
        """Raise an error unless the request may be answered."""
        if not self._admits_any_host and "HTTP_HOST" in environ:
            self._check_host(_host_of(environ["HTTP_HOST"]))
        if self.admits_any_page:
            return
        if "HTTP_ORIGIN" in environ:
            self._check_page(_origin_of(environ["HTTP_ORIGIN"]), environ)
        elif _is_embedded_elsewhere(environ):
            self._check_page(_origin_of_address(environ.get("HTTP_REFERER", "")), environ)

    def _check_host(self, host: Host | None) -> None:
        if host is None:
            raise InputError(BAD_HOST)
        if not (host.is_loopback or host.name in self._host_names):
            raise RefusedError(
                f"This server does not answer under the name {host.name}. "
                f"If that name is yours, add it to {variable_of('allowed_hosts')}."
            )

    def _check_page(self, page: Origin | None, environ: WSGIEnvironment) -> None:
        if page and (page.host.is_loopback or page in self._origins or _is_own(page, environ)):
            return
        raise RefusedError(
            "Pages of other sites may not read this server. "
            f"To allow one, add its origin to {variable_of('allowed_origins')}."
        )


def _is_own(page: Origin, environ: WSGIEnvironment) -> bool:
    return page == _origin_of(f"{page.scheme}://{environ.get('HTTP_HOST', '')}")


def _is_embedded_elsewhere(environ: WSGIEnvironment) -> bool:
    """Say whether another origin's page wants the reply as a script, frame or the like, and not as a link."""
    site = environ.get("HTTP_SEC_FETCH_SITE")
    if site not in ("cross-site", "same-site"):
        return False
    # Only loopback pages are of one site with a loopback host, so these need not name themselves.
    if site == "same-site" and (host := _host_of(environ.get("HTTP_HOST", ""))) and host.is_loopback:
        return False
    return environ.get("HTTP_SEC_FETCH_DEST") != "document"


def _listed(
    settings: Settings, name: str, parse: Callable[[str], _Entry | None], wanted: str
) -> list[_Entry | None]:
    """Return the entries of a setting, with None for `*`."""
    texts = filter(None, (text.strip() for text in getattr(settings, name).split(",")))
    entries = {text: parse(text) for text in texts}
    for text, entry in entries.items():
        if entry is None and text != _ANY:
            raise InputError(
                f"{variable_of(name)} takes {wanted}, separated by commas, or * for all. {text!r} is not one."
            )
    return list(entries.values())


def _listed_origin(text: str) -> Origin | None:
    return _origin_of(text.removesuffix("/"))


def _origin_of_address(address: str) -> Origin | None:
    return _origin_of("/".join(address.split("/", 3)[:3]))


@lru_cache(maxsize=64)
def _origin_of(text: str) -> Origin | None:
    """Parse `scheme://host:port`. `null`, which any page can send from a sandbox, is no origin."""
    scheme, _, authority = text.lower().partition("://")
    if not (_SCHEME.fullmatch(scheme) and (host := _host_of(authority))):
        return None
    return Origin(scheme, host._replace(port=host.port or _DEFAULT_PORTS.get(scheme)))


@lru_cache(maxsize=64)
def _host_of(text: str) -> Host | None:
    if not (match := _HOST.fullmatch(text.lower())):
        return None
    name = match[1].removesuffix(".")
    return Host(name, int(match[2]) if match[2] else None, _is_loopback(name))


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name.strip("[]")).is_loopback
    except ValueError:
        # RFC 6761 reserves these names, and browsers resolve them without asking DNS.
        return name == "localhost" or name.endswith(".localhost")

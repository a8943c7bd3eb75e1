"""Whether a caller is the owner. Only a secret proves it, as a proxy makes every caller's address local."""

import hmac
from pathlib import Path

from werkzeug import Request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from lodlink.kb.store.owner_token import read_token
from lodlink.server.auth import sessions

BASIC_USER = "owner"
OWNER_KEY = "lodlink.owner"
"""The WSGI key that holds the answer of `is_owner`. If it is set, the reply depends on the caller."""


def is_owner(request: Request, folder: Path) -> bool:
    """Say whether the caller may read private documents."""
    if OWNER_KEY not in request.environ:
        request.environ[OWNER_KEY] = has_token(request, folder) or has_session(request, folder)
    return request.environ[OWNER_KEY]


def require_owner(request: Request, folder: Path) -> None:
    """Raise a 401 unless the caller has the token."""
    if not (is_owner(request, folder) and has_token(request, folder)):
        raise unauthorized(
            "This needs the owner's token: send `Authorization: Bearer TOKEN`. `lodlink token` prints it."
        )


def unauthorized(message: str) -> Unauthorized:
    """Return a 401. It never asks for Basic, which a browser would remember and send for any site."""
    return Unauthorized(message, www_authenticate=WWWAuthenticate("Bearer", {"realm": "lodlink"}))


def is_token(candidate: str, folder: Path) -> bool:
    """Say whether a string is the token of a knowledge base."""
    token = read_token(folder)
    return token is not None and hmac.compare_digest(candidate.encode(errors="replace"), token.encode())


def has_token(request: Request, folder: Path) -> bool:
    """Say whether a request carries the token. A wrong one is an error, not a quietly smaller answer."""
    if "HTTP_AUTHORIZATION" not in request.environ or (credentials := request.authorization) is None:
        return False
    if credentials.type == "bearer":
        is_ours, candidate = True, credentials.token
    elif credentials.type == "basic" and not is_from_another_site(request):
        # Credentials with another user name are meant for a proxy.
        is_ours, candidate = credentials.username == BASIC_USER, credentials.password
    else:
        return False
    if is_token(candidate or "", folder):
        return True
    if is_ours:
        raise unauthorized("The token is wrong. `lodlink token` prints the right one.")
    return False


def has_session(request: Request, folder: Path) -> bool:
    """Say whether a request comes from one of our own pages in the owner's signed-in browser."""
    has_cookie = "HTTP_COOKIE" in request.environ
    return has_cookie and not is_from_another_site(request) and sessions.is_active(request, folder)


def is_from_another_site(request: Request) -> bool:
    """Say whether a browser sent a request for a page of another origin, even another port's."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Browsers send that header only to HTTPS and loopback addresses.
    source = request.origin or request.referrer
    return source is not None and not f"{source}/".startswith(request.host_url)

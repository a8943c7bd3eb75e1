"""The sessions of signed-in browsers: one small file each, which every server process can see and remove.

The files are in the user's cache folder. So a read-only knowledge base can have sessions, and a restored
copy of one brings no ended session back.
"""

import hmac
import secrets
import time
from contextlib import suppress
from pathlib import Path

from werkzeug import Request

from lodlink.core.errors import StorageError
from lodlink.core.folders import PRIVATE_FOLDER, cache_folder
from lodlink.kb.store.owner_token import read_token
from lodlink.server.auth.peer import peer_of

LIFETIME_S = 7 * 24 * 3600


def cookie_name(request: Request) -> str:
    """Return the name of the session cookie. Cookies ignore ports, so it tells servers on one host apart."""
    return f"lodlink-{request.environ.get('SERVER_PORT', '')}"


def start(request: Request, token: str) -> str:
    """Record a new session, and return the value of its cookie."""
    cookie = secrets.token_urlsafe(24)
    try:
        _folder().mkdir(PRIVATE_FOLDER, exist_ok=True)
        for path in _folder().iterdir():
            if not _is_recent(path):
                path.unlink(missing_ok=True)
        file = _file_of(cookie, token)
        file.touch(0o600)
        file.write_text(_client_of(request))
    except OSError as error:
        raise StorageError(
            f"The server cannot record a sign-in in its cache folder: {error.strerror}. "
            "Start it with XDG_CACHE_HOME set to a folder that it may write."
        ) from None
    return cookie


def is_active(request: Request, kb_folder: Path) -> bool:
    """Say whether a request has the cookie of a session that has not ended."""
    with suppress(OSError, StorageError):
        files = filter(_is_recent, _files_named_by(request, kb_folder))
        return any(path.read_text() == _client_of(request) for path in files)
    return False


def end(request: Request, kb_folder: Path) -> None:
    """End the session of a request, if it has one."""
    for path in _files_named_by(request, kb_folder):
        path.unlink(missing_ok=True)


def _client_of(request: Request) -> str:
    """Return the machine and user to which a session is tied.

    A browser shows its cookie to every port of the host, where someone else's server must gain nothing by it.
    Over HTTPS the peer is a proxy, whose address may change and says nothing of the browser.
    """
    return "" if request.is_secure else peer_of(request)


def _files_named_by(request: Request, kb_folder: Path) -> list[Path]:
    cookies = request.cookies.getlist(cookie_name(request))
    token = read_token(kb_folder) if cookies else None
    return [_file_of(cookie, token) for cookie in cookies] if token else []


def _file_of(cookie: str, token: str) -> Path:
    """The name gives no cookie away, and depends on the token, so that a new token ends every session."""
    return _folder() / hmac.new(token.encode(), cookie.encode(), "sha256").hexdigest()


def _is_recent(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime < LIFETIME_S
    except FileNotFoundError:
        return False


def _folder() -> Path:
    return cache_folder() / "sessions"

"""The secret by which a server knows the owner of a knowledge base."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lodlink.core.errors import StorageError
from lodlink.core.files import replacing
from lodlink.core.folders import PRIVATE_FOLDER
from lodlink.kb.store.locks import locked

_FILE = "token"


def read_token(folder: Path) -> str | None:
    """Return the token of a knowledge base folder, or None if none has been made."""
    try:
        return (folder / _FILE).read_text().strip() or None
    except FileNotFoundError:
        return None
    except OSError as error:
        # Any caller of the server may see this message, so it leaves the path out.
        raise StorageError(
            f"The knowledge base's token cannot be read: {error.strerror}. "
            "Run lodlink as the user who owns the knowledge base folder."
        ) from None


def make_token(folder: Path) -> str:
    """Make a new token. The earlier one, and every browser session made with it, stops working."""
    with _writing(folder):
        return _write_token(folder)


def ensure_token(folder: Path) -> str:
    """Return the token, making it if there is none. Callers that come at once all get the same."""
    if token := read_token(folder):
        return token
    with _writing(folder):
        return read_token(folder) or _write_token(folder)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with locked(folder, "Waiting for another process to make the token"):
            yield
    except OSError as error:
        raise StorageError(
            f"A token cannot be written to {folder}: {error.strerror}. "
            "Run `lodlink token` once while that folder is writable, or choose another with --kb."
        ) from None


def _write_token(folder: Path) -> str:
    token = secrets.token_hex(24)
    with replacing(folder / _FILE, private=True) as draft:
        draft.write_text(token + "\n")
    return token

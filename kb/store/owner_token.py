"""The secret by which a server knows the owner of a knowledge base."""

import secrets
from pathlib import Path

from lodlink.core.files import replacing
from lodlink.kb.store.locks import locked

_FILE = "token"


def read_token(folder: Path) -> str | None:
    """Return the token of a knowledge base folder, or None if none has been made."""
    try:
        return (folder / _FILE).read_text().strip() or None
    except FileNotFoundError:
        return None


def make_token(folder: Path) -> str:
    """Make a new token, which ends the validity of any earlier one."""
    token = secrets.token_hex(24)
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / _FILE, private=True) as draft:
        draft.write_text(token + "\n")
    return token


def ensure_token(folder: Path) -> str:
    """Return the token, making it if there is none. Callers that come at once all get the same."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "Waiting for another process to make the token"):
        return read_token(folder) or make_token(folder)

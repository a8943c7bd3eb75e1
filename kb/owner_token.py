"""The secret by which a server knows the owner of a knowledge base."""

import secrets
import tempfile
from pathlib import Path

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
    # A temporary file is readable by its user alone.
    with tempfile.NamedTemporaryFile("w", dir=folder, prefix=_FILE, delete=False) as file:
        file.write(token + "\n")
    Path(file.name).replace(folder / _FILE)
    return token

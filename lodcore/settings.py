"""The one table of settings. Each is read from the environment as `LODLINK_<NAME>`."""

import os
from dataclasses import dataclass, field, fields
from typing import Any, Self

from lodcore.errors import InputError

MIB = 1 << 20


def _setting(default: Any, description: str) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True)
class Settings:
    """Limits and addresses, with their units in their names."""

    base_iri: str = _setting("", "Public address under which minted IRIs appear; empty for the server's own")
    max_text_chars: int = _setting(2_000_000, "Longest text of one document")
    max_body_bytes: int = _setting(32 * MIB, "Largest request body")
    query_time_limit_s: float = _setting(30.0, "Longest run of a SPARQL query or update")
    query_memory_limit_bytes: int = _setting(2048 * MIB, "Most memory for one query")
    max_result_bytes: int = _setting(128 * MIB, "Largest query result")
    fetch_time_limit_s: float = _setting(5.0, "Longest wait for a linked page")
    max_page_bytes: int = _setting(2 * MIB, "Most that is read of a linked page")
    max_redirects: int = _setting(5, "Most redirects followed to a linked page")

    @classmethod
    def from_environment(cls) -> Self:
        """Return the defaults, overridden by the environment."""
        values = {}
        for setting in fields(cls):
            variable = f"LODLINK_{setting.name.upper()}"
            if variable not in os.environ:
                continue
            try:
                values[setting.name] = type(setting.default)(os.environ[variable])
            except ValueError:
                raise InputError(f"{variable} must be a number, not {os.environ[variable]!r}") from None
        return cls(**values)

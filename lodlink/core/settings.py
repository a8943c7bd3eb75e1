"""The one table of settings. Each is read from the environment as `LODLINK_<NAME>`."""

import math
import os
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args

from lodlink.core.errors import InputError

SentimentModelName = Literal["fast", "deep"]
SENTIMENT_MODELS: tuple[SentimentModelName, ...] = get_args(SentimentModelName)
MIB = 1 << 20
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def _setting(default: Any, description: str) -> Any:
    return field(default=default, metadata={"description": description})


def variable_of(name: str) -> str:
    """Return the environment variable of a setting."""
    return f"LODLINK_{name.upper()}"


def checked_sentiment_model(name: str, called: str = "sentiment_model") -> SentimentModelName:
    """Return the size of sentiment model that a name stands for."""
    if name not in SENTIMENT_MODELS:
        raise InputError(f"{called} must be {' or '.join(SENTIMENT_MODELS)}, not {str(name)[:40]!r}")
    return name


@dataclass(frozen=True)
class Settings:
    """Limits and addresses, with their units in their names."""

    base_iri: str = _setting("", "Public address under which minted IRIs appear; empty for the server's own")
    model: str = _setting("", "A model that `lodlink train` wrote; empty for the shipped one")
    allowed_origins: str = _setting("", "Other web pages that may read the server, separated by commas")
    allowed_hosts: str = _setting("", "Other names under which the server answers, separated by commas")
    max_text_chars: int = _setting(2_000_000, "Longest text of one document")
    max_body_bytes: int = _setting(32 * MIB, "Largest request body")
    stall_limit_s: float = _setting(
        30.0, "Longest wait for a client that is idle, or stops sending or reading"
    )
    work_memory_bytes: int = _setting(1024 * MIB, "Memory for the requests in progress in one server process")
    max_waiting_requests: int = _setting(64, "Most requests of like size that wait for that memory")
    request_wait_limit_s: float = _setting(90.0, "Longest wait for that memory")
    max_query_bytes: int = _setting(MIB, "Largest request to /sparql without the token")
    query_time_limit_s: float = _setting(30.0, "Longest run of a SPARQL query or update")
    query_memory_limit_bytes: int = _setting(2048 * MIB, "Most memory for one query")
    max_result_bytes: int = _setting(128 * MIB, "Largest query result")
    query_workers: int = _setting(4, "Most queries that one server process runs at once")
    max_waiting_queries: int = _setting(32, "Most queries that wait for a worker in one server process")
    query_wait_limit_s: float = _setting(10.0, "Longest wait for a free query worker")
    fetch_pages: bool = _setting(False, "Let clients make the server download public pages")
    fetch_time_limit_s: float = _setting(5.0, "Longest wait for a linked page")
    max_page_bytes: int = _setting(2 * MIB, "Most that is read of a linked page")
    max_redirects: int = _setting(5, "Most redirects followed to a linked page")
    sentiment_model: str = _setting("fast", "The sentiment model to use: fast or deep")
    fast_model: str = _setting("", "A sentiment model that `lodlink train` wrote; empty for the shipped one")
    deep_base: str = _setting(
        "FacebookAI/xlm-roberta-base", "The deep model's pretrained base: its name on the hub, or a folder"
    )

    def __post_init__(self) -> None:
        checked_sentiment_model(self.sentiment_model, variable_of("sentiment_model"))
        for setting in fields(self):
            value = getattr(self, setting.name)
            may_be_zero = setting.name in ("max_redirects", "max_waiting_queries", "max_waiting_requests")
            if not isinstance(value, str | bool) and not (
                0 < value < math.inf or (may_be_zero and value == 0)
            ):
                raise InputError(f"{variable_of(setting.name)} must be a positive number, not {value}")

    def cite(self, name: str) -> str:
        """Name a setting and its value, for the message of an error."""
        return f"{variable_of(name)} is {getattr(self, name)}"

    @classmethod
    def from_environment(cls) -> Self:
        """Return the defaults, overridden by the environment."""
        values = {
            setting.name: _parsed(variable, type(setting.default))
            for setting in fields(cls)
            if os.environ.get(variable := variable_of(setting.name))
        }
        return cls(**values)


def _parsed(variable: str, kind: type) -> Any:
    text = os.environ[variable].strip()
    try:
        return _TRUTH[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kind]
        raise InputError(f"{variable} must be {wanted}, not {text!r}") from None

"""Refusal of SERVICE and LOAD, with which Oxigraph would reach out to any address.

No pattern over the text is safe, since the parser even takes `SERVICESILENT`. So every such word is
misspelt in a copy. That is harmless in a name, string or IRI, but a keyword no longer parses.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from pyoxigraph import Store

from lodlink.core.errors import RefusedError
from lodlink.kb.sparql.tokens import tokenize

_BEFORE_TELLING_LETTER = re.compile(r"(ser(?=vice)|l(?=oad)).", re.IGNORECASE)


def may_reach_out(sparql: str) -> bool:
    """Say whether a request needs `check_offline`."""
    lowered = sparql.lower()
    return "service" in lowered or "load" in lowered


def check_offline(sparql: str, run: Callable[[Store, str], object]) -> None:
    """Raise RefusedError if a request would reach out, and SyntaxError if it is malformed."""
    try:
        # Only parsing matters: what fails in an empty store may work in the real one.
        with suppress(RuntimeError):
            run(Store(), _BEFORE_TELLING_LETTER.sub(r"\1z", sparql))
    except SyntaxError:
        if any(token.key.startswith(("SERVICE", "LOAD")) for token in tokenize(sparql)):
            raise RefusedError(
                "SERVICE and LOAD are refused, as they would contact other hosts. "
                "Bring the data in with `lodlink load` or `lodlink pull`."
            ) from None
        raise

"""Says how to install an optional part that is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from lodlink.core.errors import InputError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import inside the block into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the package {error.name}. Install the extra lodlink[{extra}]: "
            f'in a clone of lodlink, run `pip install ".[{extra}]"`'
        ) from None

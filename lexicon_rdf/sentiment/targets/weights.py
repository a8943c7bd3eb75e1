"""A trained model's file: plain arrays, of which nothing is executed."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from xxhash import xxh3_64_hexdigest

from lodlink.core.compiled import Array
from lodlink.core.errors import InputError
from lodlink.core.files import replacing
from lodlink.core.settings import SentimentModelName

_FORMAT = 1


def shipped(name: SentimentModelName) -> Path:
    """Return the file of a model that comes with lodlink."""
    return Path(__file__).with_name(f"{name}.npz")


def save_weights(path: Path, name: SentimentModelName, arrays: Mapping[str, Any]) -> None:
    """Write a model, replacing any file of that name only once it is whole."""
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, format=_FORMAT, size=name, **arrays)


def load_weights(path: Path, name: SentimentModelName) -> tuple[dict[str, Array], str]:
    """Return a model's arrays and its identifier."""
    try:
        data = path.read_bytes()
        arrays = dict(np.load(BytesIO(data)))
        is_known = arrays.pop("format") == _FORMAT and arrays.pop("size") == name
    except OSError as error:
        raise InputError(f"the sentiment model {path} cannot be read: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
        is_known = False
    if not is_known:
        raise InputError(f"{path} is damaged, or is not a {name} sentiment model that this release can read")
    return arrays, f"{name}-{xxh3_64_hexdigest(data)[:8]}"

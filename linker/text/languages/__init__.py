"""What the linker knows of each language, read from the TOML file of its code in this folder."""

import tomllib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lodlink.core.compiled import Array, cached_array
from lodlink.core.errors import InputError
from lodlink.core.hashing import new_table, put_all
from lodlink.core.language_tags import primary_language
from lodlink.core.tokens import LOWER, character_table, code_points, tokenize, tokenize_all
from lodlink.core.words import Dictionary, load_dictionary

DEFAULT_LANGUAGE = "en"
FUNCTION_WORD, LEGAL_FORM = 1, 2
_LONGEST_SUFFIX = 6


class Language(NamedTuple):
    """A language's data, as tables that compiled loops read."""

    key: np.uint64
    roles: Array
    """Word to `FUNCTION_WORD` or `LEGAL_FORM`."""
    tags: Array
    """Word to a number for its usual part of speech."""
    suffixes: Array
    """Stripped again and again from both names and text. A row holds a length and its letters."""
    endings: Array
    """Stripped once from a text's word, to find a name that has no label in this language."""
    joins_compounds: bool
    dictionary: Dictionary


@cache
def language_files() -> dict[str, dict[str, Any]]:
    """Return the content of every language's file, by code."""
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}


def language_code(tag: str) -> str:
    """Reduce a tag such as `de-AT` to its language."""
    code = primary_language(tag)
    if code is None:
        raise InputError(f"language must be a code such as en, de, bg or hi, not {tag[:40]!r}")
    return code


def language_key(code: str) -> np.uint64:
    """Return the hash that keeps one language's names apart from another's."""
    return np.uint64(xxh3_64_intdigest(code.encode()))


def suffix_table(code: str, field: str = "suffixes") -> Array:
    """Return a list of suffixes in the tokeniser's plain letters, the longest first."""
    suffixes = sorted(language_files().get(code, {}).get(field, "").split(), key=len, reverse=True)
    table = np.zeros((len(suffixes), 1 + _LONGEST_SUFFIX), np.int32)
    for row, suffix in zip(table, suffixes, strict=True):
        row[0] = len(suffix)
        row[1 : 1 + len(suffix)] = character_table()["first"][code_points(suffix)]
    return table


def word_table(words: Array, values: Array) -> Array:
    """Return a hash table from words' hashes to values."""
    table = new_table(len(words))
    put_all(table, np.ascontiguousarray(words), values.astype(np.int32))
    return table


@cache
def role_table(code: str) -> Array:
    """Return the table of a language's function words and legal forms."""
    data = language_files().get(code, {})
    legal, function = (tokenize(data.get(field, ""))["word"] for field in ("legal_forms", "function_words"))
    roles = np.repeat([LEGAL_FORM, FUNCTION_WORD], [len(legal), len(function)])
    return word_table(np.concatenate([legal, function]), roles)


def _tag_table(code: str) -> Array:
    """Return the parts of speech in the Brill lexicon of an installed package, if the language names one."""
    package, _, inner_path = language_files().get(code, {}).get("tag_lexicon", "").partition("/")
    spec = find_spec(package) if package else None
    if spec is None or spec.origin is None:
        return new_table(0)
    lexicon = Path(spec.origin).parent / inner_path
    return cached_array(f"tags-{code}-{version(package)}", lambda: _compile_tags(lexicon))


def _compile_tags(lexicon: Path) -> Array:
    """Read a Brill lexicon. Its capitalised words are names, and are left out."""
    lines = lexicon.read_text("utf-8").splitlines()
    entries = [entry for entry in map(str.split, lines) if len(entry) > 1 and entry[0].isalpha()]
    _, tokens, bounds = tokenize_all([entry[0] for entry in entries])
    words = tokens[bounds[:-1]]
    tags = np.array([xxh3_64_intdigest(entry[1].encode()) % 65521 for entry in entries])
    return word_table(words["word"][words["shape"] == LOWER], tags[words["shape"] == LOWER])


@cache
def load_language(code: str) -> Language:
    """Return a language's tables. One that has no file still has its labels and simplemma's words."""
    data = language_files().get(code, {})
    return Language(
        language_key(code),
        role_table(code),
        _tag_table(code),
        suffix_table(code),
        suffix_table(code, "endings"),
        data.get("joins_compounds", False),
        load_dictionary(code),
    )

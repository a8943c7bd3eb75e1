"""The version of compiled phrases, which can be had without importing the compiler."""

import unicodedata
from functools import cache
from importlib.metadata import version

from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.fingerprints import fingerprint_of, package_files

# What decides the phrases, besides the built-in lexicons and the code that makes those.
COMPILED_FROM = (
    "core/hashing.py",
    "core/tokens.py",
    "core/words.py",
    "lexicon_rdf/rdf/queries/*.rq",
    "lexicon_rdf/rdf/stored.py",
    "lexicon_rdf/sentiment/analyser.py",
    "lexicon_rdf/sentiment/cues/*.toml",
    "lexicon_rdf/sentiment/in_use.py",
    "lexicon_rdf/sentiment/phrases.py",
)


@cache
def phrases_version() -> str:
    """Return a name that changes with any code or data that goes into compiled phrases, but the store."""
    versions = builtin.fingerprint(), version("simplemma"), unicodedata.unidata_version
    return fingerprint_of(package_files(*COMPILED_FROM), *versions)

"""The lexicons that need no loading, merged from our own ratings and those in our dependencies."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from lodlink.core.errors import StorageError
from lodlink.lexicon_rdf.fingerprints import fingerprint_of, package_files
from lodlink.lexicon_rdf.rdf.iris import BUILTIN_NAME

if TYPE_CHECKING:
    from pyoxigraph import Triple

    from lodlink.lexicon_rdf.lexicon import Lexicon

# What decides the built-in lexicons and their RDF, besides the files of other packages.
BUILT_FROM = (
    "core/language_tags.py",
    "core/tables.py",
    "lexicon_rdf/builtin.py",
    "lexicon_rdf/density.py",
    "lexicon_rdf/lexicon.py",
    "lexicon_rdf/ratings/*.toml",
    "lexicon_rdf/rdf/iris.py",
    "lexicon_rdf/rdf/ontolex.py",
    "lexicon_rdf/rdf/publish.py",
    "lexicon_rdf/readers/*.py",
    "lexicon_rdf/sentimerge/*.py",
    "ontology/iri.py",
    "ontology/vocab.py",
)
_RATINGS = Path(__file__).parent / "ratings"
# By language and source: the package, the file in it, and its credit.
_FILES: dict[str, dict[str, tuple[str, str, str]]] = {
    "en": {
        "VADER": ("vaderSentiment", "vader_lexicon.txt", "VADER, by Hutto and Gilbert (MIT)"),
        "Pattern": ("textblob", "en/en-sentiment.xml", "Pattern, by De Smedt and Daelemans (PDDL)"),
    },
    "de": {
        "PolArt": (
            "textblob_de",
            "data/de-sentiment.xml",
            "PolArt, by Klenner, Clematide, Wiegand and Peters (Apache-2.0), converted by Killer",
        ),
    },
    "bg": {},
    "hi": {},
}
LANGUAGES = tuple(_FILES)


def _paths(language: str) -> dict[str, Path]:
    paths = {}
    for name, (package, file, _) in _FILES[language].items():
        # Importing these packages would import NLTK, which takes seconds.
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise StorageError(f"The built-in lexicon needs the package {package}: reinstall lodlink")
        paths[name] = Path(spec.origin).parent / file
    return paths


@cache
def builtin_lexicon(language: str) -> "Lexicon":
    """Return the built-in lexicon of one of `LANGUAGES`."""
    from lodlink.lexicon_rdf.lexicon import SourceLexicon, normal_form
    from lodlink.lexicon_rdf.readers.sources import read_source
    from lodlink.lexicon_rdf.sentimerge.merge import merge

    sources = [read_source(name, [path]) for name, path in _paths(language).items()]
    own = tomllib.loads((_RATINGS / f"{language}.toml").read_text("utf-8"))
    ambiguous = set(own.get("ambiguous", "").split())
    for source in sources:
        source.scores = {word: score for word, score in source.scores.items() if word[0] not in ambiguous}
    scores = {
        (normal_form(word), ""): float(score)
        for score, words in own["ratings"].items()
        for word in words.split()
    }
    sources.append(SourceLexicon("lodlink", scores))
    return merge(sources, language).lexicon


@cache
def fingerprint() -> str:
    """Return a name that changes with any code or data that goes into the built-in lexicons."""
    data = [path for language in LANGUAGES for path in _paths(language).values()]
    return fingerprint_of([*data, *package_files(*BUILT_FROM)])


def triples() -> Iterator["Triple"]:
    """Return the built-in lexicons as OntoLex, for the starter knowledge base."""
    from lodlink.lexicon_rdf.rdf.publish import store_triples

    for language, files in _FILES.items():
        credit = "; ".join([*(credit for *_, credit in files.values()), "lodlink's model-labelled words"])
        yield from store_triples(
            builtin_lexicon(language), BUILTIN_NAME, title=f"Built-in lexicon, from {credit}"
        )

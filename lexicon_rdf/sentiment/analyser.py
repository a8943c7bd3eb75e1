"""Sentiment of documents and mentions, from the lexicons in a knowledge base and the built-in ones.

Each generation holds the compiled phrases of its loaded lexicons: a file for each language, and a list of
their checksums. Whatever is missing, damaged or from another release is compiled again from the store.
"""

import json
import logging
import shutil
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from lodlink.core.document import Document
from lodlink.core.files import link_file
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.rdf.iris import language_of
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.version import phrases_version
from lodlink.ontology.iri import encode_segment

if TYPE_CHECKING:
    from pyoxigraph import Store

    from lodlink.core.compiled import Array
    from lodlink.kb.store.generation import Draft, Generation
    from lodlink.lexicon_rdf.sentiment.scorer import Scorer
    from lodlink.lexicon_rdf.sentiment.targets.passages import TargetModel

_CHECKSUMS = "checksums.json"
_MOST_CHOSEN_WORDS = 2000
"""A larger lexicon rates words wholesale. Letting all of those overrule a model costs five points of F1."""

_notices = logging.getLogger("lodlink")


def update_lexicons(draft: "Draft") -> None:
    """Compile the lexicons of each language in which one changed, and carry the rest over."""
    folder = _folder(draft.folder)
    # A file that is already there may be shared with the previous generation, and must not be written.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    checksums: dict[str, str] = {}
    is_complete = False
    if draft.previous and draft.touched is not None:
        before, changed = _folder(draft.previous.folder), set(filter(None, map(language_of, draft.touched)))
        listed = _read_checksums(before)
        for language, checksum in (listed or {}).items():
            if language not in changed and _checksum(_file(before, language)) == checksum:
                link_file(_file(before, language), _file(folder, language))
                checksums[language] = checksum
        is_complete = not changed and checksums == listed
    if not is_complete:
        import numpy as np

        for language in _loaded_languages(draft.readable_store) - checksums.keys():
            np.save(_file(folder, language), _compile(draft.readable_store, language))
            checksums[language] = _checksum(_file(folder, language))
    (folder / _CHECKSUMS).write_text(json.dumps(checksums, sort_keys=True))


class Sentiment:
    """Scores documents by the lexicons of one generation."""

    def __init__(self, generation: "Generation") -> None:
        self._generation = generation
        self._scorers: dict[str, Scorer] = {}
        self._folder = _folder(generation.folder)
        checksums = _read_checksums(self._folder)
        self._checksums = checksums or {}
        loaded = sorted(_loaded_languages(generation.store) if checksums is None else checksums)
        self._loaded = {language.partition("-")[0]: language for language in loaded} | {x: x for x in loaded}

    def score(
        self, document: Document, tokens: "Array", model: "TargetModel | None" = None, *, words: bool = False
    ) -> Document:
        """Set the opinions of a document and its mentions. `model` is used if it knows the language."""
        language = document.language or ""
        if scorer := self._scorers.get(language) or self.scorer(language):
            return scorer.score(document, tokens, words, model if scorer.language in LANGUAGES else None)
        _note_no_lexicon(language)
        return document

    def scorer(self, language: str) -> "Scorer | None":
        """Return the scorer of a language: from its loaded lexicons and the built-in one."""
        primary = language.lower().partition("-")[0]
        loaded = self._loaded.get(language.lower()) or self._loaded.get(primary)
        if not loaded and primary not in builtin.LANGUAGES:
            return None
        language = loaded or primary
        if language not in self._scorers:
            from lodlink.lexicon_rdf.sentiment.scorer import Scorer, builtin_scorer

            self._scorers[language] = (
                Scorer(self._phrases(loaded), loaded) if loaded else builtin_scorer(primary)
            )
        return self._scorers[language]

    def _phrases(self, language: str) -> "Array":
        import numpy as np

        file = _file(self._folder, language)
        if language in self._checksums:
            if _checksum(file) == self._checksums[language]:
                return np.asarray(np.load(file, mmap_mode="c"))
            _notices.warning("%s is damaged, so the lexicon is read from the store.", file)
        return _compile(self._generation.store, language)


@lru_cache(256)
def _note_no_lexicon(language: str) -> None:
    _notices.warning(
        "Texts in the language %r get no opinion, as no model or lexicon covers it. "
        "Add a lexicon with `lodlink load FILE --language CODE`.",
        language,
    )


def _folder(generation_folder: Path) -> Path:
    return generation_folder / f"sentiment-{phrases_version()}"


def _file(folder: Path, language: str) -> Path:
    return folder / f"{encode_segment(language)}.npy"


def _checksum(file: Path) -> str:
    """Return the checksum of a file's name and content. That of a missing file is empty."""
    return xxhash.xxh3_64_hexdigest(file.name.encode() + file.read_bytes()) if file.is_file() else ""


def _read_checksums(folder: Path) -> dict[str, str] | None:
    """Return the checksum of each language's file, or None if the list is missing or damaged."""
    try:
        checksums = json.loads((folder / _CHECKSUMS).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(checksums, dict):
        return None
    return checksums if {_file(folder, x) for x in checksums} == set(folder.glob("*.npy")) else None


def _loaded_languages(store: "Store") -> set[str]:
    from lodlink.lexicon_rdf.rdf.stored import loaded_lexicons

    return set(loaded_lexicons(store))


def _compile(store: "Store", language: str) -> "Array":
    from lodlink.lexicon_rdf.rdf.stored import loaded_lexicons, read_stored, stored_lexicons
    from lodlink.lexicon_rdf.sentiment.in_use import with_builtin_words
    from lodlink.lexicon_rdf.sentiment.phrases import compile_phrases, mark_revisions
    from lodlink.lexicon_rdf.sentiment.scorer import builtin_phrases

    iris, primary = loaded_lexicons(store)[language], language.partition("-")[0]
    phrases = compile_phrases(with_builtin_words(read_stored(store, language, iris)))
    if primary in builtin.LANGUAGES:
        small = [x.iri for x in stored_lexicons(store) if x.iri in iris and x.entries <= _MOST_CHOSEN_WORDS]
        chosen = phrases if small == iris else compile_phrases(read_stored(store, language, small))
        mark_revisions(phrases, builtin_phrases(primary), primary, chosen["key"])
    return phrases

"""Sentiment of documents and mentions, from the lexicons in a knowledge base and the built-in ones."""

from pathlib import Path
from typing import TYPE_CHECKING

from lodlink.core.document import Document
from lodlink.core.files import link_tree
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.rdf.iris import language_of
from lodlink.lexicon_rdf.sentiment.cue_files import phrases_version
from lodlink.ontology.iri import encode_segment

if TYPE_CHECKING:
    from pyoxigraph import Store

    from lodlink.core.compiled import Array
    from lodlink.kb.store.generation import Draft, Generation
    from lodlink.lexicon_rdf.sentiment.scorer import Scorer


def update_lexicons(draft: "Draft") -> None:
    """Compile the lexicons of each language in which one changed, and carry the rest over."""
    folder = _folder(draft.folder)
    before = _folder(draft.previous.folder) if draft.previous else None
    changed = None
    if before and before.is_dir() and draft.touched is not None:
        link_tree(before, folder)
        changed = set(filter(None, map(language_of, draft.touched)))
        if not changed:
            return
        for language in changed:
            _file(folder, language).unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
    import numpy as np

    for language, iris in _loaded_lexicons(draft.store).items():
        if changed is None or language in changed:
            np.save(_file(folder, language), _compile(draft.store, language, iris))


class Sentiment:
    """Scores documents by the lexicons of one generation."""

    def __init__(self, generation: "Generation") -> None:
        self._generation = generation
        self._scorers: dict[str, Scorer] = {}
        self._folder = _folder(generation.folder)
        # Another release's files are of no use, but the store has all that they were made from.
        self._uncompiled = None if self._folder.is_dir() else _loaded_lexicons(generation.store)
        loaded = (
            [path.stem for path in self._folder.glob("*.npy")]
            if self._uncompiled is None
            else self._uncompiled
        )
        self._loaded = {language.partition("-")[0]: language for language in loaded} | {x: x for x in loaded}

    def score(self, document: Document, tokens: "Array", *, words: bool = False) -> Document:
        """Set the opinions of a document and its linked mentions, unless its language has no lexicon."""
        scorer = self._scorers.get(document.language or "") or self.scorer(document.language or "")
        return scorer.score(document, tokens, words) if scorer else document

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

        if self._uncompiled is not None:
            return _compile(self._generation.store, language, self._uncompiled[language])
        return np.asarray(np.load(_file(self._folder, language), mmap_mode="c"))


def _folder(generation_folder: Path) -> Path:
    return generation_folder / f"sentiment-{phrases_version()}-{builtin.fingerprint()}"


def _file(folder: Path, language: str) -> Path:
    return folder / f"{encode_segment(language)}.npy"


def _loaded_lexicons(store: "Store") -> dict[str, list[str]]:
    from lodlink.lexicon_rdf.rdf.stored import loaded_lexicons

    return loaded_lexicons(store)


def _compile(store: "Store", language: str, iris: list[str]) -> "Array":
    from lodlink.lexicon_rdf.rdf.stored import read_in_use
    from lodlink.lexicon_rdf.sentiment.phrases import compile_phrases

    return compile_phrases(read_in_use(store, language, iris))

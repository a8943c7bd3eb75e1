"""The lexicon by which texts are scored: the loaded ones, and the built-in words that they do not list."""

import numpy as np
from pyoxigraph import Store

from lodlink.core.errors import NotFoundError
from lodlink.core.language_tags import language_tag
from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.rdf.stored import loaded_lexicons, read_stored


def lexicon_in_use(store: Store | None, language: str) -> Lexicon:
    """Return the lexicon by which texts in a language are scored."""
    language = language_tag(language)
    if store is not None and (iris := loaded_lexicons(store).get(language)):
        return with_builtin_words(read_stored(store, language, iris))
    if language not in builtin.LANGUAGES:
        raise NotFoundError(f"there is no sentiment lexicon for {language}: add one with `lodlink load`")
    return builtin.builtin_lexicon(language)


def with_builtin_words(loaded: Lexicon) -> Lexicon:
    """Add the built-in words that a lexicon lacks. Each side is scaled so that its typical word is 1."""
    primary = loaded.language.partition("-")[0]
    if primary not in builtin.LANGUAGES:
        return loaded
    general = builtin.builtin_lexicon(primary)
    listed = {lemma for lemma, _ in loaded.words}.union(*loaded.forms.values())
    texts = {lemma for lemma, _ in general.words}.union(*general.forms.values())
    listed |= _inflections(list(texts), list(listed), primary)
    rows = [row for row, (lemma, _) in enumerate(general.words) if lemma not in listed]
    words = [general.words[row] for row in rows]
    return Lexicon(
        loaded.language,
        loaded.words + words,
        np.concatenate([loaded.text_polarities, general.text_polarities[rows]]),
        np.concatenate([loaded.weight, general.weight[rows]]),
        {**loaded.forms, **{word: general.forms[word] - listed for word in words if word in general.forms}},
        is_scaled=True,
    )


def _inflections(texts: list[str], lemmas: list[str], language: str) -> set[str]:
    """Return the texts that are forms of the lemmas. VADER rates "loved" apart from "love"."""
    from lodlink.core.tokens import tokenize_all
    from lodlink.core.words import load_dictionary

    _, tokens, bounds = tokenize_all(lemmas)
    hashes = tokens["word"][bounds[:-1][np.diff(bounds) == 1]]
    _, tokens, bounds = tokenize_all(texts)
    single = np.flatnonzero(np.diff(bounds) == 1)
    words = load_dictionary(language).look_up(tokens[bounds[single]])
    lemma_hashes = np.where(words["lower_lemma"] != 0, words["lower_lemma"], words["title_lemma"])
    return {texts[row] for row in single[np.isin(lemma_hashes, hashes)]}

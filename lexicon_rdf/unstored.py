"""Finds words in the built-in lexicons of which a store has no copy. They score texts all the same."""

from collections import defaultdict
from functools import cache

import numpy as np
from pyoxigraph import Store

from lodlink.lexicon_rdf import builtin
from lodlink.lexicon_rdf.lexicon import LONGEST_WORD, normal_form
from lodlink.lexicon_rdf.rdf.iris import BUILTIN_NAME, entry_iri, lexicon_iri
from lodlink.lexicon_rdf.rdf.stored import Assessment, lemmas_of, stored_lexicons


def look_up_unstored(store: Store, form: str) -> list[Assessment]:
    """Return the entries of a word, or else of its lemma, as they would be in the store."""
    text = normal_form(form.encode(errors="replace").decode().strip())
    if " " in text or not 0 < len(text) <= LONGEST_WORD:
        return []
    copied = {lexicon.language for lexicon in stored_lexicons(store) if lexicon.is_builtin}
    languages = [language for language in builtin.LANGUAGES if language not in copied]
    return [found for language in languages for found in _assessments(text, language)] or [
        found
        for language in languages
        if text[0] in _initials(language)
        for lemma in lemmas_of(text, language)
        for found in _assessments(lemma, language)
    ]


def _assessments(lemma: str, language: str) -> list[Assessment]:
    from lodlink.lexicon_rdf.rdf.ontolex import LEXINFO_CLASSES

    lexicon = builtin.builtin_lexicon(language)
    return [
        Assessment(
            entry=entry_iri(language, lexicon.words[row]),
            lemma=lemma,
            language=language,
            part_of_speech=LEXINFO_CLASSES.get(lexicon.words[row][1]),
            lexicon=lexicon_iri(language, BUILTIN_NAME),
            lexicon_title="Built-in lexicon",
            polarity=float(lexicon.sentiment[row]),
            variance=float(1 / lexicon.weight[row]),
            direction=lexicon.direction(lexicon.sentiment[row]),
            sources={
                name: float(scores[row])
                for name, scores in lexicon.source_scores.items()
                if not np.isnan(scores[row])
            },
        )
        for row in _rows(language).get(lemma, ())
    ]


@cache
def _rows(language: str) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, (lemma, _) in enumerate(builtin.builtin_lexicon(language).words):
        rows[lemma].append(row)
    return rows


@cache
def _initials(language: str) -> frozenset[str]:
    """Return the letters with which a language's words begin, since a lemmatiser takes a second to load."""
    return frozenset(lemma[0] for lemma in _rows(language))

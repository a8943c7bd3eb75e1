"""The lexicons in a store, read back through the queries in `queries/`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from pyoxigraph import Literal, NamedNode, Store, Variable

from lodlink.lexicon_rdf.lexicon import LONGEST_WORD, Lexicon, Word, normal_form, part_of_speech
from lodlink.lexicon_rdf.rdf.iris import BUILTIN_NAME, language_of, lexicon_iri
from lodlink.ontology.vocab import LEXINFO, MARL, PREFIXES

QUERIES = Path(__file__).parent / "queries"


class StoredLexicon(NamedTuple):
    """A lexicon in the store, and how many entries it has."""

    iri: str
    language: str
    title: str
    entries: int

    @property
    def is_builtin(self) -> bool:
        return self.iri == lexicon_iri(self.language, BUILTIN_NAME)


class Assessment(NamedTuple):
    """What one lexicon says about one entry."""

    entry: str
    lemma: str
    language: str
    part_of_speech: str | None
    """A LexInfo name, such as `noun`."""
    lexicon: str
    lexicon_title: str
    polarity: float
    variance: float
    direction: str
    """`Positive`, `Negative` or `Neutral`."""
    sources: dict[str, float]


@cache
def _query(name: str) -> str:
    return (QUERIES / f"{name}.rq").read_text("utf-8")


def _select(store: Store, name: str, **given: Literal | NamedNode) -> Iterator[Any]:
    values: Any = {Variable(variable): value for variable, value in given.items()}
    return cast(Iterator[Any], store.query(_query(name), prefixes=PREFIXES, substitutions=values))


def stored_lexicons(store: Store) -> list[StoredLexicon]:
    """List the sentiment lexicons in a store."""
    return [
        StoredLexicon(
            lexicon.value,
            language.value,
            title.value if title else lexicon.value,
            int(entries.value) if entries and entries.value.isdecimal() else 0,
        )
        for lexicon, language, title, entries in _select(store, "lexicons")
        if isinstance(lexicon, NamedNode)
    ]


def loaded_lexicons(store: Store) -> dict[str, list[str]]:
    """Return by language the lexicons that take precedence over the built-in ones.

    The store's copies of the built-in lexicons are left out: they serve queries and pages, not scoring.
    """
    iris = defaultdict(list)
    for lexicon in stored_lexicons(store):
        if not lexicon.is_builtin and lexicon.language == language_of(lexicon.iri):
            iris[lexicon.language].append(lexicon.iri)
    return dict(iris)


def read_stored(store: Store, language: str, iris: list[str]) -> Lexicon:
    """Read lexicons of one language as one. Several are averaged, each by its own scale and threshold."""
    lexicons = [_read_one(store, language, NamedNode(iri)) for iri in iris]
    if len(lexicons) == 1:
        return lexicons[0]
    readings = (zip(x.words, x.text_polarities.tolist(), x.weight.tolist(), strict=True) for x in lexicons)
    forms = ((word, text) for lexicon in lexicons for word, texts in lexicon.forms.items() for text in texts)
    return _averaged(language, chain.from_iterable(readings), forms)


def _read_one(store: Store, language: str, lexicon: NamedNode) -> Lexicon:
    words: dict[NamedNode, Word] = {}
    readings = []
    for _, entry, lemma, tag, polarity, variance in _select(store, "polarities", lexicon=lexicon):
        words[entry] = (lemma.value, part_of_speech(tag.value.removeprefix(LEXINFO)) if tag else "")
        readings.append((words[entry], float(polarity.value), 1 / float(variance.value)))
    rows = _select(store, "forms", lexicon=lexicon)
    return _averaged(
        language, readings, ((words[entry], text.value) for _, entry, text in rows if entry in words)
    )


def _averaged(
    language: str, readings: Iterable[tuple[Word, float, float]], forms: Iterable[tuple[Word, str]]
) -> Lexicon:
    totals: dict[Word, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for word, polarity, weight in readings:
        totals[word][0] += polarity * weight
        totals[word][1] += weight
    forms_of: dict[Word, set[str]] = defaultdict(set)
    for word, text in forms:
        forms_of[word].add(text)
    words = sorted(totals)
    weighted, weights = np.array([totals[word] for word in words]).reshape(-1, 2).T
    return Lexicon(language, words, weighted / weights, weights, dict(forms_of))


def look_up(store: Store, form: str, language: str | None = None) -> list[Assessment]:
    """Return what the lexicons say about a word, given in any of its forms and in any case.

    A lexicon that does not list the form is asked for its lemma. Without a language, each is tried.
    """
    text = normal_form(form.encode(errors="replace").decode().strip())
    if not text or len(text) > LONGEST_WORD:
        return []
    lexicons = [x for x in stored_lexicons(store) if not language or x.language == language.lower()]
    tags = sorted({lexicon.language for lexicon in lexicons})
    listed = [found for tag in tags for found in _assessments(store, text, tag)]
    # A lemmatiser takes a second to load, so only the languages that the word may be in are tried.
    likely, listing = {x.language for x in listed} or tags, {x.lexicon for x in listed}
    lacking = sorted({x.language for x in lexicons if x.language in likely and x.iri not in listing})
    by_lemma = (
        found
        for tag in lacking
        for lemma in lemmas_of(text, tag)
        for found in _assessments(store, lemma, tag)
    )
    return listed + [found for found in by_lemma if found.lexicon not in listing]


def lemmas_of(text: str, language: str) -> list[str]:
    """Return the lemmas of a word, with and without a capital."""
    from simplemma import lemmatize
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    spellings = (text, text.capitalize()) if language in SUPPORTED_LANGUAGES else ()
    return sorted({normal_form(lemmatize(spelling, language, low_memory=True)) for spelling in spellings})


def _assessments(store: Store, text: str, language: str) -> list[Assessment]:
    rows = list(_select(store, "word", text=Literal(text, language=language)))
    sources: dict[tuple[NamedNode, NamedNode], dict[str, float]] = defaultdict(dict)
    for row in rows:
        sources[row["entry"], row["lexicon"]][row["title"].value] = float(row["polarity"].value)
    return [
        Assessment(
            entry=row["entry"].value,
            lemma=row["lemma"].value,
            language=language,
            part_of_speech=row["partOfSpeech"].value.removeprefix(LEXINFO) if row["partOfSpeech"] else None,
            lexicon=row["assessor"].value,
            lexicon_title=row["title"].value,
            polarity=float(row["polarity"].value),
            variance=float(row["variance"].value),
            direction=row["direction"].value.removeprefix(MARL),
            sources=sources[row["entry"], row["assessor"]],
        )
        for row in rows
        if row["variance"] is not None
    ]

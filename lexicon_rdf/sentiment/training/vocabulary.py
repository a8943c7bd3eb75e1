"""The words that the fast model knows, and the pretrained vectors from which theirs start."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from lodlink.core.compiled import Array
from lodlink.core.hashing import mix
from lodlink.core.tokens import URL, tokenize_all
from lodlink.core.words import load_dictionary
from lodlink.lexicon_rdf.builtin import builtin_lexicon
from lodlink.lexicon_rdf.sentiment.scoring import STAND_INS
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.deep import BATCH_PIECES, DeepModel
from lodlink.lexicon_rdf.sentiment.targets.passages import Passages
from lodlink.lexicon_rdf.sentiment.targets.pretrained import Pieces, Pretrained, packed
from lodlink.lexicon_rdf.sentiment.targets.steps import ENGLISH
from lodlink.lexicon_rdf.sentiment.training.transformer import Transformer

_LEAST_COUNT = 2
_LEAST_SPELLING = 4
"""A shorter word piece is seldom a word."""
_BATCH_PIECES = 1000
_LONGEST_SPELLING = 40


class Word(NamedTuple):
    key: int
    """The hash of the word and its language."""
    spelling: str


def _count_words(passages: Iterable[Passages]) -> Counter[Word]:
    """Count the words outside the targets."""
    counts: Counter[tuple[int, str, str]] = Counter()
    for text, language, tokens, _, targets in passages:
        is_counted = tokens["shape"] != URL
        for first, stop in targets[:, 2:]:
            is_counted[first:stop] = False
        found = tokens[is_counted][["word", "start", "end"]].tolist()
        counts.update((word, language, text[start:end]) for word, start, end in found)
    spellings: dict[int, str] = {}
    words: Counter[Word] = Counter()
    for (word, language, spelling), count in counts.most_common():
        key = int(mix(np.uint64(word), LANGUAGES.index(language)))
        words[Word(key, spellings.setdefault(key, spelling))] += count
    return words


def choose_words(passages: Iterable[Passages], base: Pretrained) -> list[Word]:
    """Return the stand-ins, the passages' frequent words, the lexicons', and the base's whole words."""
    stand_ins = zip(tokenize_all(STAND_INS)[1]["word"], STAND_INS, strict=True)
    first = [Word(int(mix(word, ENGLISH)), spelling) for word, spelling in stand_ins]
    frequent = [word for word, count in _count_words(passages).items() if count >= _LEAST_COUNT]
    chosen = {word.key: word for word in first + frequent}
    whole = sorted(
        piece[1:] for piece in base.tokenizer.get_vocab() if piece[0] == "▁" and len(piece) > _LEAST_SPELLING
    )
    for number, language in enumerate(LANGUAGES):
        rated = [lemma for lemma, _ in builtin_lexicon(language).words]
        for spellings, is_rated in ((rated, True), (whole, False)):
            _, tokens, bounds = tokenize_all(spellings)
            rows = np.flatnonzero(np.diff(bounds) == 1)
            entries = load_dictionary(language).look_up(tokens[bounds[rows]])
            is_word = (entries["lower_lemma"] != 0) | ((entries["title_lemma"] != 0) & (language == "de"))
            for row in rows[is_word | is_rated]:
                key = int(mix(tokens["word"][bounds[row]], number))
                chosen.setdefault(key, Word(key, spellings[row]))
    return list(chosen.values())


def pretrained_vectors(words: Sequence[Word], base: Pretrained) -> Array:
    """Return each word's vector as a sentence of its own. Translations get nearly the same one."""
    model = Transformer(base).eval()
    sentences = _sentences(base, [word.spelling for word in words], lambda length: [[0, length]])
    with torch.no_grad():
        vectors = torch.cat([model(batch) for batch in packed(sentences, _BATCH_PIECES)])
    return _reduced(vectors.numpy(), 256)


def teacher_vectors(words: Sequence[Word], teacher: DeepModel) -> Array:
    """Return what the deep model makes of each word, and of a person of whom only that word is said."""
    texts = [f"He {word.spelling}" for word in words]
    sentences = _sentences(teacher.base, texts, lambda length: [[1, 2], [2, length - 1]])
    states = np.concatenate([teacher.read(batch) for batch in packed(sentences, BATCH_PIECES)])
    return np.hstack([_reduced(states[0::2], 64), _reduced(states[1::2], 128)])


def _sentences(
    base: Pretrained, texts: list[str], targets: Callable[[int], list[list[int]]]
) -> Iterator[Pieces]:
    for each in base.tokenizer.encode_batch([text[:_LONGEST_SPELLING] for text in texts]):
        length = len(each)
        yield Pieces(
            np.array(each.ids),
            np.arange(length),
            np.zeros((length, 3), np.float32),
            np.array(targets(length)),
        )


def _reduced(vectors: Array, dimensions: int) -> Array:
    """Keep the principal components, half whitened, so that weak ones are learned as quickly as topics."""
    variances, directions = np.linalg.eigh(np.cov(vectors.T))
    reduced = (vectors - vectors.mean(0)) @ directions[:, -dimensions:] / variances[-dimensions:] ** 0.25
    return (reduced / reduced.std()).astype(np.float32)

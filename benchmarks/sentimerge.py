"""The quality of the merge and of the sentiment scorer. Run it as `python -m benchmarks.sentimerge`."""

from pathlib import Path

import numpy as np

from benchmarks.harness import DATA
from lodlink.lexicon_rdf.builtin import builtin_lexicon
from lodlink.lexicon_rdf.evaluation import Result, evaluate, sentence_scores
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.readers.gold import RatedSentences, read_gold
from lodlink.lexicon_rdf.readers.sources import read_sources
from lodlink.lexicon_rdf.sentimerge.merge import merge
from lodlink.lexicon_rdf.sentimerge.merged_file import read_lexicon

POLART, CLUES_2011, CLUES_2012, SENTIWS = "polart*", "*Clues-Prob*", "*Clues-*-Lemma*", "SentiWS_v1.8c*"


def show(title: str, results: list[Result]) -> None:
    print(f"\n{title}")
    for system, figures, (low, high) in results:
        numbers = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
        print(f"  {system:36} {numbers}  [{low:.3f}, {high:.3f}]")


def correlation(ours: Lexicon, theirs: Lexicon) -> tuple[int, float]:
    scores = dict(zip(ours.words, ours.sentiment, strict=True))
    pairs = [
        (scores[word], score)
        for word, score in zip(theirs.words, theirs.sentiment, strict=True)
        if word in scores
    ]
    return len(pairs), float(np.corrcoef(np.transpose(pairs))[0, 1])


def measure_quality(data: Path) -> None:
    """The published figures, MLSA, Warriner's ratings and rated sentences."""
    lexicons = data / "lexicons"

    def german(*patterns: str) -> list:
        return read_sources(path for pattern in patterns for path in sorted((lexicons / "de").glob(pattern)))

    mlsa = read_gold(lexicons / "gold/mlsa-words.txt")
    polart, clues, sentiws = german(POLART, CLUES_2011, SENTIWS)
    default = merge([polart, clues, sentiws], "de").lexicon
    show("MLSA words, defaults", evaluate(default, mlsa))
    power_law = merge([polart, clues, sentiws], "de", power_law=True).lexicon
    show("MLSA words, power law", evaluate(power_law, mlsa)[-1:])
    copied = german(POLART, CLUES_2012, SENTIWS)
    show("MLSA words, PolarityClues 2012", evaluate(merge(copied, "de").lexicon, mlsa)[-2:])
    show("The same, copies kept", evaluate(merge(copied, "de", discount_copies=False).lexicon, mlsa)[-1:])

    # The authors' file has only those lemmas of SentiWS that PolArt lists.
    lines = next((lexicons / "de").glob(POLART)).read_text("utf-8").lower().splitlines()
    listed = {line.partition(" ")[0] for line in lines}
    sentiws.scores = {word: score for word, score in sentiws.scores.items() if word[0] in listed}
    recipe = merge([polart, clues, sentiws], "de").lexicon
    show("MLSA words, the authors' recipe", evaluate(recipe, mlsa))
    published = read_lexicon(lexicons / "de/sentimerge_nospin.txt", "de")
    shared, r = correlation(recipe, published)
    print(f"  r = {r:.5f} with the published file, on {shared:,} of its {len(published.words):,} entries")

    english = merge(read_sources([lexicons / "en"]), "en").lexicon
    show("Warriner's valence", evaluate(english, read_gold(lexicons / "gold/warriner-valence.csv")))
    sentences = read_gold(lexicons / "gold/mlsa-sentences.tsv")
    show("MLSA sentences, built-in lexicon", evaluate(builtin_lexicon("de"), sentences))
    show("MLSA sentences, three sources", evaluate(default, sentences))
    for name in ("nytEditorialSnippets", "tweets"):
        compare_with_vader(name, read_gold(lexicons / f"gold/{name}_GroundTruth.txt"), english)


def compare_with_vader(name: str, gold: RatedSentences, seven_sources: Lexicon) -> None:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader, half = SentimentIntensityAnalyzer(), len(gold.texts) // 2
    systems = {
        "built-in lexicon": sentence_scores(builtin_lexicon("en"), gold.texts),
        "seven sources": sentence_scores(seven_sources, gold.texts),
        "vaderSentiment": [vader.polarity_scores(text)["compound"] for text in gold.texts],
    }
    print(f"\n{name}: r on all, on the first half (used to set two constants), on the second half")
    for system, scores in systems.items():
        parts = (slice(None), slice(half), slice(half, None))
        print(
            f"  {system:36}",
            *(f"{np.corrcoef(scores[part], gold.ratings[part])[0, 1]:.3f}" for part in parts),
        )


if __name__ == "__main__":
    measure_quality(DATA)

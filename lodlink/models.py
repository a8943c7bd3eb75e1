"""Trains the linker's model, and evaluates it, on gold corpora.

The modules that do the work load numba and scikit-learn, so each function imports them when it is called.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, get_args

from lodlink.core.arguments import File, Files, check_model_output, gold_paths, listed, own_errors
from lodlink.core.errors import InputError
from lodlink.linker.evaluation.results import ConditionResult, Evaluation
from lodlink.linker.options import LinkOptions

if TYPE_CHECKING:
    from lodlink.annotator import Annotator
    from lodlink.documents.gold import Gold

SelectorName = Literal["mlp", "svm", "trees", "frequent", "random"]
SELECTORS: tuple[SelectorName, ...] = get_args(SelectorName)

_BASELINE_FEATURES = {"frequent": "uri_frequency", "random": None}


def train(
    annotator: "Annotator", gold: Files, output: File, *, partial: Files = (), selector: SelectorName = "mlp"
) -> Path:
    """Train a model on gold in NIF, JSON Lines or GATE XML, write it to `output`, and return that path.

    `partial` is gold that leaves some names unmarked. `selector` is what chooses among candidates.
    """
    if selector not in SELECTORS:
        raise InputError(f"selector must be one of {', '.join(SELECTORS)}, not {selector!r}")
    from lodlink.documents.gold import read_gold
    from lodlink.documents.readers.files import list_files
    from lodlink.linker.model import Model
    from lodlink.linker.ranking.baseline import BASELINE
    from lodlink.linker.training.fit import THRESHOLD, fit_selectors, fit_taggers
    from lodlink.linker.training.tagger import common_words
    from lodlink.linker.training.training_set import ablated_indexes, training_examples

    target = Path(output)
    with own_errors():
        files, partial_files = (
            list(list_files(gold_paths(gold))),
            list(list_files(map(Path, listed(partial)))),
        )
        check_model_output(target, files + partial_files)
        complete = [each for file in files for each in read_gold(file)]
        incomplete = [each for file in partial_files for each in read_gold(file)]
        # Beside the output, because the system's temporary folder may be held in memory.
        with TemporaryDirectory(dir=target.parent) as scratch:
            indexes = ablated_indexes(annotator.linker.index, annotator.generation.store, Path(scratch))
            tagger, examples = fit_taggers(
                training_examples(complete, incomplete, indexes), common_words(complete)
            )
            if selector in _BASELINE_FEATURES:
                model = Model(tagger, BASELINE, {}, {}, THRESHOLD).as_baseline(_BASELINE_FEATURES[selector])
            else:
                model = fit_selectors(tagger, examples, selector)
        model.save(target)
    return target


def evaluate(
    annotator: "Annotator",
    gold: Files,
    *,
    language: str | None = None,
    confidence: float | None = None,
    hashtags: File | None = None,
    profiles: File | None = None,
) -> list[Evaluation]:
    """Score the linker on each gold file or folder, and list where it differs from the gold.

    `language` is that of documents which name none. `hashtags` and `profiles` are files that expand posts.
    """
    from lodlink.linker.evaluation.corpus import evaluate_corpus

    options = LinkOptions(confidence=confidence)
    return [
        evaluate_corpus(annotator.linker, name, corpus, options)
        for name, corpus in _corpora(gold, language, hashtags, profiles)
    ]


def compare_conditions(
    annotator: "Annotator",
    gold: Files,
    *,
    language: str | None = None,
    confidence: float | None = None,
    hashtags: File | None = None,
    profiles: File | None = None,
) -> list[ConditionResult]:
    """Score seven uses of posts' expansions, for the linker and for each of its scores alone."""
    from lodlink.linker.evaluation.conditions import condition_results

    options = LinkOptions(confidence=confidence)
    return [
        result
        for name, corpus in _corpora(gold, language, hashtags, profiles)
        for result in condition_results(annotator.linker, name, corpus, options)
    ]


def _corpora(
    gold: Files, language: str | None, hashtags: File | None, profiles: File | None
) -> Iterator[tuple[str, list["Gold"]]]:
    """Yield the name and the documents of each gold file or folder."""
    from lodlink.documents.expansion.files import expand, read_hashtags, read_profiles
    from lodlink.documents.gold import read_gold

    with own_errors():
        definitions = read_hashtags(Path(hashtags)) if hashtags else {}
        biographies = read_profiles(Path(profiles)) if profiles else {}
        for path in gold_paths(gold):
            corpus = []
            for each in read_gold(path):
                document = each.document._replace(language=each.document.language or language)
                document = expand(document, hashtags=definitions, profiles=biographies)
                corpus.append(each._replace(document=document))
            yield path.name, corpus

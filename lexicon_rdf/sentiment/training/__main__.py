"""Trains a shipped sentiment model from nothing. The Makefile gives the arguments."""

from collections.abc import Callable, Iterable
from pathlib import Path

import click
import torch

from lodlink.core.compiled import Array
from lodlink.core.settings import SentimentModelName, Settings
from lodlink.documents.gold import read_gold
from lodlink.documents.readers.files import list_files
from lodlink.lexicon_rdf.sentiment.scorer import builtin_scorer
from lodlink.lexicon_rdf.sentiment.targets.deep import DeepModel
from lodlink.lexicon_rdf.sentiment.targets.fast import FastModel
from lodlink.lexicon_rdf.sentiment.targets.passages import TargetModel
from lodlink.lexicon_rdf.sentiment.targets.pretrained import Pretrained
from lodlink.lexicon_rdf.sentiment.targets.weights import save_weights, shipped
from lodlink.lexicon_rdf.sentiment.training.calibration import UNCALIBRATED, calibration
from lodlink.lexicon_rdf.sentiment.training.deep import fine_tune
from lodlink.lexicon_rdf.sentiment.training.distillation import Corpora, blend, gather
from lodlink.lexicon_rdf.sentiment.training.examples import Example, examples_of
from lodlink.lexicon_rdf.sentiment.training.fast import distil

SENTENCES = Path(__file__).with_name("sentences")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def read_examples(path: Path) -> list[Example]:
    return list(examples_of((gold.document for gold in read_gold(path)), builtin_scorer))


def save_calibrated(
    name: SentimentModelName, arrays: dict[str, Array], open_model: Callable[[Path], TargetModel], dev: Path
) -> None:
    path = shipped(name)
    save_weights(path, name, arrays | {"calibration": UNCALIBRATED})
    save_weights(path, name, arrays | {"calibration": calibration(open_model(path), read_examples(dev))})


def read_corpora(opinions: Path, unlabelled: Iterable[Path]) -> Corpora:
    return Corpora(
        [read_examples(file) for file in list_files([opinions / "train"])],
        [read_examples(file) for file in sorted(SENTENCES.glob("*/*.jsonl"))],
        [read_gold(file) for file in list_files(list(unlabelled))],
    )


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("opinions", type=_FOLDER)
def deep(opinions: Path) -> None:
    """Fine-tune the deep model on OPINIONS/train, and calibrate it on OPINIONS/dev."""
    base = Settings.from_environment().deep_base
    arrays = fine_tune(
        Pretrained(base), read_examples(opinions / "train") + read_examples(SENTENCES / "both")
    )
    save_calibrated("deep", arrays, lambda path: DeepModel(path, base), opinions / "dev")


@main.command()
@click.argument("opinions", type=_FOLDER)
@click.argument("unlabelled", nargs=-1, type=click.Path(exists=True, path_type=Path))
def fast(opinions: Path, unlabelled: tuple[Path, ...]) -> None:
    """Distil the fast model from the deep one, over OPINIONS/train and UNLABELLED corpora of names."""
    teacher = DeepModel(shipped("deep"), Settings.from_environment().deep_base)
    corpora = read_corpora(opinions, unlabelled)
    taught = gather(corpora, teacher)
    # The network is too small for more threads to help.
    torch.set_num_threads(1)
    arrays = distil(blend(corpora, taught), taught.keys, taught.vectors)
    save_calibrated("fast", arrays, FastModel, opinions / "dev")


if __name__ == "__main__":
    main()

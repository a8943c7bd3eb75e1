"""The linker's accuracy beyond `lodlink evaluate`: less evidence, cross-validation, selectors, ablation.

python -m benchmarks.accuracy --kb KB --scratch DIR PART...
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from lodlink import LinkOptions, Lodlink
from lodlink.documents.gold import Gold, read_gold
from lodlink.linker.evaluation.conditions import SINGLE_SCORES
from lodlink.linker.evaluation.corpus import count_matches
from lodlink.linker.evaluation.metrics import MatchCounts
from lodlink.linker.index.answers import Answers, Columns
from lodlink.linker.index.arrays import Arrays
from lodlink.linker.index.compile import compile_answers
from lodlink.linker.index.reader import Index
from lodlink.linker.linker import Linker
from lodlink.linker.model import Model
from lodlink.linker.ranking import features
from lodlink.linker.training.augment import detokenised, recased
from lodlink.linker.training.fit import fit_selectors, fit_taggers
from lodlink.linker.training.tagger import common_words
from lodlink.linker.training.training_set import Indexes, ablated_indexes, training_examples

ENGLISH = ("train/aida-train", "train/brian", "train/neel2014-train")
SCARCE = ("train/yodie-train", "dev/news100-de", "dev/slavicner-bg", "dev/qald9-hi")
DEV = ("dev/aida-testa", "dev/rss500", "dev/reddit-posts")
FOLDS = 2
PARTS = ("evidence", "scaled", "folds", "selectors", "ablation")


class Scaled(Answers):
    """The same answers, with every count fifty times as large."""

    def columns(self, name: str) -> Iterator[Columns]:
        counted = {"anchors": (1, 2, 3), "support": (1,)}.get(name, ())
        for columns in super().columns(name):
            for column in counted:
                columns[column] = [count and str(50 * int(count)) for count in columns[column]]
            yield columns


class Study:
    def __init__(self, kb: Path, corpora: Path, scratch: Path) -> None:
        self.service, self.corpora, self.scratch = Lodlink(kb), corpora, scratch
        self.shipped = self.service.linker()

    def gold(self, *names: str) -> list[Gold]:
        return [gold for name in names for gold in read_gold(self.corpora / f"{name}.jsonl.gz")]

    @cached_property
    def indexes(self) -> Indexes:
        return ablated_indexes(self.shipped.index, self.service.kb.current().store, self.scratch)

    def score(self, corpus: list[Gold], model: Model, index: Index | None = None) -> MatchCounts:
        linker = Linker(index or self.shipped.index, model)
        return count_matches(linker, corpus, LinkOptions(), MatchCounts(self.shipped.canonical))

    def show(self, title: str, model: Model) -> None:
        figures = "  ".join(f"{name} {self.score(self.gold(name), model).strict.f1:.3f}" for name in DEV)
        print(f"{title:34}{figures}", flush=True)

    def evidence(self) -> None:
        news, model = self.gold(DEV[0]), self.shipped.model
        for name, index in self.indexes._asdict().items():
            print(f"{name:34}{self.score(news, model, index).strict.f1:.3f}", flush=True)
        natural = [detokenised(gold) for gold in news]
        print(f"{'natural text':34}{self.score(natural, model).strict.f1:.3f}")
        for case in ("lower", "upper"):
            counts = self.score([recased(gold, case) for gold in natural], model)
            print(f"{case + ' case':34}{counts.strict.f1:.3f}")

    def scaled(self) -> None:
        with TemporaryDirectory(dir=self.scratch) as folder, ThreadPoolExecutor(2) as pool:
            arrays, answers = Arrays(), Scaled(self.service.kb.current().store, Path(folder))
            answers.start(pool)
            compile_answers(arrays, answers, Path(folder, "index"))
            counts = self.score(self.gold(DEV[0]), self.shipped.model, Index(Path(folder, "index")))
        print(f"{'counts times 50':34}{counts.strict.f1:.3f}")

    def folds(self) -> None:
        """Cross-validate by document, on the corpora that have no separate set to tune on."""
        by_corpus = {name: MatchCounts(self.shipped.canonical) for name in SCARCE}
        for fold in range(FOLDS):
            seen = [gold for name in SCARCE for n, gold in enumerate(self.gold(name)) if n % FOLDS != fold]
            complete = self.gold(*ENGLISH) + seen
            examples = training_examples(complete, self.gold("train/wned-wiki"), self.indexes)
            linker = Linker(
                self.shipped.index, fit_selectors(*fit_taggers(examples, common_words(complete)), "mlp")
            )
            for name, counts in by_corpus.items():
                count_matches(linker, self.gold(name)[fold::FOLDS], LinkOptions(), counts)
        for name, counts in by_corpus.items():
            print(f"{name:34}lenient {np.round(counts.lenient, 3)}  calibration {counts.calibration_error}")

    @cached_property
    def tagged(self) -> tuple:
        """A tagger and a third of the English examples, so that a dozen selectors fit in minutes."""
        complete = self.gold(*ENGLISH, SCARCE[0])
        tagger, examples = fit_taggers(training_examples(complete, [], self.indexes), common_words(complete))
        return tagger, examples[::3]

    def selectors(self) -> None:
        for title, feature in (("random", None), ("most frequent", "uri_frequency")):
            self.show(title, self.shipped.model.as_baseline(feature))
        for kind in ("svm", "trees", "mlp"):
            self.show(kind, fit_selectors(*self.tagged, kind))

    def ablation(self) -> None:
        for score in SINGLE_SCORES:
            self.show(f"{score} alone", self.shipped.model.as_baseline(score))
        self.show("all", fit_selectors(*self.tagged, "mlp"))
        for score, derived in features.SCORES.items():
            self.show(f"without {score}", fit_selectors(*self.tagged, "mlp", without=derived))


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--kb", required=True, type=Path, help="The reference knowledge base, loaded.")
@click.option("--scratch", required=True, type=Path, help="Keeps the ablated indexes between runs.")
@click.option("--corpora", default="../shared/data/corpora", type=Path)
def main(parts: tuple[str, ...], kb: Path, scratch: Path, corpora: Path) -> None:
    scratch.mkdir(exist_ok=True)
    study = Study(kb, corpora, scratch)
    for part in parts or PARTS:
        getattr(study, part)()


if __name__ == "__main__":
    main()

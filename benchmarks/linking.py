"""The linker's speed: beside spaCy, on long texts, on one core and two, at first, and in a larger base.

Run it as `python -m benchmarks.linking --kb KB PART...`.
"""

import statistics
import subprocess
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

from benchmarks.harness import DATA, kb_option, run_command, seconds_of
from benchmarks.inputs import CORPORA, documents_of, texts_of, words_in
from lodlink import Lodlink
from lodlink.documents.gold import read_gold
from lodlink.documents.writers.formats import write_documents
from lodlink.linker.evaluation.metrics import MatchCounts
from tests.serving import LODLINK

SENTENCE = "Barack Obama met Angela Merkel in Berlin."
PARTS = ("peer", "length", "cores", "start", "larger")


def words_per_second(service: Lodlink, texts: list[str], **options: bool) -> float:
    service.annotate(texts[0])
    taken = seconds_of(lambda: [service.annotate(text, **options) for text in texts], runs=3)
    return sum(len(text.split()) for text in texts) / taken


class Bench:
    def __init__(self, kb: Path, larger: Path | None, peer: Path, spacy_model: str) -> None:
        self.kb, self.larger_kb, self.peer_folder, self.spacy_model = kb, larger, peer, spacy_model
        self.service = Lodlink(kb)

    def peer(self) -> None:
        from benchmarks.spacy_peer import load_peer, mentions_of

        corpus, linker = list(read_gold(DATA / "corpora/dev/aida-testa.jsonl.gz")), self.service.linker()
        texts = [gold.document.text for gold in corpus]
        words = sum(len(text.split()) for text in texts)
        ours, theirs = MatchCounts(linker.canonical), MatchCounts(linker.canonical)
        rate, bare_rate = (words_per_second(self.service, texts, sentiment=on) for on in (True, False))
        nlp, docs = load_peer(self.peer_folder, self.spacy_model, DATA, linker), []
        nlp(texts[0])
        peer_rate = words / seconds_of(lambda: docs.extend(nlp.pipe(texts)))
        ner_rate = words / seconds_of(lambda: list(nlp.pipe(texts, disable=["entity_linker"])))
        for gold, doc in zip(corpus, docs, strict=True):
            ours.add(gold, self.service.annotate(gold.document.text).mentions)
            theirs.add(gold, mentions_of(doc))
        for name, speed, counts in (
            ("lodlink, default settings", rate, ours),
            ("lodlink, no sentiment", bare_rate, ours),
            ("spaCy NER and EntityLinker", peer_rate, theirs),
            ("spaCy NER alone", ner_rate, None),
        ):
            f1 = f"F1 {counts.strict.f1:.3f}" if counts else ""
            print(f"{name:28}{speed:9,.0f} words/s  lodlink is {rate / speed:5.1f} times that  {f1}")

    def length(self) -> None:
        for name, text in (("news", "\n".join(texts_of("news"))), ("one name", "Paris " * 70_000)):
            self.service.annotate(text[:40_000])
            short, long = (
                seconds_of(lambda part=text[:size]: self.service.annotate(part), runs=5)
                for size in (40_000, 400_000)
            )
            print(f"{name:9}40,000 characters {short:.3f} s, 400,000 {long:.3f} s: {long / short:.1f} times")

    def cores(self) -> None:
        """Time the command with its start-up, and weigh all of its processes together."""
        with TemporaryDirectory(dir=self.kb.parent) as folder:
            path = Path(folder, "texts.jsonl")
            for corpus, size, output in (("news", 15_000, "turtle"), ("posts", 100_000, "jsonl")):
                documents, taken = list(islice(documents_of(corpus), size)), []
                path.write_bytes(write_documents(documents, "jsonl"))
                for workers in (1, 2):
                    seconds, mib = _watched("--kb", self.kb, path, "--format", output, "--workers", workers)
                    taken.append(seconds)
                    rates = f"{words_in(documents) / seconds:,.0f} words/s, {size / seconds:,.0f} texts/s"
                    print(f"{size:,} {corpus}, {workers} worker(s): {rates}, {mib} MiB in all")
                print(f"Two are {taken[0] / taken[1]:.2f} times as fast")

    def start(self) -> None:
        runs = sorted(run_command("annotate", "--kb", self.kb, "--text", SENTENCE) for _ in range(3))
        print(f"A warm annotate --text: {runs[1]}")
        with TemporaryDirectory() as folder:
            cache = {"XDG_CACHE_HOME": folder}
            first = run_command("annotate", "--kb", f"{folder}/kb", "--text", SENTENCE, environment=cache)
        print(f"The very first: {first}")

    def larger(self) -> None:
        if self.larger_kb is None:
            return
        services = self.service, Lodlink(self.larger_kb)
        print("Entities:", *(f"{service.linker().entity_count:,}" for service in services))
        for name in CORPORA:
            texts = texts_of(name)[:400]
            rounds = [[words_per_second(service, texts) for service in services] for _ in range(3)]
            usual, large = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:10}{usual:9,.0f} and {large:9,.0f} words/s: {usual / large:.2f} times as slow")


def _watched(*arguments: object) -> tuple[float, int]:
    """Return the seconds of `lodlink annotate`, and its peak MiB, in which a shared page counts once."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen([*LODLINK, "annotate", "--quiet", *map(str, arguments)], stdout=subprocess.DEVNULL)
    while True:
        try:
            if process.wait(4):
                raise click.ClickException("lodlink annotate failed")
            return time.perf_counter() - start, peak >> 20
        except psutil.TimeoutExpired:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))


def peer_options(command: Callable) -> Callable:
    folder = click.option(
        "--peer", default="build/spacy-peer", type=Path, help="Keeps the trained peer between runs."
    )
    return folder(
        click.option("--spacy-model", default="en_core_web_sm", help="Its package name or folder.")(command)
    )


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@kb_option
@click.option(
    "--larger", type=click.Path(exists=True, path_type=Path), help="A knowledge base to compare with."
)
@peer_options
def main(parts: tuple[str, ...], kb: Path, larger: Path | None, peer: Path, spacy_model: str) -> None:
    bench = Bench(kb, larger, peer, spacy_model)
    for part in parts or PARTS:
        getattr(bench, part)()


if __name__ == "__main__":
    main()

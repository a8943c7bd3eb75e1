"""The linker's speed on one core: beside spaCy, by language, on posts and long texts, and from the shell.

OPENBLAS_NUM_THREADS=1 python -m benchmarks.linking --kb KB [--peer DIR] PART...
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from linker.evaluation import Tally
from linker.formats.gold import read_gold
from lodlink import Lodlink

LODLINK = str(Path(sys.executable).with_name("lodlink"))
SENTENCE = "Barack Obama met Angela Merkel in Berlin."
PARTS = ("peer", "languages", "length", "shell", "first")
POSTS = 40_000
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    """Return the median of a few runs."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[runs // 2]


def run(*arguments: str | Path, environment: dict[str, str] | None = None) -> tuple[float, int]:
    """Return a command's seconds and peak MiB."""
    # A child's peak includes what its parent held, so a small process starts and measures it.
    command = [sys.executable, "-c", MEASURE, LODLINK, *arguments]
    taken, peak = subprocess.check_output(command, env=os.environ | (environment or {})).split()
    return float(taken), int(peak) >> 10


class Bench:
    def __init__(self, kb: Path, data: Path, peer: Path, spacy_model: str) -> None:
        self.kb, self.data, self.peer_folder, self.spacy_model = kb, data, peer, spacy_model
        self.service = Lodlink(kb)

    def texts(self, name: str) -> list[str]:
        return [gold.document.text for gold in read_gold(self.data / f"corpora/{name}.jsonl.gz")]

    def words_per_second(self, texts: list[str], **options: bool) -> float:
        self.service.annotate(texts[0])
        taken = seconds(lambda: [self.service.annotate(text, **options) for text in texts])
        return sum(len(text.split()) for text in texts) / taken

    def peer(self) -> None:
        from benchmarks.spacy_peer import load_peer, mentions_of

        corpus, linker = list(read_gold(self.data / "corpora/dev/aida-testa.jsonl.gz")), self.service.linker()
        texts = [gold.document.text for gold in corpus]
        words, ours, theirs = (
            sum(len(text.split()) for text in texts),
            Tally(linker.canonical),
            Tally(linker.canonical),
        )
        rate, bare_rate = self.words_per_second(texts), self.words_per_second(texts, sentiment=False)
        nlp, docs = load_peer(self.peer_folder, self.spacy_model, self.data, linker), []
        nlp(texts[0])
        peer_rate = words / seconds(lambda: docs.extend(nlp.pipe(texts)), runs=1)
        ner_rate = words / seconds(lambda: list(nlp.pipe(texts, disable=["entity_linker"])), runs=1)
        for gold, doc in zip(corpus, docs, strict=True):
            ours.add(gold, self.service.annotate(gold.document.text).mentions)
            theirs.add(gold, mentions_of(doc))
        for name, speed, tally in (
            ("lodlink, default settings", rate, ours),
            ("lodlink, no sentiment", bare_rate, ours),
            ("spaCy NER and EntityLinker", peer_rate, theirs),
            ("spaCy NER alone", ner_rate, None),
        ):
            f1 = f"F1 {tally.strict.f1:.3f}" if tally else ""
            print(f"{name:28}{speed:9,.0f} words/s  lodlink is {rate / speed:5.1f} times that  {f1}")

    def languages(self) -> None:
        # The Hindi texts are short questions, so they are also timed joined to the length of news.
        def joined(texts: list[str]) -> list[str]:
            return ["\n".join(texts[start : start + 25]) for start in range(0, len(texts), 25)]

        sets = {
            name: self.texts(f"dev/{name}")
            for name in ("aida-testa", "news100-de", "slavicner-bg", "reddit-posts", "qald9-hi")
        }
        for name, texts in (sets | {"qald9-hi, joined": joined(sets["qald9-hi"])}).items():
            rate, length = self.words_per_second(texts), sum(len(text.split()) for text in texts) / len(texts)
            bare = self.words_per_second(texts, sentiment=False)
            print(f"{name:18}{rate:9,.0f} words/s {rate / length:,.0f}/s, sentiment +{bare / rate - 1:.0%}")

    def length(self) -> None:
        for name, text in (
            ("news", "\n".join(self.texts("train/aida-train"))),
            ("one name", "Paris " * 70_000),
        ):
            self.service.annotate(text[:40_000])
            short, long = (
                seconds(lambda part=text[:size]: self.service.annotate(part)) for size in (40_000, 400_000)
            )
            print(f"{name:9}40,000 characters {short:.3f} s, 400,000 {long:.3f} s: {long / short:.1f} times")

    def shell(self) -> None:
        run("annotate", "--kb", self.kb, "--text", SENTENCE)
        taken, memory = sorted(run("annotate", "--kb", self.kb, "--text", SENTENCE) for _ in range(3))[1]
        print(f"warm annotate --text: {taken:.2f} s, {memory} MiB")
        posts = (
            self.texts("train/brian") + self.texts("train/neel2014-train") + self.texts("dev/reddit-posts")
        )
        with TemporaryDirectory() as folder:
            path = Path(folder, "posts.jsonl")
            path.write_text("".join(json.dumps({"text": posts[n % len(posts)]}) + "\n" for n in range(POSTS)))
            for workers in ("1", "2"):
                taken, _ = run("annotate", "--kb", self.kb, path, "--format", "jsonl", "--workers", workers)
                print(f"{POSTS:,} posts, {workers} workers: {POSTS / taken:,.0f} posts/s with start-up")

    def first(self) -> None:
        with TemporaryDirectory() as folder:
            taken, memory = run(
                "annotate", "--kb", f"{folder}/kb", "--text", SENTENCE, environment={"XDG_CACHE_HOME": folder}
            )
        print(f"very first annotate --text: {taken:.1f} s, {memory} MiB")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--kb", required=True, type=Path, help="The reference knowledge base, loaded.")
@click.option("--data", default="../shared/data", type=Path)
@click.option("--peer", default="build/spacy-peer", type=Path, help="Keeps the trained peer between runs.")
@click.option("--spacy-model", default="en_core_web_sm", help="Its package name or folder.")
def main(parts: tuple[str, ...], kb: Path, data: Path, peer: Path, spacy_model: str) -> None:
    bench = Bench(kb, data, peer, spacy_model)
    for part in parts or PARTS:
        getattr(bench, part)()


if __name__ == "__main__":
    main()

"""Annotate files of any size: in constant memory, in input order, on all cores, and resumably."""

import codecs
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import xxhash

from lodlink.core.document import Document
from lodlink.core.errors import ConflictError, InputError
from lodlink.core.progress import Progress
from lodlink.core.spooling import spooled
from lodlink.corpus.inputs import Corpus, Expander, Expansions
from lodlink.corpus.job import Batch, Job, Outcome, in_batches, run_batch
from lodlink.corpus.output import CorpusReport, Output, ResumableFile, is_replaced, work_files
from lodlink.corpus.overwriting import refuse_empty_input_onto_file, refuse_output_onto_input
from lodlink.corpus.workers import Task, describe_models, on_cluster, on_cores, usable_cores
from lodlink.documents.identity import with_distinct_ids
from lodlink.documents.output import WriteOptions, Writer
from lodlink.documents.readers.detection import suffix_of
from lodlink.documents.readers.files import list_files
from lodlink.documents.records import ReadOptions, Record, placed
from lodlink.documents.writers.formats import OUTPUT_FORMATS, make_writer
from lodlink.kb.sparql.engine import configured_iri_map
from lodlink.keeping import Keeper, with_kept_ids
from lodlink.service import Lodlink

BATCHES_WORTH_A_POOL = 40
"""About as much work as it takes to start the workers."""
_CHECKPOINT_INTERVAL_S = 1.0

_notices = logging.getLogger("lodlink")


def annotate_corpus(
    service: Lodlink,
    inputs: Sequence[Path | str] | Document,
    output: Path | str | BinaryIO,
    job: Job | None = None,
    *,
    reading: ReadOptions | None = None,
    writing: WriteOptions | None = None,
    expansions: Expansions | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> CorpusReport:
    """Annotate files and folders, or one document. Bad records are logged, counted and left out.

    `workers=None` uses all cores. Workers import the main module, which must then guard its own code with
    `if __name__ == "__main__"`. A file as `output` is resumed if the same call was interrupted before.

    A job that keeps reads all its input first, and raises `ConflictError` before it writes anything if
    another text is kept under one of the ids. With `Job.replace` there is nothing to check, and it streams.
    """
    job, settings = job or Job(), service.settings
    output = Path(output) if isinstance(output, str) else output
    writing = replace(writing or WriteOptions(format_for(output)), base=configured_iri_map(settings).base)
    reading = replace(reading or ReadOptions(), max_record_bytes=settings.max_body_bytes)
    paths = () if isinstance(inputs, Document) else inputs
    corpus = Corpus(_input_files(paths, reading, output), reading, expansions or Expansions())
    refuse_output_onto_input(output, corpus, service)
    expander = Expander(corpus.expansions, settings)
    records = iter([Record("The text", inputs, True)]) if isinstance(inputs, Document) else corpus.records()
    if job.keep:
        records = with_kept_ids(service.kb, records, job.collection)
    elif OUTPUT_FORMATS[writing.format].is_nif:
        records = with_distinct_ids(records)

    batches = in_batches(records)
    head = list(islice(batches, 2))
    refuse_empty_input_onto_file(output, head)
    first = head[0] if head else []
    is_lone = len(head) == len(first) == 1
    if is_lone:
        # If the only record is bad, the job fails, and does so before the linker is loaded.
        first[0].document()
    is_single = is_lone and first[0].is_whole and not any(Path(path).is_dir() for path in paths)
    writing = replace(writing, single=is_single)
    if writing.format == "csv":
        writing = replace(writing, columns=corpus.columns(first, writing.rows))
    if not is_lone and (job.language or job.link.types):
        # A wrong code or class would otherwise be reported for every record.
        service.annotate("", job.link, language=job.language, sentiment=False)
    task = Task(
        service.kb.folder.resolve(),
        settings,
        describe_models(service, job.model_in_use(service.settings)),
        job,
        writing,
    )

    with ExitStack() as stack:
        fingerprint, keeper = _fingerprint(corpus, task), Keeper(service.kb, job.replace)
        remaining: Iterator[Batch] = chain(head, batches)
        if job.keep and not job.replace:
            remaining = stack.enter_context(spooled(_checked(batch, keeper) for batch in remaining))
        sink = _open(output, fingerprint, stack)
        if done := sink.report.records:
            remaining = in_batches(islice(chain.from_iterable(remaining), done, None))
        outcomes = _run(service, task, remaining, expander, workers or usable_cores(), scheduler)
        stack.enter_context(closing(outcomes))  # type: ignore[type-var]
        meter = stack.enter_context(closing(Progress(sink.report, progress and not is_single)))
        _write(_strictly(outcomes) if is_lone else outcomes, _writer(writing, output), sink, keeper, meter)
        meter.summarise()
    if expander.pages and expander.pages.failures:
        _notices.info("Linked pages that could not be fetched: %d.", expander.pages.failures)
    return sink.report


def format_for(output: Path | BinaryIO) -> str:
    """Return the format that a file's name asks for. A stream, or a name without an ending, gets Turtle."""
    suffix = suffix_of(output.name) if isinstance(output, Path) else ""
    formats = {kind.suffix: name for name, kind in OUTPUT_FORMATS.items() if kind.suffix} | {
        ".ndjson": "jsonl"
    }
    if suffix and suffix not in formats:
        raise InputError(
            f"No output format goes by {suffix}: end the name in {', '.join(formats)}, or give --format"
        )
    return formats.get(suffix, "turtle")


def _input_files(paths: Sequence[Path | str], reading: ReadOptions, output: Path | BinaryIO) -> list[Path]:
    """Return the files to read. A folder may hold what an interrupted run left there, which is no input."""
    files = list(list_files(paths, reading))
    if not isinstance(output, Path):
        return files
    left_over, named = {file.name for file in work_files(output)}, set(map(Path, paths))
    return [file for file in files if file.name not in left_over or file in named]


def _checked(batch: Batch, keeper: Keeper) -> Batch:
    for record in batch:
        if isinstance(record.content, Document):
            try:
                keeper.checked(record.content)
            except ConflictError as error:
                raise placed(ConflictError(f"{error} Nothing was written."), record.place) from None
    return batch


def _fingerprint(corpus: Corpus, task: Task) -> str | None:
    inputs = corpus.fingerprint() if corpus.files else None
    return inputs and xxhash.xxh3_128_hexdigest(repr((inputs, task)).encode())


def _open(output: Path | BinaryIO, fingerprint: str | None, stack: ExitStack) -> Output:
    if not isinstance(output, Path):
        return Output(output)
    if not is_replaced(output):
        return Output(stack.enter_context(output.open("ab")))
    return stack.enter_context(closing(ResumableFile(output, fingerprint)))


def _writer(writing: WriteOptions, output: Path | BinaryIO) -> Writer:
    writer = make_writer(writing)
    # Without the mark, Excel opens UTF-8 as another encoding. A pipe is better off without it.
    is_for_spreadsheet = writing.format == "csv" and isinstance(output, Path)
    return writer._replace(head=codecs.BOM_UTF8 + writer.head) if is_for_spreadsheet else writer


def _run(
    service: Lodlink,
    task: Task,
    batches: Iterator[Batch],
    expander: Expander,
    workers: int,
    scheduler: str | None,
) -> Iterator[Outcome]:
    if scheduler:
        yield from on_cluster(task, expander.expand(batches), scheduler)
        return
    ahead = list(islice(batches, BATCHES_WORTH_A_POOL if workers > 1 else 0))
    expanded = expander.expand(chain(ahead, batches))
    if len(ahead) == BATCHES_WORTH_A_POOL:
        yield from on_cores(task, expanded, workers)
    else:
        write = make_writer(task.output).write
        yield from (run_batch(service, task.job, write, batch) for batch in expanded)


def _strictly(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """Raise the first problem instead of reporting it."""
    for outcome in outcomes:
        if outcome.problems:
            raise outcome.problems[0]
        yield outcome


def _write(
    outcomes: Iterable[Outcome], writer: Writer, sink: Output, keeper: Keeper, meter: Progress
) -> None:
    report, last_checkpoint = sink.report, 0.0
    for outcome in outcomes:
        for problem in outcome.problems:
            meter.warn(str(problem))
        if outcome.written:
            sink.write(
                (writer.separator if report.documents else writer.head)
                + writer.separator.join(outcome.written)
            )
        keeper.add(outcome.to_keep)
        if keeper.is_full:
            keeper.commit()
        report.documents += len(outcome.written)
        report.bad_records += len(outcome.problems)
        report.words += outcome.words
        report.mentions += outcome.mentions
        # A checkpoint may count only what is kept for good.
        if (
            report.documents
            and not keeper.waiting
            and time.monotonic() - last_checkpoint >= _CHECKPOINT_INTERVAL_S
        ):
            sink.checkpoint()
            last_checkpoint = time.monotonic()
        meter.update()
    keeper.commit()
    # A run that gave nothing but problems leaves an earlier result alone.
    if report.documents or not report.bad_records:
        sink.write((b"" if report.documents else writer.head) + writer.tail)
        sink.finish()

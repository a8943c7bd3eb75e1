import gzip
import io
import json
import os
import signal
import subprocess
import time

import pytest

from lodlink.core.errors import InputError, LodlinkError
from lodlink.core.settings import Settings
from lodlink.corpus import job as corpus_job
from lodlink.corpus import run as corpus
from lodlink.corpus import workers as corpus_workers
from lodlink.corpus.output import ResumableFile
from lodlink.corpus.run import Job, WriteOptions, annotate_corpus, format_for
from lodlink.linker.options import LinkOptions
from lodlink.service import Lodlink
from tests.serving import LODLINK

COUNT = 600
BAD = 7


@pytest.fixture(scope="module")
def service():
    return Lodlink()


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(corpus_job, "_BATCH_RECORDS", 10)
    monkeypatch.setattr(corpus, "_CHECKPOINT_INTERVAL_S", 0)


def write_posts(path, count):
    posts = (
        {"id": n, "language": "en", "text": f"Angela Merkel loved Berlin {n} times."} for n in range(count)
    )
    path.write_text("".join("oops\n" if post["id"] == BAD else json.dumps(post) + "\n" for post in posts))
    return path


@pytest.fixture
def posts(tmp_path):
    return write_posts(tmp_path / "posts.jsonl", COUNT)


def annotated(service, posts, output=None, name="jsonl", **options):
    output = output or io.BytesIO()
    report = annotate_corpus(service, [posts], output, writing=WriteOptions(name), **options)
    assert (report.documents, report.bad_records) == (COUNT - 1, 1)
    return output.getvalue()


@pytest.fixture
def interrupt(monkeypatch):
    """Make the next run stop as it would at Ctrl-C: after a write, before that write's checkpoint."""
    write = ResumableFile.write

    def write_and_stop(self, data):
        write(self, data)
        if self.report.records >= 100:
            monkeypatch.setattr(ResumableFile, "write", write)
            raise KeyboardInterrupt

    monkeypatch.setattr(ResumableFile, "write", write_and_stop)
    return pytest.raises(KeyboardInterrupt)


def test_order_is_kept_and_a_bad_record_is_reported_with_its_line(service, posts, caplog):
    ids = [json.loads(line)["id"] for line in annotated(service, posts).splitlines()]
    assert ids == [str(n) for n in range(COUNT) if n != BAD]
    assert f"posts.jsonl, line {BAD + 1}: not valid JSON" in caplog.text


@pytest.mark.parametrize("job", [Job(LinkOptions(types=("Persn",))), Job(language="in English")])
def test_a_wrong_option_is_one_error_and_not_one_for_each_record(service, posts, job):
    with pytest.raises(InputError, match=r"Persn|in English"):
        annotate_corpus(service, [posts], io.BytesIO(), job)


def test_a_text_past_the_limit_is_one_bad_record(tmp_path, caplog):
    (tmp_path / "in.jsonl").write_text('{"text": "far too long"}\n{"text": "a"}')
    report = annotate_corpus(
        Lodlink(settings=Settings(max_text_chars=5)), [tmp_path / "in.jsonl"], io.BytesIO()
    )
    assert (report.documents, report.bad_records) == (1, 1)
    assert "line 1: " in caplog.text


def test_worker_processes_give_the_same_output(service, posts, monkeypatch):
    expected = annotated(service, posts, name="turtle")
    monkeypatch.setattr(corpus, "run_batch", None)
    assert annotated(service, posts, name="turtle", workers=2) == expected


def test_a_small_input_starts_no_workers(service, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "on_cores", None)
    assert (
        annotate_corpus(service, [write_posts(tmp_path / "few.jsonl", 5)], io.BytesIO(), workers=2).documents
        == 5
    )


@pytest.mark.parametrize("name", ["out.json", "out.ttl", "out.rdf", "out.csv", "out.jsonl.gz"])
def test_an_interrupted_run_resumes_without_loss_or_repeats(
    service, posts, tmp_path, interrupt, caplog, name
):
    caplog.set_level("INFO", "lodlink")
    output, reference = tmp_path / name, tmp_path / f"whole-{name}"
    output.write_text("an earlier result")
    with interrupt:
        annotate_corpus(service, [posts], output)
    assert output.read_text() == "an earlier result"
    assert annotate_corpus(service, [posts], output) == annotate_corpus(service, [posts], reference)
    assert "Resuming after 100 records" in caplog.text
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    assert unpack(output.read_bytes()) == unpack(reference.read_bytes())
    assert set(tmp_path.iterdir()) == {posts, output, reference}


@pytest.mark.parametrize("change", ["input", "options"])
def test_another_job_starts_over(service, posts, tmp_path, interrupt, change):
    with interrupt:
        annotate_corpus(service, [posts], tmp_path / "out.jsonl")
    if change == "input":
        posts.write_text(posts.read_text().replace("loved", "disliked"))
    job = Job(sentiment=change == "input")
    annotate_corpus(service, [posts], tmp_path / "out.jsonl", job)
    assert (tmp_path / "out.jsonl").read_bytes() == annotated(service, posts, job=job)


def test_a_killed_command_resumes(tmp_path):
    count, output = 2_000, tmp_path / "out.jsonl"
    command = [
        *LODLINK,
        "annotate",
        write_posts(tmp_path / "in.jsonl", count),
        "-o",
        output,
        "--workers",
        "1",
    ]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "out.jsonl.checkpoint").exists():
            time.sleep(0.002)
        process.kill()
    resumed = subprocess.run(command, capture_output=True, text=True)
    assert ("Resuming" in resumed.stderr, resumed.returncode) == (True, 1)
    ids = [json.loads(line)["id"] for line in output.read_text().splitlines()]
    assert ids == [str(n) for n in range(count) if n != BAD]


def test_two_runs_cannot_write_one_file(service, posts, tmp_path):
    other = ResumableFile(tmp_path / "out.jsonl", None)
    with pytest.raises(InputError, match="Another run"):
        annotate_corpus(service, [posts], tmp_path / "out.jsonl")
    other.close()


def test_a_run_with_only_bad_records_leaves_the_earlier_result(service, tmp_path):
    (tmp_path / "in.jsonl").write_text("oops\noops\n")
    (tmp_path / "out.ttl").write_text("an earlier result")
    assert annotate_corpus(service, [tmp_path / "in.jsonl"], tmp_path / "out.ttl").bad_records == 2
    assert (tmp_path / "out.ttl").read_text() == "an earlier result"


def test_a_worker_with_another_knowledge_base_is_refused(service):
    task = corpus_workers.Task(service.kb.folder, service.settings, "model x", Job(), WriteOptions())
    with pytest.raises(LodlinkError, match="not model x"):
        list(corpus_workers.on_cores(task, [[]], 1))


def test_a_cluster_gives_the_same_output_though_a_worker_is_killed(service, posts):
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        class KillingOutput(io.BytesIO):
            def write(self, data):
                if victims and self.getvalue().count(b"\n") > COUNT // 3:
                    os.kill(victims.pop(), signal.SIGKILL)
                return super().write(data)

        written = annotated(service, posts, KillingOutput(), scheduler=cluster.scheduler_address)
    assert not victims
    assert written == annotated(service, posts)


def test_the_output_name_picks_the_format_or_is_refused(tmp_path):
    assert [format_for(tmp_path / name) for name in ("a.ndjson.gz", "a.CSV", "a")] == [
        "jsonl",
        "csv",
        "turtle",
    ]
    with pytest.raises(InputError, match=r"\.xlsx"):
        format_for(tmp_path / "a.xlsx")

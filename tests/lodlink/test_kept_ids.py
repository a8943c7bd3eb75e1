"""Keeping destroys no other text, counts every record, and changes nothing when it is repeated."""

import io
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from pyoxigraph import RdfFormat, parse

from lodlink import keeping
from lodlink.cli.main import main
from lodlink.core.document import Document
from lodlink.core.errors import ConflictError, InputError
from lodlink.corpus import Job, annotate_corpus
from lodlink.corpus import run as corpus
from lodlink.corpus.output import ResumableFile
from lodlink.documents.writers.formats import write_documents
from lodlink.kb.kept import managing
from lodlink.ontology.vocab import NIF
from lodlink.service import Lodlink
from tests.serving import LODLINK, running_server

GREAT, AWFUL = "Arsenal are great", "Arsenal are awful"
# The id that commit 42cadef gave to GREAT.
OLD_ID = "8a958e400aa661a28541"
POSTS = [GREAT, GREAT, AWFUL, GREAT]
TEXTS = "SELECT ?id ?text { ?context dct:identifier ?id ; nif:isString ?text }"
PUBLIC = "SELECT ?s ?p ?o { GRAPH <graph/published> { ?s ?p ?o } } ORDER BY ?s ?p ?o"


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Lodlink(tmp_path / "kb")


@pytest.fixture
def small_commits(monkeypatch):
    monkeypatch.setattr(keeping, "DOCUMENTS_PER_COMMIT", 10)
    monkeypatch.setattr("lodlink.corpus.job._BATCH_RECORDS", 10)
    monkeypatch.setattr(corpus, "_CHECKPOINT_INTERVAL_S", 0)


def kept(service):
    rows = service.query(TEXTS)
    texts = {row["id"]: row["text"] for row in rows}
    assert len(texts) == len(rows)
    return texts


def generation(service):
    return service.kb.current().number


def annotate(service, *arguments, **options):
    arguments = ["annotate", "--kb", str(service.kb.folder), *arguments]
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def keep_file(service, name, content, *options):
    path = service.kb.folder.parent / name
    path.write_text(content)
    return annotate(service, name, "--keep", *options)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def numbered(count):
    return json_lines({"id": n, "text": f"Berlin {n}"} for n in range(count))


def test_a_second_table_with_the_same_ids_is_refused_until_the_user_decides(service, tmp_path):
    assert keep_file(service, "jan.csv", "id,text\n1,Oslo\n2,Rome\n").exit_code == 0
    february, before = "id,text\n3,Bern\n2,Rome\n1,Paris\n", generation(service)
    refused = keep_file(service, "feb.csv", february)
    assert (refused.exit_code, refused.stdout, generation(service)) == (1, "", before)
    assert all(part in refused.stderr for part in ("feb.csv, line 4", "'1'", "--collection", "--replace"))

    apart = keep_file(service, "feb.csv", february, "--collection", "feb", "--format", "json")
    assert [document["id"] for document in json.loads(apart.stdout)] == ["feb/3", "feb/2", "feb/1"]
    assert kept(service) == {"1": "Oslo", "2": "Rome", "feb/1": "Paris", "feb/2": "Rome", "feb/3": "Bern"}

    assert keep_file(service, "feb.csv", february, "--replace").exit_code == 0
    assert (kept(service)["1"], len(kept(service))) == ("Paris", 6)


def test_files_of_one_name_in_two_folders_do_not_replace_each_other(service, tmp_path, monkeypatch):
    for month, status in (("jan", 0), ("feb", 1)):
        (tmp_path / month).mkdir()
        (tmp_path / month / "report.txt").write_text(month)
        monkeypatch.chdir(tmp_path / month)
        assert annotate(service, "report.txt", "--keep").exit_code == status
    assert kept(service) == {"report.txt": "jan"}


@pytest.mark.parametrize("source", [["in.jsonl"], ["-"], ["in.jsonl", "--workers", "2"]], ids=" ".join)
def test_a_clash_in_the_last_of_many_commits_stops_the_first(service, tmp_path, small_commits, source):
    keeping.keep(service, [Document("mine", "499")])
    before = generation(service)
    (tmp_path / "in.jsonl").write_text(numbered(500))
    (tmp_path / "out.ttl").write_text("an earlier result")
    result = annotate(service, *source, "--keep", "-o", "out.ttl", input=numbered(500))
    assert (result.exit_code, generation(service)) == (1, before)
    assert "line 500: Another text" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.glob("out*")] == [
        ("out.ttl", "an earlier result")
    ]


def test_a_generator_of_many_commits_is_kept_whole_or_not_at_all(service, small_commits, monkeypatch):
    monkeypatch.setattr("lodlink.core.spooling._MOST_BYTES_IN_MEMORY", 100)
    keeping.keep(service, [Document("mine", "24")])
    with pytest.raises(ConflictError, match="'24'"):
        keeping.keep(service, (Document("Berlin", str(n)) for n in range(25)))
    assert kept(service) == {"24": "mine"}
    iris = keeping.keep(service, (service.annotate(Document("Berlin", str(n))) for n in range(25)), "new")
    assert (len(set(iris)), len(kept(service))) == (25, 26)


def test_of_concurrent_writers_one_gets_an_id_and_no_bystander_fails(service):
    services, together = [service, Lodlink(service.kb.folder)], threading.Barrier(12)

    def keep(number):
        documents = [Document("own", f"own-{number}")] + [Document(str(number), "wanted")] * (number < 8)
        together.wait()
        try:
            return bool(keeping.keep(services[number % 2], documents))
        except ConflictError:
            return False

    with ThreadPoolExecutor(12) as threads:
        winner, *bystanders = [n for n, is_kept in enumerate(threads.map(keep, range(12))) if is_kept]
    assert bystanders == [8, 9, 10, 11]
    assert kept(service) == {"wanted": str(winner)} | {f"own-{n}": "own" for n in (winner, *bystanders)}


def test_an_id_that_another_writer_takes_during_a_run_is_not_replaced(service, tmp_path, small_commits):
    class Meanwhile(io.BytesIO):
        def write(self, data):
            keeping.keep(Lodlink(service.kb.folder), [Document("mine", "15")])
            return super().write(data)

    (tmp_path / "in.jsonl").write_text(numbered(20))
    with pytest.raises(ConflictError, match="first 10 documents stay kept"):
        annotate_corpus(service, ["in.jsonl"], Meanwhile(), Job(keep=True))
    assert (kept(service)["15"], len(kept(service))) == ("mine", 11)


def test_the_same_text_is_annotated_anew_and_stays_published_but_another_does_not(service):
    def keep(text, *options):
        line = json_lines([{"id": "1", "date": "2026-05-02T10:00:00.000+00:00", "text": text}])
        assert keep_file(service, "in.jsonl", line, *options).exit_code == 0
        return service.query(PUBLIC)

    keep("Berlin is wonderful.")
    managing.publish(service.kb, ["1"])
    before, with_opinions = generation(service), service.query(PUBLIC)
    assert (keep("Berlin is wonderful."), generation(service)) == (with_opinions, before)

    public = keep("Berlin is wonderful.", "--no-sentiment", "--replace")
    assert 0 < len(public) < len(with_opinions)
    assert public == service.query(PUBLIC.replace("published", "documents"))
    assert keep("A secret.", "--replace") == []


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("in.csv", "text\n" + "\n".join(POSTS), ()),
        ("in.txt", "\n".join(POSTS), ("--input-format", "lines")),
        ("in.jsonl", json_lines({"text": text} for text in POSTS), ()),
        ("in.csv", f"user,text\nann,{GREAT}\nann,{GREAT}\nbob,{GREAT}\n,{GREAT}\n", ()),
        ("in.csv", f"date,text\n2026-01-01,{GREAT}\n2026-01-02,{GREAT}\n,{GREAT}\n,{GREAT}\n", ()),
        ("in.csv", f"id,user,text\n1,ann,{GREAT}\n1,bob,{GREAT}\n1,ann,{AWFUL}\n1,bob,{AWFUL}\n", ()),
    ],
    ids=["table", "lines", "json", "other columns", "dates", "repeated ids"],
)
def test_four_records_are_four_documents_however_often_they_are_kept(service, name, content, options):
    first = keep_file(service, name, content, *options, "--format", "json")
    texts, before = kept(service), generation(service)
    assert texts == {document["id"]: document["text"] for document in json.loads(first.stdout)}
    assert len(texts) == 4
    assert keep_file(service, name, content, *options, "--format", "json").stdout == first.stdout
    assert generation(service) == before
    assert len(contexts(annotate(service, name, *options, "--format", "ntriples").stdout)) == 4


def contexts(ntriples):
    triples = parse(ntriples, RdfFormat.N_TRIPLES)
    return {triple.subject for triple in triples if triple.predicate.value == NIF + "isString"}


def test_equal_documents_from_python_stay_apart(service):
    documents = [service.annotate(text) for text in POSTS]
    assert len(contexts(write_documents(documents, "ntriples"))) == 4
    assert keeping.keep(service, documents) == keeping.keep(service, documents)
    assert sorted(kept(service).values()) == sorted(POSTS)


def test_an_id_that_looks_like_one_of_ours_takes_no_other_documents_place(service):
    documents = [Document("other", f"{OLD_ID}~2"), Document(GREAT), Document(GREAT), Document("more", OLD_ID)]
    keeping.keep(service, documents)
    assert sorted(kept(service).values()) == sorted(document.text for document in documents)


def test_equal_posts_of_two_files_are_told_apart_by_their_columns_or_their_collection(service):
    counts = []
    for rows, options in [
        (["ann"], ()),
        (["bob"], ()),
        (["cat", "bob", "ann"], ()),
        (["ann"], ("--collection", "feb")),
    ]:
        keep_file(service, "in.csv", "user,text\n" + "".join(f"{user},{GREAT}\n" for user in rows), *options)
        counts.append(len(kept(service)))
    assert counts == [1, 2, 3, 4]


@pytest.mark.parametrize("users", [("", "", ""), ("ann", "ann", "bob"), ("ann", "bob", "")])
def test_a_document_that_is_kept_under_the_hash_of_its_content_is_not_doubled(service, users):
    keeping.keep(service, [Document(GREAT, OLD_ID)])
    for _ in range(2):
        keep_file(service, "in.csv", "user,text\n" + "".join(f"{user},{GREAT}\n" for user in users))
        assert (len(kept(service)), kept(service)[OLD_ID]) == (3, GREAT)


def test_an_interrupted_run_that_keeps_equal_posts_resumes(
    service, tmp_path, small_commits, monkeypatch, caplog
):
    caplog.set_level("INFO", "lodlink")
    (tmp_path / "in.jsonl").write_text(json_lines([{"text": GREAT}] * 35))
    checkpoint = ResumableFile.checkpoint

    def checkpoint_and_stop(self):
        checkpoint(self)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ResumableFile, "checkpoint", checkpoint_and_stop)
        annotate_corpus(service, ["in.jsonl"], "out.jsonl", Job(keep=True))
    annotate_corpus(service, ["in.jsonl"], "out.jsonl", Job(keep=True))
    assert "Resuming after 10 records" in caplog.text
    ids = [json.loads(line)["id"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert (sorted(ids), len(ids)) == (sorted(kept(service)), 35)


def test_worker_processes_keep_a_pipe_into_a_collection(service, monkeypatch):
    monkeypatch.setattr("lodlink.corpus.job._BATCH_RECORDS", 1)
    monkeypatch.setattr(corpus, "run_batch", None)
    posts = json_lines([{"text": GREAT}] * 50)
    assert annotate(service, "-", "--keep", "--collection", "c", "--workers", "2", input=posts).exit_code == 0
    assert [id_[:2] for id_ in kept(service)] == ["c/"] * 50


@pytest.mark.parametrize(
    "options",
    [
        {"collection": "a"},
        {"replace": True},
        *({"keep": True, "collection": name} for name in ("", " ", "..", "a//b", "a\nb", "a" * 101)),
    ],
)
def test_an_option_that_cannot_take_effect_is_an_error(options):
    with pytest.raises(InputError, match=r"needs --keep|needs a name"):
        Job(**options)


def test_a_server_refuses_a_clash_and_serves_a_collection(service):
    with running_server(service.kb.folder) as server:

        def keep(records, **parameters):
            return server.post("/annotate", params={"keep": "true"} | parameters, json=records, owner=True)

        assert keep({"id": "1", "text": "Oslo"}).ok
        refused = keep([{"id": "2", "text": "Rome"}, {"id": "1", "text": "Paris"}])
        assert (refused.status_code, kept(service)) == (409, {"1": "Oslo"})
        assert all(part in refused.text for part in ("'1'", "--collection", "--replace"))
        assert keep({"text": "a"}, keep="false", collection="feb").status_code == 400
        assert keep({"id": "1", "text": "Bern"}, replace="true").ok

        location = keep({"id": "1", "text": "Paris"}, collection="März 2026").headers["Location"]
        paths = [location.removeprefix(server.url), "/document/März 2026/1"]
        assert [server.get(path).status_code for path in paths] == [404, 404]
        subprocess.run([*LODLINK, "documents", "publish", "März 2026/1", "--kb", server.kb], check=True)
        assert all('"Paris"' in server.get(path, headers={"Accept": "text/turtle"}).text for path in paths)
        assert server.delete(paths[0], owner=True).status_code == 204
        assert kept(service) == {"1": "Bern"}

        for _ in range(2):
            assert keep([{"text": text} for text in POSTS]).ok
            assert sorted(kept(service).values()) == sorted(["Bern", *POSTS])

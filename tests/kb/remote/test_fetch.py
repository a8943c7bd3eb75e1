import bz2
import hashlib
import random
from urllib.parse import unquote

import pytest
from click.testing import CliRunner

from lodlink import sources
from lodlink.cli.main import main
from lodlink.kb.remote.table import AddressTable
from lodlink.ontology.vocab import DBR, OWL, RDFS
from tests.kb.stores import LABEL, content, labelled, link, names, rows, senses, typed

CORE = "/2016-10/core-i18n/"
STATS = "/repo/dbpedia/spotlight/spotlight-wikistats/2020.03.11/spotlight-wikistats_type={}_lang=en.tsv.bz2"
LABELS, ABSTRACTS = f"{CORE}en/labels_en.ttl.bz2", f"{CORE}en/short_abstracts_en.ttl.bz2"
DUMPS = {
    "labels": labelled("Paris", "Bonn", "Lutetia"),
    "redirects": link("Lutetia", "wikiPageRedirects", "Paris"),
    "disambiguations": "",
    "instance_types": typed("Paris", "City") + typed("Bonn", "City"),
    "short_abstracts": f'<{DBR}Paris> <{RDFS}comment> "{random.Random(1).randbytes(300_000).hex()}"@en .\n',
    "mappingbased_objects": link("Paris", "country", "France"),
    "page_links": link("Bonn", "wikiPageWikiLink", "Paris"),
}
TABLES = {
    "uriCounts": f"{DBR}Paris\t9\n{DBR}Bonn\t2\n",
    "pairCounts": f"Paris\t{DBR}Paris\t9\nBonn\t{DBR}Bonn\t2\n",
    "sfAndTotalCounts": "Paris\t9\t12\nBonn\t2\t2\n",
}


class Mirror:
    """DBpedia's download server in small."""

    def __init__(self, serve):
        self.files = {STATS.format(name): bz2.compress(text.encode()) for name, text in TABLES.items()}
        self.ranges, self.cut_at, self.fails_after_cut, self.takes_ranges = [], None, False, True
        self.publish("en", DUMPS)
        self.url = serve(self.answer)

    def publish(self, language, dumps):
        packed = {
            f"{name}_{language}.ttl.bz2": bz2.compress(f"# started\n{text}# completed\n".encode())
            for name, text in dumps.items()
        }
        sums = "".join(f"{hashlib.md5(data).hexdigest()}  ./{name}\n" for name, data in packed.items())
        packed["_checksums.md5"] = sums.encode()
        self.files |= {f"{CORE}{language}/{name}": data for name, data in packed.items()}

    def answer(self, request):
        if (data := self.files.get(unquote(request.path))) is None:
            return 404, {}, b"Not found"
        headers = {"ETag": f'"{hashlib.md5(data).hexdigest()}"'}
        if wanted := request.headers.get("Range"):
            if self.fails_after_cut:
                return 503, {}, b""
            self.ranges.append(start := int(wanted.removeprefix("bytes=").rstrip("-")))
            if self.takes_ranges:
                return (
                    206,
                    headers | {"Content-Range": f"bytes {start}-{len(data) - 1}/{len(data)}"},
                    data[start:],
                )
            return 200, headers, data
        return 200, headers | {"Content-Length": len(data)}, data[: self.cut_at]


@pytest.fixture
def mirror(serve):
    return Mirror(serve)


@pytest.fixture
def fetch(kb, mirror, tmp_path):
    def run(*options):
        places = [
            "--mirror",
            mirror.url,
            "--downloads",
            tmp_path / "downloads",
            "--kb",
            kb.folder,
            "--no-starter",
        ]
        return CliRunner().invoke(main, ["fetch", *map(str, [*places, *options])], catch_exceptions=False)

    return run


def labels(kb):
    return [label for (label,) in rows(kb, "SELECT ?label { ?s rdfs:label ?label }")]


def test_a_subset_is_fetched_and_a_larger_one_needs_no_download(kb, fetch):
    assert "To download: 30" in fetch("--top", 1).stdout
    assert (labels(kb), senses(kb)) == (["Lutetia", "Paris"], [("Paris", "en", "Paris", "9")])
    assert "To download: 0.0 kB" in fetch().stdout
    assert labels(kb) == ["Bonn", "Lutetia", "Paris"]


def test_a_dry_run_only_says_how_much(kb, fetch, tmp_path):
    assert "md5" in fetch("--dry-run").stdout
    assert kb.is_starter and not (tmp_path / "downloads").exists()


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_an_interrupted_download_resumes(kb, fetch, mirror, takes_ranges):
    mirror.cut_at, mirror.fails_after_cut = 200_000, True
    assert "503" in fetch().stderr and kb.is_starter
    mirror.fails_after_cut, mirror.takes_ranges = False, takes_ranges
    assert fetch().exit_code == 0
    assert len(mirror.ranges) == 1 and mirror.ranges[0] > 100_000
    assert DUMPS["short_abstracts"] in content(kb)


@pytest.mark.parametrize(
    ("path", "data", "message"),
    [
        (LABELS, None, "404"),
        (LABELS, b"<!DOCTYPE html><html>We have moved</html>", "web page"),
        (LABELS, bz2.compress(b"# other content\n"), "md5 checksum"),
        (STATS.format("uriCounts"), bz2.compress(TABLES["uriCounts"].encode())[:-9], "truncated"),
    ],
    ids=["missing", "page", "checksum", "damaged"],
)
def test_a_broken_download_is_an_error_that_changes_nothing(kb, fetch, mirror, path, data, message):
    fetch("--without", "all", "--with", "types")
    before, good = content(kb), mirror.files[path]
    mirror.files[path] = data
    result = fetch()
    assert result.exit_code == 1 and message in result.stderr.splitlines()[-1]
    assert content(kb) == before
    mirror.files[path] = good
    assert fetch().exit_code == 0 and "Paris" in labels(kb)


def test_another_language_may_lack_files_and_follows_the_english_choice(kb, fetch, mirror):
    pages = {f"<http://de.dbpedia.org/resource/{name}>": name for name in ("Paris", "Bonn")}
    dumps = {
        "labels": "".join(f'{page} {LABEL} "{name} (de)"@de .\n' for page, name in pages.items()),
        "interlanguage_links": "".join(
            f"{page} <{OWL}sameAs> <{DBR}{name}> .\n" for page, name in pages.items()
        ),
    }
    mirror.publish("de", dumps)
    assert fetch("--language", "en,de", "--top", 1).exit_code == 0
    assert labels(kb) == ["Lutetia", "Paris", "Paris (de)"]


def test_a_databus_release_replaces_the_earlier_one(kb, fetch, mirror):
    path = "/repo/dbpedia/generic/labels/2022.12.01/labels_lang=en.ttl.bz2"
    mirror.files[path] = bz2.compress(labelled("Oslo").encode())
    fetch("--without", "all", "--with", "labels")
    fetch("--without", "all", "--with", "labels", "--release", "2022.12.01")
    assert labels(kb) == ["Oslo"]


def test_a_users_table_moves_a_file(kb, fetch, mirror, write):
    mirror.files["/moved/lexicon.txt"] = (
        b"lemma\tPoS\tsentiment\tweight\ngut\tAJ\t0.8\t7.9\nmies\tAJ\t-0.7\t7.9\n"
    )
    table = write("table.toml", '[files.sentimerge]\naddress = "moved/lexicon.txt"\n')
    result = fetch("--table", table, "--without", "all", "--with", "sentimerge")
    assert result.exit_code == 0, result.output
    assert list(kb.current().catalogue.sources) == ["fetch/de/sentimerge"]


@pytest.mark.parametrize(
    "text", ["mirror = 3", "files = 3", "[files.labels]\nadress = 'x'", "[files.new]", "= ="]
)
def test_a_wrong_table_is_named(fetch, write, text):
    result = fetch("--table", write("table.toml", text))
    assert result.exit_code == 1 and "table.toml" in result.stderr


def test_the_built_in_table_gives_dbpedias_addresses():
    urls = [each.url for each in AddressTable().pick(["en"], [], [])]
    assert f"https://downloads.dbpedia.org{LABELS}" in urls and len(urls) == len(DUMPS) + len(TABLES)


def test_python_plans_a_fetch_and_dbpedia_takes_the_starters_place(kb, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("LODLINK_MIRROR", mirror.url)
    plan = sources.fetch(kb, downloads=tmp_path / "downloads", dry_run=True)
    assert len(plan.urls) == 10 and plan.download_bytes > 300_000 and kb.is_starter
    sources.fetch(kb, downloads=tmp_path / "downloads")
    assert "starter" in names(kb)
    mirror.publish("en", DUMPS | {"labels": labelled(*(f"Town_{number}" for number in range(3000)))})
    assert sources.fetch(kb, downloads=tmp_path / "downloads").dropped_starter
    assert "starter" not in names(kb)

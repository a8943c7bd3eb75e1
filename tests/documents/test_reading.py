import bz2
import gzip
import json
import lzma
import zipfile

import pytest

from lodlink.core.document import Expansion
from lodlink.core.errors import InputError, LimitError
from lodlink.documents.gold import read_gold
from lodlink.documents.readers.files import read_file
from lodlink.ontology.vocab import DBR
from tests.documents.documents import read_documents

GATE = """<?xml version='1.0' encoding='windows-1252'?>
<GateDocument><GateDocumentFeatures><Feature><Name>lang</Name><Value>de</Value></Feature></GateDocumentFeatures>
<TextWithNodes>&#x1F389; <Node id="3"/>Köln<Node id="7"/> und <Node id="12"/>Xy<Node id="14"/></TextWithNodes>
<AnnotationSet Name="Key">
<Annotation Type="Mention" StartNode="12" EndNode="14"><Feature><Name>inst</Name><Value>NIL</Value></Feature>
</Annotation>
<Annotation Type="Mention" StartNode="3" EndNode="7">
<Feature><Name>inst</Name><Value>http://dbpedia.org/resource/Cologne</Value></Feature></Annotation>
</AnnotationSet></GateDocument>""".encode("cp1252")


def test_text_keeps_its_line_ends_and_loses_its_bom(documents):
    assert [document.text for document in documents("\ufeffOslo\r\nBergen")] == ["Oslo\r\nBergen"]


@pytest.mark.parametrize("text", ["[1] Oslo is cold", "{Oslo}", "<b>Oslo</b> a", "# Oslo\n@ada hi", "", " "])
def test_text_that_only_resembles_another_format_is_text(documents, text):
    assert [document.text for document in documents(text)] == [text]


@pytest.mark.parametrize("wrapping", [{"data": ...}, {"results": ...}, {"message": "OK", "data": ...}])
def test_ones_own_records_in_a_reply_are_not_taken_for_tweets(documents, wrapping):
    record = {"id": "1", "text": "R&amp;D", "language": "de", "date": "2024-05-01", "score": 3}
    reply = {key: [record] if value is ... else value for key, value in wrapping.items()}
    assert documents(json.dumps(reply), "r.json") == documents(json.dumps(record), "r.json")


@pytest.mark.parametrize("other", [{"results": []}, {"posts": [1]}, {"data": {"a": 1}}, {"data": []}])
def test_a_record_with_a_text_is_no_reply(documents, other):
    (document,) = documents(json.dumps({"body": "Oslo"} | other), "r.json")
    assert (document.text, document.origin.values) == ("Oslo", other)


def test_a_locked_archive_is_one_bad_record(tmp_path):
    path = tmp_path / "x.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/tweets.js", "[]")
        archive.getinfo("data/tweets.js").flag_bits |= 1
    (record,) = read_file(path)
    assert "encrypted" in str(record.content)


PAGE = """<!DOCTYPE html><HTML><head><title>News</title><script>let a = "<!--", b = 1<c;</script></head>
<body><nav><a href=/>Menu</a></nav><p class="[&>a]:bold" onclick='() => 1'>Angela
  <b>Merkel</b> &amp; 1 < 2<br/>K&ouml;ln<table><tr><td>Rome<td>Oslo</table><ul><li><a href=/>Bern</a></ul>"""


@pytest.mark.parametrize("name", ["page.html", "PAGE.HTM.gz", "input"])
def test_a_page_is_read_as_its_text(documents, name):
    (document,) = documents(PAGE, name)
    lines = [" ".join(line.split()) for line in document.text.splitlines() if line]
    assert lines == ["News", "Angela Merkel & 1 < 2", "Köln", "Rome Oslo", "Bern"]


@pytest.mark.parametrize("opening", ["<p><font>", "<li><dd>", "<tr><td>", "<div><svg><path/></svg></div>"])
def test_a_long_page_is_read_to_its_end_whatever_it_leaves_open(documents, opening):
    (document,) = documents("<table>" + f"{opening}Oslo " * 6_000, "page.html")
    assert document.text.split() == ["Oslo"] * 6_000


@pytest.mark.parametrize(("tag", "count", "cause"), [("<div>", 201, "200 levels"), ("<br>", 100_001, "tags")])
def test_a_page_past_a_limit_is_refused_not_cut(documents, tag, count, cause):
    with pytest.raises(LimitError, match=cause):
        documents(tag * count, "page.html")


def test_lines(documents):
    assert [d.text for d in documents("Oslo\r\n\r\n#Bergen\n", format="lines")] == ["Oslo", "#Bergen"]


@pytest.mark.parametrize(
    "data",
    [
        '{"text": "a"}\n{"text": "b"}',
        '\ufeff\r\n{"text": "a"}\r\n\r\n{"text": "b"}\r\n',
        '[{"text": "a"}, {"text": "b"}]',
        '[\n {"text": "a"},\n {"text": "b"}\n]\n',
        '{\n "text": "a"\n}\n{\n "text": "b"\n}',
        '{"Text": "a"}\n{"content": "b"}',
    ],
)
@pytest.mark.parametrize("name", ["input", "input.json", "INPUT.JSONL"])
def test_json_in_any_layout(documents, data, name):
    assert [document.text for document in documents(data, name)] == ["a", "b"]


@pytest.mark.parametrize("options", [{"name": "a.json"}, {"format": "json"}])
def test_what_is_named_json_is_never_read_as_text(documents, options):
    with pytest.raises(InputError, match="not valid JSON"):
        documents('// exported\n[{"text": "a"}]', **options)


def test_json_record(documents):
    (document,) = documents(
        '{"id": 7, "language": "EN-gb", "date": "2024-05-01", "text": "Go #MUFC", "source": "x",'
        '"mentions": [{"start": 4, "end": 8}],'
        '"expansions": [{"kind": "hashtag", "start": 3, "end": 8, "text": "A club"}]}'
    )
    assert (document.id, document.language, document.date) == ("7", "en", "2024-05-01")
    assert document.mentions[0].text == "MUFC"
    assert document.expansions == (Expansion("hashtag", 3, 8, "A club"),)
    assert document.origin.values == {"source": "x"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": ', "not valid JSON"),
        (b'{"text": "\xff"}', "not valid JSON"),
        (b'{"title": "a"}', "--text-column"),
        (b'{"text": 5}', "must be a string"),
        (b"5", "must be an object"),
        (b'{"text": "a", "mentions": [{"start": 0, "end": 2}]}', "outside the text"),
        (b'{"text": "ab", "mentions": [{"start": 0, "end": 1, "text": "b"}]}', "code points"),
        (b'{"text": "a", "x": ' + b"[" * 300 + b"]" * 300 + b"}", "nested"),
        (b'{"text": "' + b"a" * 5000 + b'"}', "LODLINK_MAX_BODY_BYTES"),
    ],
    ids=range(9),
)
def test_a_bad_line_is_reported_and_the_rest_read(records, line, cause):
    first, bad, last = records(
        b'{"text": "a"}\n' + line + b'\n{"text": "c"}', "f.jsonl", max_record_bytes=1000
    )
    assert (first.content.text, last.content.text) == ("a", "c")
    with pytest.raises((InputError, LimitError), match=f"f.jsonl, line 2: .*{cause}"):
        bad.document()


def test_an_array_is_read_across_chunks_and_past_a_bad_item(records):
    items = [{"text": 'é"\n' * (n % 50), "flag": True, "n": n / 7} for n in range(5_000)]
    items[3]["text"] = "\ud83d"
    found = records(json.dumps(items, indent=0))
    assert (found[3].place, isinstance(found[3].content, InputError)) == ("input, line 17, item 4", True)
    assert [record.content.text for record in found[4:]] == [item["text"] for item in items[4:]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [('[{"text": "a"}', "comma"), ('[{"text": "a"},\n{"te', "line 2"), ("[" * 9999, "nested")],
)
def test_an_array_that_is_cut_off_or_too_deep_says_so(records, data, cause):
    assert cause in str(records(data, "a.json")[-1].content)


def test_an_item_of_an_array_has_a_limit_too(records):
    (record,) = records('[{"text": "' + "a" * 300_000 + '"}]', max_record_bytes=1000)
    assert isinstance(record.content, LimitError)


@pytest.mark.parametrize("data", ["Köln".encode("latin-1"), "Köln".encode("utf-16")])
def test_other_encodings_are_refused_by_name(documents, data):
    with pytest.raises(InputError, match="UTF-8"):
        documents(data)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    path = tmp_path / f"table.CSV.{suffix}"
    path.write_bytes(module.compress(b"id,text\n1,Oslo\n"))
    assert [document.text for document in read_documents(path)] == ["Oslo"]


def test_a_truncated_archive_gives_what_it_has_and_then_the_problem(tmp_path):
    path = tmp_path / "posts.jsonl.gz"
    path.write_bytes(gzip.compress(b"".join(b'{"text": "%d"}\n' % n for n in range(50_000)))[:-100])
    *good, last = read_file(path)
    assert [record.content.text for record in good] == [str(n) for n in range(len(good))]
    assert len(good) > 40_000
    assert "truncated" in str(last.content)


def test_a_folder_is_read_in_order_with_names_as_ids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news" / "b").mkdir(parents=True)
    for name in ("c.txt", "b/z.TXT", "a.txt", ".hidden.txt", "photo.jpg"):
        (tmp_path / "news" / name).write_text(name)
    assert [document.id for document in read_documents("news")] == [
        "news/a.txt",
        "news/b/z.TXT",
        "news/c.txt",
    ]


def test_of_an_archive_only_the_posts_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr(
            "data/tweets.js", 'window.YTD.tweets.part0 = [{"tweet": {"id_str": "5", "full_text": "Hi"}}]'
        )
        archive.writestr("data/README.txt", "About this archive")
        archive.extractall(tmp_path / "unpacked")
    for name in ("archive.zip", "unpacked"):
        assert [(d.id, d.text) for d in read_documents(tmp_path / name)] == [("5", "Hi")]


def test_gate_offsets_are_code_points(documents):
    (document,) = documents(GATE)
    assert document.language == "de"
    assert [mention[:4] for mention in document.mentions] == [
        (2, 6, "Köln", DBR + "Cologne"),
        (11, 13, "Xy", None),
    ]


def test_gate_entities_are_not_expanded(documents):
    with pytest.raises(InputError, match="Entities"):
        documents(
            '<!DOCTYPE a [<!ENTITY e "x">]><GateDocument><TextWithNodes>&e;</TextWithNodes></GateDocument>'
        )


def test_gold(tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text(
        '{"text": "a b c", "mentions": [{"start": 0, "end": 1, "iri": "http://aksw.org/notInWiki/a"},'
        '{"start": 2, "end": 3, "iri": null, "ignore": true}, {"start": 4, "end": 5, "iri": "http://x/c"}]}\n'
        '{"text": "d", "entities": ["http://x/d"]}'
    )
    spans, sets = read_gold(path)
    assert [mention.iri for mention in spans.document.mentions] == [None, "http://x/c"]
    assert (spans.ignored, spans.entities, sets.entities) == (((2, 3),), None, ("http://x/d",))


def test_native_gold_agrees_with_its_conversion(shared_data):
    def answers(path):
        documents = (gold.document for gold in read_gold(shared_data / "corpora" / path))
        return {(d.text, m.start, m.end, m.iri is None) for d in documents for m in d.mentions}

    assert answers("native/RSS-500.ttl") == answers("dev/rss500.jsonl.gz")
    assert set() < answers("native/yodie-gate") < answers("train/yodie-train.jsonl.gz")


def test_nif_may_declare_only_so_many_entities(documents):
    entities = "".join(f'<!ENTITY e{number} "a">' for number in range(1001))
    with pytest.raises(LimitError, match="1000 entities"):
        documents(f"<!DOCTYPE r [{entities}]><r/>", "a.rdf")


def test_gold_with_malformed_ignored_spans_names_its_line(tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text('{"text": "a b", "ignored": [1]}\n')
    with pytest.raises(InputError, match=r"line 1.*ignored"):
        list(read_gold(path))

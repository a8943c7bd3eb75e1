import bz2
import gzip

import pytest
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from lodlink.core import rdf_syntax as syntax
from lodlink.core.errors import InputError
from lodlink.kb.loading import feeder
from lodlink.kb.loading.load import load
from lodlink.kb.loading.readers import spilling_counter
from lodlink.kb.starter.building import Starter
from lodlink.kb.store.knowledge_base import KnowledgeBase
from lodlink.ontology.iri import mint
from lodlink.ontology.vocab import DBO, DBR
from tests.kb.loading import load_alone
from tests.kb.stores import EX, content, fact, labelled, link, names, rows, senses

TWO = fact("a", "é") + fact("b", "_:not blank")


@pytest.mark.parametrize("name", ["data", "data.ttl", "DATA.TXT"])
@pytest.mark.parametrize("format", ["nt", "nq", "ttl", "trig", "n3", "rdf", "jsonld"])
def test_every_syntax_is_told_by_its_content(kb, write, format, name):
    triples = [quad.triple for quad in parse(TWO, RdfFormat.N_TRIPLES)]
    text = serialize(triples, format=RdfFormat.from_extension(format), prefixes={"ex": EX})
    load_alone(kb, [write(name, gzip.compress(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")))])
    assert content(kb) == set(TWO.splitlines(True))


@pytest.mark.parametrize("name", ["dump.ttl", "dump.nt"])
def test_bad_lines_are_skipped_and_reported(kb, write, caplog, name):
    path = write(name, fact("a") + fact("b\ufffd") + fact("c") + fact("d", "cut \\u here") + fact("e"))
    report = load_alone(kb, [path])
    assert (report.triples, report.bad_lines) == (3, 2)
    assert [message.partition(": ")[0] for message in caplog.messages] == [
        f"{path}, line 2, skipped",
        f"{path}, line 4, skipped",
    ]


BAD_LINES = [
    f'<{EX}s> <{EX}p> "never closed .',
    f"<{EX}s> <{EX}p> <{EX}o>",
    f'<{EX}s> <{EX}p> "cut in Paris,',
    f"<{EX}s> <{EX}p>",
    f'<{EX}s\\"> <{EX}p> "x" .',
    f'<{EX}s> <{EX}p> "\udcff" .',
    "stray words",
    f"<{EX}s> <{EX}p> <{EX}o>\n\n# a comment",
]


@pytest.mark.parametrize("bad", BAD_LINES)
@pytest.mark.parametrize("place", [0, 57, 100])
def test_a_bad_line_costs_no_other_line(kb, write, caplog, monkeypatch, bad, place):
    monkeypatch.setattr(syntax, "_CHUNK_BYTES", 1000)
    lines = [fact(number) for number in range(100)]
    text = "".join([*lines[:place], bad + "\n", *lines[place:]])
    assert load_alone(kb, [write("dump.ttl", text.encode(errors="surrogateescape"))]).bad_lines == 1
    assert f"line {place + 1}, skipped" in caplog.text
    assert content(kb) == set(lines)


@pytest.mark.parametrize(
    ("turtle", "count"),
    [
        (f"@prefix ex: <{EX}> .\nex:s ex:p _:b .\n", 1),
        (f"<{EX}s> <{EX}p> _:b ;\n  <{EX}q> 1 .\n", 2),
        (f'<{EX}s> <{EX}p> _:b, """one\ntwo\nthree""" .\n', 2),
    ],
)
def test_turtle_that_begins_like_a_dump_is_read_whole(kb, write, monkeypatch, turtle, count):
    monkeypatch.setattr(syntax, "_CHUNK_BYTES", 1)
    text = f'_:b <{EX}p> "first" .\n' + "".join(map(fact, range(10))) + turtle
    report = load_alone(kb, [write("own.ttl", text)])
    assert (report.triples, report.bad_lines) == (11 + count, 0)
    assert rows(kb, "SELECT ?o { ex:s ex:p/ex:p ?o }") == [("first",)]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("own.ttl", f"@prefix ex: <{EX}> .\nex:a ex:p 1 .\nex:b ex:p oops .", "own.ttl: .*line 3"),
        ("cut.ttl.bz2", bz2.compress("".join(map(fact, range(9000))).encode(), 1)[:-30], "truncated"),
        ("moved.ttl.bz2", "<!DOCTYPE html><html>Moved</html>", "web page"),
        ("empty.ttl.bz2", "", "empty archive"),
        ("wide.ttl", fact("a").encode("utf-16"), "UTF-16"),
        ("all.nt", "<a> <b> <c> .\n", "no valid line"),
        ("notes.txt", "Just some words.", "not RDF"),
        ("pairs.tsv", f"\t{DBR}Paris\t4\n", "no valid row"),
        ("counts.tsv", "Paris\t4\t9\n", "--language"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_a_bad_file_stops_the_whole_load(kb, write, name, data, message):
    load_alone(kb, [write("first.nt", fact("first"))])
    with pytest.raises(InputError, match=message):
        load_alone(kb, [write("good.nt", fact("good")), write(name, data)])
    assert content(kb) == {fact("first")}


def test_a_relative_iri_is_turtle_in_a_small_file_and_a_bad_line_deep_in_a_dump(kb, write):
    relative = f"<{EX}s> <{EX}p> <www.example.org> .\n"
    assert load_alone(kb, [write("own.ttl", fact("a") + relative)]).triples == 2
    assert load_alone(kb, [write("dump.ttl", "".join(map(fact, range(300))) + relative)]).bad_lines == 1


def test_a_folder_is_searched_for_what_can_be_loaded(kb, write, tmp_path):
    write("in/deep/a.nt", fact("a"))
    write("in/README.md", "Some dumps.")
    write("in/_checksums.md5", "0" * 32 + "  a.nt\n")
    write("in/backup.nq", "# lodlink export, format 1\n" + fact("old") + "# end of export\n")
    load_alone(KnowledgeBase(tmp_path / "in/another", Starter()), [write(".other.nt", fact("other"))])
    write("in/.hidden/b.nt", fact("b"))
    (tmp_path / "in/deep/loop").symlink_to(tmp_path / "in")
    for _ in range(2):
        load_alone(kb, [tmp_path])
    assert (names(kb), content(kb)) == (["a.nt"], {fact("a")})


def test_many_lines_go_through_the_bulk_loader(kb, write, monkeypatch):
    monkeypatch.setattr(syntax, "_CHUNK_BYTES", 5000)
    monkeypatch.setattr(feeder, "BULK_FROM_LINES", 200)
    monkeypatch.setattr(feeder, "_MAX_BATCH_BYTES", 30_000)
    lines = [fact(number) for number in range(2000)]
    assert load_alone(kb, [write("a.nt", "".join(lines + lines[:50]))]).triples == 2000
    assert content(kb) == set(lines)


def test_revision_graphs_are_dropped_and_our_own_stay_private(kb, write):
    line, secret = labelled("Oslo"), f'<{EX}d> <{EX}p> "private" <{mint("graph", "documents")}> .\n'
    page = f"<{DBR}Oslo> <{EX}page> <http://en.wikipedia.org/wiki/Oslo> .\n"
    revision = " <http://en.wikipedia.org/wiki/Oslo?oldid=1#absolute-line=3> .\n"
    load_alone(kb, [write("labels.tql", line[:-3] + revision + page + secret)])
    assert content(kb) == {line, page, secret}


def test_repeated_anchor_texts_become_counts_in_bounded_memory(kb, write, monkeypatch):
    monkeypatch.setattr(spilling_counter, "MAX_KEYS_IN_MEMORY", 2)
    monkeypatch.setattr(syntax, "_CHUNK_BYTES", 1)
    anchors = [
        ("Paris", "Paris"),
        ("Paris_Hilton", "Paris"),
        ("Paris", 'the \\"city\\"'),
        ("Paris", "Paris"),
    ] * 2
    text = "".join(f'<{DBR}{target}> <{DBO}wikiPageWikiLinkText> "{text}"@en .\n' for target, text in anchors)
    load_alone(kb, [write("anchors.ttl", text + link("A", "spouse", "B"))])
    assert senses(kb) == [
        ("Paris", "en", "Paris", "4"),
        ("Paris", "en", "Paris_Hilton", "2"),
        ('the "city"', "en", "Paris", "2"),
    ]
    assert rows(kb, "SELECT ?p { ?s ?p ?o FILTER STRSTARTS(STR(?p), STR(dbo:)) }") == [(DBO + "spouse",)]


def test_wikistats_are_told_by_their_rows(kb, write, tmp_path):
    de = "http://de.dbpedia.org/resource/"
    write(
        "s/1",
        f'"Helden"\t{de}"Helden"\t2\r\nKöln\t{de}K%C3%B6ln\t3\r\nKöln\t{de}Köln\t4\r\nA\tB\t{de}C\t1\r\n',
    )
    write("s/2", 'Köln\t7\t5\nköln\t-1\t9\n"Helden"\t2\t\nBonn\t1\t-1\n')
    write("s/3", f"{de}Köln\t70\n{de}Köln\t7\n{de}Bonn\tmany\n")
    write("s/4", "http://de.wikipedia.org/wiki/K%C3%B6ln\t{(1,5,2),(rhein,9),(dom,4)}\n")
    assert load_alone(kb, [tmp_path / "s"]).bad_lines == 2
    assert senses(kb) == [('"Helden"', "de", de + "%22Helden%22", "2"), ("Köln", "de", de + "Köln", "7")]
    assert rows(
        kb,
        """SELECT ?form ?linked ?seen { ?e ontolex:canonicalForm/ontolex:writtenRep ?form ;
           ll:timesLinked ?linked OPTIONAL { ?e ll:timesSeen ?seen } FILTER(LANG(?form) = "de") }""",
    ) == [('"Helden"', "2", ""), ("Bonn", "1", ""), ("Köln", "7", "7")]
    about = rows(kb, "SELECT ?e ?n ?words { ?e ll:inLinkCount ?n ; ll:contextWords ?words }")
    assert about == [(de + "Köln", "77", "rhein dom 1,5")]


def test_edited_counts_replace_the_old_ones_and_keep_the_shared_entry(kb, write):
    forms = write("forms.tsv", "Paris\t4\t9\n")
    load_alone(kb, [write("pairs.tsv", f"Paris\t{DBR}Paris\t4\n"), forms])
    load_alone(kb, [write("pairs.tsv", f"Lutèce\t{DBR}Paris\t5\n")], language="FR")
    assert senses(kb) == [("Lutèce", "fr", "Paris", "5")]
    assert rows(
        kb, "SELECT ?form { ?e ll:timesSeen 9 ; ontolex:canonicalForm/ontolex:writtenRep ?form }"
    ) == [("Paris",)]


def test_a_lexicon_alone_is_added_to_the_starter(kb, write):
    class Words:
        def recognises(self, head):
            return head.startswith(b"lemma")

        def triples(self, path, language):
            yield Triple(NamedNode(EX + "word"), NamedNode(EX + "p"), Literal(language))

    load(kb, [write("words.tsv", "lemma\tscore\n")], language="de", readers=[Words()])
    assert names(kb) == ["starter", "words.tsv"]
    assert fact("word", "de") in content(kb)


def test_the_heads_of_real_dumps_load(kb, shared_data):
    report = load_alone(kb, [shared_data / "samples" / "dbpedia-2016-10"])
    assert (len(report.loaded), report.bad_lines, list(kb.current().store.named_graphs())) == (7, 0, [])
    assert rows(kb, "SELECT ?to { dbr:AccessibleComputing dbo:wikiPageRedirects ?to }") == [
        ("Computer_accessibility",)
    ]

import gzip

import pytest

from lodlink.core.errors import InputError
from lodlink.lexicon_rdf.readers.sources import looks_like_lexicon, read_sources

# Made-up rows in each published layout.
LAYOUTS = {
    "polart": (
        "%% comment\nhold POS=7 adj\nUnbill NEG=1 nomen\nTisch NEU=0 nomen\nsehr INT=2 adj\nnie SHI=0 neg\n",
        {("hold", "AJ"): 0.7, ("unbill", "N"): -1, ("tisch", "N"): 0},
    ),
    "sentiws": (
        "Unbill|NN\t-0.25\tUnbilden\nhold|ADJX\t0.5\tholde,holder\njauchzen|VVINF\t0.1\n",
        {("unbill", "N"): -0.25, ("hold", "AJ"): 0.5, ("jauchzen", "V"): 0.1},
    ),
    "clues 2011": (
        '"\t"\t$(\t0\t0\t1\t0.3\t0.3\t0.4\nholde\thold\tADJD\t1\t0\t0\t0.2\t0.7\t0.1\n'
        "Unbill\tUnbill\tNN\t0\t1\t0\t-\t-\t-\nohne\tohne\tNN\t0\t0\t0\t-\t-\t-\n",
        {('"', "$("): 0, ("hold", "AJ"): 0.2, ("unbill", "N"): -1},
    ),
    "clues 2012": (
        "Unbill\tUnbill\tNN\tnegative\t-/-0.25/-\tL\nhold\thold\tAD\tpositive\t-/-/-\tD\n",
        {("unbill", "N"): -0.25, ("hold", "AJ"): 1},
    ),
    "vader": (
        "%)\t-0.4\t1.0\t[-1, 0]\n;)\t0.9\t1.1\t[1, 1]\nno way\t-1.5\t0.5\t[-1, -2]\n",
        {("%)", ""): -0.4, (";)", ""): 0.9, ("no way", ""): -1.5},
    ),
    "mpqa": (
        "type=weaksubj len=1 word1=grumpy pos1=adj stemmed1=n priorpolarity=negative\n"
        "type=strongsubj len=1 word1=glee pos1=anypos stemmed1=y priorpolarity=positive\n",
        {("grumpy", "AJ"): -1, ("glee", ""): 1},
    ),
    "sentiwordnet": (
        "# POS\tID\na\t01\t0.5\t0\tjolly#1 full_of_beans#1\tgay; merry\ns\t02\t0\t0.25\tjolly#2\ttipsy\n",
        {("jolly", "AJ"): 0.125, ("full of beans", "AJ"): 0.5},
    ),
    "hindi sentiwordnet": (
        "POS_TAG ID POS NEG LIST_OF_WORDS\na 1 0.5 0.0 भला,नेक\nn 2 0.0 0.75 बुरा_काम\n",
        {("भला", "AJ"): 0.5, ("नेक", "AJ"): 0.5, ("बुरा काम", "N"): -0.75},
    ),
    "pattern": (
        '<?xml version="1.0"?>\n<sentiment><word form="jolly" pos="JJ" polarity="1"/>'
        '<word form="jolly" pos="JJ" polarity="0.5"/></sentiment>',
        {("jolly", "AJ"): 0.75},
    ),
    "labmt": (
        "Word\tHavg\tStDev\tFrqList\nभला\t1\t7.50\t1.4\t10\nबुरा\t2\t3.00\t1.2\t20\n",
        {("भला", ""): 2.5, ("बुरा", ""): -2},
    ),
    "morphcomp": ("hold_A\tPOS\nUnbill_N\tNEG\nsehr_A\tINT\n", {("hold", "AJ"): 1, ("unbill", "N"): -1}),
    "labels": ("мил\tPOSITIVE\tADJ\nбеда\tNEGATIVE\tNOUN\n", {("мил", "AJ"): 1, ("беда", "N"): -1}),
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["plain", "windows", "gzip"],
)
def test_published_layouts(write, name, save):
    text, scores = LAYOUTS[name]
    assert read_sources([write("lexicon.txt", save(text))])[0].scores == scores
    assert looks_like_lexicon(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "jolly\tadj\t1.5\ngloom\tnoun\t-2\npositive\tadj\t1\n",
        "word,pos,score\nJolly,ADJ,1.5\ngloom,NN,-2\npositive,JJ,1",
        "My ratings;;\n\nWort;Wortart;Wert\njolly;adj;1,5\n;;\ngloom;noun;-2\npositive;adj;1\n",
        '"score","word","pos"\n"1,5","jolly","adj"\n"-2","gloom","noun"\n"+1","positive","adj"\n',
        ",word,tag,valence,spread\n0,jolly,a,1.5,0.1\n1,gloom,n,-2,0.2\n2,positive,a,1,0.3\n",
        "jolly  adj  1,5\ngloom noun −2\npositive adj 1\n",
        "# mine\njolly\tadj\t3\n jolly \tadj\t1.5\t\ngloom\tnoun\t-2\npositive\tadj\t1e0\n",
        "word,pos,score\njolly,adj,1.5\ngloom,noun,-2\npositive,adj,1\nTotal,,0.5\n",
        "jolly;adj;1,5\ngloom;noun;-2\npositive;adj;1\n;;\nSumme:;;0,54\n",
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(write, text):
    (source,) = read_sources([write("table.csv", text)])
    assert source.scores == {("jolly", "AJ"): 1.5, ("gloom", "N"): -2, ("positive", "AJ"): 1}


@pytest.mark.parametrize("row", ["total,0.5", "joy,-1"])
def test_a_last_word_stays_unless_it_is_both_named_and_valued_as_the_sum(write, row):
    (source,) = read_sources([write("table.csv", f"jolly,2\ngloom,-3\n{row}\n")])
    assert len(source.scores) == 3


def test_a_total_is_the_sum_on_the_sheets_own_scale(write):
    (source,) = read_sources([write("stars.csv", "jolly,5\ngloom,1\nTotal,6\n")], {"stars": 3})
    assert source.scores == {("jolly", ""): 2, ("gloom", ""): -2}


def test_forms_and_unspecified_scores_are_kept(write):
    sentiws, clues = read_sources(
        write(f"{name}.txt", LAYOUTS[name][0]) for name in ("sentiws", "clues 2011")
    )
    assert sentiws.forms == {("unbill", "N"): {"unbilden"}, ("hold", "AJ"): {"holde", "holder"}}
    assert set(clues.unspecified) == {("unbill", "N")}


def test_files_of_one_source_are_grouped(write, tmp_path):
    write("lists/positive-words.txt", ";;;\n; Credit\n\njolly\nwell done\n")
    write("lists/negative-words-UTF8.txt", "gloom\n")
    write("lists/adj_mine.txt", "jolly\t2\ndire\t-3\n")
    write("lists/verb_mine.txt", "mope\t-1\n")
    mine, lists = read_sources([tmp_path / "lists"])
    assert lists.scores == {("jolly", ""): 1, ("well done", ""): 1, ("gloom", ""): -1}
    assert mine.scores == {("jolly", "AJ"): 2, ("dire", "AJ"): -3, ("mope", "V"): -1}


def test_sources_are_named_apart_or_together(write):
    first, second = write("a/words.txt", "dire\t-1\n"), write("b/words.txt", "gloom\t-2\n")
    assert [source.name for source in read_sources([first, second])] == ["words", "words-2"]
    (both,) = read_sources([f"both={first}", f"both={second}"])
    assert (both.name, len(both.scores)) == ("both", 2)


def test_a_scale_without_negative_scores_needs_its_middle(write):
    path = write("stars.csv", "jolly,5\nplain,3\ngloom,1\n")
    with pytest.raises(InputError, match=r"from 1 to 5.*--neutral"):
        read_sources([path])
    assert list(read_sources([path], {"stars": 3})[0].scores.values()) == [2, 0, -2]
    assert read_sources([write("negative.csv", "gloom,2\n")])[0].scores == {("gloom", ""): -2}


def test_a_rare_typo_is_skipped_and_reported(write, caplog):
    rows = "".join(f"word{number}\t{number - 50}\n" for number in range(100))
    (source,) = read_sources([write("typo.txt", rows + "dire\t0.0.5\n")])
    assert len(source.scores) == 100
    assert "line 101" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a lexicon"),
        ("jolly\ngloom\n", "'positive' or 'negative' in its name"),
        ("jolly\t1\t2\ngloom\t-1\t3\n", "several columns"),
        ("word,score\njolly,n/a\ndire,-1\ngloom,-2\n", "line 2"),
        ("jolly\t1\ndire\t-1\ngloom\tnan\n", "line 3"),
        ("böse\t-1\ngut\t1\n".encode("latin-1"), "line 1 is not UTF-8"),
        ("böse\t-1\n".encode("utf-16"), "not UTF-8"),
        ('<!DOCTYPE x [<!ENTITY a "a">]><sentiment/>', "entities"),
        ("<sentiment><word", "well-formed"),
    ],
)
def test_bad_files_are_refused_with_the_cause(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_sources([write("bad.txt", content)])


@pytest.mark.parametrize(
    "head",
    [
        b"Paris\t40\nRome\t12\n",
        b"name,rating\nRitz,4.5\nAdlon,4\n",
        b"# Notes\n\nSome prose, in 2 lines.\n",
        b"",
        b"\0\1",
    ],
)
def test_other_files_are_no_lexicons(head):
    assert not looks_like_lexicon(head)

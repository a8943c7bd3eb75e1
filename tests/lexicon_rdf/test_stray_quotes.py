import pytest

from lodlink.core.errors import InputError
from lodlink.lexicon_rdf.readers.gold import read_gold
from lodlink.lexicon_rdf.readers.sources import read_sources


@pytest.mark.parametrize("header", ["", "word\tscore\tnote\n"])
def test_stray_quotes_in_tsv_swallow_no_word(write, header):
    (source,) = read_sources([write("t.tsv", header + 'jolly\t2\t"so\ngloom\t-3\tsad\ntall\t1\t6 foot 5"\n')])
    assert source.scores == {("jolly", ""): 2, ("gloom", ""): -3, ("tall", ""): 1}


def test_a_stray_quote_in_csv_is_named(write):
    with pytest.raises(InputError, match="line 2 has a quote that is not closed"):
        read_sources([write("t.csv", 'word,score\n"jolly,2\ngloom,-3\ntall",1\n')])


def test_the_quotation_mark_may_be_a_word_of_a_list(write):
    (source,) = read_sources([write("negative.txt", '"\ngloom\ndire\n"\n')])
    assert [lemma for lemma, _ in source.scores] == ['"', "gloom", "dire"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_real_cell_keeps_its_line_breaks(write, separator):
    table = 'word|score|note\r\njolly|2|"as in\n# a song\nor not"\r\ngloom|-3|\r\n'.replace("|", separator)
    assert read_sources([write("t.csv", table)])[0].scores == {("jolly", ""): 2, ("gloom", ""): -3}
    gold = read_gold(write("gold.csv", 'text|rating\n"So good,\nreally"|1\nBad|-1\n'.replace("|", separator)))
    assert gold == (["So good,\nreally", "Bad"], [1, -1])

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodlink.core.errors import InputError
from lodlink.lexicon_rdf.lexicon import Lexicon
from lodlink.lexicon_rdf.sentimerge.merged_file import read_lexicon, write_lexicon

HEADER = "lemma\tPoS\tsentiment\tweight"


@given(st.sets(st.text("aä=+-@'\"#%;,:)", min_size=1, max_size=4), min_size=1, max_size=8))
def test_any_word_survives_the_file_and_none_becomes_a_formula(tmp_path_factory, lemmas):
    path = tmp_path_factory.getbasetemp() / "round-trip.tsv"
    words = [(lemma, "") for lemma in sorted(lemmas)]
    values = np.linspace(-1, 1, len(words))
    scores = {"full": values, "sparse, =odd": np.where(values > 0, values, np.nan)}
    write_lexicon(Lexicon("de", words, values, values + 2, {words[0]: {"=x", "y z"}}, scores), path)
    lexicon = read_lexicon(path)
    assert (lexicon.language, lexicon.words, lexicon.forms) == ("de", words, {words[0]: {"=x", "y z"}})
    assert lexicon.weight == pytest.approx(values + 2, abs=1e-5)
    assert lexicon.source_scores["sparse, =odd"] == pytest.approx(
        scores["sparse, =odd"], abs=1e-5, nan_ok=True
    )
    assert not any(line[0] in "=+-@" for line in path.read_text("utf-8").splitlines())


@pytest.mark.parametrize(
    "text", [f"{HEADER}\r\nhold\tAJ\t0.5\t8\r\n", "Mine\n\nLemma;POS;Sentiment;Weight\nHold;AJ;0,5;8\n"]
)
def test_the_authors_columns_are_enough(write, text):
    lexicon = read_lexicon(write("authors.txt", text), "de")
    assert (lexicon.language, lexicon.words, lexicon.sentiment, lexicon.weight) == (
        "de",
        [("hold", "AJ")],
        0.5,
        8,
    )


@pytest.mark.parametrize(
    "row", ["hold\tAJ\t0.5\t0", "hold\tAJ\tnan\t1", "hold\tAJ\tinf\t1", "hold\tAJ", "\tN\t1\t1"]
)
def test_a_bad_row_is_refused_with_its_line(write, row):
    with pytest.raises(InputError, match="line 2"):
        read_lexicon(write("bad.tsv", f"{HEADER}\n{row}\n"))


def test_a_spreadsheets_total_is_no_word(write):
    path = write("summed.tsv", f"{HEADER}\nhold\tAJ\t0.5\t8\nleid\tN\t-2\t4\nTotal\t\t-1.5\n")
    assert read_lexicon(path, "de").words == [("hold", "AJ"), ("leid", "N")]

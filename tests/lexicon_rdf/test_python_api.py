import os
import subprocess
import sys

import pytest

from lodlink.core.errors import InputError, LodlinkError
from lodlink.lexicons import evaluate_lexicon, merge_lexicons


@pytest.fixture
def sources(write):
    return [
        write("ours.csv", "word,score\njolly,2\ngloom,-3\nsick,2\n"),
        write("stars.csv", "jolly,5\ngloom,1\nsick,1\n"),
    ]


@pytest.fixture
def gold(write):
    return write("gold.txt", "jolly_AJ\t++\ngloom_N\t-\ntable_N\t0\n")


def test_a_merge_is_returned_and_need_not_be_written(sources, tmp_path):
    merged = merge_lexicons(iter(sources), language="en", neutral={"stars": 3}, disagreements=0)
    assert [lemma for lemma, _ in merged.lexicon.words] == ["gloom", "jolly", "sick"]
    assert [source.name for source in merged.sources] == ["ours", "stars"]
    assert merged.report.endswith("disagree: 1")
    assert sorted(tmp_path.iterdir()) == sources


def test_a_merge_scores_the_same_in_memory_and_from_its_file(sources, gold, tmp_path):
    output = str(tmp_path / "merged.tsv")
    merged = merge_lexicons(sources, output, language="en", neutral={"stars": 3})
    scores = evaluate_lexicon(gold, lexicon=merged.lexicon)
    assert [score.system for score in scores] == ["ours", "stars", "majority vote", "merged"]
    assert (scores[-1].gold, scores[-1].figures["f1"]) == (str(gold), 1)
    assert evaluate_lexicon([str(gold)], lexicon=output) == scores


def test_the_lexicon_in_use_includes_the_loaded_ones(base, write):
    gold = write("gold.txt", "zorpy_AJ\t+\nblarg_N\t-\n")
    base.load(write("own.csv", "word,score\nzorpy,2\nblarg,-2\n"), language="fr")
    assert evaluate_lexicon(gold, language="fr", kb=base.kb)[-1].figures["f1"] == 1
    with pytest.raises(LodlinkError, match="no sentiment lexicon for fr"):
        evaluate_lexicon(gold, language="fr")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output": "link.tsv"}, "one of the sources"),
        ({"output": "hard.tsv"}, "one of the sources"),
        ({"plot": "link.png"}, "one of the sources"),
        ({"output": "old.png", "plot": "./old.png"}, "both"),
        ({"output": "nowhere/out.tsv", "plot": "old.png"}, "no folder"),
        ({"output": "old.png", "plot": "nowhere/out.png"}, "no folder"),
        ({"output": "."}, "directory"),
        ({"neutral": {"ours": float("nan")}}, "must be a number"),
        ({"disagreements": -1}, "0 or more"),
    ],
)
def test_a_refused_merge_changes_no_file(sources, write, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    write("old.png", "an earlier plot")
    (tmp_path / "link.tsv").symlink_to(sources[0])
    (tmp_path / "link.png").symlink_to(sources[0])
    (tmp_path / "hard.tsv").hardlink_to(sources[0])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=cause):
        merge_lexicons(sources[0], language="en", **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_file_is_one_of_our_errors(sources, gold, tmp_path):
    with pytest.raises(InputError, match=r"missing\.txt"):
        evaluate_lexicon(tmp_path / "missing.txt", lexicon=sources[0])
    with pytest.raises(InputError, match=r"missing\.tsv"):
        evaluate_lexicon(gold, lexicon=tmp_path / "missing.tsv")


def test_the_command_plots_without_a_writable_home(sources, write, tmp_path):
    environment = {"HOME": str(write("home", "a file")), "TMPDIR": str(tmp_path), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-c", "from lodlink.cli.main import main; main()", "merge", sources[0]]
    command += ["--language", "en", "-o", tmp_path / "out.tsv", "--plot", tmp_path / "out.svg"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (result.returncode, "MPLCONFIGDIR" in result.stderr) == (0, False), result.stderr
    assert "<svg" in (tmp_path / "out.svg").read_text()

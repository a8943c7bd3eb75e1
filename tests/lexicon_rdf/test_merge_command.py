import pytest
from click.testing import CliRunner

from lodlink.cli.main import main


@pytest.fixture
def run(write, tmp_path, monkeypatch):
    write("ours.csv", "word,score\njolly,2\ngloom,-3\nsick,2\n")
    write("stars.csv", "jolly,5\ngloom,1\nsick,1\n")
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, ["merge", "ours.csv", *line.split()])


def test_merge_writes_the_lexicon_a_report_and_a_plot(run, tmp_path):
    result = run("stars.csv --neutral stars=3 --language en -o out.tsv --plot out.png")
    assert result.exit_code == 0, result.output
    header, *rows = (line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines())
    assert header == ["lemma", "PoS", "sentiment", "weight", "language", "forms", "score:ours", "score:stars"]
    assert [(row[0], float(row[2]) > 0) for row in rows[:2]] == [("gloom", False), ("jolly", True)]
    assert "Variance" in result.output
    assert "sick" in result.output.partition("disagree: 1")[2]
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--language en -o ours.csv", "one of the sources"),
        ("missing.txt --language en -o out.tsv", "does not exist"),
        ("--language English -o out.tsv", "not a language tag"),
        ("--language en -o out.tsv --neutral other=5", "no source is named"),
        ("--language en -o out.tsv --plot out.gif", ".png"),
        ("--language en -o nowhere/out.tsv", "no folder nowhere"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(line)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert cause in result.output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

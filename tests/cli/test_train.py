import json
from random import Random

import pytest
from click.testing import CliRunner

from lodlink.cli.main import main
from lodlink.ontology.vocab import DBR

PEOPLE = ["Angela Merkel", "Barack Obama", "Roger Federer", "Bill Gates", "Nelson Mandela"]
PLACES = ["Berlin", "France", "Liverpool", "Brazil", "Manchester", "Germany"]


def lodlink(*arguments, **environment):
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    random, lines = Random(0), []
    for number in range(90):
        names = random.choice(PEOPLE), random.choice(PLACES)
        text = f"On Monday {names[0]} {random.choice(['flew to', 'spoke in', 'left'])} {names[1]} for a week."
        mentions = [
            {
                "start": text.index(name),
                "end": text.index(name) + len(name),
                "iri": DBR + name.replace(" ", "_"),
            }
            for name in names
        ]
        lines.append(json.dumps({"id": str(number), "text": text, "mentions": mentions}))
    path = tmp_path_factory.mktemp("gold") / "gold.jsonl"
    path.write_text("\n".join(lines))
    return path


def figures(*arguments, **environment):
    return json.loads(lodlink("evaluate", *arguments, "--json", **environment).stdout)


@pytest.mark.parametrize(
    ("selector", "least"), [("mlp", 0.95), ("svm", 0.9), ("trees", 0.95), ("frequent", 0.8), ("random", 0.3)]
)
def test_each_selector_trains_and_is_used(gold, tmp_path, selector, least):
    assert lodlink("train", gold, "-o", tmp_path / "model.npz", "--selector", selector).exit_code == 0
    (row,) = figures(gold, LODLINK_MODEL=str(tmp_path / "model.npz"))["figures"]
    assert row["strict_f1"] >= least
    assert row["candidate_recall"] == 1


def test_too_little_gold_and_a_false_model_are_refused(gold, tmp_path):
    (tmp_path / "few.jsonl").write_text(gold.read_text().splitlines()[0])
    assert (
        "at least 20 gold links" in lodlink("train", tmp_path / "few.jsonl", "-o", tmp_path / "m.npz").stderr
    )
    assert "not a model" in lodlink("evaluate", gold, LODLINK_MODEL=str(gold)).stderr


def test_evaluate_lists_errors(tmp_path):
    mentions = [{"start": 0, "end": 12, "iri": DBR + "Michelle_Obama"}]
    (tmp_path / "gold.jsonl").write_text(
        json.dumps({"text": "Barack Obama visited Berlin.", "mentions": mentions})
    )
    errors = figures(tmp_path / "gold.jsonl", "--errors")["errors"]
    assert [(error["kind"], error["text"]) for error in errors] == [
        ("wrong entity", "Barack Obama"),
        ("spurious", "Berlin"),
    ]
    assert "strict_f1" in lodlink("evaluate", tmp_path / "gold.jsonl", "--errors").stdout


def test_conditions_show_what_back_projection_adds(tmp_path):
    post = {
        "text": "What a match from @rf_20 today",
        "mentions": [{"start": 19, "end": 24, "iri": DBR + "Roger_Federer"}],
    }
    (tmp_path / "posts.jsonl").write_text(json.dumps(post))
    (tmp_path / "profiles.csv").write_text("handle,name,bio\nrf_20,Roger Federer,Tennis player\n")
    rows = figures(tmp_path / "posts.jsonl", "--conditions", "--profiles", tmp_path / "profiles.csv")[
        "figures"
    ]
    accuracy = {row["condition"]: row["accuracy"] for row in rows if row["system"] == "lodlink"}
    assert accuracy == {
        "Base": 0,
        "Id": 0,
        "Url": 0,
        "Hash": 0,
        "Id + Proj": 1,
        "Id + Proj + Url": 1,
        "All": 1,
    }

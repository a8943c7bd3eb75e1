"""Opinions on mentions through Python, the command and HTTP, and training and evaluating their model."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from lodlink import Document, InputError, LinkOptions, Lodlink, Mention, Settings, create_app
from lodlink.cli.main import main
from lodlink.core.tokens import tokenize
from lodlink.lexicon_rdf.sentiment.scorer import builtin_scorer
from lodlink.lexicon_rdf.sentiment.targets.fast import FastModel, vocabulary_table
from lodlink.lexicon_rdf.sentiment.targets.weights import shipped
from lodlink.lexicon_rdf.sentiment.training.fast import steps_of
from lodlink.lexicon_rdf.sentiment.training.network import Network

TEXT = "Arsenal thrashed Chelsea in London."
LABELS = ["positive", "negative", "neutral"]
OWN_GOLD = Path(__file__).parents[2] / "benchmarks/opinions"


def lodlink(*arguments, **environment):
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


@pytest.fixture(scope="module")
def service():
    with Lodlink() as opened:
        yield opened


@pytest.fixture(params=["fast", "deep"])
def size(request):
    if request.param == "deep":
        request.getfixturevalue("deep_model")
    return request.param


def test_every_interface_takes_the_size_and_gives_the_same_opinions(service, size):
    mentions = service.annotate(TEXT, sentiment_model=size).mentions
    assert [mention.opinion.label for mention in mentions] == LABELS
    assert all(mention.opinion.model.startswith(f"{size}-") for mention in mentions)
    expected = [
        {
            "polarity": round(each.opinion.polarity, 4),
            "label": each.opinion.label,
            "model": each.opinion.model,
        }
        for each in mentions
    ]
    command = ("annotate", "--text", TEXT, "--format", "json")
    query = {"text": TEXT, "format": "json", "sentiment_model": size}
    for reply in (
        json.loads(lodlink(*command, "--sentiment-model", size).stdout),
        json.loads(lodlink(*command, LODLINK_SENTIMENT_MODEL=size).stdout),
        create_app(service).test_client().get("/annotate", query_string=query).json,
    ):
        assert [mention["opinion"] for mention in reply["mentions"]] == expected


def test_a_reply_without_opinions_says_why(service):
    client = create_app(service).test_client()
    assert client.get("/annotate?text=Paris&language=fr").headers["Lodlink-Notice"].endswith("covers: fr")
    assert "Lodlink-Notice" not in client.get("/annotate?text=Paris&language=de").headers


def test_an_unknown_size_is_refused(service):
    reply = create_app(service).test_client().get("/annotate?text=x&sentiment_model=huge")
    assert reply.status_code == 400 and "fast or deep" in reply.text
    with pytest.raises(InputError, match="fast or deep"):
        service.annotate(TEXT, sentiment_model="huge")
    with pytest.raises(InputError, match="LODLINK_SENTIMENT_MODEL"):
        Settings(sentiment_model="huge")


def test_without_the_extras_the_default_works_and_the_rest_says_what_to_install(tmp_path):
    hidden = ("torch", "onnx", "onnxruntime", "tokenizers", "safetensors", "huggingface_hub")
    program = f"import sys; sys.modules |= dict.fromkeys({hidden}); from lodlink.cli.main import main; main()"

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert "marl:Negative" in run("annotate", "--text", TEXT).stdout
    for extra, result in (
        ("deep", run("annotate", "--text", TEXT, "--sentiment-model", "deep")),
        ("train", run("train", OWN_GOLD, "-o", tmp_path / "model.npz")),
    ):
        assert (
            result.returncode == 1
            and f"lodlink[{extra}]" in result.stderr
            and "Traceback" not in result.stderr
        )


def test_unknown_names_and_unlinked_spans_get_an_opinion(service):
    text = "Zorvan Kelbright was dreadful."
    given = Document(text, mentions=(Mention(0, 16, text[:16]),))
    for document in (service.annotate(text, LinkOptions(nil=True)), service.annotate(given)):
        assert [(mention.iri, mention.opinion.label) for mention in document.mentions] == [(None, "negative")]


def test_a_kept_opinion_records_its_model_and_its_label(tmp_path):
    with Lodlink(tmp_path / "kb") as service:
        document = service.annotate(TEXT)
        service.keep(document)
        rows = service.query(
            """SELECT * { ?mention a nif:Phrase ; nif:beginIndex ?start ; marl:hasOpinion ?opinion .
            ?opinion ll:opinionModel ?model ; marl:hasPolarity ?label } ORDER BY ?start"""
        )
    assert [row["label"].partition("#")[2].lower() for row in rows] == LABELS
    assert {row["model"] for row in rows} == {document.mentions[0].opinion.model}


def test_search_finds_the_built_in_lexicon_without_the_starter(tmp_path):
    (tmp_path / "own.nt").write_text('<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "Own" .')
    with Lodlink(tmp_path / "kb") as service:
        service.load(tmp_path / "own.nt", starter=False)
        client = create_app(service).test_client()
        for word, lemma, direction in (
            ("Praised", "praised", "Positive"),
            ("squandering", "squander", "Negative"),
        ):
            [found] = client.get(f"/search?q={word}&format=json").json["words"]
            assert (found["lemma"], found["direction"]) == (lemma, direction)
        assert "built in" in client.get("/search?q=praised&format=html").text


def write_gold(path, rows):
    lines = [
        json.dumps(
            {"text": text, "language": "en", "mentions": [{"start": 0, "end": 4, "polarity": polarity}]}
        )
        for text, polarity in rows
    ]
    path.write_text("\n".join(lines))
    return path


def test_evaluate_counts_each_kind_of_answer(tmp_path):
    rows = [
        ("Acme is superb.", 1),
        ("Acme is awful.", "Negative"),
        ("Acme is wonderful.", -1),
        ("Acme met us.", "0"),
    ]
    result = json.loads(
        lodlink("evaluate", write_gold(tmp_path / "gold.jsonl", rows), "--json", "--errors").stdout
    )
    [figures], [error] = result["figures"], result["errors"]
    assert (figures["targets"], figures["accuracy"], figures["opposite"]) == (4, 0.75, 0.25)
    assert figures["macro_f1"] == pytest.approx((2 / 3 + 1 + 2 / 3) / 3)
    assert (error["text"], error["expected"], error["found"]) == ("Acme", "negative", "positive")


def test_bad_gold_and_idle_options_are_refused(tmp_path):
    gold, links = write_gold(tmp_path / "gold.jsonl", [("Acme is fine.", 1)]), tmp_path / "links.jsonl"
    links.write_text('{"text": "Rome", "mentions": [{"start": 0, "end": 4, "iri": "urn:rome"}]}')
    for arguments, message in (
        (("evaluate", write_gold(tmp_path / "stars.jsonl", [("Acme is fine.", 5)])), "from -1 to 1"),
        (("evaluate", gold, links), "one kind at a time"),
        (("evaluate", gold, "--conditions"), "does not apply"),
        (("train", gold, "-o", gold), "one of the gold files"),
    ):
        result = lodlink(*arguments)
        assert result.exit_code == 1 and message in result.stderr


def test_train_teaches_the_fast_model_a_jargon_and_keeps_the_rest(tmp_path):
    frames = ["Acme was {} today.", "Acme got {} again", "Acme is {}, they say.", "Acme ended the week {}."]
    rows = [
        (frame.format(word), sign) for frame in frames for word, sign in (("blorfed", -1), ("snazzled", 1))
    ]
    gold, model = write_gold(tmp_path / "gold.jsonl", rows), tmp_path / "model.npz"
    assert "LODLINK_FAST_MODEL" in lodlink("train", gold, "-o", model).stderr
    with Lodlink(settings=Settings(fast_model=str(model))) as trained:
        text = "Berlin has been blorfed. Paris has been snazzled. " + TEXT
        assert [each.opinion.label for each in trained.annotate(text).mentions] == [
            "negative",
            "positive",
            *LABELS,
        ]


def test_the_compiled_network_is_the_one_that_was_trained():
    model, text = (
        FastModel(shipped("fast")),
        "Well, Acme Inc did not win, but Bolt did, and Cog was \U0001f621 zxqv.",
    )
    spans = [
        Mention(text.index(name), text.index(name) + len(name), name) for name in ("Acme Inc", "Bolt", "Cog")
    ]
    passage, _ = builtin_scorer("en").passages(Document(text, mentions=tuple(spans)), tokenize(text))
    network, words = Network.from_weights(model.weights)
    steps = steps_of(passage, vocabulary_table(model.keys))[None]
    logits, _ = network.eval()(steps, words[torch.from_numpy(steps["word"].astype(np.int64))])
    assert model.logits(passage) - model.calibration[0] == pytest.approx(logits.detach().numpy(), abs=5e-3)


@pytest.mark.parametrize(
    ("name", "floors"), [("newsmtsc", {"fast": 0.71, "deep": 0.79}), ("gerntsa", {"fast": 0.46})]
)
def test_accuracy_on_public_gold(service, shared_data, name, floors):
    for size, floor in floors.items():
        [result] = service.evaluate_sentiment(
            shared_data / f"opinions/dev/{name}.jsonl.gz", sentiment_model=size
        )
        assert result.macro_f1 >= floor

"""The words a second of linking with each sentiment model, through each interface, and of spaCy beside them.

Run it as `python -m benchmarks.sentiment --kb KB`. It needs the extra `deep`.
"""

from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.harness import DATA, Call, Client, kb_option, run_command, seconds_of
from benchmarks.inputs import documents_of, words_in
from benchmarks.linking import peer_options
from benchmarks.spacy_peer import load_peer
from lodlink import Lodlink, write_documents
from tests.serving import running_server

DOCUMENTS = {
    "news": {"fast": 3_000, "deep": 150, "spaCy": 150},
    "posts": {"fast": 20_000, "deep": 2_000, "spaCy": 1_000},
}


def rates(service: Lodlink, port: int, corpus: str, model: str) -> list[float]:
    """Time Python, the command with its start-up, and HTTP with all the texts in one request."""
    documents = list(islice(documents_of(corpus), DOCUMENTS[corpus][model]))
    call = partial(
        Call, f"/annotate?format=jsonl&sentiment_model={model}", content_type="application/x-ndjson"
    )
    with TemporaryDirectory() as folder, closing(Client(port)) as client:
        path = Path(folder, "texts.jsonl")
        path.write_bytes(write_documents(documents, "jsonl"))
        list(service.annotate_many(documents[:10], sentiment_model=model))
        client.send(call(write_documents(documents[:10], "jsonl")))
        options = ("--kb", service.kb.folder, "--format", "jsonl", "--workers", 1, "--sentiment-model", model)
        seconds = (
            seconds_of(lambda: client.send(call(path.read_bytes()))),
            run_command("annotate", path, *options).seconds,
            seconds_of(lambda: sum(1 for _ in service.annotate_many(documents, sentiment_model=model))),
        )
    return [words_in(documents) / each for each in reversed(seconds)]


@click.command(help=__doc__)
@kb_option
@peer_options
def main(kb: Path, peer: Path, spacy_model: str) -> None:
    service = Lodlink(kb)
    nlp = load_peer(peer, spacy_model, DATA, service.linker())
    nlp("Berlin")
    print(f"{'':12}{'Python':>10}{'Command':>10}{'HTTP':>10}")
    with running_server(kb) as server:
        for corpus, sizes in DOCUMENTS.items():
            documents = list(islice(documents_of(corpus), sizes["spaCy"]))
            texts = [document.text for document in documents]
            peer_rate = words_in(documents) / seconds_of(partial(list, nlp.pipe(texts)))
            print(f"{corpus + ', spaCy':12}{peer_rate:10,.0f}")
            for model in ("fast", "deep"):
                found = rates(service, server.port, corpus, model)
                cells = "".join(f"{rate:10,.0f}" for rate in found)
                print(
                    f"{corpus + ', ' + model:12}{cells}  {found[0] / peer_rate:.1f} times spaCy", flush=True
                )


if __name__ == "__main__":
    main()

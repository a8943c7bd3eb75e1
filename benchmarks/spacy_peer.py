"""The peer: spaCy's NER with an `EntityLinker` that has lodlink's aliases, trained on the same news.

It needs spaCy and its model `en_core_web_sm`. Entities are described to it by lodlink's topic vectors.
"""

import bz2
import random
from collections import Counter, defaultdict
from pathlib import Path

import pyoxigraph
import spacy
from spacy.kb import InMemoryLookupKB
from spacy.training import Example

from lodlink.core.document import Mention
from lodlink.documents.gold import read_gold
from lodlink.linker.index.layout import TOPICS
from lodlink.linker.linker import Linker

CANDIDATES = 10
EPOCHS = 2
NO_NAMES = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]


def read_aliases(dumps: Path, linker: Linker) -> dict[str, Counter[int]]:
    """Anchor counts, and one more for each title or redirect."""
    aliases: dict[str, Counter[int]] = defaultdict(Counter)
    with bz2.open(next(dumps.glob("*pairCounts*")), "rt", encoding="utf-8") as lines:
        pairs = [line.rstrip("\n").split("\t") for line in lines]
    with bz2.open(next(dumps.glob("labels*"))) as labels:
        triples = pyoxigraph.parse(labels, pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)
        pairs += [(label.object.value, label.subject.value, 1) for label in triples]
    for name, iri, count in pairs:
        if (number := linker.index.number(iri)) is not None:
            aliases[name][number] += int(count)
    return aliases


def knowledge_base(vocab: spacy.vocab.Vocab, dumps: Path, linker: Linker) -> InMemoryLookupKB:
    kb, numbers = InMemoryLookupKB(vocab, TOPICS), range(linker.entity_count)
    iris = [linker.index.entity(number).iri for number in numbers]
    vectors = (linker.index.vectors.topics / 127).tolist()
    kb.set_entities(iris, linker.index.entities["support"].tolist(), vectors)
    for name, counts in read_aliases(dumps, linker).items():
        best, total = counts.most_common(CANDIDATES), counts.total() * 1.0001
        kb.add_alias(name, [iris[number] for number, _ in best], [count / total for _, count in best])
    return kb


def train(model: str, data: Path, linker: Linker) -> spacy.Language:
    nlp = spacy.load(
        model, exclude=["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer", "senter"]
    )
    # The linker encodes a sentence for each name, so a table must not be one long sentence.
    sentencizer = nlp.add_pipe("sentencizer", first=True, config={"punct_chars": [".", "!", "?", "\n"]})
    examples = []
    for gold in read_gold(data / "corpora/train/aida-train.jsonl.gz"):
        reference = sentencizer(nlp.make_doc(gold.document.text))
        spans = (
            reference.char_span(key.start, key.end, "NAME", entity.iri)
            for key in gold.document.mentions
            if key.iri and (entity := linker.entity(key.iri))
        )
        reference.ents = spacy.util.filter_spans(span for span in spans if span is not None)
        examples.append(Example(sentencizer(nlp.make_doc(gold.document.text)), reference))
    pipe = nlp.add_pipe("entity_linker", config={"entity_vector_length": TOPICS, "labels_discard": NO_NAMES})
    pipe.set_kb(lambda vocab: knowledge_base(vocab, data / "kb/en", linker))
    pipe.initialize(lambda: examples, nlp=nlp)
    optimiser = pipe.create_optimizer()
    for epoch in range(EPOCHS):
        random.Random(epoch).shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            pipe.update(batch, drop=0.2, sgd=optimiser)
    return nlp


def load_peer(folder: Path, model: str, data: Path, linker: Linker) -> spacy.Language:
    """Return the pipeline, training it into `folder` the first time."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        train(model, data, linker).to_disk(folder)
    return spacy.load(folder)


def mentions_of(doc: spacy.tokens.Doc) -> list[Mention]:
    return [
        Mention(span.start_char, span.end_char, span.text, span.kb_id_)
        for span in doc.ents
        if span.kb_id_.startswith("http")
    ]

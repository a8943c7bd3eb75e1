"""Trains and evaluates the models of the sentiment toward a mention, on gold whose spans have a polarity."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lodlink.core.arguments import File, Files, check_model_output, gold_paths, own_errors
from lodlink.core.document import Document
from lodlink.core.errors import InputError
from lodlink.core.extras import needs_extra
from lodlink.core.settings import SentimentModelName
from lodlink.lexicon_rdf.sentiment.targets import LANGUAGES
from lodlink.lexicon_rdf.sentiment.targets.evaluation import SentimentEvaluation, compare

if TYPE_CHECKING:
    from lodlink.annotator import Annotator


def train_sentiment(
    annotator: "Annotator", gold: Files, output: File, *, language: str | None = None
) -> Path:
    """Fit the fast sentiment model to gold, starting from the one in use, and write it to `output`.

    Return that path. `language` is that of documents which name none.
    """
    with needs_extra("train", "training a sentiment model"):
        from lodlink.lexicon_rdf.sentiment.training.fast import refine
    from lodlink.documents.readers.files import list_files
    from lodlink.lexicon_rdf.sentiment.targets.weights import save_weights
    from lodlink.lexicon_rdf.sentiment.training.examples import examples_of

    target = Path(output)
    with own_errors():
        paths = gold_paths(gold)
        check_model_output(target, list(list_files(paths)))
        documents = [document for path in paths for document in _read(path, language)]
        if others := sorted({str(document.language) for document in documents} - set(LANGUAGES)):
            raise InputError(
                f"the model reads {', '.join(LANGUAGES)}, but the gold has texts in {', '.join(others)}"
            )
        examples = list(examples_of(documents, annotator.sentiment.scorer))
        save_weights(target, "fast", refine(annotator.target_models.fast_file, examples))
    return target


def evaluate_sentiment(
    annotator: "Annotator",
    gold: Files,
    *,
    language: str | None = None,
    sentiment_model: SentimentModelName | None = None,
) -> list[SentimentEvaluation]:
    """Score the opinions on the spans of each gold file or folder, and list the wrong ones.

    `language` is that of documents which name none.
    """
    from lodlink.core.tokens import tokenize

    model = annotator.target_models.get(sentiment_model)

    def pairs(path: Path) -> Iterator[tuple[Document, Document]]:
        for document in _read(path, language):
            bare = document._replace(
                mentions=tuple(each._replace(opinion=None) for each in document.mentions)
            )
            yield document, annotator.sentiment.score(bare, tokenize(document.text), model)

    with own_errors():
        return [compare(path.name, pairs(path)) for path in gold_paths(gold)]


def is_opinion_gold(gold: Files) -> bool:
    """Tell whether gold holds opinions and no links. Refuse a mixture of such files and others."""
    from lodlink.documents.gold import read_gold
    from lodlink.documents.readers.files import list_files

    kinds: dict[bool, Path] = {}
    with own_errors():
        # A pipe can be read only once.
        for file in filter(Path.is_file, list_files(gold_paths(gold))):
            marks = {
                (bool(m.opinion), bool(m.iri)) for each in read_gold(file) for m in each.document.mentions
            }
            if marks:
                kinds[(True, False) in marks and not any(is_linked for _, is_linked in marks)] = file
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} holds opinions and {kinds[False]} holds links; give one kind at a time"
        )
    return True in kinds


def _read(path: Path, language: str | None) -> list[Document]:
    """Return the documents that hold an opinion, each with its language."""
    from lodlink.documents.gold import read_gold
    from lodlink.linker.text.tokenizing import tokenize_document

    documents = [
        tokenize_document(each.document, language)[0]
        for each in read_gold(path)
        if any(mention.opinion for mention in each.document.mentions)
    ]
    if not documents:
        raise InputError(f'{path} has no span with a "polarity", which is -1, 0 or 1')
    return documents

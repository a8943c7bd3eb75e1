"""What is done to each document of a corpus, in this process or in a worker."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from lodlink.core.document import Document
from lodlink.core.errors import InputError, LimitError, LodlinkError, NotAcceptableError
from lodlink.core.settings import SentimentModelName, Settings
from lodlink.documents.output import document_iri
from lodlink.documents.records import Record, placed
from lodlink.kb.kept.graphs import collection_prefix
from lodlink.keeping import kept_triples
from lodlink.linker.options import LinkOptions

if TYPE_CHECKING:
    from lodlink.service import Lodlink

_BATCH_CHARS = 100_000
_BATCH_RECORDS = 400

Batch = list[Record]


@dataclass(frozen=True)
class Job:
    """How to annotate each document, and whether to keep it."""

    link: LinkOptions = field(default_factory=LinkOptions)
    language: str | None = None
    sentiment: bool = True
    opinion_words: bool = False
    respot: bool = False
    """Find mentions anew, even where the input gives spans."""
    keep: bool = False
    collection: str | None = None
    """Keep each document under `collection/ID`."""
    replace: bool = False
    """Let another text take a kept id."""
    sentiment_model: SentimentModelName | None = None
    """None for the one that the settings name."""

    def __post_init__(self) -> None:
        if not self.keep and (self.collection is not None or self.replace):
            option = "replace" if self.collection is None else "collection"
            raise InputError(f"--{option} needs --keep (`{option}` and `keep` over HTTP and in Python)")
        collection_prefix(self.collection)

    def model_in_use(self, settings: Settings) -> str | None:
        """Return the size of the sentiment model, or None if the job needs none."""
        return self.sentiment_model or settings.sentiment_model if self.sentiment else None

    def annotate(self, service: "Lodlink", document: Document) -> Document:
        if self.respot:
            document = document._replace(mentions=())
        return service.annotate(
            document,
            self.link,
            language=self.language,
            sentiment=self.sentiment,
            opinion_words=self.opinion_words,
            sentiment_model=self.sentiment_model,
        )


class Outcome(NamedTuple):
    """The result of a batch: each document as output, the bad records, and the triples to keep."""

    written: list[bytes]
    problems: list[LodlinkError]
    to_keep: dict[str, str]
    words: int
    mentions: int


def in_batches(records: Iterable[Record]) -> Iterator[Batch]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.content.text) if isinstance(record.content, Document) else 0
        if size >= _BATCH_CHARS or len(batch) >= _BATCH_RECORDS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def run_batch(service: "Lodlink", job: Job, write: Callable[[Document], bytes], batch: Batch) -> Outcome:
    """Annotate and write a batch. A record that cannot be done is a problem, and the others go on."""
    written, problems, to_keep, words, mentions = [], [], {}, 0, 0
    for record in batch:
        if isinstance(record.content, LodlinkError):
            problems.append(placed(record.content, record.place))
            continue
        try:
            document = job.annotate(service, record.content)
            data = write(document)
            if job.keep:
                to_keep[document_iri(document)] = kept_triples(service, document)
        except (InputError, LimitError, NotAcceptableError) as error:
            problems.append(placed(error, record.place))
            continue
        written.append(data)
        words += len(document.text.split())
        mentions += len(document.mentions)
    return Outcome(written, problems, to_keep, words, mentions)

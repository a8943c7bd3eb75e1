"""The parameters of `/annotate`."""

from lodlink.core.settings import checked_sentiment_model
from lodlink.corpus.job import Job
from lodlink.documents.output import ROW_KINDS, URI_SCHEMES
from lodlink.documents.readers.files import INPUT_FORMATS
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.linker.options import LinkOptions
from lodlink.server.http.parameters import Parameters

PARAMETERS = {
    "text": "The text. Or send it as the body, whose Content-Type then gives its format.",
    "input": "The input, in the format that informat gives. Short: i.",
    "informat": f"One of {', '.join(INPUT_FORMATS)}. Default: by Content-Type, else turtle. Short: f.",
    "intype": "direct, or url if the server allows it. Short: t.",
    "outformat": f"One of {', '.join(OUTPUT_FORMATS)}. Default: by Accept, else turtle. Also: o, format.",
    "urischeme": f"One of {', '.join(URI_SCHEMES)}. Short: u.",
    "prefix": "What the IRIs of NIF output begin with. Short: p.",
    "language": "A code such as en, for texts that give none. Default: detected.",
    "confidence": "Least probability of a link, from 0 to 1.",
    "types": "Keep only these classes, such as Person,Place.",
    "candidates": "How many candidates to list on each mention.",
    "nil": "true also marks names that the knowledge base lacks.",
    "concepts": "true also links common nouns, such as inflation.",
    "respot": "true finds mentions anew, even where the input gives spans.",
    "sentiment": "false leaves opinions out.",
    "sentiment_model": "fast, or deep, which is more accurate and far slower. Default: the server's setting.",
    "opinion_words": "true lists the words behind each opinion.",
    "text_column": "The CSV column or JSON key that holds the text.",
    "rows": f"What a row of CSV output is: {' or '.join(ROW_KINDS)}.",
    "keep": "true also stores the documents. Needs POST and the owner's token.",
    "collection": "With keep: store the documents under COLLECTION/ID, apart from others.",
    "replace": "With keep: true lets another text take a kept id, which is otherwise refused with 409.",
}

KNOWN_NAMES = frozenset((*PARAMETERS, *"iftoup", "format", "info", "help"))


def job_of(parameters: Parameters) -> Job:
    """Return what a request asks to be done to each document."""
    flag, number = parameters.flag, parameters.number
    model = parameters.given("sentiment_model")
    link = LinkOptions(
        number("confidence", float),
        parameters.items("types"),
        number("candidates", int) or 0,
        flag("nil"),
        concepts=flag("concepts"),
    )
    return Job(
        link,
        parameters.given("language") or None,
        sentiment=flag("sentiment", True),
        opinion_words=flag("opinion_words"),
        sentiment_model=checked_sentiment_model(model.lower()) if model else None,
        respot=flag("respot"),
        keep=flag("keep"),
        collection=parameters.given("collection") or None,
        replace=flag("replace"),
    )

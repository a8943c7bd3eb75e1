"""`/annotate`: the NIF web service API and GERBIL's protocol, with our other formats and options."""

from functools import lru_cache
from threading import Lock

from flask import Blueprint, Response

from lodlink.core.caller import current_caller
from lodlink.core.errors import InputError
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.server.annotation.answer import answer
from lodlink.server.annotation.inputs import read_records
from lodlink.server.annotation.memory import MEMORY_PER_CHAR, memory_for
from lodlink.server.annotation.options import KNOWN_NAMES, PARAMETERS, job_of
from lodlink.server.http import context
from lodlink.server.http.negotiation import negotiate, reply
from lodlink.server.http.parameters import parameters as read_parameters

_OUTPUT_NAMES = tuple(OUTPUT_FORMATS)
# Some 50 ms of work.
_SHORT_REQUEST_CHARS = 30_000
# A short text can be slow too, as when its language is first loaded, and must not hold the others up.
_LONGEST_WAIT_S = 0.1
_turn = Lock()
_remembered_job_of = lru_cache(16)(job_of)

blueprint = Blueprint("annotate", __name__)


@blueprint.route("/annotate", methods=["GET", "POST"])
def annotate() -> Response:
    """Annotate the request's documents, or describe the parameters."""
    request = context.request()
    request.memory_per_byte = MEMORY_PER_CHAR
    parameters = read_parameters()
    job = job_of(parameters) if parameters.form else _remembered_job_of(parameters)
    if parameters.given("info", "help") is not None:
        return reply("".join(f"{name}: {meaning}\n" for name, meaning in PARAMETERS.items()), "text")
    if job.keep:
        context.require_owner()
        if request.method != "POST":
            raise InputError("keep needs POST.")
    format_ = negotiate(_OUTPUT_NAMES, parameters.given("outformat", "o", "format"), request.environ)
    records = read_records(request, parameters, KNOWN_NAMES, context.service().settings)
    documents = [record.document() for record in records]
    prefix, rows = parameters.given("prefix", "p") or "", parameters.given("rows") == "mention"
    current_caller.get().reserve(
        memory_for(documents, candidates=job.link.candidates, prefix=prefix, rows=rows)
    )
    is_short = len(documents) == 1 and len(documents[0].text) < _SHORT_REQUEST_CHARS
    # Threads that link at once pass Python's lock around at every compiled call, and all end late.
    has_turn = is_short and not job.keep and _turn.acquire(timeout=_LONGEST_WAIT_S)
    try:
        return answer(records, job, format_, parameters)
    finally:
        if has_turn:
            _turn.release()

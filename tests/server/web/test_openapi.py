import re
from importlib.metadata import version
from itertools import product

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from openapi_spec_validator import validate
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from lodlink.documents.output import ROW_KINDS, URI_SCHEMES
from lodlink.documents.readers.files import INPUT_FORMATS
from lodlink.documents.writers.formats import OUTPUT_FORMATS
from lodlink.linker.options import MAX_CANDIDATES
from lodlink.ontology.classes import COARSE_CLASSES
from lodlink.server.annotation.options import PARAMETERS
from lodlink.server.http.negotiation import MEDIA_TYPES
from lodlink.server.linked.addresses import SUFFIXES
from lodlink.server.pages.workbench import MOST_RESULTS, MOST_SUMMARIES

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def description(server):
    return server.get("/openapi.json").json()


def _shape(path):
    return re.sub(r"<[^>]+>|\{\w+\}", "*", path)


def _spellings(rule):
    """Return a rule as it stands, and with each choice of an `any` spelled out."""
    parts = re.split(r"(<any\([^)]*\):\w+>)", rule)
    choices = [re.findall(r"\w+", part)[1:-1] if part.startswith("<any") else [part] for part in parts]
    return [{_shape(rule)}, {_shape("".join(choice)) for choice in product(*choices)}]


def test_every_route_and_method_is_described_and_nothing_else(client, description):
    described = {
        (_shape(path), method.upper())
        for path, item in description["paths"].items()
        for method in item.keys() - {"parameters"}
    }
    served = set()
    for rule in client.application.url_map.iter_rules():
        for method in rule.methods - {"HEAD", "OPTIONS"} if rule.endpoint != "static" else ():
            general, spelled_out = ({(path, method) for path in paths} for paths in _spellings(rule.rule))
            served |= spelled_out if spelled_out <= described else general
    assert served == described


def _schemas(item):
    return {parameter["name"]: parameter["schema"] for parameter in item["parameters"] if "name" in parameter}


def test_the_parameters_and_formats_of_annotate_are_those_of_the_code(description):
    schemas = _schemas(description["paths"]["/annotate"])
    assert schemas.keys() == PARAMETERS.keys()
    choices = {
        "informat": INPUT_FORMATS,
        "outformat": OUTPUT_FORMATS,
        "urischeme": URI_SCHEMES,
        "rows": ROW_KINDS,
    }
    for name, values in choices.items():
        assert set(schemas[name]["enum"]) == set(values)
    assert schemas["candidates"]["maximum"] == MAX_CANDIDATES
    replies = description["components"]["responses"]["Annotated"]["content"]
    assert replies.keys() == {MEDIA_TYPES[name][0] for name in OUTPUT_FORMATS}


def test_the_other_limits_and_choices_are_those_of_the_code(description):
    paths, components = description["paths"], description["components"]
    assert _schemas(paths["/search"]["get"])["limit"]["maximum"] == MOST_RESULTS
    assert _schemas(paths["/summaries"])["iri"]["maxItems"] == MOST_SUMMARIES
    assert _schemas(paths["/describe"]["get"])["format"]["enum"] == list(SUFFIXES)
    assert components["parameters"]["Suffix"]["schema"]["enum"] == list(SUFFIXES.values())
    assert set(components["schemas"]["Entity"]["properties"]["kind"]["enum"]) == set(COARSE_CLASSES)


def test_the_description_is_valid_and_names_its_server(server, description):
    validate(description)
    assert description["info"]["version"] == version("lodlink")
    assert description["servers"] == [{"url": server.url}]


def test_examples_and_generated_requests_get_the_replies_described(server, description):
    """Only as a guest, so nothing is written, and to a server that fetches no page that a request names."""
    statuses = set()
    for operation in (
        result.ok() for result in schemathesis.openapi.from_dict(description).get_all_operations()
    ):

        def check(case):
            reply = case.call(base_url=server.url, allow_redirects=False)
            statuses.add(reply.status_code)
            case.validate_response(reply, checks=CHECKS)

        bounded = settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        for strategy in (*operation.get_strategies_from_examples(), operation.as_strategy()):
            bounded(given(strategy)(check))()
    assert {200, 303, 400, 401, 404} <= statuses

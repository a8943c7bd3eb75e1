"""The W3C's protocol and graph store manifests, replayed against the real server."""

import http.client
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import pytest
from pyoxigraph import QueryBoolean, QueryResultsFormat, QuerySolutions, parse_query_results
from rdflib import RDF, RDFS, Graph, Namespace
from rdflib.compare import isomorphic

MF = Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = Namespace("http://www.w3.org/2011/http#")
CNT = Namespace("http://www.w3.org/2011/content#")
UT = Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
STATUSES = {"OK": "200", "Created": "201", "NoContent": "204", "NotFound": "404"}


@pytest.mark.parametrize(
    ("manifests", "kind", "count"),
    [
        ("protocol/manifest.ttl", MF.ProtocolTest, 34),
        # The manifests list 13 of these. The fourteenth is defined but not listed.
        ("graph-store-protocol/manifest-*.ttl", MF.GraphStoreProtocolTest, 14),
    ],
    ids=["protocol", "graph-store"],
)
def test_manifest(server, shared_data, subtests, manifests, kind, count):
    manifest = Graph()
    for path in (shared_data / "standards" / "w3c").glob(manifests):
        manifest.parse(path)
    tests = sorted(manifest.subjects(RDF.type, kind))
    assert len(tests) == count
    for test in tests:
        with subtests.test(test.fragment):
            replay(server, manifest, test)


def replay(server, manifest, test):
    if server.select("SELECT ?g { GRAPH ?g {} } LIMIT 1"):
        server.update("DROP NAMED")
    for data in manifest.objects(test, UT.graphData):
        body = Path(url2pathname(urlsplit(manifest.value(data, UT.graph)).path)).read_bytes()
        options = {"params": {"graph": str(manifest.value(data, RDFS.label))}, "data": body, "owner": True}
        assert server.put("/store", headers={"Content-Type": "application/n-triples"}, **options).ok
    location = ""
    for request in manifest.items(manifest.value(manifest.value(test, MF.action), HT.requests)):
        path = manifest.value(request, HT.absolutePath).replace("/gsp", "/store", 1)
        # Unlike requests, http.client adds no header and respells no address.
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request(
            str(manifest.value(request, HT.methodName)),
            path.replace("$LOCATION$", quote(location, safe="")),
            body_of(manifest, request),
            headers_of(manifest, request) | {"Authorization": f"Bearer {server.token}"},
        )
        response = connection.getresponse()
        check(manifest, manifest.value(request, HT.resp), response, response.read())
        location = response.headers.get("Location", location)
        connection.close()


def headers_of(manifest, message):
    headers = manifest.value(message, HT.headers)
    return {
        str(manifest.value(header, HT.fieldName)): str(manifest.value(header, HT.fieldValue))
        for header in (manifest.items(headers) if headers else ())
    }


def body_of(manifest, message):
    body = manifest.value(message, HT.body)
    return body and str(manifest.value(body, CNT.chars)).encode(manifest.value(body, CNT.characterEncoding))


def check(manifest, expected, response, body):
    statuses = [status.fragment for status in manifest.objects(expected, MF.expectedStatus)]
    starts = tuple(STATUSES.get(status) or status.removeprefix("StatusCode")[0] for status in statuses)
    assert str(response.status).startswith(starts), body
    for name, value in headers_of(manifest, expected).items():
        assert response.headers[name] == value
    if manifest.value(expected, MF.expectedLocation):
        assert response.headers["Location"]
    media_type = response.headers.get_content_type()
    if wanted := body_of(manifest, expected):
        assert isomorphic(Graph().parse(data=body, format=media_type), Graph().parse(data=wanted))
    form = str(manifest.value(expected, MF.expectedFormat))
    if form == "RDF":
        Graph().parse(data=body, format=media_type)
    elif form in ("boolean", "tabular"):
        answer = parse_query_results(body, QueryResultsFormat.from_media_type(media_type))
        assert isinstance(answer, QueryBoolean if form == "boolean" else QuerySolutions)
        if (truth := manifest.value(expected, MF.expectedBoolean)) is not None:
            assert bool(answer) == truth.toPython()

"""Minted IRIs appear under the public base, whatever it is, and literals stay as they are."""

import pytest

from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.ontology.vocab import BASE
from lodlink.server.app import create_app
from lodlink.service import Lodlink

PUBLIC = "https://example.org/kb/"


def test_minted_iris_move_with_the_host_and_literals_do_not(server):
    here = f"{server.url}/document/1"
    upload = f'<{here}> <urn:p> "{here}", "{BASE}x", "<{BASE}x>" .'
    assert server.post("/store?default", data=upload, headers={"Content-Type": "text/turtle"}, owner=True).ok
    there = "http://moved.localhost/document/1"
    rows = server.select(
        f"SELECT * {{ ?s <urn:p> ?o FILTER(?s = <{there}>) }}", headers={"Host": "moved.localhost"}
    )
    assert {(row["s"], row["o"]) for row in rows} == {(there, o) for o in (here, f"{BASE}x", f"<{BASE}x>")}


@pytest.mark.parametrize("host", ['x"><script>', "a/b", "a b", "user@host", "x:y", "a\\b", "a{b}"])
def test_a_host_header_that_is_no_host_is_refused(server, host):
    reply = server.get("/sparql", headers={"Host": host})
    assert reply.status_code == 400
    assert host not in reply.text


def test_forwarding_headers_change_nothing(server):
    forwarded = {"X-Forwarded-Host": "forged.example", "X-Forwarded-Prefix": "/forged"}
    assert "forged" not in server.get("/sparql", headers=forwarded).text


@pytest.mark.parametrize("prefix", ["", "/kb"], ids=["proxy cuts the prefix", "proxy keeps it"])
def test_behind_a_proxy_everything_is_under_the_base_iri(server, prefix):
    client = create_app(Lodlink(server.kb, Settings(base_iri=PUBLIC.rstrip("/")))).test_client()
    assert f"<{PUBLIC}sparql>" in client.get(f"{prefix}/sparql", headers={"Host": "127.0.0.1:1"}).text
    signed_in = client.post(f"{prefix}/signin", data={"token": server.token}, headers={"Origin": PUBLIC[:-4]})
    assert signed_in.headers["Location"] == "/kb/"
    assert {"Secure", "Path=/kb/"} <= set(signed_in.headers["Set-Cookie"].split("; "))


def test_a_base_iri_that_is_no_address_names_its_setting(tmp_path):
    with pytest.raises(InputError, match="LODLINK_BASE_IRI"):
        create_app(Lodlink(tmp_path, Settings(base_iri="example.org")))

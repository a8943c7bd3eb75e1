"""Which pages and host names a server answers. The other sites here are only the values of headers."""

import io
import os
import subprocess

import pytest

from lodlink import Lodlink
from lodlink.core.errors import InputError
from lodlink.core.settings import Settings
from lodlink.server.app import create_app
from tests.serving import LODLINK, START_LIMIT_S, free_port

OTHER = "https://other.example"
ALLOW = "Access-Control-Allow-Origin"
PATHS = ["/sparql?query=ASK{}", "/data/Lisbon.ttl", "/annotate?text=Lisbon", "/reconcile", "/health", "/"]
LOOK_ALIKES = ["localhost.other.example", "127.0.0.1.other.example", "notlocalhost", "other.example:8000"]
LOOPBACK = ["localhost", "LOCALHOST.:3333", "127.0.0.1:3333", "127.0.0.2", "[::1]:3333", "refine.localhost"]


def embedded(destination, site="cross-site", **more):
    mode = "navigate" if destination in ("document", "iframe", "object") else "no-cors"
    return {"Sec-Fetch-Site": site, "Sec-Fetch-Mode": mode, "Sec-Fetch-Dest": destination, **more}


def assert_refused(reply, setting):
    assert (reply.status_code, setting in reply.text) == (403, True)
    assert ALLOW not in reply.headers


@pytest.fixture
def ask(folder):
    """Ask an application that has these settings, as no test may listen on the network."""

    def serve(is_on_loopback=True, **settings):
        app = create_app(Lodlink(folder, Settings(**settings)), is_on_loopback=is_on_loopback)
        return lambda **headers: app.test_client().get("/health", headers=headers)

    return serve


@pytest.mark.parametrize("path", PATHS)
def test_no_route_answers_another_site_or_a_rebound_name(server, path):
    assert server.get(path).ok
    assert_refused(server.get(path, headers={"Origin": OTHER}), "LODLINK_ALLOWED_ORIGINS")
    rebound = {"Host": "other.example", "Origin": "http://other.example", "Sec-Fetch-Site": "same-origin"}
    assert_refused(server.get(path, headers=rebound), "LODLINK_ALLOWED_HOSTS")


@pytest.mark.parametrize("host", LOOK_ALIKES)
def test_a_name_that_only_looks_local_is_refused(server, host):
    assert_refused(server.get("/health", headers={"Host": host}), "LODLINK_ALLOWED_HOSTS")
    assert_refused(server.get("/health", headers={"Origin": f"http://{host}"}), "LODLINK_ALLOWED_ORIGINS")


@pytest.mark.parametrize(
    "origin", ["null", "", "http://localhost@other.example", "http://localhost, " + OTHER]
)
def test_a_page_that_does_not_name_itself_is_refused(server, origin):
    assert_refused(server.get("/health", headers={"Origin": origin}), "LODLINK_ALLOWED_ORIGINS")


@pytest.mark.parametrize("host", LOOPBACK)
def test_loopback_pages_and_names_are_served(server, host):
    assert server.get("/health", headers={"Host": host}).ok
    reply = server.get("/health", headers={"Origin": f"http://{host}"})
    assert (reply.status_code, reply.headers[ALLOW]) == (200, f"http://{host}")


def test_a_preflight_succeeds_only_for_a_page_that_may_read(server):
    def preflight(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return server.request("OPTIONS", "/sparql", headers=headers)

    assert_refused(preflight(OTHER), "LODLINK_ALLOWED_ORIGINS")
    assert "POST" in preflight("http://localhost:3333").headers["Access-Control-Allow-Methods"]


def test_no_cache_can_hand_one_pages_reply_to_another(server):
    reply = server.get("/data/Lisbon.ttl")
    assert ALLOW not in reply.headers
    assert "Origin" in reply.headers["Vary"]


@pytest.mark.parametrize("destination", ["script", "iframe", "object", "image", "style", "empty"])
def test_only_a_page_that_may_read_may_embed(server, destination):
    def get(**headers):
        return server.get("/reconcile/preview?id=Lisbon", headers=embedded(destination, **headers))

    assert_refused(get(), "LODLINK_ALLOWED_ORIGINS")
    assert_refused(get(Referer=OTHER + "/http://localhost/"), "LODLINK_ALLOWED_ORIGINS")
    assert get(Referer="http://localhost:3333/project?project=1").ok
    assert get(site="same-site").ok


def test_a_browser_that_sends_no_fetch_metadata_gets_no_script(server):
    reply = server.get("/reconcile?callback=steal", headers={"Referer": OTHER + "/"})
    assert "steal" not in reply.text
    assert reply.headers["Content-Type"] == "application/json"
    assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_a_link_from_another_site_is_followed_but_its_form_is_not_taken(server):
    link = embedded("document", Referer=OTHER + "/")
    assert server.get("/resource/Lisbon", headers=link).ok
    posted = server.post("/annotate", data={"text": "Lisbon"}, headers=link | {"Origin": OTHER})
    assert_refused(posted, "LODLINK_ALLOWED_ORIGINS")


def test_the_body_of_a_refused_request_is_not_read(client):
    body = io.BytesIO(b"Lisbon")
    headers = {"Origin": OTHER, "Accept": "application/json"}
    reply = client.post("/annotate", input_stream=body, content_type="text/plain", headers=headers)
    assert "LODLINK_ALLOWED_ORIGINS" in reply.json["error"]
    assert body.tell() == 0


@pytest.mark.parametrize("is_on_loopback", [True, False])
def test_the_settings_admit_what_they_list_and_no_more(ask, is_on_loopback):
    get = ask(
        is_on_loopback,
        allowed_origins="https://App.example:443/, http://b.example:81,",
        allowed_hosts="KB.lan",
    )
    for origin in ("https://app.example", "http://b.example:81"):
        assert get(Origin=origin).headers[ALLOW] == origin
    for origin in (OTHER, "http://app.example", "https://app.example:8443", "https://sub.app.example"):
        assert_refused(get(Origin=origin), "LODLINK_ALLOWED_ORIGINS")
    assert get(Host="kb.lan:8000", Origin="http://kb.lan:8000").status_code == 200
    assert_refused(get(Host="kb.lan:8000", Origin="http://kb.lan:9000"), "LODLINK_ALLOWED_ORIGINS")
    assert_refused(get(Host="other.example"), "LODLINK_ALLOWED_HOSTS")


def test_a_server_on_the_network_or_with_stars_is_open(ask):
    for get in (ask(is_on_loopback=False), ask(allowed_origins="*", allowed_hosts="*")):
        reply = get(Host="kb.lan", Origin=OTHER)
        assert (reply.status_code, reply.headers[ALLOW]) == (200, "*")


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "example.org"], ids=["nginx's own Host", "the caller's"])
def test_a_server_behind_a_proxy_is_open_unless_origins_are_listed(ask, host):
    published = ask(base_iri="https://example.org/kb/")
    assert published(Host=host, Origin=OTHER).headers[ALLOW] == "*"
    assert_refused(published(Host="other.example"), "LODLINK_ALLOWED_HOSTS")
    narrowed = ask(base_iri="https://example.org/kb/", allowed_origins="https://app.example")
    assert narrowed(Host=host, Origin="https://example.org").status_code == 200
    assert_refused(narrowed(Host=host, Origin=OTHER), "LODLINK_ALLOWED_ORIGINS")


def test_a_base_iri_on_loopback_publishes_nothing(ask):
    assert_refused(ask(base_iri="http://localhost:8080/kb/")(Origin=OTHER), "LODLINK_ALLOWED_ORIGINS")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            ("allowed_origins", v)
            for v in ("a.example", "null", "https://a.example/app", "https://*.example")
        ),
        *(("allowed_hosts", v) for v in ("https://a.example", "a.example b.example", "*.example")),
    ],
)
def test_a_malformed_setting_is_named(ask, name, value):
    with pytest.raises(InputError, match=f"LODLINK_{name.upper()} takes"):
        ask(**{name: value})


def test_a_malformed_setting_stops_the_server_at_its_start(folder):
    command = [*LODLINK, "serve", "--kb", str(folder), "--port", str(free_port())]
    environment = os.environ | {"LODLINK_ALLOWED_ORIGINS": "app.example"}
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=START_LIMIT_S)
    assert run.returncode == 1
    assert "LODLINK_ALLOWED_ORIGINS takes" in run.stderr
    assert "Traceback" not in run.stderr

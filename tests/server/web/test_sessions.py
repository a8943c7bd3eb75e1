"""A session is the server's to end, whoever holds its cookie."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from lodlink import Lodlink
from lodlink.core.folders import cache_folder
from lodlink.kb.store.owner_token import read_token
from lodlink.server.app import create_app
from lodlink.server.auth.sessions import LIFETIME_S
from tests.serving import running_server


def sign_in(server, **options):
    reply = server.post("/signin", data={"token": server.token}, allow_redirects=False, **options)
    return reply.cookies.get_dict()


def statuses(server, cookies):
    """Ask over many connections, which the server's processes share between them."""
    return {server.get("/document/hush", cookies=cookies).status_code for _ in range(12)}


@pytest.fixture
def records(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return cache_folder() / "sessions"


@pytest.fixture
def signed_in(folder, owner, records):
    client = create_app(Lodlink(folder)).test_client()
    client.post("/signin", data={"token": read_token(folder)})
    assert client.get("/document/hush").status_code == 200
    return client


def test_the_old_cookie_stops_working_in_every_process_and_after_a_restart(folder, owner):
    with running_server(folder, workers=2) as server:
        ended, other_browser = sign_in(server), sign_in(server)
        assert statuses(server, ended) == {200}
        server.post("/signout", cookies=ended, allow_redirects=False)
        assert statuses(server, ended) == {404}
    with running_server(folder, port=server.port) as restarted:
        assert (statuses(restarted, ended), statuses(restarted, other_browser)) == ({404}, {200})


def test_signing_in_again_ends_the_earlier_session(server):
    first = sign_in(server)
    second = sign_in(server, cookies=first)
    assert (statuses(server, first), statuses(server, second)) == ({404}, {200})


def test_a_cookie_is_of_no_use_from_another_machine(signed_in):
    assert signed_in.get("/document/hush", environ_base={"REMOTE_ADDR": "192.0.2.7"}).status_code == 404


@pytest.mark.skipif(
    sys.platform != "linux" or os.getuid() != 0 or not shutil.which("curl"),
    reason="needs Linux, root and curl",
)
def test_a_cookie_is_of_no_use_to_another_user_of_this_machine(server):
    ((name, value),) = sign_in(server).items()
    curl = ["curl", "-s", "--noproxy", "*", "--cookie", f"{name}={value}", f"{server.url}/document/hush"]
    assert b"Confidential" in subprocess.check_output(curl)
    assert b"Nothing is known" in subprocess.check_output(curl, user=65534)


def test_a_session_expires_and_its_file_goes_at_the_next_sign_in(signed_in, folder, records):
    (record,) = records.iterdir()
    os.utime(record, (0, time.time() - LIFETIME_S - 1))
    assert signed_in.get("/signin", headers={"Accept": "application/json"}).json == {"signed_in": False}
    signed_in.application.test_client().post("/signin", data={"token": read_token(folder)})
    assert not record.exists()


def test_a_sign_in_writes_only_a_private_file_outside_the_knowledge_base(copy, records):
    before = {path: path.stat().st_mtime_ns for path in copy.kb.folder.iterdir()}
    client = create_app(copy).test_client()
    assert client.post("/signin", data={"token": read_token(copy.kb.folder)}).status_code == 303
    assert {path: path.stat().st_mtime_ns for path in copy.kb.folder.iterdir()} == before
    (record,) = records.iterdir()
    assert [path.stat().st_mode & 0o777 for path in (record.parent, record)] == [0o700, 0o600]


def test_a_sign_in_that_cannot_be_recorded_says_why(client, folder, owner, records):
    records.write_text("A file is in the way.")
    reply = client.post("/signin", data={"token": read_token(folder)})
    assert (reply.status_code, "XDG_CACHE_HOME" in reply.text) == (500, True)


def test_a_knowledge_base_without_a_token_says_so(copy):
    (copy.kb.folder / "token").unlink()
    reply = create_app(copy).test_client().post("/signin", data={"token": ""})
    assert (reply.status_code, "has no token yet" in reply.text) == (403, True)

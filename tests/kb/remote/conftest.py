import shutil
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lodlink.kb.remote import backoff

VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = .
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 20
"""


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(backoff, "PAUSES_S", (0, 0))


@pytest.fixture
def serve():
    """Serve a function from a request to (status, headers, body) on loopback, and return the address."""
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_GET = do_POST = respond  # noqa: N815

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return f"http://127.0.0.1:{server.server_port}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def virtuoso(request, tmp_path_factory):
    """A real Virtuoso that holds the module's `TURTLE` in two graphs and cuts every answer at 20 rows."""
    if not (shutil.which("virtuoso-t") and shutil.which("isql-vt")):
        pytest.skip("needs Virtuoso (Debian: virtuoso-opensource-7-bin)")
    folder = tmp_path_factory.mktemp("virtuoso")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        sql, http = one.getsockname()[1], other.getsockname()[1]
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql=sql, http=http))
    (folder / "data.ttl").write_text(request.module.TURTLE, encoding="utf-8")
    with (folder / "output").open("w") as output:
        process = subprocess.Popen(["virtuoso-t", "-f"], cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 180
        while "Server online at" not in (log := (folder / "output").read_text()):
            assert process.poll() is None and time.monotonic() < deadline, log
            time.sleep(0.1)
        for graph in ("http://dbpedia.org", "http://example.org/copy"):
            statement = f"exec=DB.DBA.TTLP(file_to_string('data.ttl'), '', '{graph}', 255);"
            subprocess.run(
                ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", statement], capture_output=True, check=True
            )
        yield f"http://127.0.0.1:{http}/sparql"
    finally:
        process.kill()
        process.wait()

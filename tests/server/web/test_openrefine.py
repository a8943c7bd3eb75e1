import json
import os
import shutil
import signal
import subprocess
import time
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from tests.serving import START_LIMIT_S, free_port

TABLE = "city,country\nParis,France\nParis,USA\nLissabon,\nSpringfield,\n"


def wait_for(condition):
    deadline = time.monotonic() + START_LIMIT_S
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except requests.ConnectionError:
            pass
        time.sleep(0.2)
    pytest.fail("OpenRefine did not get there")


@pytest.fixture
def command(tmp_path):
    """Send a command to a real OpenRefine, as its own pages do."""
    if (program := shutil.which("openrefine")) is None:
        pytest.skip("needs OpenRefine")
    port = free_port()
    options = ["-i", "127.0.0.1", "-p", str(port), "-d", tmp_path, "-x", "refine.headless=true"]
    process = subprocess.Popen([program, *options], start_new_session=True)
    base = f"http://127.0.0.1:{port}/command/core/"

    def command(name, method="POST", files=None, **data):
        token = requests.get(base + "get-csrf-token").json()["token"]
        parameters = {"csrf_token": token, **data}
        return requests.request(method, base + name, params=parameters, files=files, allow_redirects=False)

    try:
        wait_for(lambda: requests.get(base + "get-version").ok)
        yield command
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def test_openrefine_reconciles_a_column_and_adds_another(command, server):
    made = command("create-project-from-upload", files={"project-file": ("cities.csv", TABLE)})
    (project,) = parse_qs(urlsplit(made.headers["Location"]).query)["project"]
    manifest = server.get("/reconcile").json()
    spaces = {key: manifest[key] for key in ("identifierSpace", "schemaSpace")}
    every_row = {"engineConfig": {"facets": [], "mode": "row-based"}}
    service = server.url + "/reconcile"
    reconcile = {
        "op": "core/recon",
        "columnName": "city",
        "config": {
            "mode": "standard-service",
            "service": service,
            "type": {"id": "City", "name": "City"},
            "autoMatch": True,
            "columnDetails": [{"column": "country", "propertyName": "country", "propertyID": "country"}],
            **spaces,
        },
    }
    extend = {
        "op": "core/extend-reconciled-data",
        "baseColumnName": "city",
        "endpoint": service,
        "columnInsertIndex": 2,
        "extension": {"properties": [{"id": "populationTotal", "name": "population total"}]},
        **spaces,
    }
    command(
        "apply-operations",
        project=project,
        operations=json.dumps([reconcile | every_row, extend | every_row]),
    )
    wait_for(lambda: not command("get-processes", "GET", project=project).json()["processes"])

    rows = [row["cells"] for row in command("get-rows", project=project).json()["rows"]]
    recons = command("get-rows", project=project).json()["pool"]["recons"]
    matches = [(recons[row[0]["r"]].get("m") or {}).get("id") for row in rows]
    assert matches == ["Paris", "Paris,_Texas", "Lisbon", None]
    assert rows[2][-1]["v"] == 545923

"""The manual's examples run as written, and its links lead somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import pytest

from tests.serving import running_server

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DOCUMENTED_ADDRESS = "http://127.0.0.1:8000"
BLOCK_LIMIT_S = 600
# Each takes a block's code as its last argument.
RUNNERS = {
    "sh": ["bash", "-e", "-u", "-o", "pipefail", "-c"],
    "python": [sys.executable, "-c"],
    "sparql": ["lodlink", "query", "--format", "json"],
}
FENCE = re.compile(r"^ *```(?P<language>\w*)[^\n]*\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Example(NamedTuple):
    place: str
    language: str
    code: str


def read_examples(page):
    text = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        if fence["language"] in RUNNERS:
            line = text.count("\n", 0, fence.start()) + 1
            yield Example(f"{page.name}, line {line}", fence["language"], textwrap.dedent(fence["code"]))


def read_prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def read_anchors(page):
    headings = re.findall(r"^#+ (.+)$", read_prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def reader_environment(home):
    # An HTTP error must also fail an example that leaves out --fail.
    (home / ".curlrc").write_text('fail\nsilent\nshow-error\nnoproxy = "127.0.0.1"\n')
    return os.environ | {
        "CURL_HOME": str(home),
        "LODLINK_KB": str(home / "kb"),
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }


def run_example(example, folder, environment):
    result = subprocess.run(
        [*RUNNERS[example.language], example.code],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=BLOCK_LIMIT_S,
    )
    assert result.returncode == 0, f"{example.place}:\n{example.code}{result.stderr.decode()}"
    if example.language == "sparql" and "results" in (answer := json.loads(result.stdout)):
        # An aggregate over nothing gives one empty row.
        assert any(answer["results"]["bindings"]), f"{example.place} finds nothing:\n{example.code}"


@each_page
def test_examples_run_in_order(page, tmp_path):
    examples = list(read_examples(page))
    if not examples:
        pytest.skip("has no examples to run")
    if any("curl " in example.code for example in examples) and not shutil.which("curl"):
        pytest.skip("needs curl")
    environment = reader_environment(tmp_path)
    folder = tmp_path / "work"
    folder.mkdir()
    with ExitStack() as stack:
        address = DOCUMENTED_ADDRESS
        if any(address in example.code for example in examples):
            address = stack.enter_context(running_server(environment["LODLINK_KB"])).url
        for example in examples:
            code = example.code.replace(DOCUMENTED_ADDRESS, address)
            run_example(example._replace(code=code), folder, environment)


@each_page
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", read_prose(page))):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and parts.fragment not in read_anchors(target)):
            broken.append(link)
    assert not broken

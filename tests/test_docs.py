"""The manual's examples run as written and print what it says, and its links lead somewhere.

An example that prints is followed by a block fenced as `text output`. Each line of that block must be a line
of the real output, in the same order. `…` stands for any text, and runs of white space count as one space.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from contextlib import ExitStack
from itertools import pairwise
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
    "sparql": ["lodlink", "query", "--format", "table"],
}
FENCE = re.compile(
    r"^ *```(?P<language>\w*)(?P<label>[^\n]*)\n(?P<code>.*?)^ *```$", re.MULTILINE | re.DOTALL
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Example(NamedTuple):
    place: str
    language: str
    code: str
    output: str | None


def read_examples(page):
    text = page.read_text(encoding="utf-8")
    for fence, following in pairwise([*FENCE.finditer(text), None]):
        if fence["language"] in RUNNERS:
            line = text.count("\n", 0, fence.start()) + 1
            output = following["code"] if following and following["label"].strip() == "output" else None
            yield Example(
                f"{page.name}, line {line}", fence["language"], textwrap.dedent(fence["code"]), output
            )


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
    return result.stdout.decode()


def first_missing_line(shown, printed):
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
        if not any(re.fullmatch(pattern, each) for each in lines):
            return line
    return None


def fault_in(example, printed):
    if example.output is None:
        return printed.strip() and f"{example.place} does not show that it prints:\n{printed[:2000]}"
    missing = first_missing_line(example.output, printed)
    return missing and f"{example.place} does not print {missing!r}, but:\n{printed[:2000]}"


def test_a_wrong_or_misplaced_line_of_output_is_noticed():
    assert first_missing_line("a  1\nc …", "a 1\nb 2\nc 3") is None
    assert first_missing_line("a 2", "a 1") == "a 2"
    assert first_missing_line("b 2\na 1", "a 1\nb 2") == "a 1"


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
    faults = []
    with ExitStack() as stack:
        address = DOCUMENTED_ADDRESS
        if any(address in example.code for example in examples):
            address = stack.enter_context(running_server(environment["LODLINK_KB"])).url
        for example in examples:
            code = example.code.replace(DOCUMENTED_ADDRESS, address)
            printed = run_example(example._replace(code=code), folder, environment)
            faults.append(fault_in(example, printed.replace(address, DOCUMENTED_ADDRESS)))
    assert not any(faults), "\n".join(filter(None, faults))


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

"""Starting Chromium, and doing in the workbench what a user does."""

import shutil
from contextlib import contextmanager

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

OFFLINE = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
MADE_UP_NAMES = "--host-resolver-rules=MAP *.example 127.0.0.1"


@contextmanager
def running_chromium():
    """Run it as users do, with the back/forward cache that Playwright turns off. `*.example` is loopback."""
    if (program := shutil.which("chromium")) is None:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=program,
            args=[*OFFLINE.split(), MADE_UP_NAMES, "--no-proxy-server"],
            ignore_default_args=["--disable-back-forward-cache"],
        )


def annotate(page, text):
    page.goto("/")
    page.get_by_label("Text to annotate").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#marked")).to_be_visible()


def run(page, sparql):
    page.locator("#editor .CodeMirror").evaluate("(node, text) => node.CodeMirror.setValue(text)", sparql)
    page.get_by_role("button", name="Run").click()

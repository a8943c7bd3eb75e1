"""What Chromium still shows of a session once it has ended."""

import json

import pytest

from tests.server.web.chromium import annotate, expect, playwright, run

SECRETS = ("Confidential", "Zanzibar", "my own words")
QUERY = "SELECT ?text { ?context nif:isString ?text } # my own words"
NOTE_RESTORING = "addEventListener('pageshow', (event) => { window.isRestored = event.persisted })"
ALL_THAT_A_PAGE_HOLDS = """() => document.readyState === "complete" && document.body?.firstChild && [
    location.href,
    document.body.textContent,
    ...[...document.querySelectorAll("input, textarea")].map((field) => field.value),
    JSON.stringify([localStorage, sessionStorage]),
].join(" ")"""


def new_tab(browser, url):
    context = browser.new_context(base_url=url)
    context.add_init_script(NOTE_RESTORING)
    return context.new_page()


# Browsers heed Clear-Site-Data only from HTTPS and loopback addresses. Elsewhere our script is on its own.
@pytest.fixture(params=["127.0.0.1", "kb.example"])
def page(request, browser, server):
    page = new_tab(browser, f"http://{request.param}:{server.port}")
    yield page
    page.context.close()


def sign_in(page, token):
    page.goto("/signin")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def sign_out(page):
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Owner’s sign-in")).to_be_visible()


def ask_for_private_texts(page):
    page.goto("/query")
    page.locator("#editor .CodeMirror").click()
    run(page, QUERY)
    expect(page.locator("#results")).to_contain_text("Confidential")


def go(page, steps, path):
    """Move through the history. Playwright's own way waits for a load, which a restored page never has."""
    page.evaluate("(steps) => { setTimeout(() => history.go(steps)) }", steps)
    wait_until(page, f"location.pathname === {json.dumps(path)} && 'isRestored' in window")


def wait_until(page, expression):
    """Return the first true value. A session of our own outlives the pages that come and go."""
    devtools = page.context.new_cdp_session(page)
    for _ in range(600):
        try:
            reply = devtools.send("Runtime.evaluate", {"expression": expression, "returnByValue": True})
            if value := reply["result"].get("value"):
                return value
        except playwright.Error:
            pass
        page.wait_for_timeout(50)
    pytest.fail(f"The page never got to {expression}")


def secrets_in(page, *more):
    content = wait_until(page, f"({ALL_THAT_A_PAGE_HOLDS})()")
    return [
        secret for secret in (*SECRETS, *more) if secret in content or secret.replace(" ", "+") in content
    ]


def test_going_back_shows_nothing_private(page, server):
    sign_in(page, server.token)
    annotate(page, "Lisbon, in my own words")
    ask_for_private_texts(page)
    for path in ("/search?q=Zanzibar", "/overview", "/document/hush"):
        page.goto(path)
        assert secrets_in(page)
    sign_out(page)
    for path in ("/document/hush", "/overview", "/search", "/query", "/", "/signin"):
        go(page, -1, path)
        assert (path, secrets_in(page, server.token)) == (path, [])


def test_a_page_that_the_cache_restores_is_emptied_after_a_sign_out(browser, server):
    page = new_tab(browser, f"http://kb.example:{server.port}")
    restored = []
    page.context.expose_function("noteRestored", restored.append)
    page.context.add_init_script(
        "addEventListener('pageshow', (e) => e.persisted && noteRestored(location.pathname))"
    )
    annotate(page, "Lisbon, in my own words")
    sign_in(page, server.token)
    go(page, -2, "/")
    assert (wait_until(page, "[isRestored]"), secrets_in(page)) == ([True], ["my own words"])
    assert wait_until(page, "getComputedStyle(document.documentElement).opacity === '1'")
    page.goto("/overview")
    sign_out(page)
    go(page, -2, "/")
    assert secrets_in(page) == []
    assert restored == ["/", "/"]


def test_going_back_after_signing_in_shows_no_token(page, server):
    sign_in(page, server.token)
    go(page, -1, "/signin")
    assert secrets_in(page, server.token) == []


@pytest.mark.parametrize("path", ["/documents", "/document/hush.jsonld"])
def test_going_back_to_a_reply_without_scripts_shows_nothing_private(page, server, path):
    sign_in(page, server.token)
    page.goto(path)
    assert "hush" in page.content()
    page.goto("/ontology")
    sign_out(page)
    go(page, -2, path)
    assert "hush" not in wait_until(page, "document.body.textContent")


def test_other_tabs_drop_what_they_show(page, server):
    sign_in(page, server.token)
    editor, annotated, document = (page.context.new_page() for _ in range(3))
    ask_for_private_texts(editor)
    annotate(annotated, "Lisbon, in my own words")
    document.goto("/document/hush")
    assert "my own words" in page.evaluate("JSON.stringify(localStorage)")
    page.evaluate("localStorage.setItem('of another application', 'stays')")
    sign_out(page)
    for tab in (editor, annotated, document):
        expect(tab.get_by_role("link", name="Owner’s sign-in")).to_be_visible()
        assert secrets_in(tab) == []
    assert page.evaluate("localStorage.getItem('of another application')") == "stays"


def test_a_session_that_ended_on_the_server_is_cleared_from_the_browser(page, server):
    sign_in(page, server.token)
    ask_for_private_texts(page)
    (cookie,) = page.context.cookies()
    server.post("/signout", cookies={cookie["name"]: cookie["value"]})
    page.goto("/ontology")
    wait_until(page, "history.state.lastSignOut && 'isRestored' in window && !!document.querySelector('h1')")
    go(page, -1, "/query")
    assert secrets_in(page) == []

"""What a page of another site can do in Chromium. That site is a loopback server under a made-up name."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.server.web.chromium import expect

FETCH = "(url) => fetch(url).then((reply) => reply.text(), () => 'blocked')"


@pytest.fixture(scope="module")
def site_port(server):
    html = f"""<a href="{server.url}/resource/Lisbon">Link</a>
        <iframe src="{server.url}/reconcile/preview?id=Lisbon"></iframe>""".encode()

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(html)

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as site:
        threading.Thread(target=site.serve_forever).start()
        yield site.server_port
        site.shutdown()


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


def test_another_site_can_link_to_us_but_neither_read_nor_frame(page, server, site_port):
    page.goto(f"http://other.example:{site_port}/")
    assert page.evaluate(FETCH, f"{server.url}/data/Lisbon.ttl") == "blocked"
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("LODLINK_ALLOWED_ORIGINS")
    page.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("Lisbon")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_page_from_loopback_reads_and_frames_as_openrefine_does(page, server, site_port, host):
    page.goto(f"http://{host}:{site_port}/")
    assert "Capital of Portugal" in page.evaluate(FETCH, f"{server.url}/data/Lisbon.ttl")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Capital of Portugal")


def test_a_name_that_was_pointed_at_loopback_gets_no_page(page, server):
    assert page.goto(f"http://other.example:{server.port}/page/Lisbon").status == 403

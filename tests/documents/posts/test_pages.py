"""Every connection here goes to a loopback server that the test itself runs."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from lodlink.core.document import Document
from lodlink.core.errors import RefusedError, RemoteError
from lodlink.core.settings import Settings
from lodlink.documents.expansion.download import download, is_public
from lodlink.documents.expansion.pages import PageExpander

ARTICLE = (
    "<html><head><title>Swap deal</title><script>hidden()</script></head><body><nav><a href=/>Menu</a></nav>"
    "<article><p>Shinji Kagawa returns to Dortmund and Köln is sad.</p></article></body></html>"
)


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.path)
        action, _, argument = self.path[1:].partition("/")
        with suppress(OSError):
            getattr(self, action)(unquote(argument))

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def article(self, _):
        self.begin(Content_Type="text/html; charset=latin-1")
        self.wfile.write(ARTICLE.encode("latin-1"))

    def together(self, _):
        self.server.barrier.wait(30)
        self.article(_)

    def to(self, address):
        self.begin(302, Location=address or "/to/")

    def missing(self, _):
        self.begin(404)

    def picture(self, _):
        self.begin(Content_Type="image/png")

    def endless(self, _):
        self.begin(Content_Type="text/plain")
        while True:
            self.wfile.write(b"a" * 4096)

    def drip(self, opening):
        self.wfile.write(opening.encode())
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"a")

    def log_message(self, *_):
        pass


@contextmanager
def running_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.seen, server.barrier, server.closing = [], threading.Barrier(3), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


@pytest.fixture
def site():
    with running_site() as server:
        yield server


def is_own(address):
    return address == "127.0.0.1"


@pytest.fixture
def expander(tmp_path):
    return lambda: PageExpander(Settings(), tmp_path / "cache", is_own)


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1",
        "fc00::1",
        "ff0e::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "2001::1",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_addresses_that_are_public():
    assert is_public("93.184.216.34")
    assert is_public("2606:2800:220:1::1")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_by_default_loopback_is_refused_before_any_request(site, host):
    with pytest.raises(RefusedError, match="private"):
        download(f"http://{host}:{site.server_port}/article", Settings())
    assert site.seen == []


def test_every_hop_is_checked(site):
    verdicts = iter([True, False])
    with running_site() as inner, pytest.raises(RefusedError, match="private"):
        download(f"{site.url}/to/{inner.url}/article", Settings(), lambda _: next(verdicts))
    assert (len(site.seen), inner.seen) == (1, [])


def test_a_redirect_to_a_file_is_refused(site, tmp_path):
    (tmp_path / "own.txt").write_text("private")
    with pytest.raises(RefusedError, match="http"):
        download(f"{site.url}/to/{(tmp_path / 'own.txt').as_uri()}", Settings(), is_own)


def test_redirects_are_bounded(site):
    with pytest.raises(RemoteError, match="LODLINK_MAX_REDIRECTS"):
        download(f"{site.url}/to/", Settings(max_redirects=2), is_own)
    assert len(site.seen) == 3


def test_size_is_bounded(site):
    page = download(f"{site.url}/endless", Settings(max_page_bytes=1000), is_own)
    assert (len(page.content), page.is_whole) == (1000, False)


@pytest.mark.parametrize("opening", ["HTTP/1.0%20200%20OK%0D%0AX:", "HTTP/1.0%20200%20OK%0D%0A%0D%0A"])
def test_time_is_bounded_however_slowly_headers_or_body_come(site, opening):
    with pytest.raises(RemoteError, match="LODLINK_FETCH_TIME_LIMIT_S"):
        download(f"{site.url}/drip/{opening}", Settings(fetch_time_limit_s=0.2), is_own)


def test_a_link_is_explained_by_its_article(site, expander):
    (post,) = expander().expand([Document(f"🎉 See ({site.url}/to//article).")])
    ((kind, start, end, text),) = post.expansions
    assert (kind, post.text[start:end]) == ("page", f"{site.url}/to//article")
    assert text == "Swap deal\nShinji Kagawa returns to Dortmund and Köln is sad."


def test_pages_are_fetched_together_and_once(site, expander):
    posts = [Document(f"{site.url}/together/{number % 3}") for number in range(6)]
    first = expander().expand(posts)
    assert all(post.expansions for post in first)
    assert expander().expand(posts) == first
    assert len(site.seen) == 3


def test_only_the_first_links_and_their_beginnings_are_used(site, expander):
    (post,) = expander().expand([Document(" ".join(f"{site.url}/endless/{number}" for number in range(6)))])
    assert [len(page.text) for page in post.expansions] == [10_000] * 5


def test_a_failed_expansion_never_fails_the_post(site, expander):
    pages = expander()
    post = Document(f"{site.url}/missing {site.url}/picture {site.url}/to/ http://[bad/x")
    assert pages.expand([post]) == [post]
    assert pages.failures == 4


def test_the_cache_is_private_even_if_it_was_not(site, expander, tmp_path):
    (tmp_path / "cache").touch()
    (tmp_path / "cache").chmod(0o644)
    expander().expand([Document(f"{site.url}/article")])
    assert (tmp_path / "cache").stat().st_mode & 0o777 == 0o600


def test_pages_are_fetched_where_no_cache_can_be_written(site, tmp_path):
    pages = PageExpander(Settings(), tmp_path / "missing" / "cache", is_own)
    (post,) = pages.expand([Document(f"{site.url}/article")])
    assert post.expansions[0].text.startswith("Swap deal")

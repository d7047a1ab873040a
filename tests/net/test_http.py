"""HTTP, cookies and robots.txt as their specifications have them."""

import asyncio
import contextlib
import socketserver

import pytest

from tests.support.web import Listener, Reply, Server, redirect
from xxcrawl import engine
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.net.credentials import CredentialsMiddleware
from xxcrawl.urls import resolved, sendable

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nkites"


@pytest.fixture
def web():
    with Server() as server:
        yield server


def in_session(work, **overrides):
    async def run():
        async with engine.session(overrides=overrides) as session:
            return await work(session)

    return asyncio.run(run())


def pages(*urls, **overrides):
    async def work(session):
        return [await session.fetcher.page(url) for url in urls]

    return in_session(work, **overrides)


@contextlib.contextmanager
def raw_server(*replies):
    """Answers each request but robots.txt's with the next bytes, and hangs up where they are empty."""
    waiting = list(replies)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            while request := self.request.recv(65536):
                if not (reply := OK if b"/robots.txt" in request else waiting.pop(0)):
                    return
                self.request.sendall(reply)

    with Listener(Handler) as server:
        yield f"http://127.0.0.1:{server.port}/"


def test_interim_replies_are_read_past():
    with raw_server(b"HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK) as url:
        [page] = pages(url)
    assert (page.body, page.link_header) == (b"kites", "")


def test_link_lines_are_one_list():
    with raw_server(OK.replace(b"OK", "OK\r\nLink: </看>; rel=next\r\nlink: </1>; rel=first".encode())) as url:
        assert pages(url)[0].link_header == "</%E7%9C%8B>; rel=next, </1>; rel=first"


def test_an_idle_connection_that_was_closed_costs_no_try():
    with raw_server(OK, b"", OK) as url:
        assert [page.body for page in pages(url, url, RETRY_ENABLED=False)] == [b"kites"] * 2


def test_on_the_host_a_connection_closed_unanswered_is_retried_and_named(on_host):
    with raw_server(b"", b"", b"HTTP/1.1 410 Gone\r\nContent-Length: 0\r\n\r\n") as url:
        assert "410" in on_host(url).stderr
    with raw_server(*[b""] * 20) as url:
        told = on_host(url).stderr
    assert "closed connection without response" in told and "buffering" not in told


@pytest.mark.parametrize(("encoding", "target"), [("utf-8", "/%E7%9C%8B?%E7%9C%8B"), ("gbk", "/%BF%B4?%BF%B4")])
def test_a_location_keeps_its_raw_bytes(web, encoding, target):
    web.routes |= {"/a": redirect("/看?看".encode(encoding).decode("latin-1")), target: "kites"}
    assert pages(f"{web.origin}/a")[0].url == web.origin + target


@pytest.mark.parametrize(
    ("link", "target"),
    [("g", "/b//c/g"), ("../../../../g", "/g"), ("?y", "/b//c/d?y"), ("#s", "/b//c/d?q"), ("..", "/b//"), ("/", "/")],
)
def test_links_resolve_as_rfc_3986_has_it(link, target):
    assert sendable(resolved("http://a.test/b//c/d?q", link)) == f"http://a.test{target}"


def test_cookies_go_back_byte_for_byte_and_an_item_gets_those_that_it_can_hold(web):
    lines = [b"gbk=\xbb\xaa", "name=张".encode(), b"bad=\x1b[0m", b"same=outer; Path=/", b"same=inner; Path=/in"]
    names = ["Set-Cookie", "set-cookie", "SET-COOKIE", "Set-cookie", "set-Cookie"]
    web.routes["/a"] = Reply(
        "", headers={name: line.decode("latin-1") for name, line in zip(names, lines, strict=True)}
    )
    web.routes["/in"] = ""

    async def work(session):
        for path in "/a", "/in":
            await session.fetcher.page(web.origin + path)
        return session.crawler.get_downloader_middleware(CredentialsMiddleware).cookies_for(f"{web.origin}/a.mp4")

    assert sorted(in_session(work).split("; ")) == ["name=张", "same=outer"]
    first, *others = web.log[-1].headers["Cookie"].encode("latin-1").split(b"; ")
    assert (first, sorted(others)) == (b"same=inner", [*lines[:2], b"same=outer"])


@pytest.mark.parametrize(
    ("headers", "body"),
    [({"Vary": "Cookie, Accept", "Allow": "GET"}, b"{}"), ({"Vary": "Accept"}, b"<p>"), ({"Allow": "GET"}, b"<p>")],
)
def test_an_api_that_answers_with_a_page_about_itself_is_asked_for_json(web, headers, body):
    data = Reply({}, headers={"Content-Type": "application/json"})
    web.routes["/a"] = lambda asked: Reply("<p>", headers=headers) if "html" in asked.headers["Accept"] else data
    assert pages(f"{web.origin}/a")[0].body == body


@pytest.mark.parametrize(
    ("agents", "user_agent", "is_barred"),
    [
        ("XXCrawl/0.1", None, True),
        ("*", None, True),
        ("xx", None, False),
        ("xxcrawler", None, False),
        ("Mozilla/5.0", None, False),
        ("compatible", None, False),
        ("kite", "Kite/1", True),
        ("kite", "Mozilla/5.0 (compatible; Kite/1)", True),
        ("Mozilla", "Mozilla/5.0 (X11) Firefox/140.0", False),
        ("xxcrawl\nAllow: /\nUser-agent: *", None, False),
        ("Mozilla/5.0 (compatible\nAllow: /\rUser-agent: other\r\nUser-agent: xxcrawl", None, True),
    ],
)
def test_only_a_product_token_picks_the_robots_group(web, agents, user_agent, is_barred):
    web.routes |= {"/robots.txt": f"User-agent: {agents}\nDisallow: /", "/a": ""}
    with pytest.raises(CrawlError, match="bars") if is_barred else contextlib.nullcontext():
        pages(f"{web.origin}/a", **({"USER_AGENT": user_agent} if user_agent else {}))
    assert bool(web.asked("/a")) != is_barred


def test_a_crawl_delay_that_no_run_could_keep_is_named(web):
    web.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 86400"
    with pytest.raises(CrawlError, match="Crawl-delay of 86400 s") as caught:
        pages(f"{web.origin}/a")
    assert caught.value.reason is Reason.ROBOTS


def test_the_pause_that_a_media_host_asks_for_is_known(web):
    web.routes["/a.mp4"] = Reply(status=429, headers={"Retry-After": "5000"})

    async def work(session):
        before = session.fetcher.pause_left()
        with pytest.raises(CrawlError, match="pause"):
            await session.prober.media(f"{web.origin}/a.mp4", {})
        return before, round(session.fetcher.pause_left(), -3)

    assert in_session(work) == (0, 5000)

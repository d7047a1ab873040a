"""The detour through Chromium."""

import sys

import pytest

from tests.store.web import STORY, Reply, Site, article
from xxcrawl.parse.page import Page
from xxcrawl.store import browser
from xxcrawl.store.shells import needs_javascript

SHELL = Reply('<title>App</title><div id="root"></div><script src="/app.js"></script>', headers={"ETag": '"1"'})
SHOW = "fetch('/text', {method: 'POST', body: 'story'}).then(r => r.text()).then(text => { root.innerHTML = text })"


@pytest.fixture
def chromium(program):
    return str(program("chromium"))


@pytest.mark.parametrize(
    ("html", "needs"),
    [
        (SHELL.body, True),
        ("<nav>Home</nav><p>Loading…</p><script>go()</script>", True),
        ("<h1>Kites</h1><div id=app></div><script>go()</script>", True),
        ("<noscript>Please enable JavaScript</noscript><script>go()</script>", True),
        ("<p>Closed today</p><script>count()</script>", False),
        ("<div id=root></div>", False),
        (article("Loading a kite takes two.").body + "<script>count()</script>", False),
    ],
)
def test_which_pages_need_it(html, needs):
    assert needs_javascript(Page("https://example.test/", html.encode(), "text/html")) is needs


def test_a_shell_is_read_like_any_other_page(site, fetch, store, chromium):
    site.serve("/app.js", Reply(SHOW, "text/javascript"))
    site.serve("/text", lambda asked: Reply(f"<p>{STORY}</p>" if asked.body == b"story" else ""))
    fetched = fetch(site.serve("/app", SHELL), chromium=chromium)
    assert site.targets == ["/robots.txt", "/app", "/app.js", "/text"]
    assert store.body(fetched.capture) == SHELL.body.encode()
    assert fetch(site.url + "/app", chromium="no browser is needed").capture == fetched.capture
    store.reindex()
    assert [hit.captures for hit in store.quote(STORY)] == [(fetched.capture.id,)]


def test_what_it_loads_obeys_the_proxy_robots_txt_and_the_guard(site, fetch, store, chromium):
    with Site() as inner:
        socket_url = inner.url.replace("http", "ws")
        script = f"""
            new Image().src = '/picture.jpg';
            document.head.innerHTML += '<link rel=preconnect href="{inner.url}">';
            new WebSocket('{socket_url}');
            new Worker(URL.createObjectURL(new Blob(["new WebSocket('{socket_url}'); fetch('{inner.url}')"])));
            Promise.allSettled([fetch('/private'), fetch('{inner.url}/admin')]).then(() => {SHOW})"""
        site.serve("http://kites.test/robots.txt", Reply("User-agent: *\nDisallow: /private", "text/plain"))
        site.serve("http://kites.test/app", SHELL)
        site.serve("http://kites.test/app.js", Reply(script, "text/javascript"))
        site.serve("http://kites.test/text", Reply(STORY))
        assert fetch("http://kites.test/app", proxy=site.url, chromium=chromium).documents
        assert inner.connections == 0
    assert site.targets == [f"http://kites.test/{path}" for path in ("robots.txt", "app", "app.js", "text")]
    assert {capture.reason for capture in store.archive.captures()} == {"", "robots", "private"}


def test_a_script_that_never_ends_is_given_up(site, fetch, chromium, monkeypatch):
    monkeypatch.setattr(browser, "_SECONDS", 1)
    site.serve("/app.js", Reply("for (;;) {}", "text/javascript"))
    assert "gave no text" in fetch(site.serve("/app", SHELL), chromium=chromium).fault


def test_without_chromium_the_message_says_what_to_install(site, fetch, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(browser.PROGRAM_VARIABLE, raising=False)
    fetched = fetch(site.serve("/app", SHELL))
    assert (fetched.capture.outcome, fetched.capture.reason) == ("failed", "browser")
    assert "install Chromium" in fetched.fault


def test_without_the_extra_the_message_says_what_to_install(site, fetch, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    assert f'{sys.executable} -m pip install "playwright' in fetch(site.serve("/app", SHELL)).fault

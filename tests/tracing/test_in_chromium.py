"""`learn` watches one start of a site, and its profile crawls another."""

import asyncio
import contextlib

import pytest

from tests.support.crawling import crawl
from tests.tracing.apps import CookieToken, FirstPageInMarkup, KeyInScript, Plain, Signed
from xxcrawl.desk.tracing import relay, visitor
from xxcrawl.plan.load import load_profile
from xxcrawl.store.browser import chromium

pytestmark = pytest.mark.usefixtures("chromium")


@pytest.mark.parametrize("kind", [KeyInScript, FirstPageInMarkup])
def test_values_are_fetched_anew(kind, learn):
    with kind() as app, kind() as later:
        lesson = learn(app.url)
        assert lesson.exit_code == 0, lesson.said
        assert app.key not in lesson.text
        assert lesson.crawl_of(later) == later.truth


def test_only_what_is_needed_is_repeated(learn):
    with CookieToken() as app, CookieToken() as later:
        lesson = learn(app.url)
        assert lesson.exit_code == 0, lesson.said
        assert lesson.crawl_of(later) == later.truth
        assert app.web.asked("/seen") and not later.web.asked("/seen")
        assert not app.web.asked("/like")
        assert "X-Client" not in lesson.text and "now_ms" not in lesson.text


def test_a_computed_value_is_named(learn):
    with Signed() as app:
        lesson = learn(app.url)
    assert (lesson.exit_code, lesson.path.exists()) == (1, False)
    assert all(
        part in lesson.said for part in ("the parameter sig", f"/app.{app.key[1:5]}.js", "resolve(video, fetch)")
    )


def test_robots_txt_binds_the_browser(learn, monkeypatch):
    """The page then has only its toolbar, whose buttons are no cards."""
    monkeypatch.setattr(visitor, "_SLOW_START_SECONDS", 0)
    with Plain() as app:
        app.body = '<p class="bar"><button id="a">Options</button><button id="b">Sign in</button></p>'
        app.script += "a.onclick = b.onclick = () => get('/pressed')"
        app.web.routes["/robots.txt"] = b"User-agent: *\nDisallow: /rows\n"
        lesson = learn(app.url)
    assert (lesson.exit_code, app.web.asked("/rows"), app.web.asked("/pressed")) == (1, [], [])
    assert "robots.txt" in lesson.said


def test_the_limit_on_requests(learn, monkeypatch):
    monkeypatch.setattr(relay, "MOST_REQUESTS", 10)
    monkeypatch.setattr(visitor, "_SLOW_START_SECONDS", 0)
    with Plain() as app:
        app.script = "for (let n = 0; n < 50; n++) fetch('/n' + n)"
        assert learn(app.url).exit_code == 1
    assert 0 < len(app.web.asked("/n")) <= 10


def test_a_button_on_each_card_is_not_pressed_and_nothing_is_put(learn):
    with Plain() as app:
        app.script = """fetch('/state', {method: 'PUT'});
        get('/rows?page=1').then(({rows}) => main.append(...rows.map((row) => make('div', {}, make('b', {}, row.id),
          make('button', {onclick: () => post('/pinned', {})}, 'Pin to the top')))));"""
        app.web.routes["/state"] = {}
        app.web.RequestHandlerClass = type(
            "Handler", (handler := app.web.RequestHandlerClass,), {"do_PUT": handler.do_GET}
        )
        assert learn(app.url).exit_code == 1
    assert app.web.asked("/rows") and not app.web.asked("/state") and not app.web.asked("/pinned")


def test_an_age_check_is_not_passed(learn):
    with Plain() as app:
        app.body = '<div style="position:fixed;inset:0">Are you over 18? <button id="yes">Yes</button></div>'
        app.script += "yes.onclick = () => get('/yes')"
        lesson = learn(app.url)
    assert (lesson.exit_code, app.web.asked("/yes"), app.web.asked("/file")) == (1, [], [])
    assert "an age check" in lesson.said


def test_without_a_browser(learn, monkeypatch):
    with Plain() as app:
        assert learn(app.url, "--no-browser").exit_code == 1
        monkeypatch.setenv("XXCRAWL_CHROMIUM", "no-such-browser")
        lesson = learn(app.url)
    assert (lesson.exit_code, app.web.asked("/rows")) == (1, [])
    assert "no-such-browser is missing" in lesson.said and "--har" in lesson.said


def test_in_a_window_the_user_does_the_clicking(learn, monkeypatch):
    """The window is hidden here. The user has signed in, and that token stays out of the profile."""

    async def user(browser):
        while not (browser.contexts and browser.contexts[0].pages):
            await asyncio.sleep(0.05)
        tab = browser.contexts[0].pages[0]
        try:
            await tab.click("text=Next")
            async with tab.expect_request("**/*.mp4"):
                await tab.click("text=Dune run")
            await asyncio.sleep(0.2)
        finally:
            await tab.close()

    @contextlib.asynccontextmanager
    async def window(is_shown):
        assert is_shown
        async with chromium() as browser:
            clicking = asyncio.create_task(user(browser))
            yield browser
            await clicking

    monkeypatch.setattr(visitor, "chromium", window)
    with Plain() as app, Plain() as later:
        app.script = "localStorage.token = 't0k3n5ecret99';" + app.script
        lesson = learn(app.url, "--show")
        assert lesson.exit_code == 0, lesson.said
        assert "Then close it" in lesson.said and "t0k3n5ecret99" not in lesson.text
        assert lesson.crawl_of(later) == later.truth


def test_a_changed_site_is_named_and_learned_again_with_the_same_ids(learn):
    with Plain() as app:
        lesson = learn(app.url)
        assert "`xxcrawl learn` on this file" in lesson.text
        rows = app.web.routes["/rows"]
        app.web.routes["/rows"] = lambda asked: {"clips": rows(asked)["rows"]}
        app.script = app.script.replace(")).rows", ")).clips")
        failure = str(crawl(load_profile(lesson.path)).failure)
        assert "listing.rows" in failure and "`xxcrawl learn`" in failure
        assert learn(str(lesson.path)).exit_code == 0
        assert crawl(load_profile(lesson.path)).ids == list(app.titles)

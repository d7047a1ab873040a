"""`learn` watches one start of a site, and its profile crawls another."""

import pytest

from tests.tracing.apps import CookieToken, FirstPageInMarkup, KeyInScript, Plain, Signed
from xxcrawl.desk.tracing import relay, visitor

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

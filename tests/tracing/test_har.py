"""Learning from what a user's own browser saved."""

import json

import pytest

from tests.support.web import Reply
from tests.tracing.apps import Plain
from xxcrawl.desk.tracing import har

SECRETS = ("c00k1e5ecret77", "t0k3n5ecret99", "alice")


@pytest.fixture(scope="module")
def saved(program, tmp_path_factory):
    """A person who has signed in turns one page and plays one video. Chromium has its own network here."""
    from playwright.sync_api import sync_playwright

    path = tmp_path_factory.mktemp("har") / "visit.har"
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with Plain() as app:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags)
            context = browser.new_context(record_har_path=path)
            context.add_cookies([{"name": "session", "value": SECRETS[0], "url": app.url}])
            context.add_init_script(f"localStorage.token = '{SECRETS[1]}'; localStorage.uid = '{SECRETS[2]}'")
            tab = context.new_page()
            tab.goto(app.url)
            tab.click("text=Next")
            with tab.expect_response("**/*.mp4"):
                tab.click("text=Dune run")
            context.close()
            browser.close()
        assert all(secret in path.read_text("utf-8") for secret in SECRETS)
        yield app, path


@pytest.fixture(autouse=True)
def no_chromium(monkeypatch):
    monkeypatch.setenv("XXCRAWL_CHROMIUM", "no-such-browser")


def as_firefox_on_windows(text):
    log = json.loads(text)
    for entry in log["log"]["entries"]:
        entry.pop("_resourceType", None)
    return "\ufeff" + json.dumps(log, indent=1).replace("\n", "\r\n")


@pytest.mark.parametrize("form", [str, as_firefox_on_windows])
def test_a_har_from_chromium(saved, form, learn, tmp_path):
    app, path = saved
    (tmp_path / "visit.har").write_bytes(form(path.read_text("utf-8")).encode())
    app.web.log.clear()
    lesson = learn(app.url, "--har", tmp_path / "visit.har")
    assert lesson.exit_code == 0, lesson.said
    sent = "".join(f"{asked.target} {asked.headers}" for asked in app.web.log)
    assert not [secret for secret in SECRETS if secret in lesson.text + lesson.said + sent]
    with Plain() as later:
        assert lesson.crawl_of(later) == later.truth


def test_a_login_is_not_passed(saved, learn, monkeypatch):
    app, path = saved
    monkeypatch.setitem(app.web.routes, "/file", Reply(status=401))
    lesson = learn(app.url, "--har", path)
    assert (lesson.exit_code, lesson.path.exists()) == (1, False)
    assert "Authorization" in lesson.said and "your own login" in lesson.said and SECRETS[1] not in lesson.said


def without_replies(text):
    log = json.loads(text)
    for entry in log["log"]["entries"]:
        entry["response"]["content"].pop("text", None)
    return json.dumps(log)


@pytest.mark.parametrize(
    ("damage", "refusal"),
    [
        (lambda text: text[: len(text) // 2], "is cut short"),
        (lambda text: "<html>", "is not JSON"),
        (lambda text: "[]", 'no list "log.entries"'),
        (lambda text: '{"log": ' * 100_000, "nested too deeply"),
        (lambda text: '{"log": {"entries": [{"request": 5}]}}', "damaged at its request 1"),
        (lambda text: text.replace("127.0.0.1", "other.test"), "has no request to"),
        (without_replies, "not their replies"),
        (lambda text: text + " " * (1 << 20), "larger than the limit"),
    ],
)
def test_a_bad_har_is_refused(saved, damage, refusal, learn, tmp_path, monkeypatch):
    app, path = saved
    monkeypatch.setattr(har, "MOST_BYTES", 1 << 20)
    (tmp_path / "bad.har").write_text(damage(path.read_text("utf-8")), "utf-8")
    lesson = learn(app.url, "--har", tmp_path / "bad.har")
    assert lesson.exit_code == 2 and refusal in lesson.said

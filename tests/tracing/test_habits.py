"""Each app is learned at one start and crawled at another. XX_ALL_APPS=1 runs them all, which takes some minutes."""

import os

import pytest

from tests.tracing import habits
from xxcrawl.desk.tracing import drafts
from xxcrawl.desk.tracing.recording import Recording
from xxcrawl.desk.tracing.visitor import record

QUICK = ("CookieFromScript", "GuestBearer", "AdvertFirst", "BatchedCalls", "AmongDecoys")
KINDS = [kind for kind in habits.Habit.__subclasses__() if os.environ.get("XX_ALL_APPS") or kind.__name__ in QUICK]


@pytest.mark.parametrize("kind", KINDS)
def test_every_video_with_its_title_and_cover(kind, learn, chromium):
    with kind() as app, kind() as later:
        lesson = learn(app.url)
        assert lesson.exit_code == 0, lesson.said
        assert lesson.crawl_of(later) == later.truth
    assert "WARNING" not in lesson.said and "look like adverts" not in lesson.said and app.key not in lesson.text
    assert len([line for line in lesson.text.splitlines() if line and line[0] != "#"]) <= 30


@pytest.mark.parametrize("kind", KINDS if os.environ.get("XX_ALL_APPS") else [habits.HoverPreview])
def test_from_the_requests_alone_as_in_a_har(kind, learn, chromium, monkeypatch):
    async def without_what_the_page_showed(*arguments):
        recording = await record(*arguments)
        return Recording(recording.url, recording.exchanges, is_users=True)

    monkeypatch.setattr(drafts, "record", without_what_the_page_showed)
    with kind() as app, kind() as later:
        lesson = learn(app.url)
        assert lesson.exit_code == 0, lesson.said
        found = lesson.crawl_of(later)
    assert found == later.truth or (found < later.truth and "WARNING" in lesson.said)

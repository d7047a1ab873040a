"""Each app is learned at one start and crawled at another. XX_ALL_APPS=1 runs them all, which takes some minutes."""

import os

import pytest

from tests.tracing import habits

QUICK = ("CookieFromScript", "GuestBearer", "AdvertFirst", "BatchedCalls", "AmongDecoys", "HoverPreview")
KINDS = [kind for kind in habits.Habit.__subclasses__() if os.environ.get("XX_ALL_APPS") or kind.__name__ in QUICK]


@pytest.mark.parametrize("kind", KINDS)
def test_every_video_with_its_title_and_cover(kind, learn, chromium):
    with kind() as app, kind() as later:
        lesson = learn(app.url)
        assert lesson.exit_code == 0, lesson.said
        assert lesson.crawl_of(later) == later.truth
    assert "WARNING" not in lesson.said and "look like adverts" not in lesson.said and app.key not in lesson.text
    assert len([line for line in lesson.text.splitlines() if line and line[0] != "#"]) <= 30

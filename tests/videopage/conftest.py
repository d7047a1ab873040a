from collections.abc import Callable

import pytest

from xxcrawl.parse.page import Page
from xxcrawl.propose.video import Reading, read_video


@pytest.fixture(scope="session")
def read() -> Callable[..., Reading]:
    def read(text: str, url: str = "https://example.test/w/4821", expected_title: str = "") -> Reading:
        return read_video(Page(url, text.encode(), "text/html; charset=utf-8"), expected_title)

    return read


@pytest.fixture(scope="session")
def files(read: Callable[..., Reading]) -> Callable[..., list[str]]:
    """The main video's files on a page, best first, without the page's own origin."""

    def files(text: str, **options: str) -> list[str]:
        return [media.url.removeprefix("https://example.test") for media in read(text, **options).video.media]

    return files

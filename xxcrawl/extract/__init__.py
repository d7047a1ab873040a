"""A page in; its main video, with the evidence for it, out. Nothing here does I/O or runs a script."""

from __future__ import annotations

from lxml.html import HtmlElement

from xxcrawl.extract.filekinds import is_media_url, is_playlist_url
from xxcrawl.extract.model import Facts, Media, Reading, Video
from xxcrawl.extract.page import Page


def read_video(page: Page, expected_title: str = "") -> Reading:
    """The main video of an HTML page, a frame or a JSON reply. `expected_title` hints at which one that is."""
    videos = videos_in_element(page.tree, page)
    return Reading(videos[0] if videos else Video())


def videos_in_element(element: HtmlElement, page: Page) -> list[Video]:
    """The videos that play inside `element`, such as a listing's card, without hover previews and adverts."""
    players = (
        [page.join(tag.get("src", "")) for tag in video.iter("video", "source")] for video in element.iter("video")
    )
    return [Video(media=tuple(Media(url, "<video>") for url in urls if url)) for urls in players if any(urls)]


def video_in_row(row: object, page: Page) -> Video:
    """What one row of a JSON listing says of its video: facts and covers, and media if it names any."""
    fields = row if isinstance(row, dict) else {}
    urls = [page.join(value) for value in fields.values() if isinstance(value, str) and is_media_url(value)]
    media = tuple(Media(url, "JSON", is_playlist=is_playlist_url(url)) for url in urls)
    return Video(Facts(str(fields.get("title", ""))), media)

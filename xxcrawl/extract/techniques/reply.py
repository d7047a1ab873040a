"""An API's JSON reply about one video."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import looks_like_a_page
from xxcrawl.extract.records import covers_in, facts_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.techniques.peertube import peertube_files
from xxcrawl.parse.page import Page

_STREAM_KEYS = (
    "file",
    "src",
    "source",
    "stream",
    "stream_url",
    "streamUrl",
    "play_url",
    "playUrl",
    "video_url",
    "videoUrl",
)


def json_reply(document: Document) -> Iterator[Sighting]:
    """Where no link looks like a file, one under a stream's key is taken for one."""
    page = document.page
    if page.json is None:
        return
    found = list(sightings_in_record(page.json, page))
    yield from found
    if isinstance(page.json, dict) and not any(seen.files for seen in found):
        record = inner if isinstance(inner := page.json.get("data"), dict) else page.json
        for key in _STREAM_KEYS:
            if (
                isinstance(link := record.get(key), str)
                and link.startswith(("http", "/"))
                and not looks_like_a_page(link)
            ):
                yield Sighting(Standing.LINK, file_at(page, link, f"JSON {key}"))


def sightings_in_record(value: Any, page: Page) -> Iterator[Sighting]:
    """The videos in `value`, then what it says of itself."""
    files = peertube_files(value, page)
    yield from [Sighting(Standing.DECLARED, files)] if files else DataSearch(page, "JSON").sightings(value, "video")
    if isinstance(value, dict):
        fields = plain_fields(value)
        fields.setdefault("headline", fields.get("subject") or fields.get("caption"))
        yield Sighting(Standing.DECLARED, [], facts_in(fields, "JSON"), covers_in(fields, page, "JSON"))

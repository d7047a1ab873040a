"""An API's JSON reply about one video."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.page import Page
from xxcrawl.extract.records import covers_in, facts_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing
from xxcrawl.extract.techniques.peertube import peertube_files


def json_reply(document: Document) -> Iterator[Sighting]:
    if document.page.json is not None:
        yield from sightings_in_record(document.page.json, document.page)


def sightings_in_record(value: Any, page: Page) -> Iterator[Sighting]:
    """The videos in `value`, then what it says of itself."""
    files = peertube_files(value, page)
    yield from [Sighting(Standing.DECLARED, files)] if files else DataSearch(page, "JSON").sightings(value, "video")
    if isinstance(value, dict):
        fields = plain_fields(value)
        yield Sighting(Standing.DECLARED, [], facts_in(fields, "JSON"), covers_in(fields, page, "JSON"))

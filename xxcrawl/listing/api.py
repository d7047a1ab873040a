"""A JSON reply: an API's list of videos, or one video's record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from xxcrawl.extract import read_video
from xxcrawl.extract.page import Page
from xxcrawl.extract.words import word_set
from xxcrawl.listing.address import words_of
from xxcrawl.listing.api_paging import paged_api
from xxcrawl.listing.entries import shows_video
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.rows import Row, candidate_in_row, objects_in
from xxcrawl.listing.single import single_video

KIND = "JSON API"
_MAX_DEPTH = 8
_MAX_LISTS = 200
_SAMPLE_SIZE = 5
_NOT_THE_ROWS = word_set(
    "related recommended recommendations suggestions similar upnext next ads sources files formats renditions streams "
    "qualities recordings tracks subtitles captions chapters thumbnails images tags categories genres users authors "
    "comments menu nav navigation breadcrumb breadcrumbs links filters facets"
)


@dataclass(frozen=True)
class Rows:
    group: Group
    size: int  # with the rows that gave no candidate


def likeliest_rows(data: object, page: Page) -> Rows | None:
    lists = islice(_lists_in(data, "$"), _MAX_LISTS)
    weighed = ((_promise(rows, page), path, rows) for path, rows in lists)
    promise, path, rows = max(weighed, key=lambda entry: entry[0], default=(0, "", []))
    if not promise:
        return None
    candidates = tuple({candidate.source_id: candidate for candidate in _candidates(rows, page)}.values())
    group = Group(f"rows {path}", candidates, any(map(shows_video, candidates)), "the row's key, else its link")
    return Rows(group, len(rows))


def read_api(page: Page, continued: bool) -> Listing | None:
    if page.json is None:
        return None
    if rows := likeliest_rows(page.json, page):
        return paged_api(Listing(KIND, (rows.group,)), page, rows.size)
    if not continued and (reading := read_video(page)).video.media:
        record = candidate_in_row(page.json, page)
        return single_video(page, reading, record.source_id if record else "")
    return Listing(KIND)


def next_reply_url(page: Page) -> str | None:
    """Takes the longest list for the rows."""
    size = max((len(rows) for _, rows in islice(_lists_in(page.json, "$"), _MAX_LISTS)), default=0)
    return paged_api(Listing(KIND), page, size).next_url


def _lists_in(value: object, path: str, depth: int = 0) -> Iterator[tuple[str, list[Row]]]:
    if depth > _MAX_DEPTH:
        return
    if rows := objects_in(value):
        yield path, rows
        # Shelves, each with a list of its own, are one listing.
        for name in [name for name, inner in rows[0].items() if objects_in(inner)][:20]:
            shelves = {name: [row for shelf in rows for row in objects_in(shelf.get(name))]}
            yield from _lists_in(shelves, f"{path}[*]", depth + 1)
    elif isinstance(value, dict) and value.get("@type") != "BreadcrumbList":
        for name, inner in value.items():
            if isinstance(inner, (dict, list)) and _NOT_THE_ROWS.isdisjoint(words_of(name)):
                yield from _lists_in(inner, f"{path}.{name}", depth + 1)


def _candidates(rows: list[Row], page: Page) -> list[Candidate]:
    found = (candidate_in_row(row, page) for row in rows)
    return [candidate for candidate in found if candidate and (candidate.detail_url or candidate.video.media)]


def _promise(rows: list[Row], page: Page) -> float:
    """How much a list looks like the listing; 0 if it can't be."""
    sample = _candidates(rows[:_SAMPLE_SIZE], page)
    are_apart = len({candidate.source_id for candidate in sample}) > 1 and all("id" in row for row in rows[:2])
    sample = [found for found in sample if found.video.facts.title or (are_apart and found.video.media)]
    looks = sum(1 + 3 * shows_video(candidate) + bool(candidate.video.covers) for candidate in sample)
    return float(looks / min(len(rows), _SAMPLE_SIZE) * len(rows) ** 0.5)

"""A JSON reply: an API's list of videos, or one video's record."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from xxcrawl.extract import read_video
from xxcrawl.extract.words import word_set
from xxcrawl.listing.api_paging import paged_api
from xxcrawl.listing.entries import shows_video
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.rows import Row, candidate_in_row, objects_in, text_in
from xxcrawl.listing.single import single_video
from xxcrawl.parse.address import words_of
from xxcrawl.parse.page import Page

KIND = "JSON API"
_MAX_DEPTH = 8
_MAX_LISTS = 200
_SAMPLE_SIZE = 5
_COLLECTIONS = word_set("videos clips movies films episodes")
_NOT_THE_ROWS = word_set(
    "related recommended recommendations suggestions similar upnext next ads sources files formats renditions streams "
    "qualities recordings tracks subtitles captions chapters thumbnails images tags categories genres users authors "
    "comments menu nav navigation breadcrumb breadcrumbs links filters facets"
)


@dataclass(frozen=True)
class Rows:
    group: Group
    size: int  # with the rows that gave no candidate
    holder: object  # the object that holds the list, and may tell of its pages


class _List(NamedTuple):
    path: str
    rows: list[Row]
    holder: object


def likeliest_rows(data: object, page: Page) -> Rows | None:
    lists = islice(_lists_in(data, "$", {}), _MAX_LISTS)
    weighed = ((_promise(found.rows, page), *found) for found in lists)
    promise, path, rows, holder = max(weighed, key=lambda entry: entry[0], default=(0, "", [], None))
    if not promise:
        return None
    candidates = tuple({candidate.source_id: candidate for candidate in _candidates(rows, page)}.values())
    group = Group(f"rows {path}", candidates, any(map(shows_video, candidates)), "the row's key, else its link")
    return Rows(group, len(rows), holder)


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
    size = max((len(found.rows) for found in islice(_lists_in(page.json, "$", {}), _MAX_LISTS)), default=0)
    return paged_api(Listing(KIND), page, size).next_url


def _lists_in(
    value: object, path: str, seen: dict[int, object], holder: object = None, depth: int = 0
) -> Iterator[_List]:
    """`seen` holds what was searched: a script's variables can repeat one value any number of times."""
    if depth > _MAX_DEPTH or id(value) in seen:
        return
    seen[id(value)] = value
    if rows := objects_in(value) or _keyed_rows(value):
        yield _List(path, rows, holder)
        # Shelves, each with a list of its own, are one listing.
        for name in [name for name, inner in rows[0].items() if objects_in(inner)][:20]:
            shelves = {name: [row for shelf in rows for row in objects_in(shelf.get(name))]}
            yield from _lists_in(shelves, f"{path}[*]", seen, holder, depth + 1)
    if isinstance(value, list):  # React writes its elements as lists, and Nuxt wraps its page's data in one
        wrapped = len(rows) == 1 or not all(isinstance(item, dict) for item in value)
        for item in value[:20] if wrapped else ():
            yield from _lists_in(item, f"{path}[*]", seen, holder, depth + isinstance(item, list))
    elif isinstance(value, dict) and value.get("@type") != "BreadcrumbList":
        for name, inner in value.items():
            if isinstance(inner, (dict, list)) and _NOT_THE_ROWS.isdisjoint(words_of(name)):
                yield from _lists_in(inner, f"{path}.{name}", seen, value, depth + 1)


def _keyed_rows(value: object) -> list[Row]:
    """Rows that are kept under their ids."""
    if not isinstance(value, dict) or len(value) < 2:
        return []
    are_rows = all(isinstance(row, dict) and "title" in row and not key.isalpha() for key, row in value.items())
    return [{"id": key, **row} for key, row in value.items()] if are_rows else []


def _candidates(rows: list[Row], page: Page) -> list[Candidate]:
    found = (_reachable(candidate, row, page) for row in rows if (candidate := candidate_in_row(row, page)))
    return list(filter(None, found))


def _reachable(candidate: Candidate, row: Row, page: Page) -> Candidate | None:
    """By convention, `/api/videos` keeps a row's record at `/api/videos/ID`."""
    if candidate.detail_url or candidate.video.media:
        return candidate
    collection, key = page.url.partition("?")[0].rstrip("/"), text_in(row, "id")
    is_collection = page.json is not None and collection.rpartition("/")[2] in _COLLECTIONS
    return replace(candidate, data_url=f"{collection}/{key}") if is_collection and key == candidate.source_id else None


def _promise(rows: list[Row], page: Page) -> float:
    """How much a list looks like the listing; 0 if it can't be."""
    sample = _candidates(rows[:_SAMPLE_SIZE], page)
    are_apart = len({candidate.source_id for candidate in sample}) > 1 and all("id" in row for row in rows[:2])
    if rows[0].get("@type") != "ListItem":
        sample = [found for found in sample if found.video.facts.title or (are_apart and found.video.media)]
    looks = sum(1 + 3 * shows_video(candidate) + bool(candidate.video.covers) for candidate in sample)
    return float(looks / min(len(rows), _SAMPLE_SIZE) * len(rows) ** 0.5)

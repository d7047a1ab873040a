"""Fetches a listing page, and reads it as the profile says."""

from __future__ import annotations

import asyncio
import math
import time
from dataclasses import dataclass, replace

from xxcrawl import limits
from xxcrawl.crawl.containment import read
from xxcrawl.crawl.model import Place
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.extract import read_video
from xxcrawl.extract.model import Facts, Video
from xxcrawl.listing.files import file_candidate, media_at
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.single import later_episodes
from xxcrawl.merge import merged
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse import fileheads
from xxcrawl.parse.page import Page
from xxcrawl.plan.model import Profile
from xxcrawl.tasks import detached


@dataclass(frozen=True)
class Listed:
    place: Place
    page: Page
    listing: Listing


@dataclass(frozen=True)
class _Rereading:
    url: str
    at: float
    task: asyncio.Task[Listed]


class Listings:
    def __init__(self, fetcher: Fetcher, profile: Profile) -> None:
        self._fetcher = fetcher
        self._profile = profile
        self._read_at: dict[str, float] = {}
        self._last_rereading: _Rereading | None = None

    async def read(self, place: Place) -> Listed:
        listed = await self._read(place)
        if not listed.listing.better_url:
            return listed
        try:
            fuller = await self._read(replace(place, url=listed.listing.better_url, named_by=listed.page.url))
        except CrawlError as error:
            if listed.listing.groups and error.reason not in (Reason.CHALLENGE, Reason.PROXY):
                return listed
            raise
        return fuller if fuller.listing.groups or not listed.listing.groups else listed

    def is_stale(self, place: Place) -> bool:
        return time.monotonic() - self._read_at.get(place.url, math.inf) > limits.LINK_AGE_SECONDS

    async def afresh(self, place: Place, source_id: str, max_age: float = 0) -> Candidate | None:
        """A candidate as its listing shows it now, or at most `max_age` ago. Those who ask at once share a request."""
        last = self._last_rereading
        is_usable = last and last.url == place.url and (not last.task.done() or time.monotonic() - last.at < max_age)
        if last is None or not is_usable:
            last = self._last_rereading = _Rereading(place.url, time.monotonic(), detached(self._read(place)))
        listed = await asyncio.shield(last.task)
        return next((found for found in listed.listing.candidates if found.source_id == source_id), None)

    async def _read(self, place: Place) -> Listed:
        page = await self._fetcher.page(place.url, place.named_by, max_bytes=limits.LISTING_BYTES)
        listing = await read(page, lambda page: self._listing_on(page, place))
        if not any(group.is_sure for group in listing.groups) and (wall := wall_in(page)):
            raise wall
        self._read_at.setdefault(page.url, time.monotonic())
        return Listed(place, page, listing)

    def _listing_on(self, page: Page, place: Place) -> Listing:
        if fileheads.is_media(page.body):
            return _one_file(place.url)
        if place.series:
            return _episodes(place.series, page)
        return self._profile.listing.read(page, place.pages_before, place.rows_before)


def _one_file(url: str) -> Listing:
    candidate = file_candidate(Video(media=(media_at(url, "the address itself"),)))
    return Listing("one file", (Group("file", (candidate,), id_rule="the file's path"),))


def _episodes(series: Candidate, page: Page) -> Listing:
    reading = read_video(page, series.video.facts.title)
    first = replace(series, video=merged(reading.video, series.video))
    later = []
    for episode, candidate in zip(reading.episodes, later_episodes(first, reading), strict=True):
        named_after_it = Video(Facts(f"{first.video.facts.title} {episode.key}"), covers=first.video.covers)
        later.append(replace(candidate, video=merged(candidate.video, named_after_it)))
    return Listing("episodes", (Group("episodes", (first, *later), id_rule="the page's id and the episode's key"),))

"""Fetches a listing page, and fetches it again where its links have grown old."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

from xxcrawl import limits
from xxcrawl.crawl.setup import Setup
from xxcrawl.learn.containment import read
from xxcrawl.learn.leads import Place
from xxcrawl.learn.visits import Visits
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.model import Plan
from xxcrawl.plan.rows import Rows
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.pinned import fields_of
from xxcrawl.propose.video import read_video
from xxcrawl.read.episodes import with_clips
from xxcrawl.read.video import Candidate
from xxcrawl.tasks import detached
from xxcrawl.urls import origin


@dataclass(frozen=True)
class _Rereading:
    url: str
    at: float
    task: asyncio.Task[dict[str, Candidate]]


class Listings:
    def __init__(self, fetcher: Fetcher, visits: Visits, plan: Plan, setup: Setup) -> None:
        self.setup = setup
        self._fetcher = fetcher
        self._visits = visits
        self._plan = plan
        self._read_at: dict[str, float] = {}
        self._last_rereading: _Rereading | None = None

    async def page(self, place: Place) -> Page:
        page = await self._fetched(place, may_be_kept=True)
        self._read_at.setdefault(page.url, time.monotonic())
        return page

    def is_stale(self, place: Place) -> bool:
        return time.monotonic() - self._read_at.get(place.url, math.inf) > limits.LINK_AGE_SECONDS

    async def afresh(self, place: Place, source_id: str, max_age: float = 0) -> Candidate | None:
        """A candidate as its listing shows it now, or at most `max_age` ago. Those who ask at once share a request."""
        last = self._last_rereading
        is_usable = last and last.url == place.url and (not last.task.done() or time.monotonic() - last.at < max_age)
        if last is None or not is_usable:
            last = self._last_rereading = _Rereading(place.url, time.monotonic(), detached(self._reread(place)))
        return (await asyncio.shield(last.task)).get(source_id)

    async def _fetched(self, place: Place, may_be_kept: bool = False) -> Page:
        await self.setup.run()
        fields = {**self._visits.carried, "base": origin(place.url), "url": checked(place.url)}
        if call := self._plan.paging.call_for(place.url, not place.named_by, fields):
            url, headers = join(place.url, call.url), dict(call.headers)
            reply = await self._fetcher.page(url, place.url, headers, call.method, call.body, limits.LISTING_BYTES)
            # As in a browser, the reply's links are relative to the page whose script asked for it.
            page = Page(place.url, reply.body, reply.content_type, reply.link_header)
            page.header = reply.header
        else:
            kept = self._visits.take(place.url) if may_be_kept else None
            page = kept or await self._fetcher.page(place.url, place.named_by, max_bytes=limits.LISTING_BYTES)
        page.carried = self._visits.carried
        return page

    async def _reread(self, place: Place) -> dict[str, Candidate]:
        found = await read(await self._fetched(place), lambda page: self._everything_on(page, place))
        return {candidate.source_id: candidate for candidate in reversed(found)}

    def _everything_on(self, page: Page, place: Place) -> Sequence[Candidate]:
        if place.series:
            reading = read_video(page)
            return with_clips(
                place.series, [reading.main.clip, *reading.parts_after(reading.main)] if reading.main else []
            )
        listing = Listing(page, continued=True, stated=self._plan.row_fields)
        pinned = [Rows.proposed(fields_of(rows, page), rows) for rows in self._plan.groups]
        return [found for rows in pinned for found in rows.read(page).candidates] or listing.candidates

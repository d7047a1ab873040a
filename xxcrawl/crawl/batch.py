"""The loop of crawler.v1 and v2, and of the desk: the listing's first unseen videos, resolved just in time."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from xxcrawl import limits
from xxcrawl.crawl.formerids import FormerIds
from xxcrawl.crawl.resolve import Resolved
from xxcrawl.crawl.session import Session
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.learn.leads import Lead
from xxcrawl.tasks import detached, first_of

# The next page is asked for when this few candidates wait: just enough to keep the site busy until it comes.
_LOW_WATER = 2 * limits.SITE_REQUESTS


@dataclass(frozen=True)
class _Work:
    lead: Lead
    is_newest: bool  # no seen video stands before it


class Batch:
    def __init__(self, session: Session, host_is_ready: Callable[[], Awaitable[None]] | None = None) -> None:
        self._session = session
        self._host_is_ready = host_is_ready
        self._tally = session.tally
        self._walk = session.walk(session.has_seen)
        self._former_ids = FormerIds(session.seen)
        self._listed: deque[Lead] = deque()
        self._resolving: dict[asyncio.Task[Resolved], _Work] = {}
        self._ready: deque[tuple[_Work, Resolved]] = deque()
        self._discovering: asyncio.Task[list[Lead]] | None = None
        self._writing: asyncio.Task[None] | None = None
        self._listing_fault: CrawlError | None = None

    async def run(self) -> None:
        try:
            while running := self._start_what_fits():
                await first_of(*running)
                self._collect()
        finally:
            for task in self._running():
                task.cancel()
        is_full = self._session.budget and self._tally.emitted >= self._session.budget
        if not is_full and (failure := self._listing_fault or self._tally.failure(self._session.profile.url)):
            raise failure

    def _running(self) -> list[asyncio.Task[Any]]:
        return [task for task in (*self._resolving, self._discovering, self._writing) if task]

    def _start_what_fits(self) -> list[asyncio.Task[Any]]:
        budget = self._session.budget or float("inf")
        in_hand = len(self._resolving) + len(self._ready)
        challenges = self._tally.challenges_in_a_row  # with one, knock no more often than it takes to be sure
        usual = self._session.discoverer.visits.most_at_once
        most_in_hand = limits.CHALLENGES_IN_A_ROW - challenges if challenges else usual
        while self._listed and self._tally.emitted + in_hand < budget:
            if self._is_passed_over(self._listed[0]):
                self._listed.popleft()
            elif in_hand < most_in_hand:
                work = _Work(self._listed.popleft(), is_newest=not self._tally.seen)
                self._resolving[detached(self._session.resolver.resolve(work.lead))] = work
                in_hand += 1
            else:
                break
        runs_low = len(self._listed) <= _LOW_WATER and self._tally.emitted + in_hand + len(self._listed) < budget
        if runs_low and self._walk.has_more and not self._discovering:
            self._discovering = detached(self._walk.next_page())
        if self._ready and not self._writing:
            self._writing = detached(self._write_one())
        return self._running()

    def _is_passed_over(self, lead: Lead) -> bool:
        if self._session.has_seen(lead.candidate) or self._former_ids.host_has(lead, lead.candidate.post_links):
            self._session.notebook.has_found_video = True
            self._tally.seen += 1
        elif self._session.discoverer.is_filtered(lead):
            self._tally.filtered += 1
        else:
            return False
        return True

    def _collect(self) -> None:
        for task in [task for task in self._resolving if task.done()]:
            work = self._resolving.pop(task)
            try:
                if self._former_ids.host_has(work.lead, task.result().trace.pages[1:]):
                    self._tally.seen += 1
                else:
                    self._ready.append((work, task.result()))
                self._tally.resolved()
            except CrawlError as error:
                self._skip(work, error)
        if (writing := self._writing) and writing.done():
            self._writing = None
            writing.result()
        if (discovering := self._discovering) and discovering.done():
            self._discovering = None
            try:
                self._listed += discovering.result()
                self._former_ids.listed(discovering.result())
            except CrawlError as error:
                self._give_up_listing(error)

    def _skip(self, work: _Work, error: CrawlError) -> None:
        if error.reason is Reason.PROXY:
            raise error
        if not self._walk.adopt(work.lead, error):
            self._tally.failed(work.lead.candidate.source_id, error, work.is_newest)
        if ending := self._tally.wall or (None if self._ready else self._session.notebook.surrender):
            raise ending

    def _give_up_listing(self, error: CrawlError) -> None:
        """The videos in hand are finished first: they were fine when they were listed."""
        if error.reason is Reason.PROXY:
            raise error
        self._listing_fault = error
        self._walk.end()

    async def _write_one(self) -> None:
        if self._host_is_ready:
            await self._host_is_ready()
        work, resolved = self._ready[0]
        try:
            if time.monotonic() - resolved.at > limits.LINK_AGE_SECONDS:
                resolved = await self._session.resolver.resolve(work.lead)
            await self._session.deliver(resolved)
        except CrawlError as error:
            self._skip(work, error)
        finally:
            self._ready.popleft()

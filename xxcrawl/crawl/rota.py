"""A feed's listings, which take turns: a page of each is read, and their videos are dealt out one by one."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from itertools import chain, zip_longest

from xxcrawl.crawl.walk import Walk
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.leads import Lead

logger = logging.getLogger(__name__)


class Rota:
    def __init__(self, walks: Sequence[Walk], host_retries: bool) -> None:
        self._walks = walks
        self._host_retries = host_retries
        self._round: dict[Walk, list[Lead]] = {}  # outlasts a fault or a deadline in the middle of it
        self._faults: dict[Walk, CrawlError] = {}
        self._ids: set[str] = set()
        self._walk_of_page: dict[str, Walk] = {}

    @property
    def has_more(self) -> bool:
        return bool(self._round) or any(walk.has_more for walk in self._walks)

    @property
    def first(self) -> Discovery | None:
        return next((walk.first for walk in self._walks if walk.first), None)

    @property
    def latest(self) -> Discovery | None:
        return next((walk.latest for walk in self._walks if walk.latest), None)

    @property
    def second_url(self) -> str:
        return next((walk.second_url for walk in self._walks if walk.second_url), "")

    def end(self) -> None:
        self._round.clear()
        for walk in self._walks:
            walk.end()

    def adopt(self, lead: Lead, fault: CrawlError) -> bool:
        return self._walk_of_page.get(lead.place.url, self._walks[0]).adopt(lead, fault)

    async def next_page(self) -> list[Lead]:
        """The new candidates of one more page of each listing. After a fault, the round goes on where it was."""
        for walk in self._walks:
            if walk.has_more and walk not in self._round:
                self._round[walk] = await self._page_of(walk)
                self._walk_of_page.update((lead.place.url, walk) for lead in self._round[walk])
        pages, self._round = self._round.values(), {}
        return [lead for lead in chain.from_iterable(zip_longest(*pages)) if lead and self._is_new(lead)]

    async def _page_of(self, walk: Walk) -> list[Lead]:
        """A listing that can't be opened costs only itself, unless it is the last hope."""
        try:
            leads = await walk.next_page()
        except CrawlError as error:
            is_last_hope = len(self._faults) == len(self._walks) - 1
            must_wait = self._host_retries and error.reason is Reason.RATE_LIMITED
            if walk.first or is_last_hope or must_wait or error.reason is Reason.PROXY:
                raise
            logger.warning(tr("left out the listing %s (%s): %s"), walk.url, error.reason.value, error)
            self._faults[walk] = error
            walk.end()
            return []
        if self._walks[1:] and not walk.has_more and not walk.has_listed:
            logger.warning(tr("no video found in the listing %s"), walk.url)
        return leads

    def _is_new(self, lead: Lead) -> bool:
        is_new = lead.candidate.source_id not in self._ids
        self._ids.add(lead.candidate.source_id)
        return is_new

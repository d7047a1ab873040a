"""The way through a listing: its pages in order, its albums in turn, and an end in every case."""

from __future__ import annotations

import logging
from collections import deque

from xxcrawl import limits
from xxcrawl.crawl.discover import Discoverer, Discovery
from xxcrawl.crawl.model import Lead, NoVideo, Place
from xxcrawl.crawl.tally import Tally
from xxcrawl.crawl.trials import is_album, is_beneath
from xxcrawl.errors import CrawlError, Reason

logger = logging.getLogger(__name__)

_ENDS_THE_RUN = (Reason.PROXY, Reason.CHALLENGE, Reason.RATE_LIMITED)


class Walk:
    def __init__(self, discoverer: Discoverer, url: str, tally: Tally) -> None:
        self._discoverer = discoverer
        self._tally = tally
        self._ahead = deque([Place(url)])
        self._visited = {(url, False)}
        self._contents: set[int] = set()
        self._ids: set[str] = set()
        self.first: Discovery | None = None

    @property
    def has_more(self) -> bool:
        return bool(self._ahead)

    def end(self) -> None:
        self._ahead.clear()

    async def next_page(self) -> list[Lead]:
        """The new candidates of one more page. After a fault, that page is still the next."""
        place = self._ahead[0]
        try:
            found = await self._discoverer.discover(place)
        except CrawlError as error:
            if not self._can_pass(place, error):
                raise
            self._ahead.popleft()
            return []
        self._ahead.popleft()
        self.first = self.first or found
        self._tally.listing_pages += 1
        self._plan(place, found)
        leads = {lead.candidate.source_id: lead for lead in found.leads if lead.candidate.source_id not in self._ids}
        self._ids.update(leads)
        return list(leads.values())

    def adopt(self, lead: Lead, fault: CrawlError) -> bool:
        """Takes a page that was thought a video's, and is an album of this listing."""
        url = lead.candidate.detail_url
        if not isinstance(fault, NoVideo) or lead.place.depth >= limits.LISTING_DEPTH:
            return False
        if is_inner := is_beneath(url, lead.place.url) and is_album(lead, fault):
            self._ahead += self._unvisited([lead.place.inner(url)])
        return is_inner

    def _plan(self, place: Place, found: Discovery) -> None:
        contents = frozenset([*(lead.candidate.source_id for lead in found.leads), *(p.url for p in found.inner)])
        is_new = bool(contents) and (not place.pages_before or hash(contents) not in self._contents)
        self._contents.add(hash(contents))
        following = [found.next] if found.next and is_new else []
        # A page's videos are followed by its next page's; a page of albums by what is in them.
        places = [*following, *found.inner] if found.leads else [*found.inner, *following]
        self._ahead.extendleft(reversed(self._unvisited(places)))
        if self._ahead and self._tally.listing_pages >= limits.LISTING_PAGES:
            logger.warning("stopped at the limit of %d listing pages", limits.LISTING_PAGES)
            self.end()

    def _unvisited(self, places: list[Place]) -> list[Place]:
        fresh = {(place.url.partition("#")[0], bool(place.series)): place for place in places}
        fresh = {key: place for key, place in fresh.items() if key not in self._visited}
        self._visited.update(fresh)
        return list(fresh.values())

    def _can_pass(self, place: Place, error: CrawlError) -> bool:
        if not place.named_by or error.reason in _ENDS_THE_RUN:
            return False
        if place.pages_before and error.reason is Reason.NOT_FOUND:
            return True  # a pager often points one past the end
        if place.series:
            self._tally.failed(place.series.source_id, error)
            return True
        if place.depth or place.is_guess or error.reason in (Reason.ROBOTS, Reason.PRIVATE, Reason.NOT_STORED):
            logger.warning("left out a part of the listing (%s): %s", error.reason.value, error)
            return True
        return False

"""The parts of one run, joined to one Scrapy crawler."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Container
from typing import Any

from scrapy.crawler import Crawler

from xxcrawl.crawl.discover import Discoverer
from xxcrawl.crawl.listings import Listings
from xxcrawl.crawl.model import Resolved
from xxcrawl.crawl.resolve import Resolver
from xxcrawl.crawl.tally import Tally
from xxcrawl.crawl.verify import Verifier
from xxcrawl.crawl.walk import Walk
from xxcrawl.items import VideoItem
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.probe import Prober
from xxcrawl.plan.model import Profile

Pipeline = Callable[[VideoItem], Awaitable[dict[str, Any]]]


class Session:
    def __init__(
        self, crawler: Crawler, profile: Profile, seen: Container[str], tally: Tally, pipeline: Pipeline
    ) -> None:
        settings = crawler.settings
        is_v3 = settings.getbool("XX_DIALOGUE")
        guard = None if settings.getbool("XX_OFFLINE") else crawler.get_downloader_middleware(AddressGuard)
        self._pipeline = pipeline
        self.crawler = crawler
        self.profile = profile
        self.seen = seen
        self.tally = tally
        self.budget = max(settings.getint("CLOSESPIDER_ITEMCOUNT"), 0)
        self.fetcher = Fetcher(crawler)
        self.prober = Prober(self.fetcher, guard)
        self.listings = Listings(self.fetcher, profile)
        self.resolver = Resolver(self.fetcher, self.listings, Verifier(crawler, self.prober, profile), profile)
        self.discoverer = Discoverer(self.listings, self.resolver, profile, seen, self.budget, is_v3)

    def walk(self) -> Walk:
        return Walk(self.discoverer, self.profile.url, self.tally)

    async def deliver(self, resolved: Resolved) -> dict[str, Any]:
        """Sends the item through Scrapy's pipelines, and gives it as they left it."""
        item = await self._pipeline(resolved.item)
        self.tally.episodes_left_out += resolved.trace.episodes_left_out
        return item

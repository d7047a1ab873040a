"""How many requests go to a host at once, and how soon after each other."""

from __future__ import annotations

import asyncio
import math
import time
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.intent import Purpose, intent_of
from xxcrawl.urls import origin


@dataclass
class Lane:
    """One host and port."""

    as_site: asyncio.Semaphore
    as_media_host: asyncio.Semaphore
    serves_pages: bool = False
    serves_media: bool = False
    delay: float = 0
    crawl_delay: float = 0
    last_start: float = -math.inf
    held_until: float = 0
    gate: asyncio.Lock = field(default_factory=asyncio.Lock)


class PacedDownloader(Downloader):
    """Scrapy's slots are keyed by host name alone, and let more than their limit through under asyncio."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._site_requests = min(settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"), limits.SITE_REQUESTS)
        self._media_requests = min(settings.getint("XX_MEDIA_CONCURRENCY"), limits.MEDIA_REQUESTS)
        self._site_delay = settings.getfloat("DOWNLOAD_DELAY")
        self._longest_hold = settings.getfloat("XX_LONGEST_HOLD")
        self._lanes: dict[str, Lane] = {}

    def obey_crawl_delay(self, url: str, delay: float) -> None:
        self._lane(url).crawl_delay = delay

    def hold(self, url: str, seconds: float) -> None:
        lane = self._lane(url)
        lane.held_until = max(lane.held_until, time.monotonic() + seconds)

    def media_pause_left(self) -> float:
        held_until = max((lane.held_until for lane in self._lanes.values() if lane.serves_media), default=0)
        return max(held_until - time.monotonic(), 0)

    def hindrances(self) -> list[str]:
        """The terms that sites have set, and that slow the run down now."""
        now = time.monotonic()
        return [
            *(
                tr("{host} sets a Crawl-delay of {crawl_delay:g} s", host=host, crawl_delay=lane.crawl_delay)
                for host, lane in self._lanes.items()
                if lane.crawl_delay
            ),
            *(
                tr("{host} has asked for a pause", host=host)
                for host, lane in self._lanes.items()
                if lane.held_until > now
            ),
        ]

    async def _enqueue_request(self, request: Request) -> Response:
        return await self.send(request)

    async def send(self, request: Request) -> Response:
        """Past the middlewares."""
        lane = self._lane(request.url)
        if intent_of(request).purpose is not Purpose.PROBE:
            lane.serves_pages = True
            lane.delay = self._site_delay
        else:
            lane.serves_media = True
        async with lane.as_site if lane.serves_pages else lane.as_media_host:
            async with lane.gate:
                await self._wait_for_turn(lane, request.url)
            return await self.handlers.download_request_async(request)

    async def _wait_for_turn(self, lane: Lane, url: str) -> None:
        if lane.crawl_delay > limits.HOLD_SECONDS:
            message = tr(
                "{origin} sets a Crawl-delay of {crawl_delay:g} s in its robots.txt, too long to wait",
                origin=origin(url),
                crawl_delay=lane.crawl_delay,
            )
            raise CrawlError(Reason.ROBOTS, message)
        delay = max(lane.delay, lane.crawl_delay)
        while (now := time.monotonic()) < (due := max(lane.held_until, lane.last_start + delay)):
            if (hold := lane.held_until - now) > self._longest_hold:
                message = tr(
                    "{origin} limits our rate, and asks for a pause of {ceil} s",
                    origin=origin(url),
                    ceil=math.ceil(hold),
                )
                raise CrawlError(Reason.RATE_LIMITED, message, hold)
            await asyncio.sleep(due - now)
        lane.last_start = now

    def _lane(self, url: str) -> Lane:
        key = origin(url).partition("://")[2]
        if key not in self._lanes:
            self._lanes[key] = Lane(asyncio.Semaphore(self._site_requests), asyncio.Semaphore(self._media_requests))
        return self._lanes[key]


def pacer_of(crawler: Crawler) -> PacedDownloader:
    downloader = crawler.engine.downloader
    assert isinstance(downloader, PacedDownloader)
    return downloader

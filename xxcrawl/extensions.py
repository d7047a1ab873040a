"""The clock of a run: its time limits, its heartbeat, and its last words."""

from __future__ import annotations

import asyncio
import logging
import math
import time

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from xxcrawl.language import ENGLISH, in_english, speaking, tr
from xxcrawl.logs import guard_handlers
from xxcrawl.net.pacing import pacer_of
from xxcrawl.spiders.xx import XxSpider
from xxcrawl.tasks import detached

logger = logging.getLogger(__name__)

_TICK_SECONDS = 0.1


class RunClock:
    """Takes the place of Scrapy's CloseSpider, which would count the time spent waiting for the host as idle."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._seconds_to_run = settings.getfloat("CLOSESPIDER_TIMEOUT") or math.inf
        self._seconds_without_item = settings.getfloat("CLOSESPIDER_TIMEOUT_NO_ITEM") or math.inf
        self._heartbeat_seconds = settings.getfloat("XX_HEARTBEAT") * 0.8
        self._started = self._last_item = self._last_event = settings.getfloat("XX_STARTED_AT") or time.monotonic()
        self._ticking: asyncio.Task[None] | None = None
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._item_written, signals.item_scraped)
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> RunClock:
        crawler.signals.connect(guard_handlers, signals.spider_opened)
        if not issubclass(crawler.spidercls, XxSpider):  # as under `scrapy fetch` and `scrapy shell`
            raise NotConfigured
        return cls(crawler)

    def _opened(self, spider: XxSpider) -> None:
        self._ticking = detached(self._tick(spider))

    def _item_written(self) -> None:
        self._last_item = self._last_event = time.monotonic()

    async def _tick(self, spider: XxSpider) -> None:
        events, before = spider.events, time.monotonic()
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            now = time.monotonic()
            if events and events.channel.has_unread:
                self._last_item = min(self._last_item + now - before, now)
            before = now
            if not spider.ended_by and (limit := self._limit_passed(now)):
                spider.ended_by = in_english(limit)
                causes = "".join(f"; {hindrance}" for hindrance in pacer_of(spider.crawler).hindrances())
                logger.warning(tr("stopped early by %s%s"), limit, causes)
            if spider.ended_by or (events and events.channel.is_closed):
                spider.stop()
            elif events and now - self._last_event >= self._heartbeat_seconds:
                self._last_event = now
                with speaking(ENGLISH):
                    events.progress(spider.tally.checked, spider.tally.summary())

    def _limit_passed(self, now: float) -> str:
        if now - self._started >= self._seconds_to_run:
            return tr("the time limit of the run")
        return tr("the time limit without a new video") if now - self._last_item >= self._seconds_without_item else ""

    async def _closed(self, spider: XxSpider, reason: str) -> None:
        if self._ticking:
            self._ticking.cancel()
        events, tally, failure = spider.events, spider.tally, spider.failure
        if reason == "shutdown" or (events and events.channel.is_closed):
            return
        if tally.checked or spider.ended_by:
            logger.info("%s", _summary(spider))
            if events:
                with speaking(ENGLISH):
                    events.progress(tally.checked, _summary(spider))
        if events:
            if not failure:
                events.done(tally.checked)
            await events.channel.written()


def _summary(spider: XxSpider) -> str:
    counts = spider.tally.summary()
    return (
        tr("ended by {ended_by}; {summary}", ended_by=tr(spider.ended_by), summary=counts)
        if spider.ended_by
        else counts
    )

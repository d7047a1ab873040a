"""Tells a host that is down from a page that is dead, by asking again for what the host has already given."""

from __future__ import annotations

import asyncio
import logging
import time
from dataclasses import dataclass, field, replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.net.intent import META_KEY, Purpose, intent_of
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import is_passing
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

_GLANCE_BYTES = 1024


@dataclass
class _Health:
    witness: Request | None = None  # the last GET that succeeded; none once an outage has lasted too long
    recovered_at: float = 0
    watch: asyncio.Lock = field(default_factory=asyncio.Lock)


class Outages:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._hosts: dict[str, _Health] = {}

    def answered(self, request: Request, response: Response) -> None:
        is_robots = intent_of(request).purpose is Purpose.ROBOTS  # a static file outlives the site's application
        if response.status < 300 and request.method == "GET" and not is_robots:
            self._hosts.setdefault(origin(request.url), _Health()).witness = request

    async def waited_out(self, url: str, failed_at: float) -> bool:
        """Whether the host was down when the request of `failed_at` was made, and is up now."""
        if (health := self._hosts.get(origin(url))) is None:
            return False
        async with health.watch:
            if health.recovered_at > failed_at:
                return True
            if health.witness is None or await self._answers(health.witness):
                return False
            logger.info(tr("%s is down; waiting for it"), origin(url))
            pause = limits.RETRY_PAUSES[-1]
            due = time.monotonic() + limits.OUTAGE_PAUSES * pause
            while time.monotonic() < due:
                await asyncio.sleep(pause)
                if await self._answers(health.witness):
                    health.recovered_at = time.monotonic()
                    return True
            health.witness = None
            return False

    async def _answers(self, witness: Request) -> bool:
        """The request has been through the middlewares, so it holds its proxy, its cookies and its checked address."""
        glance = replace(intent_of(witness), max_bytes=_GLANCE_BYTES, is_partial=True)
        try:
            response = await pacer_of(self._crawler).send(witness.replace(meta={**witness.meta, META_KEY: glance}))
        except CrawlError:
            return False
        return not is_passing(response)

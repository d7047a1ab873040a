"""`Retry-After`, new tries after growing pauses, and outages. Scrapy's RetryMiddleware knows none of them."""

from __future__ import annotations

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.net.handler import PassingFault, TooSlow
from xxcrawl.net.outages import Outages
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import is_passing, retry_after

_TRIES, _TIMEOUTS, _OUTAGES, _SENT_AT = "retry_times", "xx_timeouts", "xx_outages", "xx_sent_at"


class RetryMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._pauses = limits.RETRY_PAUSES if crawler.settings.getbool("RETRY_ENABLED") else ()
        self._outages = Outages(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> RetryMiddleware:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        request.meta[_SENT_AT] = time.monotonic()

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if _SENT_AT not in request.meta:  # an earlier middleware has answered, as the store does
            return response
        if not is_passing(response):
            self._outages.answered(request, response)
            return response
        asked = retry_after(response)
        if asked is not None or response.status == 429:
            pacer_of(self._crawler).hold(request.url, asked or self._pause(request) or 0)
        return await self._again(request, may_be_down=response.status != 429) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, PassingFault) or _SENT_AT not in request.meta:
            return None
        if isinstance(exception, TooSlow):
            request.meta[_TIMEOUTS] = request.meta.get(_TIMEOUTS, 0) + 1
        return await self._again(request, may_be_down=True)

    def _pause(self, request: Request) -> float | None:
        tries: int = request.meta.get(_TRIES, 0)
        is_spent = tries >= len(self._pauses) or request.meta.get(_TIMEOUTS, 0) > limits.TIMEOUTS_RETRIED
        return None if is_spent else self._pauses[tries]

    async def _again(self, request: Request, may_be_down: bool) -> Request | None:
        meta = request.meta
        if not self._pauses or meta.get("dont_retry"):
            return None
        if (pause := self._pause(request)) is not None:
            await asyncio.sleep(pause)
            return request.replace(meta={**meta, _TRIES: meta.get(_TRIES, 0) + 1})
        if may_be_down and not meta.get(_OUTAGES) and await self._outages.waited_out(request.url, meta[_SENT_AT]):
            return request.replace(meta={**meta, _TRIES: 0, _TIMEOUTS: 0, _OUTAGES: 1})
        return None

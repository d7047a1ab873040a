"""`Retry-After`, and new tries after growing pauses. Scrapy's RetryMiddleware knows neither."""

from __future__ import annotations

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.net.handler import PassingFault
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import is_passing, retry_after


class RetryMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._pauses = limits.RETRY_PAUSES if crawler.settings.getbool("RETRY_ENABLED") else ()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> RetryMiddleware:
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not is_passing(response):
            return response
        asked = retry_after(response)
        if asked is not None or response.status == 429:
            pacer_of(self._crawler).hold(request.url, asked or self._pause(request) or 0)
        return await self._again(request) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        return await self._again(request) if isinstance(exception, PassingFault) else None

    def _pause(self, request: Request) -> float | None:
        tries: int = request.meta.get("retry_times", 0)
        return self._pauses[tries] if tries < len(self._pauses) else None

    async def _again(self, request: Request) -> Request | None:
        if (pause := self._pause(request)) is None:
            return None
        await asyncio.sleep(pause)
        return request.replace(meta={**request.meta, "retry_times": request.meta.get("retry_times", 0) + 1})

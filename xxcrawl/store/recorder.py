"""Records a crawl: its pages, the first bytes that its probes judged, and its items."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.intent import Intent, Purpose, intent_of
from xxcrawl.store.archive import Archive
from xxcrawl.store.capture import Capture, StoreError
from xxcrawl.store.exchange import exchange
from xxcrawl.tasks import in_thread

logger = logging.getLogger(__name__)


class _Watched(Intent):
    """Marks the request that the recorder makes in the place of the one that it was given."""


class Recorder:
    """It makes each request anew, since a middleware never hears of the faults in redirects and decompression."""

    def __init__(self, archive: Archive, crawler: Crawler) -> None:
        archive.create()
        self._archive = archive
        self._fetcher = Fetcher(crawler)
        self._site_url: str = crawler.settings["XX_SITE_URL"]
        self._run = os.urandom(6).hex()
        self._lost = 0
        crawler.signals.connect(self._tell_losses, signals.spider_closed)

    async def answer(self, request: Request) -> Response | None:
        intent = intent_of(request)
        if isinstance(intent, _Watched):
            return None
        headers = {str(name).title(): value for name, value in request.headers.to_unicode_dict().items()}
        watched = _Watched(**vars(intent))
        made = await exchange(self._fetcher, request.url, watched, headers, request.method, request.body)
        is_page = intent.purpose in (Purpose.PAGE, Purpose.API)
        await self._add(replace(made.capture, recipe="page" if is_page else ""), made.body)
        if isinstance(made.result, CrawlError):
            raise made.result
        made.result.headers.pop("Set-Cookie", None)  # the result passes the other middlewares a second time
        return made.result

    async def add_item(self, item: Mapping[str, Any]) -> None:
        body = json.dumps({"site": self._site_url, **without_headers(item)}, ensure_ascii=False, sort_keys=True)
        await self._add(Capture(item.get("detail_url") or self._site_url, "item", recipe="video"), body.encode())

    async def _add(self, capture: Capture, body: bytes | None) -> None:
        try:
            await in_thread(lambda: self._archive.add(replace(capture, run=self._run), body))
        except StoreError as error:
            self._lost += 1
            if self._lost == 1:
                logger.warning(tr("%s; the crawl goes on, but its record is not complete"), error)

    def _tell_losses(self) -> None:
        if self._lost:
            logger.warning(tr("%d of this crawl's captures could not be stored"), self._lost)


def without_headers(item: Mapping[str, Any]) -> dict[str, Any]:
    """Any header of a profile's may be a secret, so none is kept."""
    return {name: value for name, value in item.items() if not name.endswith("headers")}

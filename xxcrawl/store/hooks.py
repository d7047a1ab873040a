"""Where a crawl meets the store. Every crawl imports this module, so the rest is imported only if a store is set."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from xxcrawl.errors import UsageError
from xxcrawl.language import tr

if TYPE_CHECKING:
    from xxcrawl.store.recorder import Recorder
    from xxcrawl.store.replayer import Replayer


class StoreMiddleware:
    """It stands first, so that a replay comes before any look-up, and a declined request is recorded too."""

    def __init__(self, source: Recorder | Replayer) -> None:
        self.source = source

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> StoreMiddleware:
        folder, is_offline = crawler.settings["XX_STORE"], crawler.settings.getbool("XX_OFFLINE")
        if is_offline and not folder:
            raise UsageError(tr("XX_OFFLINE needs an XX_STORE to replay"))
        if not folder:
            raise NotConfigured
        from xxcrawl.store.archive import Archive
        from xxcrawl.store.recorder import Recorder
        from xxcrawl.store.replayer import Replayer

        archive = Archive(Path(folder))
        return cls(Replayer(archive) if is_offline else Recorder(archive, crawler))

    async def process_request(self, request: Request) -> Response | None:
        return await self.source.answer(request)


class StorePipeline:
    """Records each item before the host sees it: the host may kill the crawl at the next moment."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> StorePipeline:
        if not crawler.settings["XX_STORE"]:
            raise NotConfigured
        return cls(crawler)

    async def process_item(self, item: dict[str, Any]) -> dict[str, Any]:
        from xxcrawl.store.recorder import Recorder

        middleware = self._crawler.get_downloader_middleware(StoreMiddleware)
        if middleware and isinstance(middleware.source, Recorder):
            await middleware.source.add_item(item)
        return item

"""Runs the spider inside the caller's event loop: for `runner.py`, the bundle and the commands."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from typing import TYPE_CHECKING, Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from xxcrawl import settings as project_settings
from xxcrawl.plan.profile import Profile, compile_profile
from xxcrawl.spiders.xx import Driver, XxSpider
from xxcrawl.tasks import detached, first_of

if TYPE_CHECKING:
    from xxcrawl.crawl.session import Session

# No feed is exported, and stdout is the caller's.
_EMBEDDED = {"EXTENSIONS_BASE": {"xxcrawl.extensions.RunClock": 0}, "XX_EVENTS": False}
_CLOSING_SECONDS = 5


def new_crawler(overrides: Mapping[str, Any]) -> Crawler:
    settings = Settings()
    settings.setmodule(project_settings)
    settings.setdict({**_EMBEDDED, **overrides}, priority="cmdline")
    return Crawler(XxSpider, settings)


async def run(crawler: Crawler, profile: Profile, driver: Driver | None = None) -> None:
    """Raises the fault that ended the run, if one did."""
    crawling = detached(crawler.crawl_async(profile=profile, driver=driver))
    try:
        await asyncio.shield(crawling)  # the engine would swallow a cancellation, and Ctrl-C would look like success
    except asyncio.CancelledError:
        if isinstance(crawler.spider, XxSpider):
            crawler.spider.stop()  # first, or its work would go on asking an engine that is closing
        # An engine that is stopped with an item in a pipeline waits for ever.
        await asyncio.wait([detached(crawler.stop_async())], timeout=_CLOSING_SECONDS)
        raise
    assert isinstance(crawler.spider, XxSpider)
    if crawler.spider.failure:
        raise crawler.spider.failure


async def crawl(profile: Profile, on_item: Callable[[dict[str, Any]], None], overrides: Mapping[str, Any]) -> None:
    """A whole crawl, which hands `on_item` each v2 item as it is ready."""

    def passed(item: dict[str, Any], spider: XxSpider) -> None:
        try:
            on_item(item)
        except Exception as error:  # Scrapy would log it and go on
            spider.failure = error
            spider.stop()

    crawler = new_crawler(overrides)
    crawler.signals.connect(passed, signals.item_scraped)
    await run(crawler, profile)


@contextlib.asynccontextmanager
async def session(
    profile: Profile | None = None, proxy: str = "", overrides: Mapping[str, Any] | None = None
) -> AsyncIterator[Session]:
    """An open spider that does only what the caller asks of it."""
    opened: asyncio.Future[Session] = asyncio.get_running_loop().create_future()
    closing = asyncio.Event()

    async def wait_for_caller(session: Session) -> None:
        opened.set_result(session)
        await closing.wait()

    crawler = new_crawler({"XX_PROXY": proxy, **(overrides or {})})
    running = detached(run(crawler, profile or compile_profile({}), wait_for_caller))
    try:
        await first_of(opened, running)
        if running.done():
            running.result()
        yield opened.result()
    finally:
        closing.set()
        await asyncio.wait([running])

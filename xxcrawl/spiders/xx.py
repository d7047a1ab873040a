"""The spider `xx`. It joins a loop over `discover` and `resolve` to Scrapy's engine."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from xxcrawl.crawl.tally import Tally
from xxcrawl.errors import CrawlError, Reason, UsageError
from xxcrawl.files import read_seen_ids
from xxcrawl.items import VideoItem
from xxcrawl.language import tr
from xxcrawl.net.robots import RobotsMiddleware
from xxcrawl.plan.load import load_profile, profile_for_url
from xxcrawl.plan.profile import Profile
from xxcrawl.protocol.channel import claim_stdout
from xxcrawl.protocol.events import Events
from xxcrawl.settings import for_profile
from xxcrawl.tasks import detached, in_thread

if TYPE_CHECKING:
    from xxcrawl.crawl.session import Session

Driver = Callable[["Session"], Awaitable[None]]


class XxSpider(Spider):
    """scrapy crawl xx -a url=URL, or -a profile=FILE [-a feed=ID]."""

    name = "xx"

    def __init__(self, profile: Profile, driver: Driver | None = None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.profile = profile
        self.tally = Tally()
        self.events: Events | None = None
        self.failure: BaseException | None = None
        self.ended_by = ""  # the time limit that ended the run
        self._driver = driver
        self._driving: asyncio.Task[None] | None = None
        self._outbox: asyncio.Queue[VideoItem | None] = asyncio.Queue()
        self._outcome: asyncio.Future[dict[str, Any]] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *unnamed: Any, **arguments: Any) -> XxSpider:
        profile = _profile(arguments.pop("profile", ""), arguments.pop("url", "")).with_feed(arguments.pop("feed", ""))
        crawler.settings.setdict(for_profile(profile), priority="spider")
        spider = super().from_crawler(crawler, profile, **arguments)
        # Scrapyd, which passes `_job`, would copy stdout into its log, cookies and all.
        stdout_is_taken = "_job" in arguments or "stdout:" in crawler.settings.getdict("FEEDS")
        if crawler.settings.getbool("XX_EVENTS") and not stdout_is_taken:
            spider.events = Events(claim_stdout())
        crawler.signals.connect(spider._item_passed, signals.item_scraped)
        crawler.signals.connect(spider._item_dropped, signals.item_dropped)
        crawler.signals.connect(spider._item_broke, signals.item_error)
        return spider

    async def start(self) -> AsyncIterator[VideoItem]:
        self._driving = detached(self._drive())
        self._driving.add_done_callback(lambda _: self._outbox.put_nowait(None))
        try:
            while item := await self._outbox.get():
                yield item
        finally:
            self._driving.cancel()

    def stop(self) -> None:
        if self._driving:
            self._driving.cancel()

    def closed(self, reason: str) -> None:
        """An engine that is stopped while it holds an item leaves `start` suspended, so its `finally` has not run."""
        self.stop()

    async def _drive(self) -> None:
        robots = None
        try:
            seen_file = self.settings["XX_SEEN_FILE"]
            seen = read_seen_ids(Path(seen_file)) if seen_file else set()
            if not self._driver:  # the learner is imported while the site answers the first request
                robots = detached(self._read_robots())
                await in_thread(lambda: import_module("xxcrawl.crawl.batch"))
            from xxcrawl.crawl.session import Session

            session = Session(self.crawler, self.profile, seen, self.tally, self._through_pipelines)
            with contextlib.closing(session.fetcher):
                await (self._driver or self._batch)(session)
        except Exception as error:
            self.failure = error
        finally:
            if robots:
                robots.cancel()

    async def _read_robots(self) -> None:
        robots = self.crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and not self.settings.getbool("XX_OFFLINE"):
            await robots.read_ahead(self.profile.url)

    async def _batch(self, session: Session) -> None:
        from xxcrawl.crawl.batch import Batch

        is_paced = self.settings.getbool("XX_WAIT_FOR_HOST")
        await Batch(session, self.events.channel.taken if self.events and is_paced else None).run()

    async def _through_pipelines(self, item: VideoItem) -> dict[str, Any]:
        self._outcome = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait(item)
        return await self._outcome

    def _item_passed(self, item: dict[str, Any]) -> None:
        self.tally.emitted += 1
        if self._outcome and not self._outcome.done():
            self._outcome.set_result(item)

    def _item_dropped(self, exception: BaseException) -> None:
        if self._outcome and not self._outcome.done():
            self._outcome.set_exception(CrawlError(Reason.INVALID, str(exception)))

    def _item_broke(self, failure: Failure) -> None:
        self._item_dropped(failure.value or Exception())


def _profile(profile: Profile | str, url: str) -> Profile:
    if isinstance(profile, Profile):
        return profile
    if not (profile or url):
        raise UsageError(tr("name the site: scrapy crawl xx -a url=URL, or -a profile=FILE"))
    return load_profile(Path(profile), url) if profile else profile_for_url(url)

"""Runs the crawler inside the test's own process."""

import asyncio
from dataclasses import dataclass

from scrapy import signals

from xxcrawl import engine
from xxcrawl.errors import XxcrawlError
from xxcrawl.plan.profile import Profile, compile_profile


@dataclass
class Outcome:
    items: dict
    tally: object
    failure: XxcrawlError | None

    @property
    def ids(self):
        return sorted(self.items, key=lambda source_id: (len(source_id), source_id))

    @property
    def skipped(self):
        return dict(self.tally.skipped)


def crawl(site, settings=None, driver=None, **keys):
    """`site` is a URL or a Profile, and `keys` are a profile's."""
    profile = site if isinstance(site, Profile) else compile_profile({"url": site, **keys})
    items, failure = [], None

    def keep(item):
        items.append(item)

    crawler = engine.new_crawler(settings or {})
    crawler.signals.connect(keep, signals.item_scraped)
    try:
        asyncio.run(engine.run(crawler, profile, driver))
    except XxcrawlError as error:
        failure = error
    by_id = {item["source_id"]: item for item in items}
    assert len(by_id) == len(items)
    return Outcome(by_id, crawler.spider.tally, failure)


def probe(url, headers=None, kind="media"):
    async def probed():
        async with engine.session() as session:
            return await getattr(session.prober, kind)(url, headers or {})

    return asyncio.run(probed())

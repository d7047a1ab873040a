"""A crawl that is cancelled, as by Ctrl-C."""

import asyncio

import pytest

from xxcrawl import engine
from xxcrawl.plan.profile import compile_profile


def test_it_ends_while_an_item_is_in_a_pipeline(site):
    async def interrupted():
        has_item = asyncio.Event()

        class Slow:
            async def process_item(self, item):
                has_item.set()
                await asyncio.sleep(0.5)
                return item

        crawler = engine.new_crawler({"ITEM_PIPELINES": {Slow: 1}})
        running = asyncio.ensure_future(engine.run(crawler, compile_profile({"url": site.url})))
        await has_item.wait()
        running.cancel()
        await asyncio.wait([running], timeout=20)
        assert running.done() and not crawler.engine.running
        await running

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupted())

"""`scrapy crawl`, with one line and an exit code for a failed run. Scrapy's own would exit with 0."""

from __future__ import annotations

import argparse
import asyncio
import logging

from scrapy.commands import crawl

from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.logs import guard_handlers

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            return super().run(args, opts)
        assert self.crawler_process
        crawler = self._create_crawler(args[0])
        crawling = self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        assert isinstance(crawling, asyncio.Task)
        failure = getattr(crawler.spider, "failure", None) or (None if crawling.cancelled() else crawling.exception())
        if failure:
            guard_handlers()
            logger.error("failed: %s", failure, exc_info=None if isinstance(failure, XxcrawlError) else failure)
            self.exitcode = 2 if isinstance(failure, UsageError) else 1
        return None

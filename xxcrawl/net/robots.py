"""robots.txt as RFC 9309 has it. Scrapy's middleware ignores `Crawl-delay`, and allows all when the file is down."""

from __future__ import annotations

import asyncio
import re
import time
from collections import defaultdict

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.handler import PARTIAL
from xxcrawl.net.intent import Intent, Purpose, intent_of
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import is_passing, refusal_in
from xxcrawl.urls import origin

_TOKEN = "xxcrawl"
_AGENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[ \t:]+(?:\*(?=[\w-]))?([\w-]+|\*|)[^\r\n]*", re.IGNORECASE)
_RULES_SECONDS = 24 * 3600
_FAULT_SECONDS = 0.5  # long enough for the requests that waited on the same try to share its fault


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._user_agent: str = crawler.settings["USER_AGENT"]
        self._known: dict[str, tuple[float, Protego | CrawlError]] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> RobotsMiddleware:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        intent = intent_of(request)
        if intent.purpose is not Purpose.PAGE:
            return
        rules = await self._rules(origin(request.url), intent.named_by)
        if isinstance(rules, CrawlError):
            raise CrawlError(rules.reason, str(rules), rules.retry_after)
        if not rules.can_fetch(request.url, _TOKEN):
            raise CrawlError(Reason.ROBOTS, tr("the site's robots.txt bars {url}", url=request.url))

    async def read_ahead(self, url: str) -> None:
        """Gets the rules for an address that the caller has named, before it is asked for."""
        await self._rules(origin(checked(url)), "")

    async def _rules(self, site: str, named_by: str) -> Protego | CrawlError:
        async with self._locks[site]:
            if site not in self._known or self._known[site][0] < time.monotonic():
                try:
                    rules = Protego.parse(_addressed_to_us(await self._download(site, named_by), self._user_agent))
                except CrawlError as error:
                    self._known[site] = time.monotonic() + _FAULT_SECONDS, error
                else:
                    self._known[site] = time.monotonic() + _RULES_SECONDS, rules
                    pacer_of(self._crawler).obey_crawl_delay(site, rules.crawl_delay(_TOKEN) or 0)
            return self._known[site][1]

    async def _download(self, site: str, named_by: str) -> str:
        intent = Intent(Purpose.ROBOTS, named_by, limits.ROBOTS_BYTES, is_partial=True)
        try:
            response = await Fetcher(self._crawler).response(f"{site}/robots.txt", intent)
        except CrawlError as error:
            if error.reason is Reason.OVER_LIMIT:  # endless redirects count as no file
                return ""
            raise
        if (refusal := refusal_in(response)) and is_passing(response):
            message = tr("{refusal}; nothing may be crawled while robots.txt is down", refusal=refusal)
            raise CrawlError(refusal.reason, message, refusal.retry_after)
        text = "" if refusal else response.body.decode("utf-8-sig", "replace")
        return text[: max(text.rfind("\n"), text.rfind("\r"), 0)] if PARTIAL in response.flags else text


def _addressed_to_us(text: str, user_agent: str) -> str:
    """`text` with each group named ours, everyone's or another's. Protego would take a part of a name for the name.

    The product of a profile's User-Agent counts where no group names xxcrawl, so that it escapes no rule for us.
    """
    named = {line[1].lower() for line in _AGENT_LINE.finditer(text)}
    product = re.search(r"compatible; *([\w-]+)|^(?!Mozilla/)([\w-]+)", user_agent)
    ours = _TOKEN if _TOKEN in named or not product else (product[1] or product[2]).lower()
    names = {ours: _TOKEN, "*": "*"}
    return _AGENT_LINE.sub(lambda line: f"User-agent: {names.get(line[1].lower(), 'another')}", text)

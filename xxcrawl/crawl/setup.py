"""Runs a plan's `[[setup]]`: the requests that give a guest key, a nonce or a media host for all later ones."""

from __future__ import annotations

import asyncio
import math
import time
from functools import partial

from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.learn.containment import read
from xxcrawl.learn.visits import Visits
from xxcrawl.net.credentials import CredentialsMiddleware
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.intent import Intent
from xxcrawl.net.refusals import header, header_in, refusal_in, wall_in
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.fields import Fields, Values
from xxcrawl.plan.profile import Profile
from xxcrawl.plan.routes import Call
from xxcrawl.urls import origin


class Setup:
    def __init__(self, crawler: Crawler, fetcher: Fetcher, visits: Visits, profile: Profile) -> None:
        credentials = crawler.get_downloader_middleware(CredentialsMiddleware)
        assert credentials is not None
        self._credentials = credentials
        self._fetcher = fetcher
        self._visits = visits
        self._hops = profile.plan.setup
        self._url = profile.url
        self._lock = asyncio.Lock()
        self._ran_at = -math.inf

    async def run(self) -> None:
        """Unless it has just run. Keys expire, and a crawl may take hours."""
        async with self._lock:
            if self._hops and time.monotonic() - self._ran_at > limits.LINK_AGE_SECONDS:
                self._visits.carried.update(await self._values())
                self._ran_at = time.monotonic()

    async def _values(self) -> dict[str, str]:
        values: dict[str, str] = {}
        page: Page | None = None
        for hop in self._hops:
            known = {**values, "base": origin(self._url), "url": self._url}
            if not (calls := hop.calls(page, known)):
                assert hop.link and page
                raise wall_in(page) or CrawlError(Reason.PROFILE, hop.link.missed(page))
            page, beside = await self._reply(calls[0], page.url if page else self._url)
            found = await read(page, partial(_read, hop.fields, {**known, **beside}))
            if missed := [name for name in hop.fields.expressions if name not in found]:
                raise wall_in(page) or CrawlError(Reason.PROFILE, hop.fields.expressions[missed[0]].missed(page))
            values |= found.texts
        return values

    async def _reply(self, call: Call, named_by: str) -> tuple[Page, dict[str, str]]:
        """With the cookies so far, as the step `cookie` looks them up."""
        url = join(self._url, call.url)
        is_listing = Call(url, call.method, call.headers) == Call(self._url)
        headers = {} if is_listing else {"Referer": self._url, **dict(call.headers)}
        intent = Intent(named_by="" if is_listing else named_by)
        response = await self._fetcher.response(url, intent, headers, call.method, call.body)
        if refusal := refusal_in(response):
            raise refusal
        page = Page(response.url, response.body, header(response, "Content-Type"))
        page.header = partial(header_in, response.headers)
        if is_listing:
            self._visits.keep(url, page)
        cookies = (pair.partition("=") for pair in self._credentials.cookies_for(response.url).split("; "))
        return page, {f"cookie {name}": value for name, _, value in cookies}


def _read(fields: Fields, known: dict[str, str], page: Page) -> Values:
    return fields.read(page, page, known)

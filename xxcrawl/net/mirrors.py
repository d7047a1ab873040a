"""A site's spare addresses, and the word that it has moved.

The rest of the crawler sees only the site's own address, whichever one answers, so no id can depend on the mirror.
"""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.net.notices import is_elsewhere, new_home_in
from xxcrawl.net.refusals import header, refusal_in
from xxcrawl.parse.page import Page
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

# A wall or a rate limit is the site's answer, and no reason to knock at another door.
_DOWN = (Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.CERTIFICATE)
_PERMANENT = {301, 308}


class SiteFetcher(Fetcher):
    def __init__(self, crawler: Crawler, listings: Sequence[str], mirrors: Sequence[str]) -> None:
        super().__init__(crawler)
        self._listings = listings
        self._home = self._current = origin(listings[0]) if listings else ""
        self._addresses = list(dict.fromkeys((self._home, *mirrors)))
        self._choosing = asyncio.Lock()
        self._chosen_at = 0.0
        self._moves: set[str] = set()

    def live(self, url: str) -> str:
        """`url` at the address of the site that answers now."""
        return _rehomed(url, self._home, self._current)

    async def response(
        self, url: str, intent: Intent, headers: Mapping[str, str] | None = None, method: str = "GET", body: bytes = b""
    ) -> Response:
        if intent.purpose is Purpose.PROBE:  # an item's link is checked just as it goes out
            return await super().response(url, intent, headers, method, body)
        url, address, asked_at = checked(url), self._current, time.monotonic()
        outcome = await self._at(address, url, intent, headers, method, body)
        fault = self._fault_in(outcome, url)
        if fault and self._addresses[1:] and origin(url) == self._home:
            async with self._choosing:
                if self._chosen_at < asked_at:
                    await self._choose(fault, is_sure=url == self._listings[0])
                    self._chosen_at = time.monotonic()
            if self._current != address:
                outcome = await self._at(address := self._current, url, intent, headers, method, body)
        if isinstance(outcome, CrawlError):
            raise outcome
        return outcome if address == self._home else _as_if_from(self._home, outcome, address)

    async def _at(
        self,
        address: str,
        url: str,
        intent: Intent,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        body: bytes = b"",
    ) -> Response | CrawlError:
        sent = {name: _rehomed(value, self._home, address) for name, value in (headers or {}).items()}
        intent = replace(intent, named_by=_rehomed(intent.named_by, self._home, address))
        try:
            return await super().response(_rehomed(url, self._home, address), intent, sent, method, body)
        except CrawlError as error:
            return error

    def _fault_in(self, outcome: Response | CrawlError, url: str) -> str:
        """Why the site seems to be down, if it does."""
        fault = outcome if isinstance(outcome, CrawlError) else refusal_in(outcome)
        if fault and fault.reason in _DOWN:
            return str(fault)
        if (
            isinstance(outcome, CrawlError)
            or url not in self._listings
            or (fault and fault.reason is not Reason.NOT_FOUND)
        ):
            return ""
        if new_home := new_home_in(Page(outcome.url, outcome.body, header(outcome, "Content-Type"))):
            self._warn_of_move(outcome.url, new_home)
            return tr("{url} holds only a notice", url=outcome.url)
        if not fault and _has_moved(outcome):
            self._warn_of_move(_meta(outcome, "redirect_urls")[0], origin(outcome.url))
        return str(fault or "")

    def _warn_of_move(self, old_url: str, new_home: str) -> None:
        if new_home not in self._moves:
            self._moves.add(new_home)
            logger.warning(
                tr("the site %s seems to have moved to %s; if so, put that address in the profile's url or mirrors"),
                origin(old_url),
                new_home,
            )

    async def _choose(self, fault: str, is_sure: bool) -> None:
        """One dead page is no outage: the listing speaks for the site."""
        url, intent = self._listings[0], Intent(max_bytes=limits.LISTING_BYTES)
        if not is_sure and not self._fault_in(await self._at(self._current, url, intent), url):
            return
        for address in [address for address in self._addresses if address != self._current]:
            outcome = await self._at(address, url, intent)
            refusal = outcome if isinstance(outcome, CrawlError) else refusal_in(outcome)
            if why := self._fault_in(outcome, url) or refusal:
                logger.warning(tr("the mirror %s is of no use: %s"), address, why)
            else:
                logger.warning(tr("%s is down, so %s is used in its place: %s"), self._current, address, fault)
                self._current = address
                return


def _has_moved(response: Response) -> bool:
    """A passing redirect to another page of another host is more likely a login or an advert."""
    first = next(iter(_meta(response, "redirect_urls")), response.url)
    is_permanent = _PERMANENT.issuperset(map(int, _meta(response, "redirect_reasons")))
    return is_elsewhere(response.url, first) and (
        is_permanent or urlsplit(response.url).path in ("/", urlsplit(first).path)
    )


def _meta(response: Response, key: str) -> list[str]:
    return list(response.request.meta.get(key, ())) if response.request else []


def _rehomed(url: str, before: str, after: str) -> str:
    is_there = before != after and f"{url}/".lower().startswith((f"{before}/", f"{before}?"))
    return after + url[len(before) :] if is_there else url


def _as_if_from(home: str, response: Response, mirror: str) -> Response:
    """With the links that name the mirror in full, also as JSON writes them."""
    named = re.compile(rb"(?:https?:)?(\\?/)\\?/%b(?![\w.:-])" % re.escape(urlsplit(mirror).netloc.encode()))

    def rehomed(content: bytes) -> bytes:
        return named.sub(lambda link: home.encode().replace(b"/", link[1]), content)

    headers = response.headers.copy()
    if links := headers.getlist("Link"):
        headers.setlist("Link", map(rehomed, links))
    return response.replace(url=_rehomed(response.url, mirror, home), body=rehomed(response.body), headers=headers)

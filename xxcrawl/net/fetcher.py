"""The door to Scrapy's downloader: every request of ours is made here, and every fault comes out a CrawlError."""

from __future__ import annotations

import asyncio
import contextlib
import string
import zlib
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.net.handler import too_large
from xxcrawl.net.intent import META_KEY, Intent, Purpose
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import header, header_in, refusal_in
from xxcrawl.parse.page import Page
from xxcrawl.urls import posted_form, sendable

_PAGE_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",  # the host has no brotli or zstd
}
_PROBE_HEADERS = {"Accept-Encoding": "identity"}


class Fetcher:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._page_headers = {"User-Agent": crawler.settings["USER_AGENT"], **_PAGE_HEADERS}
        self._askers: set[asyncio.Task[Any] | None] = set()
        self._is_closed = False

    def close(self) -> None:
        """Cancels whoever waits for a reply, or asks later: Scrapy's engine can't end while a request is out."""
        self._is_closed = True
        for task in filter(None, self._askers):
            task.cancel()

    def pause_left(self) -> float:
        """The seconds until the longest pause that a media host has asked for is over."""
        return pacer_of(self._crawler).media_pause_left()

    def hindrances(self) -> list[str]:
        """Each `Crawl-delay` and pause that slows the run down, in words."""
        return pacer_of(self._crawler).hindrances()

    async def response(
        self, url: str, intent: Intent, headers: Mapping[str, str] | None = None, method: str = "GET", body: bytes = b""
    ) -> Response:
        """The last reply after redirects and retries, whatever its status."""
        usual = _PROBE_HEADERS if intent.purpose is Purpose.PROBE else self._page_headers
        meta = {META_KEY: intent, "verbatim_url": True, "download_maxsize": max(intent.max_bytes, limits.PAGE_BYTES)}
        named = {name.title(): value for name, value in (headers or {}).items()}
        request = Request(checked(url), method=method, headers={**usual, **named}, body=body, meta=meta)
        if self._is_closed:
            raise asyncio.CancelledError
        self._askers.add(asker := asyncio.current_task())
        try:
            return await self._crawler.engine.download_async(request)
        except IgnoreRequest as refusal:
            if isinstance(refusal.__cause__, ValueError):  # Scrapy's word that decompression passed the limit
                raise too_large(url, request.meta["download_maxsize"]) from None
            raise CrawlError(
                Reason.FILTERED, tr("a downloader middleware has ignored {url}: {refusal}", url=url, refusal=refusal)
            ) from None
        except XxcrawlError:
            raise
        except Exception as error:  # each decompressor has faults of its own
            raise CrawlError(
                Reason.UNAVAILABLE, tr("{url} sent a reply that can't be decoded: {error}", url=url, error=error)
            ) from None
        finally:
            self._askers.discard(asker)

    async def page(
        self,
        url: str,
        named_by: str = "",
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        body: bytes = b"",
        max_bytes: int = limits.PAGE_BYTES,
    ) -> Page:
        referer = {"Referer": checked(named_by)} if named_by else {}
        intent = Intent(Purpose.PAGE, named_by, max_bytes)
        sent = {**referer, **{name.title(): value for name, value in (headers or {}).items()}}
        if form := posted_form(url):
            kind = "json" if form.startswith(b"{") else "x-www-form-urlencoded"
            method, body, sent = "POST", form, {**sent, "Content-Type": f"application/{kind}"}
        response = await self.response(url, intent, sent, method, body)
        if refusal := refusal_in(response):
            raise refusal
        if method == "GET" and "Accept" not in sent and _is_an_api_about_itself(response):
            with contextlib.suppress(CrawlError):
                data = await self.response(url, intent, {**sent, "Accept": "application/json"})
                response = data if data.status == 200 and "json" in header(data, "Content-Type") else response
        content = gunzipped(url, response.body, max_bytes) if gzip_magic_number(response) else response.body
        links = quote(header(response, "Link"), safe=f"{string.punctuation} ", encoding="latin-1")
        page = Page(response.url, content, header(response, "Content-Type"), links)
        page.header, page.posted = partial(header_in, response.headers), form
        return page


def _is_an_api_about_itself(response: Response) -> bool:
    """Web pages don't both vary with `Accept` and list their methods, as the browsable view of an API does."""
    varies = "accept" in header(response, "Vary").lower().replace(",", " ").split()
    return varies and "Allow" in response.headers and "html" in header(response, "Content-Type")


def checked(url: str) -> str:
    try:
        return sendable(url)
    except ValueError as error:
        raise CrawlError(
            Reason.INVALID, tr("{url} is not a web address: {error}", url=url[:200], error=error)
        ) from None


def gunzipped(name: str, body: bytes, max_bytes: int) -> bytes:
    """Sitemaps come as gzip files, which is no Content-Encoding."""
    try:
        return gunzip(body, max_size=max_bytes)
    except ValueError:
        raise too_large(name, max_bytes) from None
    except (OSError, EOFError, zlib.error) as error:
        raise CrawlError(
            Reason.UNAVAILABLE, tr("{name} is a broken gzip file: {error}", name=name, error=error)
        ) from None

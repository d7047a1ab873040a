"""The door to Scrapy's downloader: every request of ours is made here, and every fault comes out a CrawlError."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import Mapping
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.gz import gunzip, gzip_magic_number

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason, XxcrawlError
from xxcrawl.net.handler import too_large
from xxcrawl.net.intent import META_KEY, Intent, Purpose
from xxcrawl.net.pacing import pacer_of
from xxcrawl.net.refusals import header, refusal_in
from xxcrawl.parse.page import Page
from xxcrawl.urls import sendable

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

    async def response(
        self, url: str, intent: Intent, headers: Mapping[str, str] | None = None, method: str = "GET", body: bytes = b""
    ) -> Response:
        """The last reply after redirects and retries, whatever its status."""
        usual = _PROBE_HEADERS if intent.purpose is Purpose.PROBE else self._page_headers
        meta = {META_KEY: intent, "verbatim_url": True, "download_maxsize": max(intent.max_bytes, limits.PAGE_BYTES)}
        request = Request(checked(url), method=method, headers={**usual, **(headers or {})}, body=body, meta=meta)
        if self._is_closed:
            raise asyncio.CancelledError
        self._askers.add(asker := asyncio.current_task())
        try:
            return await self._crawler.engine.download_async(request)
        except IgnoreRequest:  # Scrapy's word that decompression passed the limit
            raise too_large(url, request.meta["download_maxsize"]) from None
        except XxcrawlError:
            raise
        except Exception as error:  # each decompressor has faults of its own
            raise CrawlError(Reason.UNAVAILABLE, f"{url} sent a reply that can't be decoded: {error}") from None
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
        response = await self.response(url, intent, {**referer, **(headers or {})}, method, body)
        if refusal := refusal_in(response):
            raise refusal
        content = gunzipped(url, response.body, max_bytes) if gzip_magic_number(response) else response.body
        return Page(response.url, content, header(response, "Content-Type"), header(response, "Link"))


def checked(url: str) -> str:
    try:
        return sendable(url)
    except ValueError as error:
        raise CrawlError(Reason.INVALID, f"{url[:200]} is not a web address: {error}") from None


def gunzipped(name: str, body: bytes, max_bytes: int) -> bytes:
    """Sitemaps come as gzip files, which is no Content-Encoding."""
    try:
        return gunzip(body, max_size=max_bytes)
    except ValueError:
        raise too_large(name, max_bytes) from None
    except (OSError, EOFError, zlib.error) as error:
        raise CrawlError(Reason.UNAVAILABLE, f"{name} is a broken gzip file: {error}") from None

"""The proxy middleware. Scrapy's own has no SOCKS, and lets NO_PROXY lead a request past the job's proxy."""

from __future__ import annotations

import functools
from importlib.util import find_spec
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler

from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.urls import checked_proxy, origin


class ProxyMiddleware:
    def __init__(self, proxy: str) -> None:
        self._proxy = checked_proxy(proxy) if proxy else ""
        if self._proxy.startswith("socks") and find_spec("socks") is None:
            raise UsageError(tr("a SOCKS proxy needs the Python package PySocks (Debian's python3-socks)"))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> ProxyMiddleware:
        return cls(crawler.settings["XX_PROXY"])

    def process_request(self, request: Request) -> None:
        request.meta["proxy"] = self.proxy_for(request.url)

    def proxy_for(self, url: str) -> str:
        return self._proxy or _system_proxy(origin(url))


@functools.lru_cache(256)
def _system_proxy(site: str) -> str:
    parts = urlsplit(site)
    proxy = getproxies().get(parts.scheme)
    if not proxy or parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return ""
    return checked_proxy(proxy)

"""Cookies and a profile's headers, each sent only where it belongs."""

from __future__ import annotations

import re
from collections.abc import Mapping

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from xxcrawl.net.cookies import BrowserCookies
from xxcrawl.net.intent import Purpose, intent_of
from xxcrawl.urls import is_within, origin

SECRET_HEADERS = ("Cookie", "Authorization")
_NOT_UTF_8 = re.compile("[\ud800-\udfff]")
_ADDED_COOKIES_KEY, _OWN_COOKIES_KEY = "xx_added_cookies", "xx_own_cookies"


class CredentialsMiddleware:
    def __init__(self, site_url: str, headers: Mapping[str, str], cookies: Mapping[str, str]) -> None:
        self._site_url = site_url
        self._headers = headers
        self._cookies = cookies
        self._jar = BrowserCookies()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CredentialsMiddleware:
        settings = crawler.settings
        return cls(settings["XX_SITE_URL"], settings.getdict("XX_PAGE_HEADERS"), settings.getdict("XX_COOKIES"))

    def process_request(self, request: Request) -> None:
        intent = intent_of(request)
        asked_of, own = request.meta.setdefault(_OWN_COOKIES_KEY, (request.url, request.headers.get("Cookie")))
        if request.meta.pop(_ADDED_COOKIES_KEY, False):  # for the address before a redirect, or for an earlier try
            request.headers.pop("Cookie", None)
        if intent.purpose is not Purpose.PROBE:
            self._add_page_headers(request)
            request.headers.pop("Cookie", None)
            pairs = self._pairs_for(request.url)
            if own and origin(request.url) == origin(asked_of):  # from a request in the profile
                pairs.append(own.decode("utf-8", "surrogateescape"))
            _add_cookies(request, pairs)
        elif intent.stream_cookies and "Cookie" not in request.headers:  # an item's header silences ffmpeg's own
            _add_cookies(request, intent.stream_cookies.pairs_for(request.url))

    def process_response(self, request: Request, response: Response) -> Response:
        intent = intent_of(request)
        jar = intent.stream_cookies if intent.purpose is Purpose.PROBE else self._jar
        if jar and (lines := response.headers.getlist("Set-Cookie")):
            jar.take(request.url, lines)
        return response

    def cookies_for(self, url: str) -> str:
        """The Cookie header of an item. It is JSON, so it lacks the cookies that are not UTF-8."""
        return "; ".join(pair for pair in self._pairs_for(url) if not _NOT_UTF_8.search(pair))

    def _add_page_headers(self, request: Request) -> None:
        for name, value in self._headers.items():
            if is_within(request.url, self._site_url):
                request.headers[name] = value
            elif request.headers.get(name) == value.encode():  # it came along with a redirect
                del request.headers[name]

    def _pairs_for(self, url: str) -> list[str]:
        """The cookies that the site has set, after those of the profile that they don't replace."""
        stored = self._jar.pairs_for(url)
        replaced = {pair.partition("=")[0] for pair in stored}
        stated = self._cookies if self._cookies and is_within(url, self._site_url) else {}
        return [*(f"{name}={value}" for name, value in stated.items() if name not in replaced), *stored]


def without_secrets(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.title() not in SECRET_HEADERS}


def _add_cookies(request: Request, pairs: list[str]) -> None:
    if pairs:
        request.headers["Cookie"] = "; ".join(pairs).encode("utf-8", "surrogateescape")
        request.meta[_ADDED_COOKIES_KEY] = True

"""Cookies and a profile's headers, each sent only where it belongs.

Scrapy's cookie middleware is not used: it downloads the public suffix list, past the proxy.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from http.cookiejar import DefaultCookiePolicy
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached

from xxcrawl.net.intent import Purpose, intent_of
from xxcrawl.urls import is_within

SECRET_HEADERS = ("Cookie", "Authorization")


class CredentialsMiddleware:
    def __init__(self, site_url: str, headers: Mapping[str, str], cookies: Mapping[str, str]) -> None:
        self._site_url = site_url
        self._headers = headers
        self._cookies = cookies
        # The default policy would send a cookie that names no domain to subdomains too.
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CredentialsMiddleware:
        settings = crawler.settings
        return cls(settings["XX_SITE_URL"], settings.getdict("XX_PAGE_HEADERS"), settings.getdict("XX_COOKIES"))

    def process_request(self, request: Request) -> None:
        if intent_of(request).purpose is Purpose.PROBE:
            return
        for name, value in self._headers.items():
            if is_within(request.url, self._site_url):
                request.headers[name] = value
            elif request.headers.get(name) == value.encode():  # it came along with a redirect
                del request.headers[name]
        request.headers.pop("Cookie", None)
        if cookies := self.cookies_for(request.url):
            request.headers["Cookie"] = cookies

    def process_response(self, request: Request, response: Response) -> Response:
        # The host keeps no cookies, so a probe must not.
        if "Set-Cookie" in response.headers and intent_of(request).purpose is not Purpose.PROBE:
            for cookie in self._jar.make_cookies(response, request):
                domain = cookie.domain.removeprefix(".")
                is_shared = cookie.domain_specified and domain != urlparse_cached(request).hostname
                if not (is_shared and _public_suffixes().is_public(domain)):
                    self._jar.set_cookie_if_ok(cookie, request)
        return response

    def cookies_for(self, url: str) -> str:
        """The Cookie header for `url`: the profile's cookies, under those that the site has set since."""
        pairs = dict(self._cookies) if is_within(url, self._site_url) else {}
        if len(self._jar):
            request = Request(url, meta={"verbatim_url": True})
            self._jar.add_cookie_header(request)
            stored = (request.headers.get("Cookie") or b"").decode()
            pairs |= dict(pair.partition("=")[::2] for pair in reversed(stored.split("; ")) if pair)
        return "; ".join(f"{name}={value}" for name, value in pairs.items())


def without_secrets(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.title() not in SECRET_HEADERS}


@functools.cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()

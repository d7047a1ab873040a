"""Cookies as a browser keeps them, and as the host's ffmpeg does.

Scrapy's cookie middleware downloads the public suffix list, past the proxy, and its jar spoils what is not UTF-8.
"""

from __future__ import annotations

import functools
import re
import urllib.request
from collections.abc import Iterator
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from urllib.parse import urlsplit

from xxcrawl.urls import is_within

_CONTROLS = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_MOST_BYTES = 4096  # of a name and its value


class BrowserCookies:
    def __init__(self) -> None:
        # The default policy would send a cookie that names no domain to subdomains too.
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))

    def take(self, url: str, lines: list[bytes]) -> None:
        request, reply = urllib.request.Request(url), _SetCookies(list(_acceptable(lines)))
        for cookie in self._jar.make_cookies(reply, request):  # type: ignore[arg-type]
            domain = cookie.domain.removeprefix(".")
            is_shared = cookie.domain_specified and domain != urlsplit(url).hostname
            if not (is_shared and _public_suffixes().is_public(domain)):
                self._jar.set_cookie_if_ok(cookie, request)

    def pairs_for(self, url: str) -> list[str]:
        """Each as `name=value`, those of longer paths first."""
        if not len(self._jar):
            return []
        self._jar.add_cookie_header(request := urllib.request.Request(url))
        return [pair for pair in request.get_header("Cookie", "").split("; ") if pair]


class StreamCookies:
    """What the replies to one probe have set. The host sends these back for HLS, and never for a plain file."""

    def __init__(self, are_sent: bool) -> None:
        self.are_sent = are_sent
        self.by_name: dict[str, tuple[str, str, dict[str, str]]] = {}

    def take(self, url: str, lines: list[bytes]) -> None:
        for line in _acceptable(lines):
            pair, *rest = line.split(";")
            attributes = {name.strip().lower(): value for name, _, value in (part.partition("=") for part in rest)}
            self.by_name[pair.partition("=")[0]] = pair.strip(), url, attributes

    def pairs_for(self, url: str) -> list[str]:
        parts = urlsplit(url)
        return [
            pair
            for pair, set_by, attributes in self.by_name.values()
            if self.are_sent
            and (attributes.get("domain") or is_within(url, set_by))
            and parts.netloc.endswith(attributes.get("domain", ""))
            and parts.path.startswith(attributes.get("path", ""))
        ]


class _SetCookies:
    """Stands for a reply and for its headers, as far as the jar reads them."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def info(self) -> _SetCookies:
        return self

    def get_all(self, name: str, default: list[str]) -> list[str]:
        return self._lines if name == "Set-Cookie" else default


def _acceptable(lines: list[bytes]) -> Iterator[str]:
    """Browsers ignore a cookie that is too long or holds a control byte. Go would refuse the latter."""
    for line in lines:
        if not _CONTROLS.search(line) and len(line.partition(b";")[0]) <= _MOST_BYTES + 1:
            yield line.decode("utf-8", "surrogateescape")


@functools.cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()

"""The address guard: only the administrator, or a page that is itself private, may name a private address."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import ipaddress
import socket
import time
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.intent import intent_of
from xxcrawl.net.proxy import ProxyMiddleware
from xxcrawl.tasks import detached, in_thread

ADDRESSES_KEY = "xx_addresses"
_LOOKUP_SECONDS = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class AddressGuard:
    def __init__(self, proxies: ProxyMiddleware, trusts_caller: bool) -> None:
        self._proxies = proxies
        self._trusts_caller = trusts_caller
        self._lookups: dict[str, tuple[float, tuple[str, ...]]] = {}
        self._under_way: dict[str, asyncio.Task[tuple[str, ...]]] = {}  # requests that start together share a lookup
        self._public_hosts: set[str] = set()  # once public, a name can't earn trust by changing its address

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> AddressGuard:
        return cls(ProxyMiddleware.from_crawler(crawler), crawler.settings.getbool("XX_ALLOW_PRIVATE"))

    async def process_request(self, request: Request) -> None:
        named_by = request.meta.get("redirect_urls", [intent_of(request).named_by])[-1]
        addresses = await self.check(request.url, named_by)
        request.meta[ADDRESSES_KEY] = addresses if self._looks_up(request.url) else ()

    async def check(self, url: str, named_by: str) -> tuple[str, ...]:
        """The addresses of `url`, as far as they can be known here, unless it may not be asked for."""
        host = _host(url)
        addresses = await self._addresses(url)
        if not any(map(is_private, addresses)):
            self._public_hosts.add(host)
        elif host in self._public_hosts or not await self._may_point_inward(named_by):
            whose = tr("a public site") if named_by else tr("this caller")
            raise CrawlError(
                Reason.PRIVATE, tr("{url} is at a private address, which {whose} may not name", url=url, whose=whose)
            )
        return addresses

    async def _may_point_inward(self, named_by: str) -> bool:
        if not self._trusts_caller or not named_by:
            return self._trusts_caller
        if _host(named_by) in self._public_hosts:
            return False
        return any(map(is_private, await self._addresses(named_by)))

    def _looks_up(self, url: str) -> bool:
        return urlsplit(self._proxies.proxy_for(url)).scheme in ("", "socks5")

    async def _addresses(self, url: str) -> tuple[str, ...]:
        host = _host(url)
        if literal := _literal(host):
            return (literal,)
        if host == "localhost" or host.endswith(".localhost"):
            return "127.0.0.1", "::1"
        if not self._looks_up(url):
            return ()
        expires, addresses = self._lookups.get(host, (0.0, ()))
        if expires >= time.monotonic():
            return addresses
        if host not in self._under_way:
            self._under_way[host] = detached(self._renewed(host, addresses))
        return await asyncio.shield(self._under_way[host])

    async def _renewed(self, host: str, addresses: tuple[str, ...]) -> tuple[str, ...]:
        try:
            addresses = await _look_up(host)
        except CrawlError:
            if not addresses:  # otherwise the name server is down, and the last answer serves
                raise
        finally:
            del self._under_way[host]
        # A name with both kinds counts as private, so a page that is trusted as such never came from outside.
        addresses = tuple(filter(is_private, addresses)) or addresses
        self._lookups[host] = time.monotonic() + _LOOKUP_SECONDS, addresses
        return addresses


@functools.lru_cache(256)
def is_private(address: str) -> bool:
    parsed: Address = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        nat64 = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or nat64 or parsed
    return not parsed.is_global or parsed.is_multicast


def _host(url: str) -> str:
    return unquote(urlsplit(url).hostname or "").rstrip(".")


@functools.lru_cache(256)
def _literal(host: str) -> str:
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(host))
    with contextlib.suppress(OSError, ValueError):
        return socket.inet_ntoa(socket.inet_aton(host))  # 0x7f.1 and 2130706433 are addresses too
    return ""


async def _look_up(host: str) -> tuple[str, ...]:
    lookup = in_thread(lambda: socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    try:
        found = await asyncio.wait_for(lookup, limits.REQUEST_SECONDS)
    except (OSError, ValueError, asyncio.TimeoutError) as error:
        detail = getattr(error, "strerror", None) or tr("no answer")
        raise CrawlError(
            Reason.UNAVAILABLE, tr("the name {host} can't be looked up: {detail}", host=host, detail=detail)
        ) from None
    # IPv4 first: a container often has an IPv6 address and no route for it.
    return tuple(dict.fromkeys(str(row[4][0]) for row in sorted(found, key=lambda row: row[0] != socket.AF_INET)))

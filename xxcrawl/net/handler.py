"""The download handler. Scrapy's own need packages that the host lacks, or have no SOCKS."""

from __future__ import annotations

import asyncio
import re
import ssl
from collections.abc import Iterator

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from urllib3.util.ssl_match_hostname import CertificateError

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import later, tr
from xxcrawl.net.guard import ADDRESSES_KEY
from xxcrawl.net.intent import META_KEY, intent_of
from xxcrawl.net.transport import NETWORK_FAULTS, BodyTooLarge, Exchange, Pools
from xxcrawl.tasks import in_thread

# The flags of a response.
PARTIAL = "partial"  # its body was not read to its end
ENCODED = "encoded"  # its stated sizes are those of the compressed body
PAST_ODD_LOCATION = "xx_odd_location"  # a redirect on the way was one that Go can't follow; also a key of `meta`
_PROXY_LOGIN_REFUSED = re.compile(r"failed: 407|authentication")
_SOCKS_TARGET_FAULT = re.compile(r"0x0\d: ")  # the proxy works, and reports on the site


class PassingFault(CrawlError):
    """A fault that may be gone at the next try."""


class TooSlow(PassingFault):
    """A timeout. Each try of it is dear."""


class ThreadedHttpHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = min(crawler.settings.getfloat("DOWNLOAD_TIMEOUT"), limits.REQUEST_SECONDS)
        self._pools = Pools()

    async def download_request(self, request: Request) -> Response:
        intent, is_ours = intent_of(request), META_KEY in request.meta
        exchange = Exchange(
            request.method,
            request.url,
            {name.decode(): b", ".join(values).decode("latin-1") for name, values in request.headers.items()},
            request.body,
            self._timeout,
            intent.max_bytes,
            intent.is_partial,
            request.meta.get("proxy") or "",
            request.meta.get(ADDRESSES_KEY, ()),
            stops_at_video=is_ours,
            is_watched=True,
        )
        try:
            reply = await asyncio.wait_for(in_thread(lambda: exchange.perform(self._pools)), self._timeout)
        except asyncio.TimeoutError:
            raise _too_slow(exchange) from None
        except BodyTooLarge:
            raise too_large(request.url, intent.max_bytes) from None
        except (*NETWORK_FAULTS, ValueError) as error:
            raise _explained(error, exchange) from None
        finally:
            exchange.abort()
        if reply.status == 407 and exchange.proxy:
            raise _proxy_login_refused()
        headers = Headers(encoding="latin-1")
        for name, value in reply.headers:
            if (name.lower(), value) != ("content-encoding", "none"):  # of which Scrapy would warn each time
                headers.appendlist(name, value)
        is_encoded = any(coding in (headers.get("Content-Encoding") or b"").lower() for coding in (b"gzip", b"deflate"))
        facts = {PARTIAL: reply.is_partial, ENCODED: is_encoded, PAST_ODD_LOCATION: request.meta.get(PAST_ODD_LOCATION)}
        flags = [flag for flag, holds in facts.items() if holds]
        # `scrapy shell` and a user's own requests expect a response with selectors.
        kind = Response if is_ours else responsetypes.from_args(headers, request.url, body=reply.body)
        return kind(request.url, status=reply.status, headers=headers, body=reply.body, flags=flags)

    async def close(self) -> None:
        self._pools.close()


def too_large(url: str, max_bytes: int) -> CrawlError:
    return CrawlError(
        Reason.OVER_LIMIT, tr("{url} is larger than the limit of {max_bytes} MiB", url=url, max_bytes=max_bytes >> 20)
    )


def _proxy_login_refused() -> CrawlError:
    return CrawlError(Reason.PROXY, tr("the proxy refused its user name or password"))


def _too_slow(exchange: Exchange) -> CrawlError:
    where, seconds = _where(exchange), exchange.timeout
    if exchange.has_answered:
        return TooSlow(
            Reason.TIMEOUT, tr("{where} was still sending after {seconds:g} s", where=where, seconds=seconds)
        )
    return TooSlow(Reason.TIMEOUT, tr("{where} gave no answer in {seconds:g} s", where=where, seconds=seconds))


def _explained(error: BaseException, exchange: Exchange) -> CrawlError:
    causes = list(_chain(error))
    told = " ".join(map(str, causes))
    detail = getattr(causes[-1], "strerror", None) or str(causes[-1]) or type(causes[-1]).__name__
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError | CertificateError):
            why = getattr(cause, "verify_message", cause)
            return CrawlError(
                Reason.CERTIFICATE,
                tr("{where} has a certificate that can't be trusted: {why}", where=_where(exchange), why=why),
            )
    if exchange.proxy and _PROXY_LOGIN_REFUSED.search(told):
        return _proxy_login_refused()
    if exchange.proxy and not exchange.has_connected and not _SOCKS_TARGET_FAULT.search(told):
        return PassingFault(Reason.PROXY, tr("the proxy can't be reached: {detail}", detail=detail))
    if isinstance(error, ValueError):  # its text would show the header, which may be a cookie
        return CrawlError(
            Reason.INVALID, tr("{url} can't be asked for: a header or the address is malformed", url=exchange.url)
        )
    message = (
        later("{where} was cut short: {detail}")
        if exchange.has_answered
        else later("{where} can't be reached: {detail}")
    )
    return PassingFault(Reason.UNAVAILABLE, tr(message, where=_where(exchange), detail=detail))


def _where(exchange: Exchange) -> str:
    return tr("{url} (through the proxy)", url=exchange.url) if exchange.proxy else exchange.url


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__

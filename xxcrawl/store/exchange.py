"""A request and its reply as a capture, and back. What is not named here is never stored."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scrapy.http import Headers, Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import in_english
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.handler import PARTIAL
from xxcrawl.net.intent import Intent
from xxcrawl.net.refusals import header, refusal_in
from xxcrawl.store.capture import Capture, now
from xxcrawl.text import loggable

_KEPT_HEADERS = (
    *("content-type", "content-range", "content-disposition", "content-language", "link", "allow", "vary"),
    *("etag", "last-modified", "retry-after", "cf-mitigated", "x-amzn-waf-action"),
)
_DECLINES = (Reason.ROBOTS, Reason.PRIVATE)


@dataclass(frozen=True)
class Exchange:
    """A capture that is not stored yet, with the reply or the fault that it tells of."""

    capture: Capture
    result: Response | CrawlError

    @property
    def body(self) -> bytes | None:
        return self.result.body if isinstance(self.result, Response) else None


def asked(url: str, intent: Intent, headers: Mapping[str, str], method: str = "GET", body: bytes = b"") -> Capture:
    return Capture(
        url,
        intent.purpose.value,
        method=method,
        request_sha256=hashlib.sha256(body).hexdigest() if body else "",
        range=headers.get("Range", ""),
        limit=intent.max_bytes if intent.is_partial else 0,
    )


async def exchange(
    fetcher: Fetcher, url: str, intent: Intent, headers: Mapping[str, str], method: str = "GET", body: bytes = b""
) -> Exchange:
    capture = asked(url, intent, headers, method, body)
    try:
        response = await fetcher.response(url, intent, headers, method, body)
    except CrawlError as error:
        return Exchange(given_up(replace(capture, time=now()), error), error)
    is_partial = PARTIAL in response.flags
    kept = (*_KEPT_HEADERS, "content-length") if is_partial else _KEPT_HEADERS  # a whole body tells its own length
    capture = replace(
        capture,
        time=now(),
        final_url=response.url if response.url != url else "",
        status=response.status,
        headers={name: header(response, name) for name in kept if name in response.headers},
        partial=is_partial,
    )
    refusal = refusal_in(response)
    return Exchange(given_up(capture, refusal) if refusal else capture, response)


def given_up(capture: Capture, error: CrawlError) -> Capture:
    capture = replace(capture, reason=error.reason.name.lower(), message=loggable(in_english(error)))
    return replace(capture, outcome="declined" if error.reason in _DECLINES else "failed")


def fault_in(capture: Capture) -> CrawlError:
    return CrawlError(Reason.__members__.get(capture.reason.upper(), Reason.UNAVAILABLE), capture.message)


def response_in(capture: Capture, body: bytes) -> Response:
    headers = Headers(dict(capture.headers), encoding="latin-1")
    return Response(capture.final_url or capture.url, capture.status, headers, body, [PARTIAL] * capture.partial)

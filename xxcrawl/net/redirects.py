"""Scrapy's redirects, with the address kept byte for byte and the Referer kept as a browser keeps it."""

from __future__ import annotations

import contextlib
import re
from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.handler import PAST_ODD_LOCATION
from xxcrawl.urls import resolved, sendable

_BEYOND_GO = re.compile(rb"^[^?]*%(?![0-9A-Fa-f]{2})|^[^?]*\?[^#]* ")  # a stray % in the path, or a space in the query


class VerbatimRedirectMiddleware(RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        location = (response.headers.get("Location") or b"").strip()
        if _BEYOND_GO.search(location) and 300 <= response.status < 400:
            request.meta[PAST_ODD_LOCATION] = True
        if not location.isascii():  # Scrapy would fail on what is not UTF-8
            with contextlib.suppress(CrawlError):
                response.headers["Location"] = _target(request, response)
        return super().process_response(request, response)

    def handle_referer(self, request: Request, response: Response) -> None:
        """The Referer stays."""

    def _engine_started(self) -> None:
        """Scrapy would warn that its RefererMiddleware is off."""

    def _build_redirect_request(self, source_request: Request, response: Response, **changes: Any) -> Request:
        changes["url"] = _target(source_request, response)
        return super()._build_redirect_request(source_request, response, **changes)

    def _redirect(self, redirected: Request, request: Request, reason: Any) -> Request:
        try:
            return super()._redirect(redirected, request, reason)
        except IgnoreRequest:
            message = tr(
                "{meta} redirects more than {max_redirect_times} times",
                meta=request.meta["redirect_urls"][0],
                max_redirect_times=self.max_redirect_times,
            )
            raise CrawlError(Reason.OVER_LIMIT, message) from None


def _target(request: Request, response: Response) -> str:
    location = (response.headers["Location"] or b"").strip().decode("utf-8", "surrogateescape")
    try:
        return sendable(resolved(request.url, location))
    except ValueError:
        raise CrawlError(Reason.PRIVATE, tr("{url} redirects to what is no web address", url=request.url)) from None

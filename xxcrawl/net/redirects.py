"""Scrapy's redirects, with the address kept byte for byte and the Referer kept as a browser keeps it."""

from __future__ import annotations

from typing import Any

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.parse.page import join
from xxcrawl.urls import sendable


class VerbatimRedirectMiddleware(RedirectMiddleware):
    def handle_referer(self, request: Request, response: Response) -> None:
        """The Referer stays."""

    def _engine_started(self) -> None:
        """Scrapy would warn that its RefererMiddleware is off."""

    def _build_redirect_request(self, source_request: Request, response: Response, **changes: Any) -> Request:
        location = (response.headers["Location"] or b"").decode("utf-8", "surrogateescape")
        try:
            changes["url"] = sendable(join(source_request.url, location))
        except ValueError:
            raise CrawlError(Reason.PRIVATE, f"{source_request.url} redirects to what is no web address") from None
        return super()._build_redirect_request(source_request, response, **changes)

    def _redirect(self, redirected: Request, request: Request, reason: Any) -> Request:
        try:
            return super()._redirect(redirected, request, reason)
        except IgnoreRequest:
            message = f"{request.meta['redirect_urls'][0]} redirects more than {self.max_redirect_times} times"
            raise CrawlError(Reason.OVER_LIMIT, message) from None

"""Answers a crawl's requests from the store."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.intent import intent_of
from xxcrawl.store.archive import Archive
from xxcrawl.store.capture import Capture, StoreError
from xxcrawl.store.exchange import asked, fault_in, response_in
from xxcrawl.urls import as_the_host_sends, sendable

_Key = tuple[str, str, str, str, int]


class Replayer:
    """A request gets the replies of the last crawl that made it, in their order: a page can sign its links anew."""

    def __init__(self, archive: Archive) -> None:
        archive.require()
        self._archive = archive
        self._replies: dict[_Key, list[Capture]] = {}
        for capture in archive.captures():
            if capture.mode != "item":
                replies = self._replies.setdefault(_key(capture), [])
                if replies and not (capture.run and capture.run == replies[-1].run):
                    replies.clear()
                replies.append(capture)

    async def answer(self, request: Request) -> Response:
        span = {"Range": (request.headers.get("Range") or b"").decode()}
        replies = self._replies.get(_key(asked(request.url, intent_of(request), span, request.method, request.body)))
        if not replies:
            raise CrawlError(
                Reason.NOT_STORED, tr("{url} is not in the store, and the crawl is offline", url=request.url)
            )
        capture = replies.pop(0) if len(replies) > 1 else replies[0]
        if not capture.status:
            raise fault_in(capture)
        try:
            return response_in(capture, self._archive.blob(capture.sha256))
        except StoreError as error:
            raise CrawlError(
                Reason.NOT_STORED, tr("{url} can't be replayed: {error}", url=request.url, error=error)
            ) from None


def _address(url: str) -> str:
    """Earlier releases asked for some addresses with their `/../` and stray `%` left in."""
    try:
        return as_the_host_sends(sendable(url))
    except ValueError:
        return url


def _key(capture: Capture) -> _Key:
    return capture.method, _address(capture.url), capture.request_sha256, capture.range, capture.limit

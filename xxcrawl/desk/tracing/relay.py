"""Answers Chromium's requests through the crawler's own downloader, and records them.

So the proxy, robots.txt, the address guard and the pacing hold for the browser as for any crawl.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xxcrawl.desk.tracing.recording import SEGMENT_EXTENSIONS, USES, Exchange, Recording, Use, cookies_in
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.intent import Intent
from xxcrawl.net.refusals import header, refusal_in
from xxcrawl.parse.address import address_of
from xxcrawl.parse.fileheads import is_video_file
from xxcrawl.parse.filekinds import extension
from xxcrawl.parse.page import Page
from xxcrawl.store.browser import headers_to_pass
from xxcrawl.urls import origin

if TYPE_CHECKING:
    from playwright.async_api import Request, Route

MOST_REQUESTS = 600
_FOREIGN_SECONDS = 10
_WORTH_TELLING = (*WALLS, Reason.ROBOTS, Reason.PROXY, Reason.PRIVATE, Reason.RATE_LIMITED)
_NOT_PASSED_BACK = ("content-length", "content-encoding", "transfer-encoding", "connection", "refresh")
# Every picture is this one, so that cards have their size and cost the site nothing.
_PICTURE = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="320" height="180"><path d="M0 0h320v180H0z" fill="#999"/></svg>'
)


@dataclass(frozen=True)
class _Answer:
    status: int
    headers: dict[str, str]
    page: Page


class Relay:
    def __init__(self, fetcher: Fetcher, recording: Recording, is_shown: bool = False) -> None:
        self._fetcher = fetcher
        self._recording = recording
        self._is_shown = is_shown  # a user does the clicking
        self._kept: dict[str, _Answer] = {}  # scripts and styles, which each load of a page asks for again
        self._redirected: dict[str, _Answer] = {}
        self._has_answered: dict[str, bool] = {}
        self._requests = 0
        self.loading = 0
        self.last_active = time.monotonic()

    async def answer(self, route: Route) -> None:
        from playwright.async_api import Error

        self.loading += 1
        try:
            with contextlib.suppress(Error):  # the tab has closed meanwhile
                if answer := await self._answer_to(route.request):
                    await route.fulfill(status=answer.status, headers=answer.headers, body=answer.page.body)
                else:
                    await route.abort()
        finally:
            self.loading -= 1
            self.last_active = time.monotonic()

    def note_live_connection(self) -> None:
        self._recording.has_live_connection = True

    def note_file(self, url: str) -> None:
        """For a player that has its file, and would wait for a click before it asks."""
        if url.startswith("http") and all(known.url != url for known in self._recording.exchanges):
            self._recording.exchanges.append(Exchange(len(self._recording.exchanges), Use.MEDIA, url))

    async def _answer_to(self, request: Request) -> _Answer | None:
        url, kind = request.url, request.resource_type
        if kept := self._redirected.pop(url, None) or self._kept.get(url):
            return kept
        if request.method not in ("GET", "HEAD", "POST", "OPTIONS") and not self._is_shown:
            return None  # a press that went astray must change nothing on the site
        if kind == "eventsource":
            self.note_live_connection()
        body = request.post_data_buffer or b""
        headers = headers_to_pass(request.headers)
        exchange = Exchange(
            len(self._recording.exchanges),
            USES.get(kind, Use.OTHER),
            url,
            request.method,
            headers,
            body.decode(errors="replace"),
            time.time(),
        )
        if exchange.use is Use.DATA:  # a page that opens only with a script's cookie is a check of the browser
            exchange.script_cookies = self._recording.set_by_script(request.headers.get("cookie", ""))
        self._recording.exchanges.append(exchange)
        if exchange.use is Use.PICTURE and not (self._is_shown and self._requests < MOST_REQUESTS // 2):
            return _Answer(200, {"content-type": "image/svg+xml"}, Page(url, _PICTURE))
        is_file = exchange.use is Use.MEDIA or extension(url) in SEGMENT_EXTENSIONS
        is_wanted = exchange.use is not Use.OTHER or kind == "stylesheet" or extension(url) in ("js", "mjs")
        if (is_file and exchange.use is not Use.PAGE) or not is_wanted or self._requests >= MOST_REQUESTS:
            return None
        if (answer := await self._unless_dead(exchange, body)) is None:
            return None
        if exchange.use is Use.DATA and is_video_file(answer.page.body[:1024]):
            return None  # the downloader has stopped at its start
        if exchange.use is Use.PAGE and answer.page.url != url:
            # Chromium would follow a redirect past the relay, so the page moves by itself.
            self._redirected[answer.page.url] = answer
            target = json.dumps(answer.page.url).replace("<", "\\u003c")
            moving = Page.of_markup(url, f"<script>location.replace({target} + location.hash)</script>")
            return _Answer(200, {"content-type": moving.content_type}, moving)
        if exchange.reply and (exchange.is_code or kind == "stylesheet") and request.method == "GET":
            self._kept[url] = answer
        return answer

    async def _unless_dead(self, exchange: Exchange, body: bytes) -> _Answer | None:
        """Another site's fonts or counters may be out of reach, and each load of the page would wait for them."""
        host = origin(exchange.url)
        is_foreign = not address_of(host).is_on_site_of(address_of(self._recording.url))
        if self._has_answered.get(host) is False:
            return None
        is_untried = is_foreign and host not in self._has_answered
        try:
            answer = await asyncio.wait_for(self._loaded(exchange, body), _FOREIGN_SECONDS if is_untried else None)
        except (CrawlError, asyncio.TimeoutError) as error:
            if isinstance(error, CrawlError):
                self._refused(exchange, error)
            if is_untried and (not isinstance(error, CrawlError) or error.reason is Reason.UNAVAILABLE):
                self._has_answered.setdefault(host, False)
            return None
        self._has_answered[host] = True
        return answer

    async def _loaded(self, exchange: Exchange, body: bytes) -> _Answer:
        self._requests += 1
        start = self._recording.url.partition("#")[0]
        intent = Intent(named_by="" if exchange.url == start else start)
        own_cookies = "; ".join(f"{name}={value}" for name, value in exchange.script_cookies.items())
        sent = {**exchange.headers, **({"Cookie": own_cookies} if own_cookies else {})}
        response = await self._fetcher.response(exchange.url, intent, sent, exchange.method, body)
        page = Page(response.url, response.body, header(response, "Content-Type"))
        cookies = [line.decode("latin-1") for line in response.headers.getlist("Set-Cookie")]
        names = (name.decode("latin-1").lower() for name in response.headers)
        headers = {name: header(response, name) for name in names if name not in (*_NOT_PASSED_BACK, "set-cookie")}
        if exchange.use is not Use.DATA:
            headers.pop("link", None)  # Chromium would connect to the hosts that it names
        if refusal := refusal_in(response):
            if refusal.reason is Reason.CHALLENGE:  # a browser is never set on one
                raise refusal
            self._refused(exchange, refusal)
        else:
            exchange.reply, exchange.reply_headers, exchange.cookies = page, headers, cookies_in(cookies)
        return _Answer(response.status, headers | ({"set-cookie": "\n".join(cookies)} if cookies else {}), page)

    def _refused(self, exchange: Exchange, error: CrawlError) -> None:
        if exchange.use in (Use.PAGE, Use.DATA, Use.SCRIPT) and (error.reason in _WORTH_TELLING or not exchange.index):
            self._recording.refusals.append(error)

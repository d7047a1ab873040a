"""One fetch that needs the site: the request, its revalidation, and the detour through the browser."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import replace

from xxcrawl.errors import CrawlError
from xxcrawl.language import in_english
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse.page import Page
from xxcrawl.plan.profile import compile_profile
from xxcrawl.store.archive import Archive
from xxcrawl.store.browser import BrowserFault, render
from xxcrawl.store.capture import Capture, StoreError
from xxcrawl.store.exchange import exchange, given_up
from xxcrawl.store.shells import has_little_text, needs_javascript
from xxcrawl.tasks import in_thread
from xxcrawl.text import loggable

Copy = tuple[Capture, bytes]
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Downloader:
    def __init__(self, fetcher: Fetcher, archive: Archive, chromium: str) -> None:
        self._fetcher = fetcher
        self._archive = archive
        self._chromium = chromium

    async def download(self, url: str, mode: str, recipe: str, stale: Copy | None) -> Capture:
        capture, body = await self._ask(url, mode, stale)
        capture, rendered = replace(capture, recipe=recipe), None
        page = _page(capture, body or b"")
        if capture.ok and mode == recipe == "page":
            if has_little_text(page) and (wall := wall_in(page)):  # a browser is never set on a challenge
                capture = given_up(capture, wall)
            elif needs_javascript(page):
                capture, rendered = await self._detour(capture, page)
        return await in_thread(lambda: self._archive.add(capture, body, rendered))

    async def _ask(self, url: str, mode: str, stale: Copy | None) -> tuple[Capture, bytes | None]:
        login = compile_profile({"url": url}).headers["pages"]
        known = stale[0].headers if stale else {}
        conditions = {condition: known[name] for name, condition in _VALIDATORS.items() if name in known}
        made = await exchange(self._fetcher, checked(url), Intent(Purpose(mode)), {**login, **conditions})
        if not (stale and conditions and made.capture.status == 304):
            return made.capture, made.body
        before, body = stale
        if made.capture.final_url != before.final_url:  # it redirects elsewhere now, and that page is not our copy
            return await self._ask(url, mode, None)
        renewed = {name: value for name, value in made.capture.headers.items() if name in _VALIDATORS}
        return replace(before, time=made.capture.time, outcome="unchanged", run="", headers={**known, **renewed}), body

    async def _detour(self, capture: Capture, shell: Page) -> tuple[Capture, bytes | None]:
        faults: list[StoreError] = []
        rendered: bytes | None
        try:
            rendered = await render(shell, functools.partial(self._load, shell.url, faults), self._chromium)
        except BrowserFault as fault:
            message = loggable(f"{shell.url} shows nothing without JavaScript, and {in_english(fault)}")
            capture, rendered = replace(capture, outcome="failed", reason="browser", message=message), None
        if faults:
            raise faults[0]
        return capture, rendered

    async def _load(
        self, named_by: str, faults: list[StoreError], url: str, headers: Mapping[str, str], method: str, body: bytes
    ) -> tuple[int, Page] | None:
        try:
            made = await exchange(self._fetcher, checked(url), Intent(Purpose.PAGE, named_by), headers, method, body)
            await in_thread(lambda: self._archive.add(replace(made.capture, mode="browser"), made.body))
        except CrawlError:
            return None
        except StoreError as fault:
            faults.append(fault)
            return None
        return None if made.body is None else (made.capture.status, _page(made.capture, made.body))


def _page(capture: Capture, body: bytes) -> Page:
    return Page(capture.final_url or capture.url, body, capture.headers.get("content-type", ""))

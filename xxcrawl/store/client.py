"""Fetches into a store: a fresh copy is reused, and a stale one revalidated."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Literal

from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.store.capture import Capture, StoreError
from xxcrawl.store.documents import Fetched
from xxcrawl.store.shells import needs_javascript
from xxcrawl.store.store import Store
from xxcrawl.tasks import in_thread
from xxcrawl.urls import checked_proxy, sendable, typed_url

if TYPE_CHECKING:
    from xxcrawl.store.download import Copy, Downloader

Mode = Literal["page", "api"]


class Client:
    """Use it in `async with`. Its fetches share their robots.txt rules, pacing and connections."""

    def __init__(self, store: Store, *, proxy: str = "", allow_private: bool = True, chromium: str = "") -> None:
        self._store = store
        self._proxy = checked_proxy(proxy) if proxy else ""
        self._allow_private = allow_private
        self._chromium = chromium
        self._closing = contextlib.AsyncExitStack()
        self._opening = asyncio.Lock()
        self._downloader: Downloader | None = None

    async def __aenter__(self) -> Client:
        self._store.archive.create()
        return self

    async def __aexit__(self, *fault: object) -> None:
        self._downloader = None
        await self._closing.aclose()

    async def fetch(
        self, url: str, *, max_age: timedelta = timedelta(hours=24), mode: Mode = "page", recipe: str = "page"
    ) -> Fetched:
        """A fetch that is declined or fails is recorded too, and comes back with a `fault`."""
        url = typed_url(url)
        if mode not in ("page", "api"):
            raise UsageError(tr('the mode must be "page" or "api", not "{mode}"', mode=mode))
        if recipe not in self._store.recipes:
            raise UsageError(
                tr(
                    'the recipe "{recipe}" is not registered; there are: {recipes}',
                    recipe=recipe,
                    recipes=", ".join(self._store.recipes),
                )
            )
        copy = await in_thread(lambda: self._copy(sendable(url), mode, recipe))
        if copy and (fresh := await in_thread(lambda: self._reused(*copy, max_age, recipe))):
            return replace(await self._read(fresh), is_reused=True)
        return await self._read(await (await self._opened()).download(url, mode, recipe, copy))

    def _copy(self, url: str, mode: Mode, recipe: str) -> Copy | None:
        if capture := self._store.newest_copy(url, mode, recipe):
            with contextlib.suppress(StoreError):  # a lost body is fetched again
                return capture, self._store.body(capture)
        return None

    def _reused(self, capture: Capture, body: bytes, max_age: timedelta, recipe: str) -> Capture | None:
        if not timedelta() <= datetime.now(timezone.utc) - datetime.fromisoformat(capture.time) < max_age:
            return None
        page = Page(capture.url, body, capture.headers.get("content-type", ""))
        if capture.mode == recipe == "page" and not capture.rendered_sha256 and needs_javascript(page):
            return None  # a crawl or another recipe stored it, and those take no detour
        if capture.recipe == recipe:
            return capture
        return self._store.archive.add(replace(capture, recipe=recipe, run=""), body)

    async def _read(self, capture: Capture) -> Fetched:
        if fetched := await in_thread(lambda: self._store.capture(capture.id)):
            return fetched
        raise StoreError(
            tr(
                "{id} was written, and is gone from the log of {folder}",
                id=capture.id,
                folder=self._store.archive.folder,
            )
        )

    async def _opened(self) -> Downloader:
        """Scrapy starts only once a request is needed."""
        from xxcrawl import engine
        from xxcrawl.store.download import Downloader

        async with self._opening:
            if self._downloader is None:
                opening = engine.session(proxy=self._proxy, overrides={"XX_ALLOW_PRIVATE": self._allow_private})
                session = await self._closing.enter_async_context(opening)
                self._downloader = Downloader(session.fetcher, self._store.archive, self._chromium)
            return self._downloader

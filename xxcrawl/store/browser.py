"""The detour through headless Chromium. It has no network of its own: the caller loads whatever it asks for."""

from __future__ import annotations

import asyncio
import contextlib
import os
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import TYPE_CHECKING

from xxcrawl import USER_AGENT
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.store.extras import install_command
from xxcrawl.store.shells import is_blank, needs_javascript

if TYPE_CHECKING:
    from playwright.async_api import Browser, Route

Loader = Callable[[str, Mapping[str, str], str, bytes], Awaitable[tuple[int, Page] | None]]

PROGRAM_VARIABLE = "XXCRAWL_CHROMIUM"
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "microsoft-edge-stable", "msedge"),
)
_USUAL_PLACES = (  # on macOS and Windows, where a browser is seldom on PATH
    *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in ("Chromium", "Google Chrome", "Microsoft Edge")),
    *(
        rf"%{folder}%\{program}.exe"
        for program in (r"Google\Chrome\Application\chrome", r"Microsoft\Edge\Application\msedge")
        for folder in ("ProgramFiles", "ProgramFiles(x86)", "LocalAppData")
    ),
)
_FLAGS = (
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    # What escapes the routing, such as a preconnect, a worker's socket or WebRTC, finds no way out.
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"),
    *(
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ),
)
_LOADED_TYPES = ("document", "script", "xhr", "fetch")
_OUR_HEADERS = ("user-agent", "cookie", "accept-encoding", "content-length", "host")
_MOST_REQUESTS = 200
_SECONDS = 30
_POLL_SECONDS, _SETTLED_SECONDS, _HOPELESS_SECONDS = 0.1, 0.5, 3


class BrowserFault(XxcrawlError):
    """Its message follows "URL shows nothing without JavaScript, and"."""


@contextlib.asynccontextmanager
async def chromium(program: str = "", is_shown: bool = False) -> AsyncIterator[Browser]:
    """A browser with no network of its own: Chromium, Chrome or Edge."""
    wanted = program or os.environ.get(PROGRAM_VARIABLE)
    places = [wanted] if wanted else [*_PROGRAMS, *map(os.path.expandvars, _USUAL_PLACES)]
    found = next(filter(None, map(shutil.which, places)), None)
    install = tr("install Chromium (on PATH, or named by {program_variable})", program_variable=PROGRAM_VARIABLE)
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        extra = tr("run `{command}`", command=install_command("browser"))
        raise BrowserFault(
            tr(
                "the browser is missing: {extra}{text}",
                extra=extra,
                text="" if found else tr(", and {install}", install=install),
            )
        ) from None
    if not found:
        raise BrowserFault(tr("{wanted} is missing: {install}", wanted=wanted or tr("the browser"), install=install))
    try:
        async with async_playwright() as playwright:
            launch = playwright.chromium.launch(
                executable_path=found, args=_FLAGS, chromium_sandbox=not _is_root(), headless=not is_shown
            )
            async with await launch as browser:
                yield browser
    except Error as error:
        raise BrowserFault(tr("the browser failed: {splitlines}", splitlines=error.message.splitlines()[0])) from None


def headers_to_pass(headers: Mapping[str, str]) -> dict[str, str]:
    """Of the browser's request, without those that the crawler sets by itself."""
    return {
        name.title(): value
        for name, value in headers.items()
        if name not in _OUR_HEADERS and not name.startswith("sec-")
    }


async def render(shell: Page, load: Loader, program: str = "") -> bytes:
    """The page's HTML once its scripts have filled it."""
    async with chromium(program) as browser:
        page = await _Visit(shell, load).settled(browser)
    if is_blank(page):
        raise BrowserFault(tr("nothing with it either"))
    return page.body


class _Visit:
    def __init__(self, shell: Page, load: Loader) -> None:
        self._shell = shell
        self._load = load
        self._requests = 0
        self._loading = 0
        self._shown = Page(shell.url, b"")

    async def settled(self, browser: Browser) -> Page:
        """A page that never comes to rest is taken as it last stood."""
        try:
            await asyncio.wait_for(self._watch(browser), _SECONDS)
        except asyncio.TimeoutError:
            if needs_javascript(self._shown) or is_blank(self._shown):
                raise BrowserFault(tr("its scripts gave no text in {seconds} s", seconds=_SECONDS)) from None
        return self._shown

    async def _watch(self, browser: Browser) -> None:
        from playwright.async_api import Error

        context = await browser.new_context(user_agent=USER_AGENT, service_workers="block", accept_downloads=False)
        await context.route("**/*", self._answer)
        tab = await context.new_page()
        await tab.goto(self._shell.url, wait_until="commit")
        text, still_since = "", time.monotonic()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            before = text
            with contextlib.suppress(Error):  # it is between two addresses
                self._shown = Page.of_markup(self._shell.url, await tab.content())
                text = self._shown.tree.text_content()
            if self._loading or text != before:
                still_since = time.monotonic()
            is_unfilled = needs_javascript(self._shown) or is_blank(self._shown)
            if time.monotonic() - still_since > (_HOPELESS_SECONDS if is_unfilled else _SETTLED_SECONDS):
                return

    async def _answer(self, route: Route) -> None:
        from playwright.async_api import Error

        self._loading += 1
        try:
            with contextlib.suppress(Error):  # the browser has closed meanwhile
                if reply := await self._reply(route):
                    status, page = reply
                    await route.fulfill(status=status, body=page.body, content_type=page.content_type or None)
                else:
                    await route.abort()
        finally:
            self._loading -= 1

    async def _reply(self, route: Route) -> tuple[int, Page] | None:
        request = route.request
        if request.resource_type == "stylesheet":  # it holds no text, but some apps stop if it fails to load
            return 200, Page(request.url, b"", "text/css")
        if request.resource_type not in _LOADED_TYPES or self._requests > _MOST_REQUESTS:
            return None
        self._requests += 1
        if self._requests == 1:
            return 200, Page.of_markup(request.url, self._shell.text)
        headers = headers_to_pass(request.headers)
        return await self._load(request.url, headers, request.method, request.post_data_buffer or b"")


def _is_root() -> bool:
    """Chromium's sandbox won't start as root. A new file's owner tells, with no call that Windows lacks."""
    with tempfile.TemporaryFile() as file:
        return os.name == "posix" and os.fstat(file.fileno()).st_uid == 0

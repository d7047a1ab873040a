"""Checks that the host can download a link, and finds the headers with which it can."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from scrapy.http import Response

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.cookies import StreamCookies
from xxcrawl.net.credentials import without_secrets
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.handler import PAST_ODD_LOCATION
from xxcrawl.net.peek import GLANCE_BYTES, REFUSALS, Peeker, fingerprint, size_of, unsupported
from xxcrawl.net.plainfile import PlainFile
from xxcrawl.net.stream import BrokenMaster, LeavesTheSite, Stream
from xxcrawl.parse import fileheads
from xxcrawl.urls import as_the_host_sends, is_within, origin

_VARIANTS_TRIED = 3
_REFUSALS_THAT_END_THE_SEARCH = 5
_FILES_THAT_PROVE_A_HOST = 32


@dataclass(frozen=True)
class Verified:
    url: str  # as the host needs it
    headers: Mapping[str, str]  # those that worked
    is_playlist: bool = False
    height: int | None = None
    final_url: str = ""  # after redirects
    seconds: float | None = None
    size: int | None = None  # of a whole plain file
    fingerprint: str = ""  # equal for two addresses that serve the same bytes


class NotAVideo(CrawlError):
    """A file's address answers with something else, such as a page or data that names the file."""


@dataclass
class _Habits:
    """What one host's videos, or its covers, have shown so far."""

    style: str = "as given"  # of the headers that worked last
    refusals_in_a_row: int = 0  # of links that were refused in every style
    files_given_whole: int = 0
    needs_range: bool = False


@dataclass(frozen=True)
class _Link:
    url: str
    named_by: str
    habits: _Habits
    is_final: bool
    is_past_redirects: bool = False
    refuses_referer: bool = False


class Prober:
    """`is_final` judges a link as it stands, where otherwise other headers or a master's variant may take its place."""

    def __init__(self, fetcher: Fetcher, guard: AddressGuard | None) -> None:
        self._fetcher = fetcher
        self._guard = guard
        self._habits: defaultdict[tuple[str, str], _Habits] = defaultdict(_Habits)

    async def media(self, url: str, headers: Mapping[str, str], named_by: str = "", is_final: bool = False) -> Verified:
        return await _in_some_style(self._media, self._link("media", url, named_by, is_final), headers)

    async def cover(self, url: str, headers: Mapping[str, str], named_by: str = "", is_final: bool = False) -> Verified:
        return await _in_some_style(self._cover, self._link("cover", url, named_by, is_final), headers)

    async def still_works(self, verified: Verified, named_by: str = "") -> bool:
        """Whether a video's link answers once more. A passing fault tells nothing, so it counts as a yes."""
        peeker = Peeker(self._fetcher, verified.headers, StreamCookies(verified.is_playlist))
        try:
            return fileheads.is_media((await peeker.part(verified.url, named_by, size=GLANCE_BYTES)).body)
        except CrawlError as error:
            return error.reason not in REFUSALS

    def _link(self, kind: str, url: str, named_by: str, is_final: bool) -> _Link:
        url = as_the_host_sends(checked(url))
        return _Link(url, named_by, self._habits[kind, origin(url)], is_final)

    def _past_redirects(
        self, kind: str, link: _Link, start: Response, headers: Mapping[str, str]
    ) -> tuple[_Link, Mapping[str, str]]:
        if link.is_final or link.is_past_redirects:
            raise unsupported(link.url, tr("behind a redirect that Go does not follow as a browser does"))
        target = replace(self._link(kind, start.url, link.url, is_final=False), is_past_redirects=True)
        return target, headers if is_within(target.url, link.url) else without_secrets(headers)

    async def _cover(self, link: _Link, headers: Mapping[str, str]) -> Verified:
        peeker = Peeker(self._fetcher, headers)
        start = await peeker.part(link.url, link.named_by, size=GLANCE_BYTES)
        if not fileheads.is_readable_cover(start.body):
            raise CrawlError(Reason.BAD_MEDIA, tr("{url} is not a JPEG, PNG, GIF or still WebP picture", url=link.url))
        if _is_marked(link.url):  # the host would hand it to ffmpeg
            raise unsupported(link.url, tr("a picture with .m3u8 in its address"))
        if _must_skip_redirects(link, start):
            return await self._cover(*self._past_redirects("cover", link, start, headers))
        return await _saved_whole(PlainFile(peeker, link.url, link.named_by, start), link)

    async def _media(self, link: _Link, headers: Mapping[str, str]) -> Verified:
        cookies = StreamCookies(are_sent=_is_marked(link.url))
        peeker = Peeker(self._fetcher, headers, cookies)
        start = await peeker.part(link.url, link.named_by)
        if fileheads.is_video_file(start.body) and _must_skip_redirects(link, start):
            return await self._media(*self._past_redirects("media", link, start, headers))
        if not fileheads.is_playlist(start.body):
            return await _video_file(PlainFile(peeker, link.url, link.named_by, start), link)
        cookies.are_sent = True
        try:
            return await self._stream(peeker, link, start)
        except LeavesTheSite:
            return await self._media(link, without_secrets(headers))
        except CrawlError as fault:
            hides_own_cookies = cookies.by_name and "Cookie" in map(str.title, headers)
            if link.is_final or fault.reason not in REFUSALS or not hides_own_cookies:
                raise
            return await self._media(link, _without(headers, "Cookie"))

    async def _stream(self, peeker: Peeker, link: _Link, start: Response) -> Verified:
        try:
            facts = await Stream(peeker, self._guard, link.url).check(start, link.named_by)
        except BrokenMaster as broken:
            for url, height in () if link.is_final else broken.variants[:_VARIANTS_TRIED]:
                try:
                    variant = self._link("media", url, start.url, is_final=True)
                    alone = await self._media(variant, peeker.headers)
                    return replace(alone, height=alone.height or height or None)
                except CrawlError as fault:
                    if fault.reason in (Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.RATE_LIMITED, Reason.PROXY):
                        raise
            raise
        # ffmpeg goes by the extension, where the host is content with .m3u8 anywhere.
        url = link.url if urlsplit(link.url).path.lower().endswith(".m3u8") else f"{link.url}#.m3u8"
        return Verified(url, peeker.headers, True, facts.height, start.url, facts.seconds, None, facts.fingerprint)


def _must_skip_redirects(link: _Link, start: Response) -> bool:
    """Go fails on some Locations, and where it was given no Referer it sends the redirecting address as one."""
    return start.url != link.url and (link.refuses_referer or PAST_ODD_LOCATION in start.flags)


async def _video_file(file: PlainFile, link: _Link) -> Verified:
    body = file.start.body
    if fileheads.is_dash(body):
        raise unsupported(link.url, tr("a DASH stream"))
    if not fileheads.is_video_file(body):
        raise NotAVideo(
            Reason.BAD_MEDIA,
            tr("{url} is not a video but {described}", url=link.url, described=fileheads.described(body)),
        )
    if _is_marked(link.url):
        raise unsupported(link.url, tr("a plain file with .m3u8 in its address"))
    header = await file.header()
    if header.flaw:
        raise unsupported(link.url, header.flaw)
    return replace(await _saved_whole(file, link), height=header.height, seconds=header.seconds)


async def _saved_whole(file: PlainFile, link: _Link) -> Verified:
    """A host that has given many files without a range is spared the request that tests it."""
    habits, start, headers = link.habits, file.start, file.peeker.headers
    is_in_doubt = link.is_final or habits.needs_range or habits.files_given_whole < _FILES_THAT_PROVE_A_HOST
    if start.status == 206 and is_in_doubt:
        try:
            headers = await file.headers_for_all_of_it(may_add_range=not link.is_final)
        except CrawlError as fault:
            habits.needs_range |= fault.reason is Reason.UNSUPPORTED
            raise
        habits.needs_range |= headers != file.peeker.headers
        habits.files_given_whole += 1
    return Verified(link.url, headers, final_url=start.url, size=size_of(start), fingerprint=fingerprint(start))


async def _in_some_style(
    probe: Callable[[_Link, Mapping[str, str]], Awaitable[Verified]], link: _Link, headers: Mapping[str, str]
) -> Verified:
    """Where a link is refused, it is tried with the other headers that browsers send, the last that worked first."""
    habits, refusals = link.habits, []
    styles = _styles({} if link.is_final else headers) | {"as given": headers}
    order = sorted(styles, key=lambda style: (style != habits.style, style != "as given"))
    for style in order[: 1 if habits.refusals_in_a_row >= _REFUSALS_THAT_END_THE_SEARCH else None]:
        try:
            verified = await probe(replace(link, refuses_referer=style.endswith("no Referer")), styles[style])
        except CrawlError as fault:
            if fault.reason not in (Reason.BLOCKED, Reason.LOGIN):
                raise
            refusals.append(fault)
        else:
            habits.style, habits.refusals_in_a_row = style, 0
            return verified
    habits.refusals_in_a_row += 1
    raise refusals[0]


def _styles(headers: Mapping[str, str]) -> dict[str, Mapping[str, str]]:
    """What a script's request, the default referrer policy, and the policy `no-referrer` would make of `headers`."""
    given = {name.title(): value for name, value in headers.items()}
    if not given.get("Referer", "").startswith(("http://", "https://")):
        return {}
    site = given.get("Origin") or "/".join(given["Referer"].split("/", 3)[:3])
    scripted = headers if "Origin" in given else {**headers, "Origin": site}
    styles = {
        "with an Origin": scripted,
        "with no Referer": _without(headers, "Referer"),
        "with the site as Referer": {**_without(scripted, "Referer"), "Referer": f"{site}/"},
        "with an Origin and no Referer": _without(scripted, "Referer"),
    }
    distinct = {frozenset(style.items()): name for name, style in reversed(styles.items()) if style != headers}
    return {name: style for name, style in styles.items() if name in distinct.values()}


def _without(headers: Mapping[str, str], unwanted: str) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.title() != unwanted}


def _is_marked(url: str) -> bool:
    return ".m3u8" in url.lower()

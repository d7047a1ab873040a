"""A real start of each download, on the crawler's own download path. This is the one module here that runs Scrapy."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence

from xxcrawl.desk.host.findings import quoted, safe
from xxcrawl.desk.host.localfiles import local_cover, local_video
from xxcrawl.desk.host.model import DOWNLOADS_CLAUSE, Download, Item, Started
from xxcrawl.desk.host.script import V3
from xxcrawl.engine import session
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.probe import Prober
from xxcrawl.text import clock
from xxcrawl.urls import without_stray_percents

_SHORTEST_FILM_SECONDS, _TRIAL_SHARE = 600, 0.2
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]*", re.ASCII)
_CONTROLS = re.compile("[\0-\x08\n-\x1f\x7f\ud800-\udfff]")


def start_downloads(items: Sequence[Item], protocol: str, proxy: str) -> list[Started]:
    """For each item: a breach if the host couldn't import its video, and warnings about lesser faults."""

    async def start_all() -> list[Started]:
        async with session(proxy=proxy) as opened:
            starts = (_start(opened.prober, item, hls_bypasses_proxy=bool(proxy) and protocol != V3) for item in items)
            return await asyncio.gather(*starts)

    return asyncio.run(start_all())


async def _start(prober: Prober, item: Item, *, hls_bypasses_proxy: bool) -> Started:
    started, title = Started(item), quoted(item.title)
    try:
        await _start_video(prober, started)
    except CrawlError as error:
        started.breach(
            DOWNLOADS_CLAUSE, tr("The host can't import {title}: {safe}.", title=title, safe=safe(str(error), 300))
        )
    stated, seconds = item.duration_seconds or 0, started.seconds
    if seconds and stated >= _SHORTEST_FILM_SECONDS and seconds < stated * _TRIAL_SHARE:
        lengths = tr(
            "its file lasts {clock}, and the item says {stated}",
            clock=clock(max(round(seconds), 1)),
            stated=clock(stated),
        )
        started.breach(DOWNLOADS_CLAUSE, tr("{title} is a trial: {lengths}.", title=title, lengths=lengths))
    if hls_bypasses_proxy and item.media.is_hls:
        warning = tr("A v1 or v2 host fetches HLS without the proxy. This check fetched it through the proxy.")
        started.warn(DOWNLOADS_CLAUSE, warning)
    try:
        if item.cover:
            started.cover_fingerprint = await _start_cover(prober, item.cover)
    except CrawlError as error:
        started.warn(
            DOWNLOADS_CLAUSE,
            tr("The host would make its own cover for {title}: {safe}.", title=title, safe=safe(str(error), 300)),
        )
    return started


async def _start_video(prober: Prober, started: Started) -> None:
    media, title = started.item.media, quoted(started.item.title)
    if media.local_file:
        started.fingerprint, started.seconds = local_video(media.local_file)
        return
    _require_what_go_sends(media)
    verified = await prober.media(media.url, media.headers, is_final=True)
    if verified.is_playlist and not media.is_hls:
        raise CrawlError(
            Reason.UNSUPPORTED, tr("{url} is an HLS playlist, so its address must end in #.m3u8", url=media.url)
        )
    if not verified.is_playlist and media.is_hls:
        raise CrawlError(
            Reason.UNSUPPORTED, tr("{url} is a plain file, so its address must not hold .m3u8", url=media.url)
        )
    if verified.headers != media.headers:
        started.warn(
            DOWNLOADS_CLAUSE, tr("The host would send the cookies or the login of {title} to other sites.", title=title)
        )
    if re.search(r"/\.\.?/", media.url.partition("?")[0]):
        warning = tr(
            "The address of {title} holds /../ or /./, which the host sends as written and this check does not.",
            title=title,
        )
        started.warn(DOWNLOADS_CLAUSE, warning)
    started.fingerprint, started.seconds = verified.fingerprint, verified.seconds


async def _start_cover(prober: Prober, cover: Download) -> str:
    if cover.local_file:
        return local_cover(cover.local_file)
    _require_what_go_sends(cover)
    return (await prober.cover(cover.url, cover.headers, is_final=True)).fingerprint


def _require_what_go_sends(download: Download) -> None:
    if without_stray_percents(download.url) != download.url:
        raise CrawlError(Reason.INVALID, tr("{url} holds a % that starts no escape; write it as %25", url=download.url))
    if " " in download.url.partition("#")[0].partition("?")[2] and not download.is_hls:
        raise CrawlError(Reason.INVALID, tr("the query of its address holds a space; write it as %20"))
    for name, value in download.headers.items():
        if not _HEADER_NAME.fullmatch(name.strip()) or _CONTROLS.search(value):
            raise CrawlError(
                Reason.INVALID, tr("its header {quoted} has a character that HTTP forbids", quoted=quoted(name))
            )

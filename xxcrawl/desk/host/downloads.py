"""A real start of each download, on the crawler's own download path. This is the one module here that needs Scrapy."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from pathlib import Path

from xxcrawl import limits
from xxcrawl.desk.host.findings import Findings, quoted, safe
from xxcrawl.desk.host.model import Download, Item
from xxcrawl.desk.host.script import V3
from xxcrawl.engine import session
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.net.fetcher import checked
from xxcrawl.net.probe import Prober
from xxcrawl.parse import fileheads

_CLAUSE = "host: downloads"


def start_downloads(items: Sequence[Item], protocol: str, proxy: str) -> list[Findings]:
    """For each item: a breach if the host couldn't import its video, and warnings about lesser faults."""

    async def start_all() -> list[Findings]:
        async with session(proxy=proxy) as opened:
            starts = (_start(opened.prober, item, hls_bypasses_proxy=bool(proxy) and protocol != V3) for item in items)
            return await asyncio.gather(*starts)

    return asyncio.run(start_all())


async def _start(prober: Prober, item: Item, *, hls_bypasses_proxy: bool) -> Findings:
    findings, title = Findings(), quoted(item.title)
    try:
        await _start_video(prober, item, findings)
    except CrawlError as error:
        findings.breach(_CLAUSE, f"The host can't import {title}: {safe(str(error), 300)}.")
    if hls_bypasses_proxy and ".m3u8" in item.media.url:
        findings.warn(
            _CLAUSE, "A v1 or v2 host fetches HLS without the proxy. This check fetched it through the proxy."
        )
    try:
        if item.cover:
            await _start_cover(prober, item.cover)
    except CrawlError as error:
        findings.warn(_CLAUSE, f"The host would make its own cover for {title}: {safe(str(error), 300)}.")
    return findings


async def _start_video(prober: Prober, item: Item, findings: Findings) -> None:
    media = item.media
    if media.local_file:
        start = _start_of(media.local_file)
        flaw = fileheads.flaw_in_video(start) if fileheads.is_video_file(start) else fileheads.described(start)
        if flaw:
            raise CrawlError(Reason.BAD_MEDIA, f"{media.local_file.name} is not a usable video but {flaw}")
        return
    verified = await prober.media(media.url, media.headers)
    if verified.is_playlist and ".m3u8" not in media.url:
        raise CrawlError(Reason.UNSUPPORTED, f"{media.url} is an HLS playlist, so its address must end in #.m3u8")
    if not verified.is_playlist and ".m3u8" in media.url:
        raise CrawlError(Reason.UNSUPPORTED, f"{media.url} is a plain file, so its address must not hold .m3u8")
    if checked(verified.url) != checked(media.url):  # the prober fell back on a lesser quality; the host never does
        raise CrawlError(Reason.BAD_MEDIA, f"the best quality in {media.url}, which the host takes, is broken")
    if verified.headers != media.headers:
        findings.warn(_CLAUSE, f"The host would send the cookies or the login of {quoted(item.title)} to other sites.")


async def _start_cover(prober: Prober, cover: Download) -> None:
    if cover.local_file is None:
        await prober.cover(cover.url, cover.headers)
    elif not fileheads.is_readable_cover(_start_of(cover.local_file)):
        raise CrawlError(Reason.BAD_MEDIA, f"{cover.local_file.name} is not a JPEG, PNG, GIF or still WebP picture")


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(limits.PROBE_BYTES)
    except OSError as error:
        raise CrawlError(Reason.BAD_MEDIA, f"{path.name} can't be read: {error.strerror}") from None

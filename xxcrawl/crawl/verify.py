"""Turns a video's links into an item, keeping only those that download."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.crawl.model import Lead, NoWorkingFile, Trace, Verdict
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.extract.model import Cover, Media, Video
from xxcrawl.items import VideoItem
from xxcrawl.net.credentials import CredentialsMiddleware, without_secrets
from xxcrawl.net.fetcher import checked
from xxcrawl.net.probe import Prober, Verified
from xxcrawl.plan.model import Profile
from xxcrawl.tasks import detached
from xxcrawl.urls import is_within

logger = logging.getLogger(__name__)

_PASSING = (Reason.RATE_LIMITED, Reason.UNAVAILABLE, Reason.TIMEOUT)


@dataclass(frozen=True)
class Source:
    """Where a video's links were found."""

    named_by: str  # the page or reply that held them
    player_url: str  # the page or frame that plays them


class Verifier:
    def __init__(self, crawler: Crawler, prober: Prober, profile: Profile) -> None:
        credentials = crawler.get_downloader_middleware(CredentialsMiddleware)
        assert credentials is not None
        self._credentials = credentials
        self._prober = prober
        self._profile = profile
        self._user_agent: str = crawler.settings["USER_AGENT"]
        self._hls_skips_proxy = bool(crawler.settings["XX_PROXY"]) and not crawler.settings.getbool("XX_DIALOGUE")
        self._has_warned_of_hls = False

    async def item(self, lead: Lead, video: Video, source: Source, trace: Trace) -> VideoItem:
        trace.video = video
        cover_probe = detached(self._cover(video.covers, lead, source, trace))
        try:
            file, height = await self._file(video.media, source, trace)
            cover = await cover_probe
        finally:
            cover_probe.cancel()
        if file.is_playlist and self._hls_skips_proxy and not self._has_warned_of_hls:
            self._has_warned_of_hls = True
            logger.warning("some videos come only as HLS, which a v1 or v2 host fetches without the proxy")
        item = VideoItem.of(lead.candidate, video.facts, height)
        item.media_url, item.media_headers = file.url, file.headers
        if cover:
            item.thumbnail_url, item.thumbnail_headers = cover.url, cover.headers
        return item

    async def _file(self, media: Sequence[Media], source: Source, trace: Trace) -> tuple[Verified, int | None]:
        if self._hls_skips_proxy:
            media = sorted(media, key=lambda copy: copy.is_playlist)
        faults = []
        for copy in media[: limits.FILES_TRIED]:
            try:
                headers = self._headers("media", copy.url, source.player_url)
                file = await self._prober.media(copy.url, headers, source.named_by)
            except CrawlError as error:
                if error.reason is Reason.PROXY:
                    raise
                faults.append(error)
                trace.files.append(Verdict(copy.url, copy.evidence, str(error)))
            else:
                trace.files.append(Verdict(copy.url, copy.evidence))
                return file, file.height or copy.height
        fault = next((fault for fault in faults if fault.reason in _PASSING), faults[0])
        reason = Reason.BAD_MEDIA if fault.reason in (Reason.NOT_FOUND, *WALLS) else fault.reason
        others = f" (and {len(faults) - 1} more of its files failed)" if faults[1:] else ""
        raise NoWorkingFile(reason, f"{fault}{others}", fault.retry_after)

    async def _cover(self, covers: Sequence[Cover], lead: Lead, source: Source, trace: Trace) -> Verified | None:
        for cover in covers[: limits.COVERS_TRIED]:
            try:
                headers = self._headers("covers", cover.url, lead.candidate.detail_url or source.player_url)
                picture = await self._prober.cover(cover.url, headers, source.named_by)
            except CrawlError as error:
                if error.reason is Reason.PROXY:
                    raise
                trace.covers.append(Verdict(cover.url, cover.evidence, str(error)))
            else:
                trace.covers.append(Verdict(cover.url, cover.evidence))
                return picture
        return None

    def _headers(self, target: str, url: str, referer: str) -> dict[str, str]:
        url = checked(url)
        headers = {"User-Agent": self._user_agent, "Referer": checked(referer)}
        if cookies := self._credentials.cookies_for(url):
            headers["Cookie"] = cookies
        stated = self._profile.headers[target]
        return {**headers, **(stated if is_within(url, self._profile.url) else without_secrets(stated))}

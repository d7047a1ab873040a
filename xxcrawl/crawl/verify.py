"""Turns a video's links into an item, keeping only those that download and are its own."""

from __future__ import annotations

import asyncio
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.items import VideoItem
from xxcrawl.language import tr
from xxcrawl.learn.bestcopy import BestCopy
from xxcrawl.learn.claims import Claims
from xxcrawl.learn.leads import NoWorkingFile, Source
from xxcrawl.learn.visits import Verdict, Visit
from xxcrawl.net.credentials import CredentialsMiddleware, without_secrets
from xxcrawl.net.fetcher import checked
from xxcrawl.net.probe import Prober, Verified
from xxcrawl.plan.profile import Profile
from xxcrawl.read.video import Cover, Media, Video
from xxcrawl.tasks import detached
from xxcrawl.text import clock
from xxcrawl.urls import is_within

logger = logging.getLogger(__name__)

_SHORTEST_FILM_SECONDS = 600
_LARGEST_TRIAL = 1 / 5
_NOT_THERE = (Reason.NOT_FOUND, Reason.BAD_MEDIA)


class Verifier:
    def __init__(
        self, crawler: Crawler, prober: Prober, claims: Claims, profile: Profile, live: Callable[[str], str]
    ) -> None:
        self.live = live  # an address of the site, at the mirror that is in use
        credentials = crawler.get_downloader_middleware(CredentialsMiddleware)
        assert credentials is not None
        self._credentials = credentials
        self._prober = prober
        self._claims = claims
        self._profile = profile
        self._user_agent: str = crawler.settings["USER_AGENT"]
        self._hls_skips_proxy = bool(crawler.settings["XX_PROXY"]) and not crawler.settings.getbool("XX_DIALOGUE")
        self._best_copy = BestCopy(profile.media, avoids_playlists=self._hls_skips_proxy)
        self._places = {"media": 0, "covers": 0}
        self._has_warned_of_hls = False

    def probe(self, visit: Visit, media: Media, source: Source) -> asyncio.Future[Verified]:
        """Each file is probed once, however often it is asked about."""
        if media.url not in visit.probes:
            visit.probes[media.url] = detached(self._probed(visit, media, source))
        return asyncio.shield(visit.probes[media.url])

    async def _probed(self, visit: Visit, media: Media, source: Source) -> Verified:
        try:
            return await self._wherever(media, "media", source.player_url, source)
        except CrawlError as error:
            visit.trace.files.append(Verdict(media.url, media.evidence, str(error)))
            raise

    async def _wherever(self, link: Media | Cover, target: str, referer: str, source: Source) -> Verified:
        """At the first of its places that has it. The place that had the last one comes first."""
        probe = self._prober.media if target == "media" else self._prober.cover
        faults: dict[int, CrawlError] = {}
        places = sorted(enumerate((link.url, *link.elsewhere)), key=lambda place: place[0] != self._places[target])
        for place, url in places:
            try:
                found = await probe(self.live(url), self.headers_for(target, url, referer), self.live(source.named_by))
            except CrawlError as error:
                if error.reason is Reason.PROXY or (not place and error.reason not in _NOT_THERE):
                    raise
                faults[place] = error
            else:
                self._places[target] = place if link.elsewhere else self._places[target]
                return found
        raise faults[0]

    async def item(
        self, visit: Visit, video: Video, source: Source, keeps_order: bool
    ) -> tuple[VideoItem, Media, Verified]:
        async def check(media: Media) -> Verified:
            file, stated = await self.probe(visit, media, source), video.facts.duration_seconds or 0
            is_short = stated >= _SHORTEST_FILM_SECONDS and file.seconds and file.seconds < _LARGEST_TRIAL * stated
            if is_short and not _is_in_milliseconds(stated, file):
                raise NoWorkingFile(
                    Reason.TRIAL,
                    tr(
                        "{url} is a trial of {seconds:.0f} s, of a video of {clock}",
                        url=media.url,
                        seconds=file.seconds,
                        clock=clock(stated),
                    ),
                )
            return file

        cover_probe = detached(self._cover(video.covers, visit, source))
        try:
            media, file = await self._best_copy.of(video.media, check, keeps_order)
            await self._claims.file(visit.lead, file)
            cover = await cover_probe
        finally:
            cover_probe.cancel()
        visit.trace.files.append(Verdict(media.url, media.evidence))
        visit.trace.file = file
        if file.is_playlist and self._hls_skips_proxy and not self._has_warned_of_hls:
            self._has_warned_of_hls = True
            logger.warning(tr("some videos come only as HLS, which a v1 or v2 host fetches without the proxy"))
        facts = video.facts
        if _is_in_milliseconds(facts.duration_seconds or 0, file):
            facts = replace(facts, duration_seconds=round(file.seconds or 0))
        item = VideoItem.of(visit.lead.candidate, facts, file.height or media.height)
        item.media_url, item.media_headers = file.url, file.headers
        item.detail_url = self.live(item.detail_url)
        if cover:
            item.thumbnail_url, item.thumbnail_headers = cover.url, cover.headers
        if not all("Referer" in link.headers for link in (file, cover) if link):
            item.detail_url = ""  # a v2 host would send it as the Referer that was refused
        return item, media, file

    async def _cover(self, covers: Sequence[Cover], visit: Visit, source: Source) -> Verified | None:
        for cover in covers[: limits.COVERS_TRIED]:
            try:
                referer = visit.lead.candidate.detail_url or source.player_url
                picture = await self._wherever(cover, "covers", referer, source)
                fault = "" if self._claims.cover(visit.lead, picture) else tr("it is another video's cover")
            except CrawlError as error:
                if error.reason is Reason.PROXY:
                    raise
                fault = str(error)
            visit.trace.covers.append(Verdict(cover.url, cover.evidence, fault))
            if not fault:
                return picture
        return None

    def headers_for(self, target: str, url: str, referer: str) -> dict[str, str]:
        url = self.live(checked(url))
        headers = {"User-Agent": self._user_agent, "Referer": self.live(checked(referer))}
        if cookies := self._credentials.cookies_for(url):
            headers["Cookie"] = cookies
        stated = self._profile.headers[target]
        return {**headers, **(stated if is_within(url, self._profile.url) else without_secrets(stated))}


def _is_in_milliseconds(stated: int, file: Verified) -> bool:
    """An API's number names no unit."""
    return 0.8 < stated / 1000 / (file.seconds or math.inf) < 1.25

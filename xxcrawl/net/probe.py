"""Checks that the host can download a link: its first bytes are fetched with the item's headers, and judged."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.net.credentials import without_secrets
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.net.refusals import refusal_in
from xxcrawl.parse import fileheads
from xxcrawl.parse.hls import Part, Playlist, Variant, read_playlist
from xxcrawl.urls import is_within, origin

_COVER_BYTES = 1024
_KEY_BYTES = 16
_ELSEWHERE = re.compile(r"//|subfile,|[a-z][a-z0-9+.-]{0,30}:", re.IGNORECASE)  # ffmpeg takes "subfile," for a scheme


@dataclass(frozen=True)
class Verified:
    url: str  # as the host needs it
    headers: Mapping[str, str]
    is_playlist: bool = False
    height: int | None = None


class _LeavesTheSite(Exception):
    """ffmpeg sends a stream's headers to every host that the playlist names."""


class Prober:
    def __init__(self, fetcher: Fetcher, guard: AddressGuard | None) -> None:
        self._fetcher = fetcher
        self._guard = guard

    async def media(self, url: str, headers: Mapping[str, str], named_by: str = "") -> Verified:
        probe = _Probe(self._fetcher, self._guard, checked(url), headers, named_by)
        try:
            return await probe.media()
        except _LeavesTheSite:
            return await replace(probe, headers=without_secrets(headers)).media()

    async def cover(self, url: str, headers: Mapping[str, str], named_by: str = "") -> Verified:
        probe = _Probe(self._fetcher, self._guard, checked(url), headers, named_by)
        if not fileheads.is_readable_cover((await probe.start(Part(probe.url), named_by, _COVER_BYTES)).body):
            raise CrawlError(Reason.BAD_MEDIA, f"{url} is not a JPEG, PNG, GIF or still WebP picture")
        return Verified(probe.url, headers)


@dataclass(frozen=True)
class _Probe:
    fetcher: Fetcher
    guard: AddressGuard | None
    url: str
    headers: Mapping[str, str]
    named_by: str

    async def media(self) -> Verified:
        response = await self.start(Part(self.url), self.named_by)
        is_marked = ".m3u8" in self.url.lower()
        if fileheads.is_playlist(response.body):
            url, height = await self._stream(response)
            return Verified(url if ".m3u8" in url else f"{url}#.m3u8", self.headers, True, height or None)
        if fileheads.is_dash(response.body):
            raise self._unsupported("a DASH stream")
        if not fileheads.is_video_file(response.body):
            raise CrawlError(Reason.BAD_MEDIA, f"{self.url} is not a video but {fileheads.described(response.body)}")
        if is_marked:
            raise self._unsupported("a plain file with .m3u8 in its address")
        if flaw := fileheads.flaw_in_video(response.body) or await self._flaw_at_the_end(response):
            raise self._unsupported(flaw)
        return Verified(self.url, self.headers)

    async def start(self, part: Part, named_by: str, size: int = limits.PROBE_BYTES) -> Response:
        intent = Intent(Purpose.PROBE, named_by, size, is_partial=True)
        span = {"Range": f"bytes={part.offset}-{part.offset + size - 1}"}
        response = await self.fetcher.response(part.url, intent, {**self.headers, **span})
        if response.status in (400, 406, 416):  # the host asks for no range, so it may fare better
            response = await self.fetcher.response(part.url, intent, self.headers)
        return _accepted(response)

    async def _flaw_at_the_end(self, start: Response) -> str:
        offset = fileheads.late_movie_box_offset(start.body)
        if offset is None or start.status != 206:
            return ""
        end = await self.start(Part(self.url, offset), self.named_by)
        return fileheads.flaw_in_video(end.body) if end.status == 206 and end.body[4:8] == b"moov" else ""

    async def _stream(self, response: Response) -> tuple[str, int]:
        """The playlist to hand over, and its height."""
        top = await self._playlist(response, self.named_by)
        if not top.variants:
            await self._check_parts(top, response.url)
            return self.url, 0
        best, *lesser = top.variants
        try:
            await self._check_variant(best, top, response.url)
        except CrawlError as fault:
            # The host would take the broken variant from the master. Another can go alone if it has its own sound.
            whole = [variant for variant in lesser if variant.audio_group not in top.audio]
            if fault.reason not in (Reason.NOT_FOUND, Reason.BLOCKED, Reason.BAD_MEDIA) or not whole:
                raise
            await self._check_variant(whole[0], top, response.url)
            return checked(whole[0].url), whole[0].height
        return self.url, best.height

    async def _check_variant(self, variant: Variant, master: Playlist, master_url: str) -> None:
        if variant.has_mp3_sound:
            raise self._unsupported("HLS with MP3 sound")
        for url in filter(None, (variant.url, master.audio.get(variant.audio_group))):
            response = await self.start(Part(url), master_url)
            await self._check_parts(await self._playlist(response, master_url), response.url, url == variant.url)

    async def _playlist(self, response: Response, named_by: str) -> Playlist:
        if not fileheads.is_playlist(response.body):
            raise CrawlError(Reason.BAD_MEDIA, f"{response.url} is not a playlist")
        if len(response.body) >= limits.PROBE_BYTES:
            self._keep_secrets_from(response.url)
            intent = Intent(Purpose.PROBE, named_by, limits.PLAYLIST_BYTES)
            response = _accepted(await self.fetcher.response(response.url, intent, self.headers))
        playlist = read_playlist(response.body.decode("utf-8-sig", "replace"), response.url)
        if playlist.has_drm:
            raise self._unsupported("protected by DRM")
        starts = {"/".join(link.split("/", 3)[:3]) for link in playlist.links if _ELSEWHERE.match(link)}
        if len(starts) > limits.PLAYLIST_HOSTS:
            raise CrawlError(Reason.OVER_LIMIT, f"{response.url} names more than {limits.PLAYLIST_HOSTS} hosts")
        for site in {response.url, *map(self._site_of, starts)}:
            self._keep_secrets_from(site)
            if self.guard:
                await self.guard.check(site, response.url)
        return playlist

    async def _check_parts(self, playlist: Playlist, url: str, needs_picture: bool = True) -> None:
        if not playlist.has_ended:
            raise self._unsupported("a live stream")
        if playlist.first_segment is None:
            raise CrawlError(Reason.BAD_MEDIA, f"{url} is a playlist with no segments")
        segment = (await self.start(playlist.first_segment, url)).body
        if not segment or fileheads.is_markup(segment):
            raise CrawlError(Reason.BAD_MEDIA, f"the first segment of {url} is {fileheads.described(segment)}")
        if playlist.key_url:
            if len((await self.start(Part(playlist.key_url), url)).body) != _KEY_BYTES:
                raise self._unsupported("encrypted with a key that is not served plainly")
            return
        if fileheads.has_mp3_sound(segment):
            raise self._unsupported("HLS with MP3 sound")
        if needs_picture:
            if not fileheads.is_segment(segment):
                raise CrawlError(Reason.BAD_MEDIA, f"the first segment of {url} is not video")
            tracks = (await self.start(playlist.initialisation, url)).body if playlist.initialisation else segment
            if flaw := fileheads.flaw_in_video(tracks):
                raise self._unsupported(flaw)

    def _site_of(self, link: str) -> str:
        if link.startswith("//"):
            link = f"http:{link}"
        if not link.lower().startswith(("http://", "https://")):
            raise CrawlError(Reason.PRIVATE, f"{self.url} names a part that is no web address")
        return origin(checked(link))

    def _keep_secrets_from(self, url: str) -> None:
        if not is_within(url, self.url) and without_secrets(self.headers) != self.headers:
            raise _LeavesTheSite

    def _unsupported(self, what: str) -> CrawlError:
        return CrawlError(Reason.UNSUPPORTED, f"{self.url} is {what}, which the host can't import")


def _accepted(response: Response) -> Response:
    if refusal := refusal_in(response):
        raise refusal
    return response

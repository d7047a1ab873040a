"""Checks that the host can download a link: its first bytes are fetched with the item's headers, and judged."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.net.credentials import without_secrets
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.handler import PARTIAL
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.net.refusals import header, refusal_in
from xxcrawl.parse import fileheads
from xxcrawl.parse.containers import Header, Pieces, Unread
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
    final_url: str = ""  # after redirects
    seconds: float | None = None
    size: int | None = None  # of a whole plain file
    fingerprint: str = ""  # equal for two addresses that serve the same bytes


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
        response = await probe.start(Part(probe.url), named_by, _COVER_BYTES)
        if not fileheads.is_readable_cover(response.body):
            raise CrawlError(Reason.BAD_MEDIA, f"{url} is not a JPEG, PNG, GIF or still WebP picture")
        size, mark = _size_of(response), _fingerprint(response)
        return Verified(probe.url, headers, final_url=response.url, size=size, fingerprint=mark)

    async def still_works(self, verified: Verified, named_by: str = "") -> bool:
        """Whether a link answers once more. Only a refusal says no: a passing fault tells nothing."""
        probe = _Probe(self._fetcher, self._guard, checked(verified.url), verified.headers, named_by)
        try:
            return fileheads.is_media((await probe.start(Part(probe.url), named_by, _COVER_BYTES)).body)
        except CrawlError as error:
            return error.reason not in (Reason.NOT_FOUND, Reason.BLOCKED, Reason.LOGIN)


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
            url, height, (seconds, mark) = await self._stream(response)
            url = url if ".m3u8" in url else f"{url}#.m3u8"
            return Verified(url, self.headers, True, height or None, response.url, seconds or None, None, mark)
        if fileheads.is_dash(response.body):
            raise self._unsupported("a DASH stream")
        if not fileheads.is_video_file(response.body):
            raise CrawlError(Reason.BAD_MEDIA, f"{self.url} is not a video but {fileheads.described(response.body)}")
        if is_marked:
            raise self._unsupported("a plain file with .m3u8 in its address")
        facts = await self._header(response)
        if facts.flaw:
            raise self._unsupported(facts.flaw)
        size, mark = _size_of(response), _fingerprint(response)
        return Verified(self.url, self.headers, False, facts.height, response.url, facts.seconds, size, mark)

    async def start(self, part: Part, named_by: str, size: int = limits.PROBE_BYTES) -> Response:
        intent = Intent(Purpose.PROBE, named_by, size, is_partial=True)
        span = {"Range": f"bytes={part.offset}-{part.offset + size - 1}"}
        response = await self.fetcher.response(part.url, intent, {**self.headers, **span})
        if response.status in (400, 406, 416):  # the host asks for no range, so it may fare better
            response = await self.fetcher.response(part.url, intent, self.headers)
        return _accepted(response)

    async def _header(self, start: Response) -> Header:
        file = Pieces({0: start.body}, _size_of(start))
        while True:
            try:
                fileheads.read_header(file, facts := Header())
                return facts
            except Unread as unread:
                if start.status != 206 or len(file.parts) > 4 or unread.offset in file.parts:
                    return facts
                try:
                    piece = await self.start(Part(self.url, unread.offset), self.named_by)
                except CrawlError:
                    return facts
                if piece.status != 206:
                    return facts
                file.parts[unread.offset] = piece.body

    async def _stream(self, response: Response) -> tuple[str, int, tuple[float, str]]:
        """The playlist to hand over, and its height."""
        top = await self._playlist(response, self.named_by)
        if not top.variants:
            return self.url, 0, await self._check_parts(top, response.url)
        best, *lesser = top.variants
        try:
            return self.url, best.height, await self._check_variant(best, top, response.url)
        except CrawlError as fault:
            # The host would take the broken variant from the master. Another can go alone if it has its own sound.
            whole = [variant for variant in lesser if variant.audio_group not in top.audio]
            if fault.reason not in (Reason.NOT_FOUND, Reason.BLOCKED, Reason.BAD_MEDIA) or not whole:
                raise
            return checked(whole[0].url), whole[0].height, await self._check_variant(whole[0], top, response.url)

    async def _check_variant(self, variant: Variant, master: Playlist, master_url: str) -> tuple[float, str]:
        if variant.has_mp3_sound:
            raise self._unsupported("HLS with MP3 sound")
        for url in filter(None, (master.audio.get(variant.audio_group), variant.url)):
            response = await self.start(Part(url), master_url)
            facts = await self._check_parts(
                await self._playlist(response, master_url), response.url, url == variant.url
            )
        return facts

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

    async def _check_parts(self, playlist: Playlist, url: str, needs_picture: bool = True) -> tuple[float, str]:
        if not playlist.has_ended:
            raise self._unsupported("a live stream")
        if playlist.first_segment is None:
            raise CrawlError(Reason.BAD_MEDIA, f"{url} is a playlist with no segments")
        first = await self.start(playlist.first_segment, url)
        segment, facts = first.body, (playlist.seconds, _fingerprint(first, playlist.seconds))
        if not segment or fileheads.is_markup(segment):
            raise CrawlError(Reason.BAD_MEDIA, f"the first segment of {url} is {fileheads.described(segment)}")
        if playlist.key_url:
            if len((await self.start(Part(playlist.key_url), url)).body) != _KEY_BYTES:
                raise self._unsupported("encrypted with a key that is not served plainly")
            return facts
        if fileheads.has_mp3_sound(segment):
            raise self._unsupported("HLS with MP3 sound")
        if needs_picture:
            if not fileheads.is_segment(segment):
                raise CrawlError(Reason.BAD_MEDIA, f"the first segment of {url} is not video")
            tracks = (await self.start(playlist.initialisation, url)).body if playlist.initialisation else segment
            if flaw := fileheads.flaw_in_video(tracks):
                raise self._unsupported(flaw)
        return facts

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


def _size_of(response: Response) -> int | None:
    if response.status == 206:
        stated = header(response, "Content-Range").rpartition("/")[2]
    else:
        stated = header(response, "Content-Length") if PARTIAL in response.flags else str(len(response.body))
    return int(stated) if re.fullmatch(r"[0-9]{1,18}", stated) else None


def _fingerprint(response: Response, seconds: float = 0) -> str:
    return hashlib.sha256(f"{_size_of(response)} {seconds} ".encode() + response.body).hexdigest()[:32]

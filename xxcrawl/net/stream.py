"""The checks of an HLS stream: whether the host's ffmpeg call gives the whole video with its sound.

From a master, ffmpeg opens every playlist and its first segment. It passes over a playlist that it can't read, and
fails on a first segment that it can't. Then it copies the largest picture and one sound, which must be AAC.
"""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.credentials import without_secrets
from xxcrawl.net.fetcher import checked
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.peek import REFUSALS, Peeker, fingerprint, offset_of, size_of, unsupported
from xxcrawl.parse import aes, fileheads
from xxcrawl.parse.containers import HAS_DRM, NO_PICTURE, Header
from xxcrawl.parse.hls import Choice, Playlist, Segment, flaw_in_playlist, read_playlist
from xxcrawl.urls import is_within, origin, resolved

_SAMPLE_BYTES = 4096
_MOST_CHOICES = 12
_ELSEWHERE = re.compile(r"//|subfile,|[a-z][a-z0-9+.-]{0,30}:", re.IGNORECASE)  # ffmpeg takes "subfile," for a scheme
_BROKEN = (*REFUSALS, Reason.BAD_MEDIA, Reason.UNSUPPORTED)
_SURROUND_SOUNDS = ("ac-3", "ec-3", "dts")


class LeavesTheSite(Exception):
    """ffmpeg sends a stream's headers to every host that the playlist names."""


class BrokenMaster(CrawlError):
    """A master that the host would fail on, with the variants that may work alone, best first."""

    def __init__(self, fault: CrawlError, variants: list[tuple[str, int]]) -> None:
        super().__init__(fault.reason, str(fault))
        self.variants = variants


@dataclass(frozen=True)
class StreamFacts:
    height: int | None
    seconds: float | None
    fingerprint: str


@dataclass
class _Track:
    """A media playlist, as far as it could be opened."""

    choice: Choice
    url: str
    playlist: Playlist | None = None
    header: Header = field(default_factory=Header)
    samples: list[Response] = field(default_factory=list)
    fault: CrawlError | None = None

    @property
    def may_have_picture(self) -> bool:
        return not self.choice.is_sound and self.header.flaw != NO_PICTURE

    @property
    def is_broken(self) -> bool:
        return self.fault is not None and self.fault.reason in _BROKEN


class Stream:
    def __init__(self, peeker: Peeker, guard: AddressGuard | None, url: str) -> None:
        self._peeker = peeker
        self._guard = guard
        self._url = url
        self._keys: dict[str, bytes] = {}

    async def check(self, start: Response, named_by: str) -> StreamFacts:
        top = await self._playlist(start, named_by, is_top=True)
        if not top.choices:
            await self._open(track := _Track(Choice(""), start.url, top))
            return await self._check_tracks([track])
        wanted = sorted(top.choices, key=lambda choice: (not choice.is_default, *_rank(choice)))[:_MOST_CHOICES]
        tracks = [_Track(choice, resolved(start.url, choice.link)) for choice in top.choices if choice in wanted]
        sound_urls = {track.url for track in tracks if track.choice.is_sound}  # some masters list these as variants too
        tracks = [track for track in tracks if track.choice.is_sound or track.url not in sound_urls]
        for outcome in await asyncio.gather(*(self._try(track, start.url) for track in tracks), return_exceptions=True):
            if outcome is not None:
                raise outcome
        try:
            return await self._check_tracks(tracks)
        except CrawlError as fault:
            if fault.reason not in _BROKEN:
                raise
            raise BrokenMaster(fault, list(_variants_with_their_own_sound(tracks))) from None

    async def _try(self, track: _Track, master_url: str) -> None:
        try:
            response = await self._peeker.part(track.url, master_url)
            track.playlist = await self._playlist(response, master_url, is_top=False)
            track.url = response.url
            await self._open(track)
        except CrawlError as fault:
            if fault.reason in (Reason.PRIVATE, Reason.OVER_LIMIT, Reason.PROXY):
                raise
            track.fault = fault

    async def _check_tracks(self, tracks: list[_Track]) -> StreamFacts:
        for track in tracks:
            if track.fault and track.is_broken and track.playlist:
                raise track.fault
        picture = self._best_picture(tracks)
        sound = self._chosen_sound(tracks, picture)
        for track in [picture] if sound in (None, picture) else [picture, sound]:
            assert track is not None
            await self._check_to_the_end(track)
        assert picture.playlist is not None
        height = picture.header.height or picture.choice.height or None
        return StreamFacts(height, picture.playlist.seconds or None, fingerprint(*picture.samples))

    def _best_picture(self, tracks: list[_Track]) -> _Track:
        """A passing fault in the best is raised, so that it never settles for a lesser one."""
        pictures = sorted((track for track in tracks if track.may_have_picture), key=lambda track: _rank(track.choice))
        if not pictures:
            raise unsupported(self._url, NO_PICTURE)
        best = next((track for track in pictures if not track.is_broken), pictures[0])
        if best.fault:
            raise best.fault
        return best

    def _chosen_sound(self, tracks: list[_Track], picture: _Track) -> _Track | None:
        """ffmpeg prefers a default sound, then more channels, then the first."""
        sounds = [(track, codec) for track in tracks for codec in track.header.sounds]
        if not sounds:
            for track in _separate_sounds(tracks, picture):
                if track.fault and track.fault.reason is not Reason.NOT_STORED:
                    raise track.fault
            return None
        track, codec = max(sounds, key=lambda sound: (sound[0].choice.is_default, _channels(*sound)))
        self._require_aac(codec)
        return track

    async def _check_to_the_end(self, track: _Track) -> None:
        assert track.playlist is not None
        if not track.playlist.has_ended:
            raise unsupported(self._url, tr("a live stream, or a playlist without EXT-X-ENDLIST"))
        checked_sections = {None, track.playlist.segments[0].initialisation}
        with _unless_replayed_from_an_older_crawl():
            for segment in track.playlist.later_samples():
                parts = {segment.initialisation, segment} - checked_sections
                checked_sections.add(segment.initialisation)
                for part in sorted(filter(None, parts), key=lambda part: part is segment):
                    header = await self._look_into(track, part, _SAMPLE_BYTES)
                    if header.sounds and "aac" in track.header.sounds and "aac" not in header.sounds:
                        self._require_aac(header.sounds[0])

    def _require_aac(self, codec: str) -> None:
        if codec != "aac":
            raise unsupported(self._url, tr("HLS with {ascii} sound", ascii=ascii(codec.upper())[1:-1]))

    async def _open(self, track: _Track) -> None:
        assert track.playlist is not None
        if track.playlist.has_drm:
            raise unsupported(self._url, HAS_DRM)
        if not track.playlist.segments:
            raise CrawlError(Reason.BAD_MEDIA, tr("{url} is a playlist with no segments", url=track.url))
        first = track.playlist.segments[0]
        track.header = await self._look_into(track, first, opens_stream=not first.initialisation)
        if first.initialisation:
            with _unless_replayed_from_an_older_crawl():
                track.header = await self._look_into(track, first.initialisation, opens_stream=True)
        if track.header.flaw == HAS_DRM:
            raise unsupported(self._url, HAS_DRM)

    async def _look_into(
        self, track: _Track, part: Segment, size: int = limits.PROBE_BYTES, opens_stream: bool = False
    ) -> Header:
        url = resolved(track.url, part.link)
        response = await self._peeker.part(url, track.url, part.offset, size)
        track.samples.append(response)
        if offset_of(response) != part.offset:
            raise unsupported(self._url, tr("a playlist of byte ranges that its server does not give"))
        start = response.body
        if start and part.key and not fileheads.is_markup(start):
            start = aes.decrypted(start, await self._key(resolved(track.url, part.key.link), track.url), part.iv)
        if header := fileheads.segment_header(start, opens_stream):
            return header
        if start is not response.body:
            raise unsupported(self._url, tr("encrypted with a key that is not served plainly"))
        raise CrawlError(
            Reason.BAD_MEDIA,
            tr("the segment {url} is not video but {described}", url=url, described=fileheads.described(start)),
        )

    async def _key(self, url: str, named_by: str) -> bytes:
        """ffmpeg takes the first bytes of whatever comes."""
        if url not in self._keys:
            self._keys[url] = (await self._peeker.part(url, named_by)).body[: aes.BLOCK].ljust(aes.BLOCK, b"\0")
        return self._keys[url]

    async def _playlist(self, response: Response, named_by: str, is_top: bool) -> Playlist:
        if not fileheads.is_playlist(response.body):
            raise CrawlError(Reason.BAD_MEDIA, tr("{url} is not a playlist", url=response.url))
        if len(response.body) >= limits.PROBE_BYTES or len(response.body) < (size_of(response) or 0):
            self._keep_secrets_from(response.url)
            response = await self._peeker.whole(response.url, named_by, limits.PLAYLIST_BYTES)
        text = response.body.decode("utf-8", "surrogateescape")
        playlist = read_playlist(text)
        if not playlist.has_drm:  # its keys have addresses of other kinds
            await self._check_hosts(playlist, response.url)
        if flaw := flaw_in_playlist(text, is_top):
            raise unsupported(response.url, flaw)
        return playlist

    async def _check_hosts(self, playlist: Playlist, url: str) -> None:
        starts = {"/".join(link.split("/", 3)[:3]) for link in playlist.links if _ELSEWHERE.match(link)}
        if len(starts) > limits.PLAYLIST_HOSTS:
            raise CrawlError(
                Reason.OVER_LIMIT,
                tr("{url} names more than {playlist_hosts} hosts", url=url, playlist_hosts=limits.PLAYLIST_HOSTS),
            )
        for site in {url, *map(self._site_of, starts)}:
            self._keep_secrets_from(site)
            if self._guard:
                await self._guard.check(site, url)

    def _site_of(self, link: str) -> str:
        if link.startswith("//"):
            link = f"http:{link}"
        if not link.lower().startswith(("http://", "https://")):
            raise CrawlError(Reason.PRIVATE, tr("{url} names a part that is no web address", url=self._url))
        return origin(checked(link))

    def _keep_secrets_from(self, url: str) -> None:
        if not is_within(url, self._url) and without_secrets(self._peeker.headers) != self._peeker.headers:
            raise LeavesTheSite


def _rank(choice: Choice) -> tuple[int, int]:
    return -choice.height, -choice.bandwidth


def _channels(track: _Track, codec: str) -> int:
    return track.choice.channels or (6 if codec in _SURROUND_SOUNDS else 2)


def _separate_sounds(tracks: list[_Track], variant: _Track) -> list[_Track]:
    return [
        track for track in tracks if track.choice.is_sound and track.choice.sound_group == variant.choice.sound_group
    ]


def _variants_with_their_own_sound(tracks: list[_Track]) -> Iterator[tuple[str, int]]:
    is_mute = not any(track.header.sounds or track.choice.is_sound for track in tracks)
    for track in sorted(tracks, key=lambda track: _rank(track.choice)):
        is_unread = track.fault is not None and not track.choice.sound_group
        if track.may_have_picture and not track.is_broken and ("aac" in track.header.sounds or is_mute or is_unread):
            yield track.url, track.choice.height


@contextlib.contextmanager
def _unless_replayed_from_an_older_crawl() -> Iterator[None]:
    """Earlier releases made fewer probes, and their stores still replay."""
    try:
        yield
    except CrawlError as fault:
        if fault.reason is not Reason.NOT_STORED:
            raise

"""The parts of an HLS playlist that decide whether the host can download it.

The `m3u8` library needs a compiled backport under Python 3.10, so it can't go into the bundle.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from xxcrawl.parse.page import join

_ATTRIBUTE = re.compile(r'(?:^|,) *([A-Z0-9-]{1,40})=(?:"([^"]*)"|([^,]*))')
_MP3_CODEC = re.compile(r"mp4a\.(?:40\.34|69|6b)|mp3", re.IGNORECASE)


@dataclass(frozen=True)
class Variant:
    url: str
    height: int
    bandwidth: int
    audio_group: str
    has_mp3_sound: bool


@dataclass(frozen=True)
class Part:
    url: str
    offset: int = 0


@dataclass
class Playlist:
    variants: list[Variant] = field(default_factory=list)  # best first; only a master has any
    audio: dict[str, str] = field(default_factory=dict)  # the playlist of each group of separate sound
    first_segment: Part | None = None
    initialisation: Part | None = None
    key_url: str = ""  # of the first segment
    has_drm: bool = False
    has_ended: bool = False
    seconds: float = 0
    links: set[str] = field(default_factory=set)  # every address in it, as written


def read_playlist(text: str, url: str) -> Playlist:
    playlist = Playlist()
    stream: dict[str, str] | None = None
    offset = 0
    for line in map(str.strip, text.splitlines()):
        tag, _, value = line.partition(":")
        if tag == "#EXT-X-STREAM-INF":
            stream = _attributes(value)
        elif tag == "#EXTINF":
            playlist.seconds += float(length[0]) if (length := re.match(r"\s*\d{1,9}(\.\d+)?", value)) else 0
        elif tag == "#EXT-X-BYTERANGE":
            offset = _number(value.partition("@")[2])
        elif line.startswith("#EXT-X-"):
            _read_tag(playlist, tag, value, url)
        elif line and not line.startswith("#"):
            playlist.links.add(line)
            if stream is not None:
                playlist.variants.append(_variant(join(url, line), stream))
            elif playlist.first_segment is None:
                playlist.first_segment = Part(join(url, line), offset)
    playlist.variants.sort(key=lambda variant: (-variant.height, -variant.bandwidth))
    return playlist


def _read_tag(playlist: Playlist, tag: str, value: str, url: str) -> None:
    attributes = _attributes(value)
    link = attributes.get("URI", "")
    if link:
        playlist.links.add(link)
    if tag == "#EXT-X-ENDLIST" or (tag, value) == ("#EXT-X-PLAYLIST-TYPE", "VOD"):
        playlist.has_ended = True
    elif tag in ("#EXT-X-KEY", "#EXT-X-SESSION-KEY") and attributes.get("METHOD") != "NONE":
        if (attributes.get("METHOD"), attributes.get("KEYFORMAT", "identity")) != ("AES-128", "identity"):
            playlist.has_drm = True
        elif playlist.first_segment is None:
            playlist.key_url = join(url, link)
    elif tag == "#EXT-X-MAP" and playlist.initialisation is None:
        playlist.initialisation = Part(join(url, link), _number(attributes.get("BYTERANGE", "").partition("@")[2]))
    elif tag == "#EXT-X-MEDIA" and attributes.get("TYPE") == "AUDIO" and link:
        playlist.audio.setdefault(attributes.get("GROUP-ID", ""), join(url, link))


def _variant(url: str, stream: dict[str, str]) -> Variant:
    return Variant(
        url,
        height=_number(stream.get("RESOLUTION", "").partition("x")[2]),
        bandwidth=_number(stream.get("BANDWIDTH", "")),
        audio_group=stream.get("AUDIO", ""),
        has_mp3_sound=bool(_MP3_CODEC.search(stream.get("CODECS", ""))),
    )


def _attributes(text: str) -> dict[str, str]:
    return {name: quoted or bare for name, quoted, bare in _ATTRIBUTE.findall(text)}


def _number(text: str) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else 0

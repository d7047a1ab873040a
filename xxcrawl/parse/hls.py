"""An HLS playlist, read as the host's ffmpeg reads it.

The `m3u8` library needs a compiled backport under Python 3.10, so it can't go into the bundle.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from xxcrawl.language import tr

_ATTRIBUTE = re.compile(r'(?:^|,) *([A-Z0-9-]{1,40})=(?:"([^"]*)"|([^,]*))')
_NUMBER = re.compile(r"\s*([0-9]{1,18}(?:\.[0-9]+)?)")
_IV = re.compile(r"0[xX]([0-9A-Fa-f]{32})")
_TELLING_TAGS = ("#EXT-X-STREAM-INF:", "#EXT-X-TARGETDURATION:", "#EXT-X-MEDIA-SEQUENCE:")
_SHORTEST_SAMPLE_SECONDS = 0.5  # encoders often end on a stub that holds nothing


@dataclass(frozen=True)
class Choice:
    """A variant that a master offers, or a separate sound."""

    link: str
    is_sound: bool = False
    height: int = 0
    bandwidth: int = 0
    sound_group: str = ""
    is_default: bool = False
    channels: int = 0


class Key(NamedTuple):
    link: str
    iv: bytes | None
    is_drm: bool


class Segment(NamedTuple):
    """A media segment, or an initialisation section."""

    link: str
    offset: int = 0
    key: Key | None = None
    number: int = 0
    seconds: float = 0
    initialisation: Segment | None = None

    @property
    def iv(self) -> bytes:
        return (self.key and self.key.iv) or self.number.to_bytes(16, "big")


@dataclass
class Playlist:
    choices: list[Choice] = field(default_factory=list)  # in the order written; only a master has any
    segments: list[Segment] = field(default_factory=list)
    has_ended: bool = False

    @property
    def seconds(self) -> float:
        return sum(segment.seconds for segment in self.segments)

    @property
    def has_drm(self) -> bool:
        return any(segment.key and segment.key.is_drm for segment in self.segments)

    @property
    def links(self) -> set[str]:
        """Every address that ffmpeg may ask for, as written."""
        parts = [*self.segments, *filter(None, {segment.initialisation for segment in self.segments})]
        links = {choice.link for choice in self.choices} | {part.link for part in parts}
        return links | {part.key.link for part in parts if part.key}

    def later_samples(self) -> list[Segment]:
        """A middle segment and the last."""
        later = [segment for segment in self.segments[1:] if segment.seconds >= _SHORTEST_SAMPLE_SECONDS]
        later = later or self.segments[1:-1]
        return list(dict.fromkeys((later[(len(later) - 1) // 2], later[-1]))) if later else []


def flaw_in_playlist(text: str, is_top: bool) -> str:
    """Why ffmpeg would not take `text` for a playlist. It tells the format of only the top one by its tags."""
    if not re.match(r"#EXTM3U[ \t]*(?:[\r\n]|\Z)", text):
        return tr("a playlist whose first line is not #EXTM3U alone")
    if is_top and not any(tag in text for tag in _TELLING_TAGS):
        return tr("a playlist without EXT-X-TARGETDURATION")
    return ""


def read_playlist(text: str) -> Playlist:
    reader = _Reader()
    for line in map(str.rstrip, re.split(r"[\r\n]+", text)):
        if line.startswith("#"):
            reader.read_tag(*line.partition(":")[::2])
        elif line:
            reader.read_link(line)
    return reader.playlist


class _Reader:
    def __init__(self) -> None:
        self.playlist = Playlist()
        self._variant: dict[str, str] | None = None
        self._seconds: float | None = None
        self._key: Key | None = None
        self._initialisation: Segment | None = None
        self._first_number = self._offset = self._range_end = 0

    def read_tag(self, tag: str, value: str) -> None:
        if tag == "#EXTINF":
            self._seconds = _decimal(value)
        elif tag == "#EXT-X-BYTERANGE":
            size, has_offset, offset = value.partition("@")
            self._offset = _whole(offset) if has_offset else self._range_end
            self._range_end = self._offset + _whole(size)
        elif tag == "#EXT-X-MEDIA-SEQUENCE":
            self._first_number = _whole(value)
        elif tag == "#EXT-X-ENDLIST":
            self.playlist.has_ended = True
        elif tag == "#EXT-X-STREAM-INF":
            self._variant = _attributes(value)
        elif tag == "#EXT-X-KEY":
            self._key = _key(_attributes(value))
        elif tag == "#EXT-X-MAP":
            section = _attributes(value)
            offset = section.get("BYTERANGE", "").partition("@")[2]
            self._initialisation = Segment(section.get("URI", ""), _whole(offset), self._key, self._next_number)
        elif tag == "#EXT-X-MEDIA" and (media := _attributes(value)).get("TYPE") == "AUDIO" and media.get("URI"):
            self.playlist.choices.append(_sound(media))

    def read_link(self, link: str) -> None:
        if self._variant is not None:
            self.playlist.choices.append(_variant(link, self._variant))
        elif self._seconds is not None:
            segment = Segment(link, self._offset, self._key, self._next_number, self._seconds, self._initialisation)
            self.playlist.segments.append(segment)
        self._variant, self._seconds, self._offset = None, None, 0

    @property
    def _next_number(self) -> int:
        return self._first_number + len(self.playlist.segments)


def _key(attributes: dict[str, str]) -> Key | None:
    method, iv = attributes.get("METHOD", "NONE"), _IV.fullmatch(attributes.get("IV", ""))
    is_drm = (method, attributes.get("KEYFORMAT", "identity")) != ("AES-128", "identity")
    return None if method == "NONE" else Key(attributes.get("URI", ""), bytes.fromhex(iv[1]) if iv else None, is_drm)


def _variant(link: str, attributes: dict[str, str]) -> Choice:
    return Choice(
        link,
        height=_whole(attributes.get("RESOLUTION", "").partition("x")[2]),
        bandwidth=_whole(attributes.get("BANDWIDTH", "")),
        sound_group=attributes.get("AUDIO", ""),
    )


def _sound(attributes: dict[str, str]) -> Choice:
    return Choice(
        attributes["URI"],
        is_sound=True,
        sound_group=attributes.get("GROUP-ID", ""),
        is_default=attributes.get("DEFAULT") == "YES",
        channels=_whole(attributes.get("CHANNELS", "")),
    )


def _attributes(text: str) -> dict[str, str]:
    return {name: quoted or bare for name, quoted, bare in _ATTRIBUTE.findall(text)}


def _decimal(text: str) -> float:
    return float(number[1]) if (number := _NUMBER.match(text)) else 0


def _whole(text: str) -> int:
    return int(number[1].partition(".")[0]) if (number := _NUMBER.match(text)) else 0

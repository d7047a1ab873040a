"""What a file is, by its first bytes.

Libraries that read magic numbers name the container only; the host also needs a picture in it, and no DRM.
"""

from __future__ import annotations

import contextlib
import re

from xxcrawl.language import tr
from xxcrawl.parse.containers import NO_PICTURE, Header, Pieces, Unread, read_matroska, read_mp4
from xxcrawl.parse.mpegts import PACKET, first_packet, read_transport_stream

_MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_MP4_FRAGMENT_BOXES = (b"styp", b"moof", b"sidx", b"emsg", b"prft")
_STILL_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"mif1")
_SOUND_BRANDS = (b"M4A ", b"M4B ", b"M4P ")
_PICTURE_MARKS = (b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"GIF87a", b"GIF89a")
_BARE_SOUNDS = {"aac": rb"\xff[\xf0\xf1\xf8\xf9]", "mp3": rb"\xff[\xe2-\xff]", "ac-3": rb"\x0b\x77"}
_OTHER_CONTAINERS = (b"\x1aE\xdf\xa3", b"FLV\x01", b"OggS", b"0&\xb2u\x8ef\xcf\x11", b"\0\0\x01\xba", b".RMF")


def is_playlist(start: bytes) -> bool:
    return start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"#EXTM3U")


def is_dash(start: bytes) -> bool:
    return b"<MPD" in start[:1024]


def is_video_file(start: bytes) -> bool:
    """Whether it is a container that can hold video."""
    return _is_mp4(start) or _is_ts(start) or start.startswith(_OTHER_CONTAINERS) or start[8:12] == b"AVI "


def is_media(body: bytes) -> bool:
    return is_playlist(body[:1024]) or is_video_file(body[:1024])


def is_readable_cover(start: bytes) -> bool:
    if start[8:12] == b"WEBP":
        return not (start[12:16] == b"VP8X" and start[20:21] and start[20] & 0x02)  # the flag for animation
    return start.startswith(_PICTURE_MARKS)


def is_markup(start: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|body|script|h1|\?xml)", start[:512], re.I))


def described(start: bytes) -> str:
    if not start:
        return tr("an empty file")
    return tr("a web page") if is_markup(start) else tr("something else")


def read_header(file: Pieces, header: Header) -> None:
    """Fills in `header` from a video file. Raises Unread where it needs another piece."""
    start = file.parts[0]
    if start[8:12] in _SOUND_BRANDS:
        header.flaw = NO_PICTURE
    elif _is_mp4(start):
        read_mp4(file, header)
    elif start.startswith(b"\x1aE\xdf\xa3"):
        read_matroska(file, header)
    elif _is_ts(start):
        read_transport_stream(start, header)
    elif start.startswith(b"OggS"):
        header.flaw = "" if b"\x80theora" in start or b"OVP80" in start else NO_PICTURE
    elif start.startswith(b"FLV\x01\x04"):
        header.flaw = NO_PICTURE


def segment_header(start: bytes, opens_stream: bool) -> Header | None:
    """The tracks that an HLS segment or initialisation section shows, or None if ffmpeg could not read it.

    ffmpeg tells a stream's format by its opening alone, and later skips what stands before a segment's packets.
    """
    header = Header()
    if start.startswith(b"ID3"):
        start = start[10 + sum(byte << 7 * place for place, byte in enumerate(start[9:5:-1])) :]
    is_disguised = opens_stream and start.startswith((*_PICTURE_MARKS, b"BM", b"RIFF"))
    if _is_mp4(start):
        with contextlib.suppress(Unread):
            read_mp4(Pieces({0: start}), header, is_whole_file=False)
    elif _is_ts(start) or (first_packet(start) is not None and not is_disguised and not is_markup(start)):
        read_transport_stream(start, header)
    elif sound := next((name for name, mark in _BARE_SOUNDS.items() if re.match(mark, start)), ""):
        header.flaw, header.sounds = NO_PICTURE, [sound]
    elif opens_stream or start[4:8] not in _MP4_FRAGMENT_BOXES:
        return None
    return header


def _is_mp4(start: bytes) -> bool:
    return start[4:8] in _MP4_FIRST_BOXES and start[0] < 0x09 and start[8:12] not in _STILL_BRANDS


def _is_ts(start: bytes) -> bool:
    return any(start[lead::size][:3] == b"GGG" for lead, size in ((0, PACKET), (4, PACKET + 4))) and (
        b"\0" in start[:PACKET]
    )

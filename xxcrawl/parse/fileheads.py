"""What a file is, by its first bytes.

Libraries that read magic numbers name the container only; the host also needs a picture in it, and no DRM.
"""

from __future__ import annotations

import contextlib
import re

from xxcrawl.parse.containers import NO_PICTURE, Header, Pieces, Unread, read_matroska, read_mp4

_TS_PACKET = 188
_TS_VIDEO = {0x01, 0x02, 0x10, 0x1B, 0x24}
_TS_MP3 = {0x03, 0x04}
_MP4_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_MP4_FRAGMENT_BOXES = (b"styp", b"moof", b"sidx", b"emsg", b"prft")
_STILL_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"mif1")
_SOUND_BRANDS = (b"M4A ", b"M4B ", b"M4P ")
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


def is_segment(start: bytes) -> bool:
    return _is_ts(start) or _is_mp4(start) or start[4:8] in _MP4_FRAGMENT_BOXES


def is_readable_cover(start: bytes) -> bool:
    if start[8:12] == b"WEBP":
        return not (start[12:16] == b"VP8X" and start[20:21] and start[20] & 0x02)  # the flag for animation
    return start.startswith((b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"GIF87a", b"GIF89a"))


def is_markup(start: bytes) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|body|script|h1|\?xml)", start[:512], re.I))


def described(start: bytes) -> str:
    if not start:
        return "an empty file"
    return "a web page" if is_markup(start) else "something else"


def read_header(file: Pieces, header: Header, is_whole_file: bool = True) -> None:
    """Fills in `header` from a video file. Raises Unread where it needs another piece."""
    start = file.parts[0]
    if start[8:12] in _SOUND_BRANDS:
        header.flaw = NO_PICTURE
    elif _is_mp4(start):
        read_mp4(file, header, is_whole_file)
    elif start.startswith(b"\x1aE\xdf\xa3"):
        read_matroska(file, header)
    elif _is_ts(start):
        streams = _ts_stream_types(start)
        header.flaw = NO_PICTURE if streams and not streams & _TS_VIDEO else ""
    elif start.startswith(b"OggS"):
        header.flaw = "" if b"\x80theora" in start or b"OVP80" in start else NO_PICTURE
    elif start.startswith(b"FLV\x01\x04"):
        header.flaw = NO_PICTURE


def flaw_in_video(start: bytes) -> str:
    """Why the host would refuse this container, or "" where its first bytes show no reason."""
    header = Header()
    with contextlib.suppress(Unread):
        read_header(Pieces({0: start}), header)
    return header.flaw


def has_mp3_sound(segment: bytes) -> bool:
    return _is_ts(segment) and bool(_ts_stream_types(segment) & _TS_MP3)


def _is_mp4(start: bytes) -> bool:
    return start[4:8] in _MP4_FIRST_BOXES and start[0] < 0x09 and start[8:12] not in _STILL_BRANDS


def _is_ts(start: bytes) -> bool:
    return any(start[lead::size][:3] == b"GGG" for lead, size in ((0, _TS_PACKET), (4, _TS_PACKET + 4))) and (
        b"\0" in start[:_TS_PACKET]
    )


def _ts_stream_types(data: bytes) -> set[int]:
    """The kinds of stream in the first programme map of an MPEG transport stream."""
    for at in range(0, len(data) - _TS_PACKET + 1, _TS_PACKET):
        packet = data[at : at + _TS_PACKET]
        payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]
        table = payload[1 + payload[0] :] if payload and packet[0] == 0x47 and packet[1] & 0x40 else b""
        if len(table) > 12 and table[0] == 0x02:
            end = min(_length(table, 1) - 1, len(table) - 4)  # a checksum follows the streams
            entry, types = 12 + _length(table, 10), set()
            while entry < end:
                types.add(table[entry])
                entry += 5 + _length(table, entry + 3)
            return types
    return set()


def _length(table: bytes, at: int) -> int:
    return int.from_bytes(table[at : at + 2], "big") & 0x0FFF

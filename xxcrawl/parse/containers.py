"""What the header of an MP4 or a WebM file says of its video, read from a few pieces of the file."""

from __future__ import annotations

import contextlib
import itertools
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from xxcrawl.language import later

CUT_OFF = later("cut off before its end")
NO_PICTURE = later("sound with no picture")
HAS_DRM = later("protected by DRM")

_MOST_CHILDREN = 256
_ENCRYPTED_ENTRIES = (b"encv", b"enca", b"drmi", b"drms")
_ANY_END = 1 << 62

_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_INFO, _TIMESTAMP_SCALE, _DURATION = 0x1549A966, 0x2AD7B1, 0x4489
_TRACKS, _TRACK, _VIDEO, _PIXEL_HEIGHT = 0x1654AE6B, 0xAE, 0xE0, 0xBA
_ENCODINGS, _ENCODING, _ENCRYPTION = 0x6D80, 0x6240, 0x5035


class Unread(Exception):
    """The header goes on in a part of the file that has not been fetched."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


@dataclass
class Pieces:
    """The parts of a file that have been fetched, by their offsets."""

    parts: dict[int, bytes]
    size: int | None = None

    def read(self, offset: int, count: int) -> bytes:
        if self.size is not None:
            count = min(count, self.size - offset)
        for start, part in self.parts.items():
            if start <= offset and offset + count <= start + len(part):
                return part[offset - start : offset - start + max(count, 0)]
        if count <= 0:
            return b""
        raise Unread(offset)

    def number(self, offset: int, count: int) -> int:
        return int.from_bytes(self.read(offset, count), "big")


@dataclass
class Header:
    """It is filled in as it is read, so what came before an unread part is kept."""

    height: int | None = None
    seconds: float | None = None
    flaw: str = ""  # why the host would refuse the file
    sounds: list[str] = field(default_factory=list)  # the codec of each sound track, in an MP4 or a transport stream


@dataclass(frozen=True)
class _Box:
    name: bytes | int
    body: int
    end: int


def read_mp4(file: Pieces, header: Header, is_whole_file: bool = True) -> None:
    """An HLS stream's initialisation section is no whole file: it has tracks and no data."""
    met = set()
    for box in _boxes(file, 0, file.size or _ANY_END):
        if file.size is not None and box.end > file.size:
            header.flaw = CUT_OFF
            return
        met.add(box.name)
        if box.name == b"moov":
            _read_movie(file, box, header)
        elif box.name == b"sidx":
            _read_index(file, box, header)
        if b"moov" in met and (met & {b"mdat", b"moof"} or header.flaw or not is_whole_file):
            return
    if file.size is not None and met & {b"ftyp", b"mdat"} and not {b"moov", b"mdat"} <= met:
        header.flaw = CUT_OFF


def _read_movie(file: Pieces, movie: _Box, header: Header) -> None:
    scale, has_picture = 0, False
    for box in _boxes(file, movie.body, movie.end):
        if box.name == b"mvhd":
            width = 8 if file.number(box.body, 1) else 4
            scale = file.number(box.body + 4 + 2 * width, 4)
            header.seconds = _seconds(file.number(box.body + 8 + 2 * width, width), scale)
        elif box.name == b"trak":
            has_picture |= _read_track(file, box, header)
        elif box.name == b"mvex":  # fragments follow, which the length in mvhd leaves out
            whole = _child(file, box, b"mehd")
            ticks = file.number(whole.body + 4, 8 if file.number(whole.body, 1) else 4) if whole else 0
            header.seconds = _seconds(ticks, scale)
        elif box.name == b"cmov":  # a compressed header, which only a decoder can read
            return
    if not has_picture:
        header.flaw = header.flaw or NO_PICTURE


def _read_track(file: Pieces, track: _Box, header: Header) -> bool:
    """Whether it is a picture."""
    handler = _child(file, track, b"mdia", b"hdlr")
    kind = file.read(handler.body + 8, 4) if handler else b""
    table = _child(file, track, b"mdia", b"minf", b"stbl", b"stsd") if kind in (b"vide", b"soun") else None
    if table and (entry := next(_boxes(file, table.body + 8, table.end), None)):
        if entry.name in _ENCRYPTED_ENTRIES:
            header.flaw = HAS_DRM
        elif kind == b"vide":
            header.height = max(header.height or 0, file.number(entry.body + 26, 2)) or None
        else:
            header.sounds.append(_sound_in(file, entry))
    return kind == b"vide"


def _sound_in(file: Pieces, entry: _Box) -> str:
    """`mp4a` holds MP3 as well as AAC; the decoder's descriptor tells which."""
    assert isinstance(entry.name, bytes)
    if entry.name != b"mp4a":
        return entry.name.decode("latin-1").lower()
    descriptor = file.read(entry.body, min(entry.end - entry.body, 200)).partition(b"esds")[2][5:]
    decoder = descriptor.lstrip(b"\x80")[4:]
    kind = decoder[1:].lstrip(b"\x80")[1:2] if decoder.startswith(b"\x04") else b""
    return "mp3" if kind in (b"\x69", b"\x6b") else "aac"


def _read_index(file: Pieces, index: _Box, header: Header) -> None:
    """The fragments that an index lists must all be in the file."""
    width = 8 if file.number(index.body, 1) else 4
    gap, count_at = file.number(index.body + 12 + width, width), index.body + 14 + 2 * width
    count = min(file.number(count_at, 2), (index.end - count_at - 2) // 12)
    with contextlib.suppress(Unread, struct.error):
        rows = list(struct.iter_unpack(">III", file.read(count_at + 2, 12 * count)))
        end = index.end + gap + sum(size & 0x7FFFFFFF for size, _, _ in rows)
        if file.size is not None and end > file.size:
            header.flaw = CUT_OFF
        elif file.size is not None and end > 0.9 * file.size and header.seconds is None:  # it covers the whole file
            header.seconds = _seconds(sum(ticks for _, ticks, _ in rows), file.number(index.body + 8, 4))


def _seconds(ticks: int, scale: int) -> float | None:
    return ticks / scale if scale and ticks not in (0, 0xFFFFFFFF, (1 << 64) - 1) else None


def _child(file: Pieces, box: _Box, *path: bytes) -> _Box | None:
    found: _Box | None = box
    for name in path:
        found = found and next((child for child in _boxes(file, found.body, found.end) if child.name == name), None)
    return found


def _boxes(file: Pieces, begin: int, end: int) -> Iterator[_Box]:
    for _ in range(_MOST_CHILDREN):
        if begin + 8 > end:
            return
        head = file.read(begin, 8)
        size, body = int.from_bytes(head[:4], "big"), begin + 8
        if size == 1:
            size, body = file.number(body, 8), body + 8
        size = size or end - begin  # 0 is "to the end"
        if size < 8 or len(head) < 8:
            return
        yield _Box(head[4:], body, begin + size)
        begin += size


def read_matroska(file: Pieces, header: Header) -> None:
    segment = next((top for top in _elements(file, 0, file.size or _ANY_END) if top.name == _SEGMENT), None)
    if segment is None:
        return
    if file.size is not None and file.size < segment.end < _ANY_END:
        header.flaw = CUT_OFF
        return
    for part in itertools.takewhile(lambda part: part.name != _CLUSTER, _elements(file, segment.body, segment.end)):
        if part.name == _INFO:
            header.seconds = _matroska_seconds(file, part)
        elif part.name == _TRACKS:
            heights = [_value(file, height) for height in _below(file, part, _TRACK, _VIDEO, _PIXEL_HEIGHT)]
            header.height = max(heights, default=0) or None
            if any(_below(file, part, _TRACK, _ENCODINGS, _ENCODING, _ENCRYPTION)):
                header.flaw = HAS_DRM
            elif not heights:
                header.flaw = NO_PICTURE
            return


def _matroska_seconds(file: Pieces, info: _Box) -> float | None:
    scale = next((_value(file, element) for element in _below(file, info, _TIMESTAMP_SCALE)), 1_000_000)
    for element in _below(file, info, _DURATION):
        raw = file.read(element.body, min(element.end - element.body, 8))
        if len(raw) in (4, 8):
            seconds: float = struct.unpack(">f" if len(raw) == 4 else ">d", raw)[0] * scale / 1e9
            return seconds if 0 < seconds < math.inf else None
    return None


def _value(file: Pieces, element: _Box) -> int:
    return file.number(element.body, min(element.end - element.body, 8))


def _below(file: Pieces, element: _Box, name: int, *path: int) -> Iterator[_Box]:
    for child in _elements(file, element.body, element.end):
        if child.name == name:
            yield from _below(file, child, *path) if path else (child,)


def _elements(file: Pieces, begin: int, end: int) -> Iterator[_Box]:
    """An EBML name or size has as many bytes as its first byte has leading zeros, plus one."""
    for _ in range(_MOST_CHILDREN):
        if begin >= end:
            return
        size_at = begin + 9 - file.number(begin, 1).bit_length()
        width = 9 - file.number(size_at, 1).bit_length()
        if size_at - begin > 4 or width > 8:
            return
        unknown = (1 << 7 * width) - 1
        size, body = file.number(size_at, width) & unknown, size_at + width
        element = _Box(file.number(begin, size_at - begin), body, _ANY_END if size == unknown else body + size)
        yield element
        begin = element.end

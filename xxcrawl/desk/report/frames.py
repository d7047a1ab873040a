"""A frame from a video's file, by ffmpeg.

The crawler fetches the bytes, so the proxy and the address guard hold. ffmpeg only ever reads a local copy of them.
"""

from __future__ import annotations

import asyncio
import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from xxcrawl import limits
from xxcrawl.errors import CrawlError
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.peek import Peeker, offset_of
from xxcrawl.net.probe import Verified
from xxcrawl.parse.aes import BLOCK, decrypted
from xxcrawl.parse.hls import Segment, read_playlist
from xxcrawl.parse.page import join

_START_BYTES = 4 << 20
_INDEX_BYTES = 16 << 20
_SEGMENT_BYTES = 1 << 20
_MOST_BOXES = 20
_SECONDS = 20
# No format that names other files, as a playlist does.
_INPUT = ("-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,mpegts,mpeg,avi,flv,ogg,asf")
# The most telling of the first frames, since the very first is often black.
_OUTPUT = ("-an", "-vf", "scale=480:-2,thumbnail=100", "-frames:v", "1", "-pix_fmt", "yuvj420p", "-f", "mjpeg", "-")

Parts = dict[int, bytes]  # by their offsets in the file


def has_ffmpeg() -> bool:
    return bool(shutil.which("ffmpeg"))


async def frame_of(fetcher: Fetcher, file: Verified, named_by: str) -> bytes:
    """A JPEG, or nothing."""
    peeker = Peeker(fetcher, file.headers)
    with contextlib.suppress(CrawlError, subprocess.TimeoutExpired):
        if has_ffmpeg():
            parts = await (_of_stream if file.is_playlist else _of_file)(peeker, file.url, named_by)
            return await asyncio.to_thread(_decoded, parts)
    return b""


async def _of_file(peeker: Peeker, url: str, named_by: str) -> Parts:
    start = (await peeker.part(url, named_by, 0, _START_BYTES)).body
    if len(start) < _START_BYTES or (offset := _late_index(start)) is None:
        return {0: start}
    index = await peeker.part(url, named_by, offset, _INDEX_BYTES)
    return {0: start, offset: index.body} if offset_of(index) == offset else {0: start}


def _late_index(start: bytes) -> int | None:
    """Where an MP4 goes on after its pictures, if its index does not stand before them."""
    offset = 0
    for _ in range(_MOST_BOXES if start[4:8] == b"ftyp" else 0):
        if start[offset + 4 : offset + 8] == b"moov":
            break
        size = int.from_bytes(start[offset : offset + 4], "big")
        offset += int.from_bytes(start[offset + 8 : offset + 16], "big") if size == 1 else size
        if offset + 16 > len(start):
            return offset if offset < 1 << 40 else None
    return None


async def _of_stream(peeker: Peeker, url: str, named_by: str) -> Parts:
    """A segment from the middle, where no advert or title card stands."""
    for _ in ("master", "variant"):
        reply = await peeker.whole(url, named_by, limits.PLAYLIST_BYTES)
        playlist, named_by = read_playlist(reply.body.decode(errors="replace")), reply.url
        if not (pictures := [choice for choice in playlist.choices if not choice.is_sound]):
            break
        url = join(reply.url, max(pictures, key=lambda choice: (choice.height, choice.bandwidth)).link)

    async def fetched(segment: Segment) -> bytes:
        data = (await peeker.part(join(named_by, segment.link), named_by, segment.offset, _SEGMENT_BYTES)).body
        key = (await peeker.part(join(named_by, segment.key.link), named_by)).body[:BLOCK] if segment.key else b""
        return decrypted(data, key, segment.iv) if len(key) == BLOCK else data

    middle = playlist.segments[len(playlist.segments) // 2 :][:1]
    return {
        0: b"".join([await fetched(part) for segment in middle for part in (segment.initialisation, segment) if part])
    }


def _decoded(parts: Parts) -> bytes:
    with tempfile.TemporaryDirectory(prefix="xxcrawl-frame-") as folder:
        with (path := Path(folder, "video")).open("wb") as file:
            for offset, data in parts.items():
                file.seek(offset)  # leaves a hole, which most file systems don't store
                file.write(data)
        command = ["ffmpeg", "-v", "quiet", *_INPUT, "-i", str(path), *_OUTPUT]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS).stdout

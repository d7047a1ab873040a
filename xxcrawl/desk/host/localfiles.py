"""Videos and covers on the disk, judged as those on the web are."""

from __future__ import annotations

import hashlib
from pathlib import Path

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.parse import fileheads
from xxcrawl.parse.containers import Header, Pieces, Unread


def local_video(path: Path) -> tuple[str, float | None]:
    """Its fingerprint and its length in seconds."""
    file = _opened(path)
    if not fileheads.is_video_file(file.parts[0]):
        raise CrawlError(
            Reason.BAD_MEDIA,
            tr("{name} is not a video but {described}", name=path.name, described=fileheads.described(file.parts[0])),
        )
    while True:
        try:
            fileheads.read_header(file, header := Header())
            break
        except Unread as unread:
            if unread.offset in file.parts:
                break
            file.parts[unread.offset] = _piece(path, unread.offset)[0]
    if header.flaw:
        raise CrawlError(Reason.BAD_MEDIA, tr("{name} is {text}", name=path.name, text=tr(header.flaw)))
    return _fingerprint(file), header.seconds


def local_cover(path: Path) -> str:
    """Its fingerprint."""
    file = _opened(path)
    if not fileheads.is_readable_cover(file.parts[0]):
        raise CrawlError(Reason.BAD_MEDIA, tr("{name} is not a JPEG, PNG, GIF or still WebP picture", name=path.name))
    return _fingerprint(file)


def _opened(path: Path) -> Pieces:
    start, size = _piece(path, 0)
    return Pieces({0: start}, size)


def _piece(path: Path, offset: int) -> tuple[bytes, int]:
    try:
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(limits.PROBE_BYTES), path.stat().st_size
    except OSError as error:
        raise CrawlError(
            Reason.BAD_MEDIA, tr("{name} can't be read: {strerror}", name=path.name, strerror=error.strerror)
        ) from None


def _fingerprint(file: Pieces) -> str:
    return hashlib.sha256(f"{file.size} ".encode() + file.parts[0]).hexdigest()[:32]

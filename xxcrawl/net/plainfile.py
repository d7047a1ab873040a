"""The checks of a file that the host saves with one request."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.handler import ENCODED
from xxcrawl.net.peek import GLANCE_BYTES, REFUSALS, Peeker, offset_of, size_of, unsupported
from xxcrawl.net.refusals import header
from xxcrawl.parse import fileheads
from xxcrawl.parse.containers import Header, Pieces, Unread

_MOST_PIECES = 5
_WHOLE_RANGE = {"Range": "bytes=0-"}


@dataclass(frozen=True)
class PlainFile:
    peeker: Peeker
    url: str
    named_by: str
    start: Response

    async def header(self) -> Header:
        """As much of it as the server lets us read."""
        file = Pieces({0: self.start.body}, size_of(self.start))
        has_ranges = self.start.status == 206 and ENCODED not in self.start.flags
        while True:
            try:
                fileheads.read_header(file, known := Header())
                return known
            except Unread as unread:
                offset = unread.offset
            if not has_ranges or len(file.parts) >= _MOST_PIECES or offset in file.parts:
                return known
            if (piece := await self._piece(offset)) is None:
                return known
            file.parts[offset] = piece

    async def headers_for_all_of_it(self, may_add_range: bool) -> Mapping[str, str]:
        """A probe asks for a range, and the host for none. Some servers answer only the first."""
        plain, faults = self.peeker.headers, []
        for headers in (plain, {**plain, **_WHOLE_RANGE})[: 1 + may_add_range]:
            try:
                if self._is_all(await replace(self.peeker, headers=headers).start_of_whole(self.url, self.named_by)):
                    return headers
            except CrawlError as fault:
                if fault.reason is Reason.NOT_STORED:
                    return plain
                if fault.reason not in (*REFUSALS, Reason.UNAVAILABLE):
                    raise
                faults.append(fault)
        if passing := [fault for fault in faults if fault.reason is Reason.UNAVAILABLE]:
            raise passing[0]
        if await self._piece(0, GLANCE_BYTES) is None:  # the link works once, which says nothing of ranges
            return plain
        raise unsupported(self.url, tr("served only in ranges"))

    def _is_all(self, reply: Response) -> bool:
        shared = min(len(reply.body), len(self.start.body))
        if not shared or reply.body[:shared] != self.start.body[:shared]:
            return False
        span = re.fullmatch(r"bytes ([0-9]{1,18})-([0-9]{1,18})/([0-9]{1,18})", header(reply, "Content-Range"))
        return reply.status != 206 or not span or int(span[2]) + 1 >= int(span[3])

    async def _piece(self, offset: int, size: int = limits.PROBE_BYTES) -> bytes | None:
        """None where it is refused: the first probe may have spent the link."""
        try:
            piece = await self.peeker.part(self.url, self.named_by, offset, size)
        except CrawlError as fault:
            if fault.reason in (*REFUSALS, Reason.NOT_STORED):
                return None
            raise
        return piece.body if offset_of(piece) == offset else None

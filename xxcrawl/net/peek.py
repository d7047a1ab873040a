"""A look at a part of a file, with the headers that the host would send for it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from scrapy.http import Response

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.cookies import StreamCookies
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.net.handler import ENCODED, PARTIAL
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.net.refusals import header, refusal_in

GLANCE_BYTES = 1024
REFUSALS = (Reason.NOT_FOUND, Reason.BLOCKED, Reason.LOGIN)  # what the same request would meet again


@dataclass(frozen=True)
class Peeker:
    fetcher: Fetcher
    headers: Mapping[str, str]
    cookies: StreamCookies | None = None

    async def part(self, url: str, named_by: str, offset: int = 0, size: int = limits.PROBE_BYTES) -> Response:
        """A server may send another part than the one asked for; `offset_of` tells which."""
        response = await self._reply(url, named_by, size, {"Range": f"bytes={offset}-{offset + size - 1}"})
        if response.status in (400, 406, 416):  # the host asks for no range, so it may fare better
            response = await self._reply(url, named_by, size, {})
        return _accepted(response)

    async def start_of_whole(self, url: str, named_by: str) -> Response:
        """Asks as the host does, and hangs up after a glance."""
        return _accepted(await self._reply(url, named_by, GLANCE_BYTES, {}))

    async def whole(self, url: str, named_by: str, most_bytes: int) -> Response:
        return _accepted(await self._reply(url, named_by, most_bytes, {}, is_partial=False))

    async def _reply(
        self, url: str, named_by: str, size: int, span: Mapping[str, str], is_partial: bool = True
    ) -> Response:
        intent = Intent(Purpose.PROBE, named_by, size, is_partial, self.cookies)
        return await self.fetcher.response(url, intent, {**self.headers, **span})


def offset_of(response: Response) -> int:
    first = re.match(r"bytes ([0-9]{1,18})-", header(response, "Content-Range"))
    return int(first[1]) if first and response.status == 206 else 0


def size_of(response: Response) -> int | None:
    """Of the whole file, where the reply tells it."""
    if ENCODED in response.flags:
        return None
    if response.status == 206:
        stated = header(response, "Content-Range").rpartition("/")[2]
    else:
        stated = header(response, "Content-Length") if PARTIAL in response.flags else str(len(response.body))
    return int(stated) if re.fullmatch(r"[0-9]{1,18}", stated) else None


def fingerprint(*responses: Response) -> str:
    digest = hashlib.sha256()
    for response in responses:
        digest.update(f"{size_of(response)} ".encode() + response.body)
    return digest.hexdigest()[:32]


def unsupported(url: str, what: str) -> CrawlError:
    return CrawlError(Reason.UNSUPPORTED, tr("{url} is {text}, which the host can't import", url=url, text=tr(what)))


def _accepted(response: Response) -> Response:
    if refusal := refusal_in(response):
        raise refusal
    return response

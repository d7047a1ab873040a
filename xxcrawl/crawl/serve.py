"""The loop of crawler.v3: the host drives `discover` and `resolve`, and does the retrying."""

from __future__ import annotations

import asyncio
import os
import re
import threading
from dataclasses import replace
from typing import Any

from xxcrawl.crawl.locator import fits, lead_in, locator_of
from xxcrawl.crawl.session import Session
from xxcrawl.crawl.tally import nothing_listed
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.leads import Lead
from xxcrawl.protocol.channel import Channel
from xxcrawl.protocol.dialogue import Command
from xxcrawl.tasks import detached, first_of

_CURSOR = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")  # a listing page's number, and a position in it
_TRIED_FOR_THE_TEST_BUTTON = 8
_PATIENCE_SECONDS = 20
_PAGES_IN_ONE_ANSWER = 10  # of those that hold no candidate


class Server:
    """A cursor is a position in the listing, so it is short, can be asked twice, and means the same in a new task."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self._walk = session.walk()
        self._pages: list[list[Lead]] = []

    async def run(self) -> None:
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        hung_up = _read_stdin_into(lines)
        while line := await lines.get():
            command = Command.parse(line)
            if command.type == "stop":
                self._channel.send(command.stopped())
                break
            answer = detached(self._answer(command))
            deadline = detached(asyncio.sleep(command.seconds))
            await first_of(answer, deadline, hung_up)
            if lines.qsize() > 1:  # stdin has closed behind further commands, so this is no abort
                await first_of(answer, deadline)
            is_late = deadline.done()
            deadline.cancel()
            if answer.done():
                self._channel.send(answer.result())
                continue
            answer.cancel()
            if not is_late:
                break
            message = tr(
                "the site did not answer within the {type} command's {seconds:.0f} s",
                type=command.type,
                seconds=command.seconds,
            )
            self._channel.send(command.error(CrawlError(Reason.TIMEOUT, message)))
        await self._channel.written()

    async def _answer(self, command: Command) -> dict[str, Any]:
        try:
            if command.type == "discover":
                return await self._discover(command)
            if command.type == "resolve":
                return await self._resolve(command)
            raise CrawlError(Reason.INVALID, tr("unknown command {type!r:.40}", type=command.type))
        except CrawlError as error:
            wall = self._session.tally.wall if command.type == "resolve" else None
            return command.error(wall or error, ends_the_run=wall is not None)

    async def _discover(self, command: Command) -> dict[str, Any]:
        cursor, limit = command.fields.get("cursor") or "0.0", command.fields.get("limit")
        if not (position := _CURSOR.fullmatch(str(cursor))) or not isinstance(limit, int) or limit < 1:
            raise CrawlError(
                Reason.INVALID, tr("the cursor is not one that this script gave, or the limit is no number")
            )
        number, start = map(int, position.groups())
        leads = await self._page(number)
        for _ in range(_PAGES_IN_ONE_ANSWER):
            if leads or not self._has_page(number + 1):
                break
            number += 1
            leads = await self._page(number)
        if limit == 1 and start == 0 and not any(self._pages[:number]):
            await self._put_a_live_one_first(leads)
        next_page = f"{number + 1}.0" if self._has_page(number + 1) else None
        next_cursor = f"{number}.{start + limit}" if start + limit < len(leads) else next_page
        if next_cursor is None and not any(self._pages) and not self._session.tally.filtered:
            raise nothing_listed(self._session.profile.url)
        locators = [(lead.candidate.source_id, locator_of(lead)) for lead in leads[start : start + limit]]
        return command.page([(key, locator) for key, locator in locators if fits(locator)], next_cursor)

    async def _put_a_live_one_first(self, leads: list[Lead]) -> None:
        """The host's test button asks for one candidate, and any error fails it."""
        for position, lead in enumerate(leads[:_TRIED_FOR_THE_TEST_BUTTON]):
            await asyncio.wait([task := self._session.resolver.rehearse(lead).task], timeout=_PATIENCE_SECONDS)
            if not task.done() or not task.exception():
                leads.insert(0, leads.pop(position))
                return

    def _has_page(self, number: int) -> bool:
        return number < len(self._pages) or self._walk.has_more

    async def _page(self, number: int) -> list[Lead]:
        while number >= len(self._pages) and self._walk.has_more:
            leads = await self._walk.next_page()
            self._pages.append([lead for lead in leads if not self._session.discoverer.is_filtered(lead)])
            self._session.tally.filtered += len(leads) - len(self._pages[-1])
        return self._pages[number] if number < len(self._pages) else []

    async def _resolve(self, command: Command) -> dict[str, Any]:
        session, candidate = self._session, command.fields.get("candidate")
        lead, is_bare = lead_in(candidate.get("locator") if isinstance(candidate, dict) else None)
        source_id = lead.candidate.source_id
        try:
            if is_bare:
                if not (listed := await session.listings.afresh(lead.place, source_id)):
                    raise CrawlError(Reason.NOT_FOUND, tr("it is no longer listed on {url}", url=lead.place.url))
                lead = replace(lead, candidate=listed)
            item = await session.deliver(await session.resolver.resolve(lead))
        except CrawlError as error:
            self._walk.adopt(lead, error)
            session.tally.failed(source_id, error)
            raise
        session.tally.resolved()
        return command.item(item)


def _read_stdin_into(lines: asyncio.Queue[bytes]) -> asyncio.Future[None]:
    """The future is done once stdin closes; an empty line then stands last in the queue."""
    loop = asyncio.get_running_loop()
    hung_up: asyncio.Future[None] = loop.create_future()

    def read() -> None:
        with os.fdopen(0, "rb", closefd=False) as stdin:
            for line in filter(bytes.strip, stdin):
                loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, b"")
        loop.call_soon_threadsafe(hung_up.set_result, None)

    threading.Thread(target=read, daemon=True).start()
    return hung_up

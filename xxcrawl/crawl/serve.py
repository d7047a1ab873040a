"""The loop of crawler.v3: the host drives `discover` and `resolve`, and does the retrying."""

from __future__ import annotations

import asyncio
import logging
import os
import re
import threading
import time
from dataclasses import replace
from typing import Any

from xxcrawl.crawl.locator import fits, lead_in, locator_of
from xxcrawl.crawl.rejects import Rejects
from xxcrawl.crawl.session import Session
from xxcrawl.crawl.tally import nothing_listed
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.leads import Lead
from xxcrawl.protocol.channel import Channel
from xxcrawl.protocol.dialogue import Command
from xxcrawl.read.video import Candidate
from xxcrawl.tasks import detached, first_of

logger = logging.getLogger(__name__)

_CURSOR = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")  # a listing page's number, and a position in it
_TRIED_FOR_THE_TEST_BUTTON = 8
_PATIENCE_SECONDS = 20
_PAGES_IN_ONE_ANSWER = 10  # of those that hold no candidate


class Server:
    """A cursor is a position in the listing, so it is short, can be asked twice, and means the same in a new task."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self._rejects = Rejects(session.profile)
        session.resolver.days.update(self._rejects.days)
        self._offered: set[str] = set()
        self._asked_for: set[str] = set()
        self._walk = session.walk(self._is_seen)
        self._pages: list[list[Lead]] = []

    async def run(self) -> None:
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        hung_up = _read_stdin_into(lines)
        while line := await lines.get():
            command = Command.parse(line)
            if command.type == "stop":
                self._tell_what_slowed_it(command)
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
            self._channel.send(command.error(self._out_of_time(command)))
        await self._channel.written()

    def _out_of_time(self, command: Command) -> CrawlError:
        causes = "; ".join(self._session.fetcher.hindrances()) or tr("the site did not answer")
        message = tr(
            "stopped by the time limit of the {command} command, {seconds:.0f} s: {causes}",
            command=command.type,
            seconds=command.seconds,
            causes=causes,
        )
        return CrawlError(Reason.TIMEOUT, message)

    def _tell_what_slowed_it(self, stop: Command) -> None:
        """The host keeps the time of a task, and knows nothing of the site's terms."""
        is_cut_short = self._walk.has_more and len(self._offered) > 1 and stop.fields.get("reason") != "target_reached"
        if is_cut_short and (causes := self._session.fetcher.hindrances()):
            logger.warning(tr("stopped early by the host; %s"), "; ".join(causes))

    def _is_seen(self, candidate: Candidate) -> bool:
        """The host shows what it has by not asking for it."""
        return candidate.source_id in self._offered and candidate.source_id not in self._asked_for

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
        due = time.monotonic() + command.seconds / 2
        for pages_left in reversed(range(_PAGES_IN_ONE_ANSWER + 1)):
            if limit == 1 and start == 0 and not any(self._pages[:number]):
                await self._put_a_live_one_first(leads, due)
            if leads or not pages_left or not self._has_page(number + 1):
                break
            number += 1
            leads = await self._page(number)
        next_page = f"{number + 1}.0" if self._has_page(number + 1) else None
        next_cursor = f"{number}.{start + limit}" if start + limit < len(leads) else next_page
        if next_cursor is None and not any(self._pages) and not self._session.tally.filtered:
            raise nothing_listed(self._session.profile.url)
        self._offered.update(lead.candidate.source_id for lead in leads[start : start + limit])
        locators = [(lead.candidate.source_id, locator_of(lead)) for lead in leads[start : start + limit]]
        return command.page([(key, locator) for key, locator in locators if fits(locator)], next_cursor)

    async def _put_a_live_one_first(self, leads: list[Lead], due: float) -> None:
        """The host's test button asks for one candidate, and any error fails it."""
        dead = 0
        while dead < min(len(leads), _TRIED_FOR_THE_TEST_BUTTON) and time.monotonic() < due:
            await asyncio.wait([task := self._session.resolver.rehearse(leads[dead]).task], timeout=_PATIENCE_SECONDS)
            if not task.done() or not task.exception():
                leads.insert(0, leads.pop(dead))
                return
            if self._is_filtered(leads[dead]):
                del leads[dead]
                self._session.tally.filtered += 1
            else:
                dead += 1

    def _has_page(self, number: int) -> bool:
        return number < len(self._pages) or self._walk.has_more

    async def _page(self, number: int) -> list[Lead]:
        while number >= len(self._pages) and self._walk.has_more:
            leads = await self._walk.next_page()
            self._pages.append([lead for lead in leads if not self._is_filtered(lead)])
            self._session.tally.filtered += len(leads) - len(self._pages[-1])
        return self._pages[number] if number < len(self._pages) else []

    def _is_filtered(self, lead: Lead) -> bool:
        """Once it is offered, only an error can leave it out, and that counts against the task."""
        if lead.candidate.source_id in self._rejects or self._session.resolver.has_filtered(lead):
            self._reject(lead.candidate.source_id)
            return True
        return self._session.discoverer.is_filtered(lead)

    def _reject(self, source_id: str) -> None:
        self._session.tally.left_out.add(source_id)
        self._rejects.add(source_id, self._session.resolver.days.get(source_id, ""))

    async def _resolve(self, command: Command) -> dict[str, Any]:
        session, candidate = self._session, command.fields.get("candidate")
        lead, is_bare = lead_in(candidate.get("locator") if isinstance(candidate, dict) else None)
        self._asked_for.add(source_id := lead.candidate.source_id)
        try:
            if is_bare:
                if not (listed := await session.listings.afresh(lead.place, source_id)):
                    raise CrawlError(Reason.NOT_FOUND, tr("it is no longer listed on {url}", url=lead.place.url))
                lead = replace(lead, candidate=listed)
            item = await session.deliver(await session.resolver.resolve(lead))
        except CrawlError as error:
            self._walk.adopt(lead, error)
            session.tally.failed(source_id, error)
            if error.reason is Reason.FILTERED:
                self._reject(source_id)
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

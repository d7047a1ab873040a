"""Visits a site in Chromium as a person would: scrolls, turns two pages, opens three videos and presses play."""

from __future__ import annotations

import asyncio
import contextlib
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from xxcrawl import engine
from xxcrawl.desk.learn.attempts import NothingMore
from xxcrawl.desk.learn.survey import Progress
from xxcrawl.desk.tracing.controls import (
    CardGroup,
    ShownElement,
    are_cards,
    is_age_check,
    is_forbidden,
    pagers_among,
    play_buttons_among,
)
from xxcrawl.desk.tracing.recording import Opening, Recording, Use
from xxcrawl.desk.tracing.relay import Relay
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.net.refusals import wall_in
from xxcrawl.plan.profile import Profile
from xxcrawl.store.browser import BrowserFault, chromium
from xxcrawl.text import one_line

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Frame, Page

SECONDS = 90  # for the whole visit
_TURNS, _VIDEOS, _MOST_OPENED, _MOST_PRESSES = 2, 3, 7, 3
_POLL_SECONDS, _QUIET_SECONDS, _MOST_SETTLING_SECONDS, _SLOW_START_SECONDS = 0.05, 0.3, 8, 3
_BUBBLING = "{bubbles: true, cancelable: true, composed: true}"


async def record(
    profile: Profile, url: str, proxy: str, progress: Progress, is_shown: bool = False, known: int = 0
) -> Recording:
    """With `is_shown`, the user does the clicking, and may sign in. `known` videos need no browser."""
    recording = Recording(url, is_users=is_shown)
    async with engine.session(profile, proxy) as session:  # its cookies are not to be the browser's
        if wall := wall_in(await session.fetcher.page(profile.url)):  # a browser is never set on a wall
            raise wall
    async with engine.session(profile, proxy) as session:
        relay = Relay(session.fetcher, recording, is_shown)
        try:
            async with chromium(is_shown=is_shown) as browser:
                context = await browser.new_context(
                    user_agent=profile.user_agent, service_workers="block", accept_downloads=False, no_viewport=is_shown
                )
                await context.route("**/*", relay.answer)
                await context.add_init_script(files(__package__).joinpath("elements.js").read_text("utf-8"))
                context.on("page", lambda tab: tab.on("websocket", lambda _: relay.note_live_connection()))
                visitor = _Visitor(context, relay, recording, progress)
                if is_shown:
                    await visitor.watch()
                else:
                    with contextlib.suppress(asyncio.TimeoutError):  # what it has recorded may be enough
                        await asyncio.wait_for(visitor.visit(known), SECONDS)
        except BrowserFault as fault:
            advice = tr("Or save a HAR in your own browser, and give it with --har")
            raise CrawlError(
                Reason.NO_VIDEO,
                tr("the pages of {url} are not enough, and {fault}. {advice}", url=url, fault=fault, advice=advice),
            ) from None
    return recording


class _Visitor:
    def __init__(self, context: BrowserContext, relay: Relay, recording: Recording, progress: Progress) -> None:
        self._context = context
        self._relay = relay
        self._recording = recording
        self._progress = progress

    @property
    def _tab(self) -> Page:
        """A card may open a new one."""
        return self._context.pages[-1]

    async def watch(self) -> None:
        """The user does the clicking."""
        self._progress(tr("In the window, turn two pages, open three videos and press play on each. Then close it."))
        self._progress(tr("The videos will not play there: only their addresses are noted."))
        await (await self._context.new_page()).goto(self._recording.url, wait_until="commit")
        while self._context.pages:
            await asyncio.sleep(_QUIET_SECONDS)

    async def visit(self, known: int) -> None:
        self._progress(tr("Opening the site in Chromium."))
        await self._context.new_page()
        groups = await self._load()
        listing = await self._turn_pages(groups) if groups else ""
        if known and not self._recording.turns and len(self._recording.cards) <= known:
            raise NothingMore(Reason.NO_VIDEO, tr("the browser found no further page"))
        await self._open_videos(listing)

    async def _open_videos(self, listing: str) -> None:
        """`listing` is the kind of the group to try first."""
        played, rank, misses = 0, 0, 0
        for attempt in range(_MOST_OPENED):
            # The first card is opened from a later page, whose rows may have come another way than the first page's.
            groups = await (self._load() if attempt else self._card_groups())
            groups.sort(key=lambda group: group.kind != listing)
            if rank >= len(groups):
                if attempt:
                    break
                continue
            self._note_texts(groups[rank].texts.values())
            cards = [card for card in groups[rank].cards if not is_forbidden(card, self._recording.url, is_card=True)]
            position = (attempt * 2 if len(cards) > 4 else attempt) - 1  # rows 1 and 2 have ids that much else has
            self._progress(tr("Opening video {played}.", played=played + 1))
            if cards and await self._open(cards[position % len(cards)]):
                played += 1
                if played >= min(_VIDEOS, len(cards)):
                    break
            elif not played and (misses := misses + 1) % 3 == 0:
                rank += 1
        if rank:  # those cards were no videos
            self._recording.cards.clear()

    def _note_texts(self, texts: Iterable[str]) -> None:
        self._recording.card_texts.update(one_line(line) for text in texts for line in re.split(r"[\n\t]", text))

    async def _ask(self, question: str, frame: Frame | None = None) -> Any:
        """None while the page is between two addresses."""
        from playwright.async_api import Error

        try:
            return await (frame or self._tab).evaluate(f"__xxcrawl.{question}")
        except Error:
            return None

    async def _elements(self, question: str, frame: Frame | None = None) -> list[ShownElement]:
        return [ShownElement(**described) for described in await self._ask(question, frame) or ()]

    async def _settle(self) -> None:
        """Until no request is out and the page stands still. One that never does is taken as it is."""
        start = still_since = time.monotonic()
        state = None
        while time.monotonic() - start < _MOST_SETTLING_SECONDS * (1 + 2 * bool(self._relay.loading)):
            await asyncio.sleep(_POLL_SECONDS)
            before, state = state, await self._ask("state()")
            if self._relay.loading or state != before or state is None:
                still_since = time.monotonic()
            if time.monotonic() - max(still_since, self._relay.last_active) > _QUIET_SECONDS:
                return

    async def _load(self) -> list[CardGroup]:
        from playwright.async_api import Error

        for tab in self._context.pages[1:]:
            await tab.close()
        with contextlib.suppress(Error):  # the recording shows what failed
            await self._tab.goto("about:blank")  # or an app would see only a change of its fragment
            await self._tab.goto(self._recording.url, wait_until="commit")
        deadline = time.monotonic() + _SLOW_START_SECONDS
        while True:
            await self._settle()
            await self._stop_at_a_wall()
            groups = await self._card_groups()
            if (groups and not groups[0].cards[0].is_aside) or time.monotonic() > deadline:
                return groups

    async def _stop_at_a_wall(self) -> None:
        if veil := await self._ask("veil()"):
            is_dialog = len(veil["text"]) < 600  # an app's whole frame may be fixed too
            if veil["asks_password"] or (is_dialog and is_age_check(veil["text"])):
                wall = tr("a login wall") if veil["asks_password"] else tr("an age check")
                raise CrawlError(
                    Reason.LOGIN, tr("{url} shows {wall}, which xxcrawl does not pass", url=self._tab.url, wall=wall)
                )

    async def _card_groups(self) -> list[CardGroup]:
        described, loops = await self._ask("cardGroups()") or (), await self._ask("loops()") or ()
        self._recording.loops.update(loops if len(loops) > 1 else ())  # one alone may be a feed's video
        groups = (CardGroup(kind, [ShownElement(**card) for card in cards]) for kind, cards in described)
        return [group for group in groups if are_cards(group.cards)]

    async def _turn_pages(self, groups: list[CardGroup]) -> str:
        """Gives the kind of the listing's cards: the group that gains new ones, as a banner or a chart does not."""
        known = {group.kind: group.texts for group in groups}
        listing, turns = groups[0], self._recording.turns

        def may_be_listing(group: CardGroup) -> bool:
            card = group.cards[0]
            is_rival = group.kind in known and not card.is_aside and card.has_picture >= listing.cards[0].has_picture
            return group.kind == listing.kind or (is_rival and not turns and self._replies() > asked)

        async def has_new_cards() -> bool:
            nonlocal listing
            await self._settle()
            shown = await self._card_groups()
            for group in list(filter(may_be_listing, shown)) or shown[:1]:
                before = known.setdefault(group.kind, dict(known[listing.kind]))
                if group.texts.keys() - before.keys():
                    before.update(group.texts)
                    listing = group
                    return True
            return False

        for _ in range(3 * _TURNS):  # an app may show rows that it already has
            asked, start = self._replies(), len(self._recording.exchanges)
            await self._ask("scroll()")
            if not await has_new_cards():
                controls = await self._elements("controls()")
                for pager in self._harmless(pagers_among(controls, listing.cards, len(turns) + 1))[:_MOST_PRESSES]:
                    if await self._press(pager) and await has_new_cards():
                        break
                else:
                    break
            turns += [range(start, len(self._recording.exchanges))] * (self._replies() > asked)
            if len(turns) >= _TURNS:
                break
        self._recording.cards = list(known[listing.kind].values())
        self._note_texts(self._recording.cards)
        return listing.kind

    def _replies(self) -> int:
        return sum(one.reply is not None and one.use is not Use.OTHER for one in self._recording.exchanges)

    def _harmless(self, elements: list[ShownElement]) -> list[ShownElement]:
        return [element for element in elements if not is_forbidden(element, self._recording.url)]

    async def _press(self, element: ShownElement, frame: Frame | None = None, is_card: bool = False) -> bool:
        """With the mouse, unless that would hit another control, such as a button on a card or a banner over it."""
        await self._stop_at_a_wall()
        aim = await self._ask(f"aim({element.number})", frame)
        hit = ShownElement(**aim) if aim and frame in (None, self._tab.main_frame) else None
        is_own = hit is not None and is_card and (hit.names, hit.href) == (element.names, element.href)
        if hit and not is_forbidden(hit, self._recording.url, is_own):
            await self._tab.mouse.click(hit.x, hit.y)
            return True
        click = f"dispatchEvent(new MouseEvent('click', {_BUBBLING}))"
        return await self._ask(f"element({element.number}).{click}", frame) is not None

    async def _open(self, card: ShownElement) -> bool:
        start, state = len(self._recording.exchanges), await self._ask("state()")
        await self._press(card, is_card=True)
        await self._settle()

        async def is_unmoved() -> bool:
            return await self._ask("state()") == state and not self._has_played(start)

        is_player = await is_unmoved() and await self._ask(f"isPlayer({card.number})")  # its file came with the page
        if card.heading >= 0 and not is_player and await is_unmoved():
            for heading in self._harmless(await self._elements(f"described({card.heading})")):
                await self._press(heading)
            await self._settle()
        if not self._has_played(start) and await self._ask(f"takesDoubleClick({card.number})"):  # one only selects
            await self._ask(f"element({card.number}).dispatchEvent(new MouseEvent('dblclick', {_BUBBLING}))")
            await self._settle()
        address = self._tab.url
        has_played = bool(is_player) or await self._play(start)
        openings = self._recording.openings
        openings.append(Opening(range(start, sys.maxsize), address, card.text + card.picture))
        await self._end_adverts(start)
        openings[-1] = replace(openings[-1], exchanges=range(start, len(self._recording.exchanges)))
        return has_played

    async def _end_adverts(self, start: int) -> None:
        """No file loads here, so none comes to its end, and a player may ask for the video only then."""
        recording, ended = self._recording, set[str]()
        for _ in range(_MOST_PRESSES):
            last = next((one for one in reversed(recording.exchanges[start:]) if one.is_media), None)
            if not last or last.url in ended:
                return
            if not (recording.played_for_several(last) or recording.is_sold_as_advert(last)):
                return
            ended.add(last.url)
            for frame in self._tab.frames:
                await self._ask("endVideos()", frame)
            await self._settle()
            await self._play(start)

    def _has_played(self, start: int) -> bool:
        asked = self._recording.exchanges[start:]
        return any(one.is_media and one.url not in self._recording.loops for one in asked)

    async def _play(self, start: int) -> bool:
        pressed: set[tuple[str, str, str]] = set()
        for presses in range(_MOST_PRESSES + 1):
            await self._stop_at_a_wall()
            for frame in self._tab.frames:
                self._recording.loops.update(await self._ask("loops()", frame) or ())
                for url in await self._ask("players()", frame) or ():
                    self._relay.note_file(url)
            if self._has_played(start) or presses == _MOST_PRESSES:
                break
            for frame in reversed(self._tab.frames):
                buttons = play_buttons_among(await self._elements("controls()", frame))
                elements = self._harmless([*buttons, *await self._elements("posters()", frame)])
                if element := next((one for one in elements if (one.text, one.names, one.href) not in pressed), None):
                    pressed.add((element.text, element.names, element.href))
                    await self._press(element, frame)
                    break
            else:
                await asyncio.sleep(_QUIET_SECONDS)  # a player may start on a timer
            await self._settle()
        return self._has_played(start)

"""The way through a listing: its pages in order, its albums in turn, and an end in every case."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from xxcrawl import limits
from xxcrawl.crawl.discover import Discoverer
from xxcrawl.crawl.endings import Endings, Progress
from xxcrawl.crawl.sharedpager import turns_by_script
from xxcrawl.crawl.tally import Tally
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.containment import contained
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.leads import Lead, NoVideo, Place
from xxcrawl.learn.roles import is_beneath, lists_what_is_beneath
from xxcrawl.learn.turns import Turn, Turns, is_same_listing
from xxcrawl.parse.address import Address, address_of
from xxcrawl.plan.paging import Paging, Position
from xxcrawl.propose.datahops import shared_scripts
from xxcrawl.propose.kinds import OWN_PAGE
from xxcrawl.propose.pagers import PagerProposal, Sureness
from xxcrawl.read.pagelinks import is_safe_turn

logger = logging.getLogger(__name__)

_ENDS_THE_RUN = (Reason.PROXY, Reason.CHALLENGE, Reason.RATE_LIMITED)
_HOST_RETRIES = (Reason.RATE_LIMITED, Reason.UNAVAILABLE, Reason.TIMEOUT)
# Pages in a row that bring nothing new. New uploads push old videos onto the next page, and a page's may all be hidden.
_MOST_REPEATED, _MOST_EMPTY = 3, 10
_NEAR_ENOUGH = 0.98  # of a stated total


@dataclass
class _Reel:
    """One listing that is being read."""

    first_url: str
    last: Discovery  # the last page that had rows
    progress: Progress
    position: Position = field(default_factory=Position)
    turns: Iterator[Turn] = field(default_factory=lambda: iter(()))
    series: list[Turn] = field(default_factory=list)  # letters or months that are still to come
    pagers: list[PagerProposal] = field(default_factory=list)  # that have served it
    members: set[str] = field(default_factory=set)
    total: int | None = None
    repeated: int = 0
    empty: int = 0
    has_read_scripts: bool = False


@dataclass(frozen=True)
class _Step:
    place: Place
    reel: _Reel | None = None
    turn: Turn | None = None  # a reel's step without one looks for a pager in the site's scripts
    listed_in: Progress | None = None  # for the page of a series


class Walk:
    def __init__(self, discoverer: Discoverer, url: str, tally: Tally, endings: Endings, host_retries: bool) -> None:
        self.url = url
        self._endings = endings
        self._discoverer = discoverer
        self._tally = tally
        self._host_retries = host_retries
        self._turns = Turns(discoverer.notebook)
        self._ahead = deque([_Step(Place(url))])
        self._visited: set[tuple[Address, bool]] = {(address_of(url), False)}
        self._strays: set[Address] = set()  # the pages to which a guess led, and which seemed to be another listing's
        self._ids: set[str] = set()
        self.first: Discovery | None = None
        self.latest: Discovery | None = None
        self.second_url = ""  # of the first listing, once it has proved to be one of its pages

    @property
    def has_more(self) -> bool:
        return bool(self._ahead)

    @property
    def has_listed(self) -> bool:
        return bool(self._ids)

    def end(self) -> None:
        self._ahead.clear()

    async def next_page(self) -> list[Lead]:
        """The new candidates of one more page. After a fault that is raised, that page is still the next."""
        step = self._ahead[0]
        if step.reel and self._has_enough(step.reel):
            self._ahead.popleft()
            return []
        if step.reel and not step.turn:
            plan = self._discoverer.profile.plan
            step.reel.turns = iter(await turns_by_script(self._discoverer.listings, step.reel.last, plan))
            self._ahead.popleft()
            self._ahead.extendleft(self._following(step.reel))
            return []
        try:
            if step.reel:
                found = await self._discoverer.later_page(step.place, step.reel.last, step.reel.first_url)
            else:
                found = await self._discoverer.first_page(step.place)
        except CrawlError as error:
            self._pass_over(step, error)
            return []
        self._ahead.popleft()
        self.first, self.latest = self.first or found, found
        self._tally.listing_pages += 1
        self._visited.add((address_of(found.place.url), bool(step.place.series)))
        with contained(found.place.url):
            if step.turn and not is_same_listing(step.turn, found.listing.page, [it.title for it in found.leads]):
                found.leads, found.inner = [], []
                self._strays.add(address_of(step.turn.url))
            reel = step.reel or _Reel(found.place.url, found, Progress(self._endings))
            before = reel.last
            self._plan(step, reel, found)
            if not step.reel and found.listing.page.is_large:
                reel.turns = iter(list(reel.turns))  # all will be asked for, and its tree is about to go
            before.let_go()
            found.let_go()
        leads = [lead for lead in found.leads if self._is_new(lead.candidate.source_id)]
        self._tally.left_out.update(lead.candidate.source_id for lead in leads if self._discoverer.is_filtered(lead))
        if step.listed_in:  # a series counts as one video, its latest
            step.listed_in.add(lead.candidate for lead in leads[-1:])
        else:
            reel.progress.add(lead.candidate for lead in leads)
        return leads

    def _has_enough(self, reel: _Reel) -> bool:
        if reel.progress.has_enough_seen():
            logger.info(tr("left %s after %d seen videos in a row"), reel.first_url, self._endings.stop_after_seen)
        elif reel.progress.has_passed_the_date():
            logger.info(tr("left %s, whose further videos are from before %s"), reel.first_url, self._endings.since)
        else:
            return False
        return True

    def _is_new(self, source_id: str) -> bool:
        is_new = source_id not in self._ids
        self._ids.add(source_id)
        return is_new

    def adopt(self, lead: Lead, fault: CrawlError) -> bool:
        """Takes a page that was thought a video's, and is an album of this listing."""
        url = lead.candidate.detail_url
        if not isinstance(fault, NoVideo) or lead.place.depth >= limits.LISTING_DEPTH:
            return False
        is_inner = fault.holds_videos or fault.is_among_videos
        is_inner = is_inner or (is_beneath(url, lead.place.url) and lists_what_is_beneath(fault.page))
        if is_inner:
            self._discoverer.visits.keep(url, fault.page)
            self._ahead += self._unvisited([lead.place.inner(url)])
        return is_inner

    def _plan(self, step: _Step, reel: _Reel, found: Discovery) -> None:
        members = {*(lead.candidate.source_id for lead in found.leads), *(place.url for place in found.inner)}
        if step.turn is None or members - reel.members:
            self._go_on_from(step, reel, found)
        else:
            self._go_past(step.turn, reel, found, is_empty=not members)
        reel.members |= members
        inner = [replace(it, listed_in=reel.progress) if it.place.series else it for it in self._unvisited(found.inner)]
        following = [] if step.place.series else self._following(reel)
        # A page's videos are followed by its next page's; a page of albums by what is in them.
        self._ahead.extendleft(reversed([*following, *inner] if found.leads else [*inner, *following]))
        if self._ahead and self._tally.listing_pages >= limits.LISTING_PAGES:
            logger.warning(tr("stopped at the limit of %d listing pages"), limits.LISTING_PAGES)
            self.end()

    def _go_on_from(self, step: _Step, reel: _Reel, found: Discovery) -> None:
        usual_rows = reel.position.rows_here
        if step.turn:
            self.second_url = self.second_url or (found.place.url if not step.place.depth else "")
            pager = self._turns.bear_out(step.turn, found.listing.page)
            reel.pagers += [pager] * all(pager.rules != known.rules for known in reel.pagers)
            if pager.sureness is not Sureness.SERIES and not reel.position.pages_before:
                reel.series += (turn for turn in reel.turns if turn.pager.sureness is Sureness.SERIES)
        elif not step.place.series:
            stated = self._discoverer.notebook.stated.paging
            reel.total = (stated if "total" in stated.rules else _proposed_total(found)).total(found.listing.page)
            may_miss = step.place.depth or self._discoverer.notebook.stated.relearns
            for missed in () if may_miss else stated.misses(found.listing.page):
                logger.warning(tr("profile: %s"), missed)
        reel.last, reel.repeated, reel.empty = found, 0, 0
        reel.progress.pages += 1
        reel.position = reel.position.followed_by(found.rows) if step.turn else Position(rows_here=found.rows)
        if step.turn and step.turn.pager.sureness is Sureness.SERIES:
            reel.series[:0] = [turn for turn in reel.turns if turn.pager is step.turn.pager]
        pagers = [pager for pager in reel.pagers if pager.sureness is not Sureness.SERIES]
        series = [pager for pager in reel.pagers if pager.sureness is Sureness.SERIES]
        # A guess that gave only a row or two may have led astray, so the other guesses are kept.
        is_doubtful = step.turn and step.turn.pager.sureness is Sureness.GUESS and 2 * found.rows < usual_rows
        others = reel.turns if is_doubtful else ()
        reel.turns = chain(self._turns.onward(found.listing, found.groups, reel.position, pagers, series), others)

    def _go_past(self, turn: Turn, reel: _Reel, found: Discovery, is_empty: bool) -> None:
        """A page brought nothing new. If it is plainly one of the listing's, its own pager still counts."""
        reel.empty += is_empty
        reel.repeated += not is_empty and turn.pager.sureness is not Sureness.GUESS  # guesses have their own limit
        self._turns.reject(turn)
        has_rows_of_others = is_empty and found.rows > 0  # such as a feed's page of sound
        is_an_empty_month = is_empty and turn.pager.sureness is Sureness.SERIES and turn.pager.is_ordered
        is_a_gap = is_an_empty_month or (is_empty and turn.pager.paging.has_more(found.listing.page))
        if turn.is_named or is_a_gap or (turn.pager.sureness is Sureness.SURE and has_rows_of_others):
            reel.position = reel.position.followed_by(found.rows)
            reel.progress.pages += 1
            onward = list(self._turns.named_by(found.listing, found.groups, reel.position, turn.pager))
            is_dead_end = not any(self._is_unvisited(later.url) for later in onward)
            if is_empty and is_dead_end and not (has_rows_of_others or is_a_gap):
                logger.warning(tr("the listing names %s as its next page, and that lists no video"), turn.url)
            reel.turns = chain(onward, reel.turns)

    def _following(self, reel: _Reel) -> list[_Step]:
        if reel.progress.has_all_pages:
            logger.info(tr("read no more of %s than max_pages, which is %d"), reel.first_url, reel.progress.pages)
            return []
        is_in_series = any(pager.sureness is Sureness.SERIES for pager in reel.pagers)
        most_empty = _MOST_EMPTY * (1 + 2 * is_in_series)
        is_spent = reel.repeated >= _MOST_REPEATED + 2 * is_in_series or reel.empty >= most_empty
        # Numbers that brought nothing new may be a filter and no pager, so the guesses still have their turn.
        for turn in () if is_spent and reel.pagers else chain(reel.turns, _drained(reel.series)):
            is_stated = turn.pager.paging is self._discoverer.notebook.stated.paging
            is_safe = is_stated or any(
                is_safe_turn(turn.url, url, turn.is_named) for url in (reel.first_url, turn.from_page.url)
            )
            if turn.is_named and address_of(turn.url) in self._strays:  # as "Last" led to the last page too early
                self._strays.remove(address_of(turn.url))
                self._visited.discard((address_of(turn.url), False))
            if is_safe and self._is_unvisited(turn.url) and (not is_spent or turn.pager.sureness is Sureness.GUESS):
                self._visited.add((address_of(turn.url), False))
                return [_Step(Place(turn.url, turn.from_page.url, reel.last.place.depth), reel, turn)]
        if is_spent and reel.empty >= _MOST_EMPTY:
            logger.warning(tr("stopped after %d pages in a row of %s that list no video"), reel.empty, reel.first_url)
        rows, listing = max(reel.position.rows_before + reel.position.rows_here, len(reel.members)), reel.last.listing
        if rows != reel.total and self._may_have_pager_in_script(reel):
            reel.has_read_scripts = True
            return [_Step(reel.last.place, reel)]
        if reel.total and rows < _NEAR_ENOUGH * reel.total:
            logger.warning(tr("%s says that it lists %d, and only %d were found"), reel.first_url, reel.total, rows)
        elif not (reel.total or reel.pagers or listing.page.is_large) and listing.offers_more(reel.last.groups):
            logger.warning(tr("only a script can turn the pages of %s; `xxcrawl learn` can watch it"), reel.first_url)
        return []

    def _may_have_pager_in_script(self, reel: _Reel) -> bool:
        first, stated = reel.last, self._discoverer.notebook.stated
        if reel.pagers or reel.has_read_scripts or first.place.depth or stated.paging.has_way:
            return False
        return first.rows > 2 and not first.listing.page.is_large and bool(shared_scripts(first.listing.page))

    def _is_unvisited(self, url: str) -> bool:
        return (address_of(url), False) not in self._visited

    def _unvisited(self, places: list[Place]) -> list[_Step]:
        fresh = {(address_of(place.url), bool(place.series)): place for place in places}
        fresh = {key: place for key, place in fresh.items() if key not in self._visited}
        self._visited.update(fresh)
        return list(map(_Step, fresh.values()))

    def _pass_over(self, step: _Step, error: CrawlError) -> None:
        """A fault past the first page costs only that part of the listing."""
        place, turn = step.place, step.turn
        is_sure = turn is None or turn.pager.sureness is Sureness.SURE
        leaves_it_to_host = self._host_retries and error.reason in _HOST_RETRIES and is_sure and not place.depth
        if not place.named_by or error.reason is Reason.PROXY or leaves_it_to_host:
            raise error
        self._ahead.popleft()
        is_past_the_end = (
            turn is not None and not turn.is_named and error.reason in (Reason.NOT_FOUND, Reason.NOT_STORED)
        )
        if place.series:
            self._tally.failed(place.series.source_id, error)
        elif is_sure and not is_past_the_end:
            logger.warning(tr("left out a part of the listing (%s): %s"), error.reason.value, error)
        if error.reason in _ENDS_THE_RUN:
            self.end()
        elif turn and step.reel:
            self._turns.reject(turn)
            step.reel.repeated += is_sure
            self._ahead.extendleft(self._following(step.reel))


def _proposed_total(found: Discovery) -> Paging:
    counts_videos = not found.inner and all(lead.kind != OWN_PAGE for lead in found.leads)
    return Paging.proposed(found.listing.total(found.groups, counts_videos))


def _drained(turns: list[Turn]) -> Iterator[Turn]:
    while turns:
        yield turns.pop(0)

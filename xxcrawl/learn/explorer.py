"""Looks for a video where the plan has no route to it: on its page, then behind whatever that page names."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import unquote

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.learn import albums
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import is_own
from xxcrawl.learn.leads import NoVideo, NoWorkingFile, Source
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.novideo import why_no_video
from xxcrawl.learn.ownfile import Choice, OwnFile
from xxcrawl.learn.visits import Stop, Visit, Visits, Way, slot_of
from xxcrawl.net.refusals import WrongMethod
from xxcrawl.parse.address import parameters_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import then
from xxcrawl.plan.routes import Call, Route
from xxcrawl.propose.datahops import asked_by, shared_scripts
from xxcrawl.propose.files import FileProposal
from xxcrawl.propose.hop import HopProposal, Promise
from xxcrawl.read.clip import Prominence
from xxcrawl.read.copies import copy_at, file_shape, stem_of
from xxcrawl.read.titles import Account, account_of, agreed_title
from xxcrawl.read.video import Video, merged
from xxcrawl.tasks import detached
from xxcrawl.urls import as_posted, is_within, site_name

_FRUITLESS_TRIES = 3  # after which a kind of link is left alone
_MOST_SCRIPTS = 4


@dataclass(frozen=True)
class Find:
    """A video's files, still to be checked."""

    video: Video  # as the place that names them describes it
    source: Source
    page: Page | None = None  # the video's own
    stated: dict[str, str] | None = None  # the fields that a profile read on the way
    keeps_order: bool = False  # a profile has put the files in order
    way: Way = ()
    learn: Callable[[], None] | None = None  # adds its route to the plan, once a file works


class Explorer:
    def __init__(
        self, visits: Visits, own_file: OwnFile, measures: Measures, notebook: Notebook, has_credentials: bool
    ) -> None:
        self._visits = visits
        self._own_file = own_file
        self._measures = measures
        self._notebook = notebook
        self._has_credentials = has_credentials
        self._fruitless: Counter[str] = Counter()
        self._scripts: dict[str, asyncio.Task[Page]] = {}

    async def finds(self, visit: Visit, page: Page, source: Source, is_first_page: bool = True) -> AsyncIterator[Find]:
        """Each is tried only if those before it fail. Raises why there is none."""
        has_found = False
        if page.is_video:
            yield Find(_the_link_itself(page), source)
            return
        while True:
            stop = Stop(visit, page, source, await visit.reading(page))
            known = self._known_of(stop)
            async for find in self._at(stop, is_first_page):
                has_found = True
                yield replace(find, page=page)
            if known == self._known_of(stop):
                break
        if not has_found:
            fault = why_no_video(stop)
            if isinstance(fault, NoVideo) and is_first_page:
                fault.is_among_videos = await albums.lists_its_own_kind(stop, self._visits)
            raise fault

    def _known_of(self, stop: Stop) -> object:
        """A page is searched again once this changes: a file may prove an advert only after its redirect."""
        return self._visits.evidence.file_shapes, [self._own_file.is_left_out(found) for found in stop.reading.files]

    async def _at(self, stop: Stop, is_first_page: bool = False) -> AsyncIterator[Find]:
        file_shapes = self._visits.evidence.file_shapes  # once more are known, the page is read again
        trace, has_own_key = stop.visit.trace, self._visits.evidence.has_own_key(stop.visit.lead)
        hops = [hop for hop in stop.reading.hops if has_own_key or stop.way or hop.promise is not Promise.PLAY_LINK]
        trace.episodes_left_out = max(trace.episodes_left_out, len(stop.reading.episodes) - 1)
        files = await self._own_file.contenders(stop)
        is_folder = any(found.clip.prominence is Prominence.LINK for found in files[:1])
        may_be_an_album = is_first_page and (len(files) > 1 or is_folder)
        if may_be_an_album and await albums.holds_several_videos(stop, self._visits, self._measures):
            raise NoVideo(tr("{url} is an album, and no video", url=stop.page.url), stop.page, holds_videos=True)
        # A file that no player shows may be a teaser, so a player that the page frames or links to comes before it.
        sure = [hop for hop in hops if hop.promise >= Promise.PLAY_LINK and is_within(hop.url, stop.page.url)]
        first = sure if files and all(found.is_weak for found in files) else []
        if is_first_page and files and not first:
            for better in (self._to_larger_copy, self._to_whole_video, self._ways_of_siblings):
                first = first or await better(stop, files, hops)
        if found := await anext(self._behind(stop, first), None):
            yield found
            return
        has_found = False
        async for find in self._shown(stop, files):
            has_found = True
            yield find
        floor = Promise.DECLARED if has_found else Promise.POSSIBLE
        further = (hop for hop in hops if hop.promise >= floor or stop.visit.has_found_no_video_at(hop.url))
        async for find in self._behind(stop, [hop for hop in further if hop not in first]):
            has_found = True
            yield find
        is_spent = not has_found and file_shapes == self._visits.evidence.file_shapes
        if is_spent and not (is_first_page and await albums.lists_cards(stop, self._visits)):
            async for find in self._unlikely(stop):
                yield find
                return

    async def _to_larger_copy(
        self, stop: Stop, files: list[FileProposal], hops: list[HopProposal]
    ) -> list[HopProposal]:
        """The link that promises the tallest copy, if the page's own files are all smaller."""
        tallest = max(hops, key=lambda hop: hop.height, default=None)
        if not (tallest and tallest.height):
            return []
        return [tallest] if 0 < await self._measures.tallest(stop, files) < tallest.height else []

    async def _to_whole_video(
        self, stop: Stop, files: list[FileProposal], hops: list[HopProposal]
    ) -> list[HopProposal]:
        """The site's own frame or request, if the page's file is only a teaser of the one behind it, or an advert."""
        likely = [hop for hop in hops if hop.promise >= Promise.LIKELY and is_within(hop.url, stop.page.url)]
        ways = [hop for hop in likely if hop.is_frame]
        if likely and not ways and not is_own(files[0].clip, stop.visit.lead):
            is_a_film = await self._measures.is_a_film(files[0].clip.video, Doubt.ADVERT, stop.visit, stop.source)
            ways = [] if is_a_film else likely
        if ways and await self._visits.witnesses(stop.visit):
            async for find in self._behind(stop, ways[:1]):
                return ways[:1] if await self._measures.is_teaser_of(stop, files[0], find.video, find.source) else []
        return []

    async def _ways_of_siblings(
        self, stop: Stop, files: list[FileProposal], hops: list[HopProposal]
    ) -> list[HopProposal]:
        """A way that serves all siblings comes before a place that others leave empty or fill with an advert."""
        if any(is_own(found.clip, stop.visit.lead) for found in files):
            return []
        for witness in await self._visits.witnesses(stop.visit):
            shared = [hop for hop in hops if any(hop.link == other.link for other in witness.reading.hops)]
            theirs = filter(None, (found.counterpart_in(witness.reading.files) for found in files))
            if shared and all(self._own_file.adverts.is_shared(found, witness.visit.lead) for found in theirs):
                async for find in self._at(witness):
                    return [hop for hop in shared if find.way and hop.link == find.way[0]["link"]]
        return []

    async def _unlikely(self, stop: Stop) -> AsyncIterator[Find]:
        """What no hint speaks for: other addresses, files under misleading names, and at last any link."""
        hops = stop.reading.hops
        async for find in self._behind(stop, [hop for hop in hops if Promise.ADDRESS <= hop.promise <= Promise.OWN]):
            yield find
        for url in shared_scripts(stop.page) if self._notebook.requests_left > 0 else ():
            code = await self._code_at(url, stop)
            async for find in self._behind(stop, await read(stop.page, partial(asked_by, code))):
                yield find
        async for find in self._shown(stop, await self._own_file.contenders(stop, in_doubt=True)):
            yield find
        async for find in self._behind(stop, [hop for hop in hops if hop.promise is Promise.LINK and not stop.way]):
            yield find

    async def _code_at(self, url: str, stop: Stop) -> str:
        """A few scripts are fetched, each once in a run."""
        if url not in self._scripts and len(self._scripts) < _MOST_SCRIPTS:
            self._scripts[url] = detached(stop.visit.fresh_page(Call(url), stop.source))
            self._notebook.waste(tr("the site's scripts"))
        with contextlib.suppress(CrawlError, KeyError):
            return (await asyncio.shield(self._scripts[url])).text
        return ""

    async def _shown(self, stop: Stop, files: list[FileProposal]) -> AsyncIterator[Find]:
        """A dead file gives way only to one of the same name, since any other is another video."""
        while files and (choice := await self._own_file.choose(stop, files)):
            file, trace = choice.file, stop.visit.trace
            if file.unsupported:
                message = tr(
                    "{url} offers only {unsupported}, which the host can't import",
                    url=stop.page.url,
                    unsupported=file.unsupported,
                )
                raise NoWorkingFile(Reason.UNSUPPORTED, message)
            parts = [found for found in files if found.clip in stop.reading.parts_after(file)]
            trace.episodes_left_out = max(trace.episodes_left_out, len(parts) - (file not in files))
            video = merged(file.clip.video, stop.reading.empty_player)
            yield Find(video, stop.source, way=stop.way, learn=partial(self._learn, stop.way, choice))
            files = [other for other in files if other is not file and _have_one_name(other, file)]

    def _learn(self, way: Way, choice: Choice) -> None:
        is_loop = choice.file.doubt is Doubt.LOOP  # which a route takes only as a plain address
        rule = then(choice.file.rule, "url") if is_loop else choice.file.rule
        self._learn_route(way, rule, choice.evidence, choice.runner_up)
        if choice.file.doubt is Doubt.PREVIEW:
            self._notebook.takes_previews()

    def _learn_route(self, way: Way, media: Any, evidence: str, runner_up: str = "") -> None:
        self._notebook.note("media", media, evidence, runner_up)
        self._notebook.add_route({"hops": [*way[:-1], {**way[-1], "media": media}]} if way else {"media": media})
        for hop in way:
            self._fruitless[slot_of(hop["link"])] = -(10**6)

    async def _behind(self, stop: Stop, hops: list[HopProposal]) -> AsyncIterator[Find]:
        visit, evidence = stop.visit, self._visits.evidence
        file_shapes = evidence.file_shapes
        for hop in hops if len(stop.way) < limits.HOP_DEPTH else ():
            if visit.requests > limits.HOP_PAGES or not await self._is_worth_a_request(stop, hop):
                continue
            has_found = False
            for url in hop.urls:
                async for find in self._through(stop, hop, url):
                    has_found = True
                    yield find
            if not has_found and file_shapes != evidence.file_shapes:
                return
            # Each sibling may look at this page's hops, but they are asked for only once.
            if not has_found and hop.url not in visit.dead_ends:
                visit.dead_ends.add(hop.url)
                self._fruitless[slot_of(hop.link)] += 1
                self._notebook.waste(tr("an address") if hop.is_value else hop.evidence)

    async def _is_worth_a_request(self, stop: Stop, hop: HopProposal) -> bool:
        if hop.is_value and file_shape(hop.url) in self._visits.evidence.file_shapes:
            return False
        if hop.promise >= Promise.PLAY_LINK and hop.promise is not Promise.PLAYER:
            return True
        is_guess = hop.promise < Promise.POSSIBLE
        if is_guess and (self._has_credentials or self._notebook.requests_left <= 0 or _is_about_the_page(hop, stop)):
            return False
        if hop.promise < Promise.DECLARED and self._fruitless[slot_of(hop.link)] >= _FRUITLESS_TRIES:
            return False
        if self._has_credentials and hop.is_data and hop.promise < Promise.LIKELY:
            return False
        await self._visits.witnesses(stop.visit, stop.way)
        is_expected = hop.promise >= Promise.OWN or await self._visits.like_witnesses(
            stop.visit, stop.way, lambda witness: any(other.link == hop.link for other in witness.reading.hops)
        )
        return bool(is_expected) and not self._visits.evidence.is_common(hop.mark)

    async def _through(self, stop: Stop, hop: HopProposal, url: str) -> AsyncIterator[Find]:
        visit = stop.visit
        try:
            page, rules = await self._fetched(stop, hop, url)
            if hop.is_value and hop.promise is Promise.LINK and await read(page, partial(_is_another_video, visit)):
                return  # before its files count as this card's
            reading = None if page.is_video else await visit.reading(page)
        except CrawlError as error:
            if error.reason in (Reason.PROXY, Reason.TRIAL):
                raise
            visit.faults.append((url, error))
            return
        if reading is None and kind_of(url) is Kind.UNKNOWN and (hop.is_value or hop.promise <= Promise.OWN):
            # Whether it is this video's is judged as for any file, when the page is read again.
            self._visits.evidence.note_file(url)
            return
        self._notebook.note("link", hop.link, tr("{evidence}, which leads to the file", evidence=hop.evidence))
        if reading is None:
            video = Video(media=(copy_at(url, hop.evidence).media,))
            yield Find(
                video, stop.source, learn=lambda: self._learn_route(stop.way, hop.link, tr("it answers with a video"))
            )
            return
        is_circle = page.url in visit.trace.pages[: visit.trace.pages.index(stop.page.url) + 1]
        names_card = agreed_title([visit.lead.title], "", reading.account, self._visits.evidence.is_common)
        may_be_its_own = names_card or any(it.is_this_page for it in reading.files[:1]) or not reading.account.headings
        if not is_circle and (hop.promise is not Promise.LINK or may_be_its_own):
            async for find in self._at(Stop(visit, page, stop.source.after(page), reading, (*stop.way, rules))):
                yield find

    async def _fetched(self, stop: Stop, hop: HopProposal, url: str) -> tuple[Page, dict[str, Any]]:
        """A script's address is asked for by POST after a 405, or after a 404 if the script plainly posts to it.

        If the script also plays the reply, it is posted at once.
        """

        async def asked(rules: dict[str, Any]) -> tuple[Page, dict[str, Any]]:
            target = url if rules["link"] == hop.link else as_posted(url, parameters_of(url), as_json=True)
            call = Route.proposed({"hops": [rules]}).hops[0].call_to(target, stop.visit.fields(stop.page.url))
            return await stop.visit.page(call, stop.source), rules

        is_posted = hop.is_posted and hop.promise >= Promise.POSSIBLE
        if is_posted and hop.is_played:
            return await asked(hop.as_post)
        try:
            return await asked(hop.rules)
        except CrawlError as error:
            is_wrong_method = isinstance(error, WrongMethod) or (is_posted and error.reason is Reason.NOT_FOUND)
            if not (hop.is_data and is_wrong_method):
                raise
            return await asked(hop.as_post)


def _is_another_video(visit: Visit, page: Page) -> bool:
    account = Account() if page.is_video else account_of(page)
    return bool(account.headings) and not any(visit.lead.title in text for text in account.statements)


def _have_one_name(one: FileProposal, other: FileProposal) -> bool:
    """A script may keep a file's path, and elsewhere put it behind its folder."""
    name, other_name = (stem_of(found.clip.copies[0].url) for found in (one, other))
    return name == other_name and len(name) > 5 and not name.isalpha()


def _the_link_itself(page: Page) -> Video:
    return Video(media=(copy_at(page.url, tr("the link itself")).media,))


def _is_about_the_page(hop: HopProposal, stop: Stop) -> bool:
    """Another site's link, or an address that is told this page's, as for sharing it. The site's own API may be."""
    is_told_of_it = site_name(stop.page.url) in unquote(hop.url.partition("?")[2])
    is_elsewhere = not is_within(hop.url, stop.page.url)
    if hop.is_data:
        return is_elsewhere and is_told_of_it
    return is_elsewhere or (is_told_of_it and not hop.is_frame)

"""`resolve`: a candidate in, an item with checked links out."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from xxcrawl import limits
from xxcrawl.crawl.finder import Finder
from xxcrawl.crawl.listings import Listings
from xxcrawl.crawl.verify import Verifier
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.items import VideoItem
from xxcrawl.language import tr
from xxcrawl.learn.claims import Claims
from xxcrawl.learn.containment import contained
from xxcrawl.learn.describe import Describer
from xxcrawl.learn.explorer import Find
from xxcrawl.learn.leads import Lead, NoVideo, NoWorkingFile
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.visits import Trace, Visit, Visits
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.probe import Prober, Verified
from xxcrawl.plan.profile import Profile
from xxcrawl.read.video import Media
from xxcrawl.tasks import detached
from xxcrawl.urls import as_the_host_sends

_MAY_BE_A_TICKET = re.compile(r"\?.*=[^&]{12}|/(?=[\w-]*\d)[\w-]{24}")
_ENDS_THE_SEARCH = (Reason.PROXY, Reason.CHALLENGE, Reason.FILTERED, Reason.TRIAL)


@dataclass(frozen=True)
class Resolved:
    item: VideoItem
    trace: Trace
    at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Attempt:
    task: asyncio.Task[Resolved]
    trace: Trace
    at: float = field(default_factory=time.monotonic)


@dataclass
class Resolver:
    profile: Profile
    fetcher: Fetcher
    prober: Prober
    visits: Visits
    notebook: Notebook
    claims: Claims
    listings: Listings
    finder: Finder
    describer: Describer
    verifier: Verifier
    longest_pause: float

    def __post_init__(self) -> None:
        self.days: dict[str, str] = {}  # by id, where a filter asks for the date
        self._rehearsals: dict[Hashable, Attempt] = {}
        self._links_work_once: asyncio.Task[bool] | None = None

    def rehearse(self, lead: Lead) -> Attempt:
        """Resolves ahead of time. `resolve` then takes the outcome, so no page is opened twice."""
        oldest = time.monotonic() - limits.LINK_AGE_SECONDS
        self._rehearsals = {key: kept for key, kept in self._rehearsals.items() if kept.at > oldest}
        if _key(lead) not in self._rehearsals:
            self._rehearsals[_key(lead)] = self._attempt(lead)
        return self._rehearsals[_key(lead)]

    def has_filtered(self, lead: Lead) -> bool:
        """Whether a rehearsal has already shown that the filter leaves it out."""
        kept = self._rehearsals.get(_key(lead))
        fault = kept.task.exception() if kept and kept.task.done() and not kept.task.cancelled() else None
        return isinstance(fault, CrawlError) and fault.reason is Reason.FILTERED

    def attempt(self, lead: Lead) -> Attempt:
        kept = self._rehearsals.pop(_key(lead), None)
        return kept if kept and time.monotonic() - kept.at < limits.LINK_AGE_SECONDS else self._attempt(lead)

    async def resolve(self, lead: Lead) -> Resolved:
        return await self.attempt(lead).task

    def _attempt(self, lead: Lead) -> Attempt:
        visit = self.visits.of(lead)
        return Attempt(detached(self._resolved(visit)), visit.trace)

    async def _resolved(self, visit: Visit) -> Resolved:
        lead, has_played = visit.lead, False
        try:
            await self._sit_out_the_cdns_pause()
            if twin := self.claims.twin_of(lead):
                await self.claims.settled(twin, lambda: self.rehearse(twin).task)
            with contained(lead.candidate.detail_url or lead.place.url), self.claims.under_way(lead):
                resolved = await self._first_that_works(visit)
            has_played = True
            return resolved
        except NoVideo:
            example = lead.kind.pattern if lead.kind.is_proposed else lead.candidate.detail_url
            self.notebook.waste(tr("pages like {kind}", kind=example))
            raise
        except NoWorkingFile as error:
            has_played = error.reason is not Reason.SHARED_FILE
            raise
        except CrawlError as error:
            has_played = error.reason is Reason.FILTERED
            raise
        finally:
            self.notebook.has_found_video |= has_played
            self.visits.close(visit, has_played)

    async def _sit_out_the_cdns_pause(self) -> None:
        """A page that is opened meanwhile would be wasted, and its links would grow old."""
        while (pause := self.fetcher.pause_left()) > 0:
            if pause > self.longest_pause:
                raise CrawlError(
                    Reason.RATE_LIMITED,
                    tr("the site's media host asks for a pause of {pause:.0f} s", pause=pause),
                    pause,
                )
            await asyncio.sleep(pause)

    async def _first_that_works(self, visit: Visit) -> Resolved:
        dead_end: NoWorkingFile | None = None
        tried: set[str] = set()
        try:
            async with contextlib.aclosing(self.finder.finds(visit)) as finds:
                async for find in finds:
                    wanted = (media for media in find.video.media if self.profile.media.admits(media.url))
                    if untried := tuple(media for media in wanted if media.url not in tried):
                        tried.update(media.url for media in untried)
                        try:
                            return await self._checked(visit, replace(find, video=replace(find.video, media=untried)))
                        except NoWorkingFile as error:
                            dead_end = dead_end or error
        except CrawlError as error:
            if dead_end is None or error.reason in _ENDS_THE_SEARCH:
                raise
        raise dead_end or NoWorkingFile(Reason.PROFILE, tr("media.include and media.exclude leave none of its files"))

    async def _checked(self, visit: Visit, find: Find) -> Resolved:
        video = replace(await self.describer.described(visit, find), media=find.video.media)
        visit.trace.video = video
        if self.profile.filter.since:
            self.days[visit.lead.candidate.source_id] = video.facts.published_at[:10]
        if self.profile.filter.rejects(video.facts):
            raise CrawlError(Reason.FILTERED, tr("the profile's filter leaves it out"))
        item, media, file = await self.verifier.item(visit, video, find.source, find.keeps_order)
        if find.learn:
            find.learn()
        if self.profile.filter.rejects_height(file.height or media.height):
            raise CrawlError(
                Reason.FILTERED, tr("its best copy has {quality}, less than filter.min_height", quality=item.quality)
            )
        if await self._is_spent(file, find):
            item.media_url = await self._unspent(visit, media, file)
        return Resolved(item, visit.trace)

    async def _is_spent(self, file: Verified, find: Find) -> bool:
        """The first link that may hold a ticket is asked for twice, and speaks for the site's others."""
        if self.profile.media.single_use or not _MAY_BE_A_TICKET.search(file.url):
            return self.profile.media.single_use

        async def works_once() -> bool:
            return not await self.prober.still_works(file, find.source.named_by)

        self._links_work_once = self._links_work_once or detached(works_once())
        self.notebook.links_work_once = await asyncio.shield(self._links_work_once)
        return self.notebook.links_work_once

    async def _unspent(self, spent: Visit, media: Media, file: Verified) -> str:
        """The same copy's address from a new view of its page."""
        lead = spent.lead
        if lead.candidate.video.media and (fresh := await self.listings.afresh(lead.place, lead.candidate.source_id)):
            lead = replace(lead, candidate=fresh)
        async with contextlib.aclosing(self.finder.finds(Visit(lead, self.visits))) as finds:
            async for find in finds:
                unspent = [copy for copy in find.video.media if copy.url not in spent.probes]
                for copy in sorted(
                    unspent,
                    key=lambda copy: (
                        copy.height != media.height,
                        copy.url.partition("?")[0] != media.url.partition("?")[0],
                    ),
                ):
                    return as_the_host_sends(self.verifier.live(checked(copy.url))) + "#.m3u8" * file.url.endswith(
                        "#.m3u8"
                    )
                break
        raise NoWorkingFile(
            Reason.BAD_MEDIA, tr("{url} answers only once, and its page gives no other link", url=media.url)
        )


def _key(lead: Lead) -> Hashable:
    """A sample is resolved again if another card has since given it a title or a picture."""
    return lead.candidate.source_id, lead.candidate.detail_url, lead.title, bool(lead.candidate.video.covers)

"""`resolve`: a candidate in, an item with checked links out."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator
from dataclasses import replace

from xxcrawl import limits
from xxcrawl.crawl.containment import contained
from xxcrawl.crawl.listings import Listings
from xxcrawl.crawl.model import Lead, NoWorkingFile, Resolved, Trace
from xxcrawl.crawl.scripted import by_hook, by_profile
from xxcrawl.crawl.search import Find, by_search
from xxcrawl.crawl.verify import Source, Verifier
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.listing import id_for_link
from xxcrawl.listing.model import Candidate
from xxcrawl.net.fetcher import Fetcher
from xxcrawl.plan.model import Profile
from xxcrawl.tasks import detached

_REHEARSAL_SECONDS = 30


class Resolver:
    def __init__(self, fetcher: Fetcher, listings: Listings, verifier: Verifier, profile: Profile) -> None:
        self._fetcher = fetcher
        self._listings = listings
        self._verifier = verifier
        self._profile = profile
        self._rehearsals: dict[str, tuple[float, asyncio.Task[Resolved]]] = {}

    def rehearse(self, lead: Lead) -> asyncio.Task[Resolved]:
        """Resolves ahead of time. `resolve` then takes the outcome, so no page is opened twice."""
        now = time.monotonic()
        self._rehearsals = {key: kept for key, kept in self._rehearsals.items() if kept[0] > now}
        task = detached(self._resolve(lead, Trace()))
        self._rehearsals[lead.candidate.source_id] = now + _REHEARSAL_SECONDS, task
        return task

    async def resolve(self, lead: Lead, trace: Trace | None = None) -> Resolved:
        """A caller's own `trace` is filled in even if the video fails."""
        expires, rehearsal = self._rehearsals.pop(lead.candidate.source_id, (0, None))
        if rehearsal and not trace and (expires > time.monotonic() or not rehearsal.done()):
            return await rehearsal
        return await self._resolve(lead, trace or Trace())

    async def _resolve(self, lead: Lead, trace: Trace) -> Resolved:
        with contained(lead.candidate.detail_url or lead.place.url):
            return await self._first_that_works(lead, trace)

    async def _first_that_works(self, lead: Lead, trace: Trace) -> Resolved:
        dead_end: NoWorkingFile | None = None
        tried: set[str] = set()
        try:
            async with contextlib.aclosing(self._finds(lead, trace)) as finds:
                async for find in finds:
                    if self._profile.filter.rejects(find.video.facts):
                        raise CrawlError(Reason.FILTERED, "the profile's filter leaves it out")
                    chosen = self._profile.media.choose(find.video.media, find.rivals)
                    if not (untried := tuple(media for media in chosen if media.url not in tried)):
                        continue
                    tried.update(media.url for media in untried)
                    try:
                        video = replace(find.video, media=untried)
                        return Resolved(await self._verifier.item(lead, video, find.source, trace), trace)
                    except NoWorkingFile as error:
                        dead_end = dead_end or error
        except CrawlError as error:
            if dead_end is None or error.reason in (Reason.PROXY, Reason.CHALLENGE, Reason.FILTERED):
                raise
        raise dead_end or NoWorkingFile(Reason.PROFILE, "media.include and media.exclude leave none of its files")

    async def _finds(self, lead: Lead, trace: Trace) -> AsyncGenerator[Find, None]:
        """The places where the video's links stand, cheapest first. Each is tried only if those before it fail."""
        candidate, profile = lead.candidate, self._profile
        if profile.resolve_hook and (find := await by_hook(profile.resolve_hook, lead, self._fetcher)):
            yield find
            return
        is_scripted = bool(profile.hops) or "media" in profile.video.expressions
        if candidate.video.media and not is_scripted:
            player_url = lead.place.url if lead.plays_in_listing else candidate.detail_url or lead.place.url
            source = Source(lead.place.url, player_url)
            trace.episodes_left_out = 0 if profile.episodes else candidate.later_episodes
            yield Find((await self._with_young_links(lead)).video, source)
            if fresh := await self._listings.afresh(lead.place, candidate.source_id):  # its links may have expired
                yield Find(fresh.video, source)
            if not (candidate.data_url or _has_own_page(lead)):
                return
        if is_scripted:
            yield await by_profile(profile, lead, self._fetcher, trace)
            return
        async for find in by_search(profile, lead, self._fetcher, trace):
            yield find

    async def _with_young_links(self, lead: Lead) -> Candidate:
        """A signed link from an old listing could pass its probe, and expire before the host comes to it."""
        candidate = lead.candidate
        if "?" in candidate.video.media[0].url and self._listings.is_stale(lead.place):
            with contextlib.suppress(CrawlError):
                fresh = await self._listings.afresh(lead.place, candidate.source_id, limits.LINK_AGE_SECONDS)
                return fresh or candidate
        return candidate


def _has_own_page(lead: Lead) -> bool:
    """A page that several videos share would give its first one in place of this one."""
    url = lead.candidate.detail_url
    return bool(url) and url != lead.place.url and id_for_link(url) == lead.candidate.source_id

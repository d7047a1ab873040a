"""The places where a video's files may stand, the cheapest first: its listing, the plan's routes, and then anywhere."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass, replace

from xxcrawl import limits
from xxcrawl.crawl.listings import Listings
from xxcrawl.crawl.routes import arrivals, by_hook, by_routes
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import Evidence
from xxcrawl.learn.explorer import Explorer, Find
from xxcrawl.learn.leads import Lead, NoVideo, Source
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.visits import Visit
from xxcrawl.plan.profile import Profile
from xxcrawl.read.copies import stem_of
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.video import Candidate, Cover, Video, merged

_REREADING_SECONDS = 30  # for which one more reading of a listing serves all its dead links


@dataclass
class Finder:
    profile: Profile
    notebook: Notebook
    evidence: Evidence
    measures: Measures
    listings: Listings
    explorer: Explorer

    async def finds(self, visit: Visit) -> AsyncGenerator[Find, None]:
        """Each is tried only if those before it fail."""
        await self.listings.setup.run()
        lead, stated = visit.lead, self.profile.plan.video
        candidate = lead.candidate
        if self.profile.resolve_hook and (find := await by_hook(self.profile.resolve_hook, visit)):
            yield find
        elif stated.hops or stated.names_media:
            async for find in self._by_profile(visit):
                yield find
        elif candidate.video.media and not candidate.opens_page_first:
            async for find in self._in_listing(lead):
                yield find
            for url in (*candidate.players, *[candidate.detail_url] * _has_own_page(lead)):
                async for find in self._from(visit, url):
                    yield find
            if not visit.starts and await _is_a_page_about_its_file(visit):
                async for find in self._from(visit, candidate.video.media[0].url):
                    yield find
        else:
            async for find in self._on_its_pages(visit):
                yield find

    async def _in_listing(self, lead: Lead) -> AsyncIterator[Find]:
        candidate, place = lead.candidate, lead.place
        source = Source(place.url, place.url if lead.plays_in_listing else candidate.detail_url or place.url)
        is_ordered = "media" in candidate.values
        yield Find((await self._with_young_links(lead)).video, source, keeps_order=is_ordered)
        if fresh := await self.listings.afresh(place, candidate.source_id, _REREADING_SECONDS):  # links may expire
            yield Find(fresh.video, source, keeps_order=is_ordered)

    async def _with_young_links(self, lead: Lead) -> Candidate:
        """A signed link from an old listing could pass its probe, and expire before the host comes to it."""
        candidate = lead.candidate
        if "?" in candidate.video.media[0].url and self.listings.is_stale(lead.place):
            with contextlib.suppress(CrawlError):
                fresh = await self.listings.afresh(lead.place, candidate.source_id, limits.LINK_AGE_SECONDS)
                return fresh or candidate
        return candidate

    async def _on_its_pages(self, visit: Visit) -> AsyncIterator[Find]:
        """A dead mirror gives way to the next. A row's own file counts last, on a site whose pages have none."""
        faults = []
        for url in visit.starts:
            try:
                async for find in self._from(visit, url):
                    yield find
            except CrawlError as error:
                if (
                    error.reason not in (Reason.NO_VIDEO, Reason.NOT_FOUND, Reason.NOT_STORED)
                    and url == visit.starts[-1]
                ) or error.reason in (Reason.PROXY, Reason.TRIAL):
                    raise
                faults.append(error)
        if visit.lead.candidate.video.media and not self.notebook.plan.routes:
            # What passed for its page may be its picture, under an address that does not say so.
            shown = (it.page for it in faults if isinstance(it, NoVideo) and it.page.content_type.startswith("image/"))
            covers = Video(covers=tuple(Cover(page.url, tr("the picture that the row names")) for page in shown))
            async for find in self._in_listing(visit.lead):
                yield replace(find, video=merged(find.video, covers))
        if not visit.starts:
            raise CrawlError(
                Reason.NO_VIDEO,
                tr("the listing {url} gives neither a page nor a file for it", url=visit.lead.place.url),
            )
        if faults:
            raise faults[-1]

    async def _from(self, visit: Visit, url: str) -> AsyncIterator[Find]:
        page, plan = await visit.start(url), self.notebook.plan
        fields, stated = plan.video.fields, {}
        if fields.expressions:
            stated = (await read(page, lambda page: fields.read(page, page, visit.fields(page.url)))).texts
            if not plan.relearns:
                fields.warn_of_misses(stated, page)
            elif "title" in fields.expressions and "title" not in stated:
                self.notebook.site_has_changed(fields.expressions["title"].missed(page))
        has_found = False
        async for find in by_routes(() if page.is_video else plan.routes, visit, page, self.evidence, self.measures):
            has_found = True
            yield replace(find, stated={**(find.stated or {}), **stated})
        if self.notebook.stated.routes and not plan.relearns:
            if not has_found:
                raise CrawlError(
                    Reason.PROFILE,
                    tr("routes: none leads to a file from {url}; `relearn = true` would look for one", url=page.url),
                )
            return
        async for find in self.explorer.finds(visit, page, visit.source.after(page)):
            yield replace(find, stated=stated)

    async def _by_profile(self, visit: Visit) -> AsyncIterator[Find]:
        candidate, route = visit.lead.candidate, self.profile.plan.video
        if not (candidate.detail_url or route.hops):
            raise CrawlError(Reason.PROFILE, tr("video.media needs the video's page, and its row has no link"))
        reads_page = (
            route.fields.expressions or (route.hops and route.hops[0].link) or not candidate.video.facts.has_whole_title
        )
        page = await visit.start(candidate.detail_url) if candidate.detail_url and reads_page else None
        async for arrival in arrivals(route, visit, page, is_strict=True):
            if "media" in arrival.values:
                yield arrival.find(page, next(iter(arrival.values.clips), None))
            elif arrival.page:
                async for find in self.explorer.finds(visit, arrival.page, arrival.source, is_first_page=False):
                    yield replace(find, page=page or find.page, stated=arrival.values.texts, learn=None)


async def _is_a_page_about_its_file(visit: Visit) -> bool:
    """A file server may show `kite.mp4` in a player. One that says "not found" may play some other video."""
    url = visit.lead.candidate.video.media[0].url
    if not visit.has_found_no_video_at(url):
        return False
    reading = await visit.reading(await visit.start(url))
    return any(stem_of(copy.url) == stem_of(url) for found in reading.files for copy in found.clip.copies)


def _has_own_page(lead: Lead) -> bool:
    """A page that several videos share would give its first one in place of this one."""
    url = lead.candidate.detail_url
    return bool(url) and url != lead.place.url and id_for_link(url) == lead.candidate.source_id

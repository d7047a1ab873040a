"""Runs a plan's routes: the one that a profile spells out, its `resolve` hook, and those that were learned."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xxcrawl import hints
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import Evidence
from xxcrawl.learn.explorer import Find
from xxcrawl.learn.leads import Source
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.visits import Visit
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.fields import Fields, Values, video_in
from xxcrawl.plan.hooks import Hook
from xxcrawl.plan.routes import Call, Hop, Route
from xxcrawl.read.clip import Clip, as_sizes
from xxcrawl.read.links import is_act
from xxcrawl.read.playlinks import from_here_on, play_links
from xxcrawl.read.video import Video
from xxcrawl.tasks import in_thread


@dataclass(frozen=True)
class Arrival:
    """Where a route has come to, and what it read on the way."""

    page: Page | None
    source: Source
    values: Values

    def find(self, first_page: Page | None, clip: Clip | None = None) -> Find:
        video = clip.video if clip else Video(media=video_in(self.values.texts).media)
        return Find(video, self.source, first_page, self.values.texts, keeps_order=clip is None)


async def arrivals(route: Route, visit: Visit, page: Page | None, is_strict: bool) -> AsyncIterator[Arrival]:
    """One for each mirror. If `is_strict`, a rule that misses is a fault; otherwise the route just ends."""
    start = Arrival(page, visit.source.after(page) if page else visit.source, Values())
    if arrival := await _read(route.fields, visit, start, is_strict):
        async for end in _through(route.hops, visit, arrival, is_strict):
            yield end


async def _through(hops: Sequence[Hop], visit: Visit, arrival: Arrival, is_strict: bool) -> AsyncIterator[Arrival]:
    if not hops:
        yield arrival
        return
    hop, before = hops[0], arrival.page
    fields = {**visit.fields(arrival.source.player_url), **arrival.values.texts}
    if before and hop.link:
        fields |= {"url": before.url}
    calls = await read(before, lambda page: hop.calls(page, fields)) if before and hop.link else hop.calls(None, fields)
    if is_strict and not calls and hop.link and before:
        raise CrawlError(Reason.PROFILE, hop.link.missed(before))
    for call in calls:
        if hop.link and not is_strict and is_act(call.url, listing_url=visit.lead.place.url):
            continue  # a learned rule may pick another link on another page
        try:
            page = await visit.page(call, arrival.source)
        except CrawlError as error:
            if error.reason is Reason.PROXY or (is_strict and call is calls[-1]):
                raise
            continue
        if further := await _read(
            hop.fields, visit, Arrival(page, arrival.source.after(page), arrival.values), is_strict
        ):
            async for end in _through(hops[1:], visit, further, is_strict):
                yield end


async def _read(fields: Fields, visit: Visit, arrival: Arrival, is_strict: bool) -> Arrival | None:
    """Without its media, or a field that a later step builds on, the video can't be had."""
    if (page := arrival.page) is None or not fields.expressions:
        return arrival
    known = {**visit.fields(page.url), **arrival.values.texts}
    values = await read(page, lambda page: fields.read(page, page, known))
    if missed := [name for name in fields.needed if name not in values]:
        if is_strict:
            raise CrawlError(Reason.PROFILE, fields.expressions[missed[0]].missed(page))
        return None
    if is_strict:
        fields.warn_of_misses(values, page)
    return replace(
        arrival, values=Values({**arrival.values.texts, **values.texts}, values.clips or arrival.values.clips)
    )


async def by_routes(
    routes: Sequence[Route], visit: Visit, page: Page, evidence: Evidence, measures: Measures
) -> AsyncIterator[Find]:
    """A route that gives several videos, or one that may not be this card's, has missed."""

    async def may_be_own(find: Find) -> bool:
        urls = [media.url for media in find.video.media]
        if evidence.may_be_advert(urls[0]) or all(evidence.is_a_neighbours(url, visit.lead) for url in urls):
            return False
        paths = " ".join(path_of(url)[-300:].lower() for url in urls)
        doubt = next((doubt for doubt, pattern in hints.DOUBT_IN_FILE_NAME.items() if pattern.search(paths)), None)
        return not doubt or await measures.is_a_film(find.video, doubt, visit, find.source)

    for route in routes:
        async for arrival in arrivals(route, visit, page, is_strict=False):
            clips = as_sizes(arrival.values.clips) or arrival.values.clips
            finds = [arrival.find(page, clip) for clip in clips] or [arrival.find(page)]
            own = {
                f.video.media[0].url: f
                for f in finds
                if f.video.media and not evidence.is_left_out(f.video.media[0].url)
            }
            if len(own) == 1 and await may_be_own(find := own.popitem()[1]):
                if route.hops and not page.is_data:
                    episodes = await read(
                        page, lambda page: from_here_on(play_links(page.tree.iter("a"), page), page.url)
                    )
                    visit.trace.episodes_left_out = max(len(episodes) - 1, 0)
                yield find


async def by_hook(hook: Hook, visit: Visit) -> Find | None:
    loop, source = asyncio.get_running_loop(), visit.source

    def fetch(url: str, **parts: Any) -> Page:
        call = Call.described_by({"url": url, **parts})
        return asyncio.run_coroutine_threadsafe(visit.fresh_page(call, source), loop).result()

    answer = await in_thread(lambda: hook(visit.fields(source.player_url), fetch))
    if answer is None:
        return None
    fields = answer if isinstance(answer, Mapping) else {"media": answer}
    stated = {name: "\n".join(_texts(name, value, source.player_url)) for name, value in fields.items() if value}
    if not stated.get("media"):
        raise CrawlError(Reason.PROFILE, tr("the hook resolve gave no media"))
    return Arrival(None, source, Values(stated)).find(None)


def _texts(name: str, value: object, base_url: str) -> list[str]:
    texts = [str(part) for part in (value if isinstance(value, list | tuple) else [value])]
    return list(filter(None, (join(base_url, text) for text in texts))) if name in ("media", "cover") else texts

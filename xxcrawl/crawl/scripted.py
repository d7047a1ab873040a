"""Resolves a video as its profile spells out: by fields and hops, or by the `resolve` hook."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Any

from xxcrawl.crawl.model import Lead, Trace
from xxcrawl.crawl.search import Find, described, known_fields, reading_of
from xxcrawl.crawl.verify import Source
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.extract.model import Video
from xxcrawl.merge import has_whole_title, merged
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.fields import Fields
from xxcrawl.plan.hooks import Hook
from xxcrawl.plan.hops import Call
from xxcrawl.plan.model import Profile
from xxcrawl.tasks import in_thread


async def by_profile(profile: Profile, lead: Lead, fetcher: Fetcher, trace: Trace) -> Find:
    candidate = lead.candidate
    source = Source(lead.place.url, candidate.detail_url or lead.place.url)
    stated: dict[str, str] = {}
    found = Video()
    needs_its_page = bool(profile.video.expressions) or not has_whole_title(candidate.video.facts)
    if not (candidate.detail_url or profile.hops):
        raise CrawlError(Reason.PROFILE, "video.media needs the video's page, and its row has no link")
    if candidate.detail_url and needs_its_page:
        page = await fetcher.page(candidate.detail_url, source.named_by)
        stated |= _required(profile.video, page, known_fields(lead, page.url), trace)
        source = Source(page.url, page.url)
        reading = await reading_of(page, candidate.video.facts.title)
        found = Video(reading.video.facts, covers=reading.video.covers)
    for hop in profile.hops:
        page = await _made(hop.call({**known_fields(lead, source.player_url), **stated}), source, fetcher)
        stated |= _required(hop.fields, page, {**known_fields(lead, page.url), **stated}, trace)
        source = Source(page.url, source.player_url if page.json is not None else page.url)
    if "media" in stated:
        return Find(described(lead, stated, found), source)
    reading = await reading_of(page, candidate.video.facts.title)
    if not reading.video.media:
        raise CrawlError(Reason.NO_VIDEO, f'no video found in the reply of {page.url}; give the last hop a "media"')
    return Find(described(lead, stated, merged(found, reading.video)), source, reading.rivals)


async def by_hook(hook: Hook, lead: Lead, fetcher: Fetcher) -> Find | None:
    loop = asyncio.get_running_loop()
    source = Source(lead.place.url, lead.candidate.detail_url or lead.place.url)

    def fetch(url: str, **parts: Any) -> Page:
        call = Call.described_by({"url": url, **parts})
        return asyncio.run_coroutine_threadsafe(_made(call, source, fetcher), loop).result()

    answer = await in_thread(lambda: hook(known_fields(lead, source.player_url), fetch))
    if answer is None:
        return None
    fields = answer if isinstance(answer, Mapping) else {"media": answer}
    stated = {name: "\n".join(_texts(name, value, source.player_url)) for name, value in fields.items() if value}
    if not stated.get("media"):
        raise CrawlError(Reason.PROFILE, "the hook resolve gave no media")
    return Find(described(lead, stated, Video()), source)


def _texts(name: str, value: object, base_url: str) -> list[str]:
    texts = [str(part) for part in (value if isinstance(value, list | tuple) else [value])]
    return list(filter(None, (join(base_url, text) for text in texts))) if name in ("media", "cover") else texts


async def _made(call: Call, source: Source, fetcher: Fetcher) -> Page:
    headers = {"Referer": checked(source.player_url), **call.headers}
    url = join(source.player_url, call.url) or call.url
    return await fetcher.page(url, source.named_by, headers, call.method, call.body)


def _required(fields: Fields, page: Page, known: Mapping[str, str], trace: Trace) -> dict[str, str]:
    """Without its media, or a field that a later step builds on, the video can't be had."""
    trace.pages.append(page.url)
    values = fields.read(page, page, known)
    for name in fields.needed:
        if name not in values:
            raise CrawlError(Reason.PROFILE, fields.expressions[name].missed(page))
    fields.warn_of_misses(values, page)
    return values

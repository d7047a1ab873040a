"""Looks for a video on its page, then behind the page's play links, frames and JSON addresses."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace

from xxcrawl import limits
from xxcrawl.crawl.containment import read
from xxcrawl.crawl.model import Lead, NoVideo, NoWorkingFile, Trace
from xxcrawl.crawl.verify import Source
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.extract import read_video
from xxcrawl.extract.model import Hop, Media, Reading, Rival, Video
from xxcrawl.extract.words import UNSUPPORTED
from xxcrawl.listing import read_listing
from xxcrawl.listing.model import Listing
from xxcrawl.merge import merged
from xxcrawl.net.fetcher import Fetcher, checked
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse import fileheads
from xxcrawl.parse.page import Page
from xxcrawl.plan.fields import stated_video
from xxcrawl.plan.model import Profile
from xxcrawl.urls import is_within, origin

_ALBUM_BYTES = 2 << 20  # a larger page without a video is not worth the seconds that its links would take


@dataclass(frozen=True)
class Find:
    video: Video
    source: Source
    rivals: Sequence[Rival] = ()


@dataclass(frozen=True)
class _Step:
    hop: Hop
    source: Source  # of the hop's address
    depth: int = 0
    known: Video | None = None  # what the pages before it said


def known_fields(lead: Lead, url: str) -> dict[str, str]:
    """The fields that a profile's templates and hooks can use on the page at `url`."""
    candidate = lead.candidate
    found = {"link": candidate.detail_url, "id": candidate.source_id, "title": candidate.video.facts.title}
    return {"base": origin(lead.place.url), "url": url, **found, **candidate.values}


async def reading_of(page: Page, expected_title: str) -> Reading:
    if fileheads.is_media(page.body):
        return Reading(Video(media=(Media(page.url, "the link itself"),)))
    return await read(page, lambda page: read_video(page, expected_title))


def described(lead: Lead, stated: Mapping[str, str], found: Video) -> Video:
    """The profile's word first, then the page's, then the listing's."""
    of_the_listing = {name: value for name, value in lead.candidate.values.items() if name != "media"}
    return merged(stated_video({**of_the_listing, **stated}), found, replace(lead.candidate.video, media=()))


async def by_search(profile: Profile, lead: Lead, fetcher: Fetcher, trace: Trace) -> AsyncIterator[Find]:
    candidate, listed_at = lead.candidate, lead.place.url
    if not (candidate.data_url or candidate.detail_url):
        raise CrawlError(Reason.NO_VIDEO, f"the listing {listed_at} gives neither a page nor a file for it")
    start = Hop(candidate.data_url or candidate.detail_url, "the listing", is_data=bool(candidate.data_url))
    page = await fetcher.page(start.url, listed_at)
    if page.url != checked(start.url) and page.url in (f"{origin(page.url)}/", listed_at):
        # That page may play a featured video, which would be taken for this one.
        raise CrawlError(Reason.NOT_FOUND, f"{start.url} redirects to {page.url}: the video is gone")
    first_page, step = page, _Step(start, Source(listed_at, candidate.detail_url or listed_at))
    stated = profile.video.read(page, page, known_fields(lead, page.url))
    profile.video.warn_of_misses(stated, page)
    hops = _Hops(fetcher, page, start.url)
    has_found = False
    while True:
        reading = await reading_of(page, candidate.video.facts.title)
        trace.pages.append(page.url)
        trace.rivals += reading.rivals
        trace.episodes_left_out = max(trace.episodes_left_out, 0 if profile.episodes else len(reading.episodes))
        video = merged(step.known, reading.video) if step.known else described(lead, stated, reading.video)
        is_played_elsewhere = step.hop.is_data or fileheads.is_media(page.body)
        source = Source(page.url, step.source.player_url if is_played_elsewhere else page.url)
        trace.video = video
        if video.media or (profile.media.include and profile.media.choose((), reading.rivals)):
            has_found = True
            yield Find(video, source, reading.rivals)
        hops.add([_Step(hop, source, step.depth + 1, replace(video, media=())) for hop in reading.hops])
        if (following := await hops.next()) is None:
            break
        step, page = following
    if not has_found:
        raise await _why_no_video(first_page, hops.faults, trace)


class _Hops:
    """The addresses still to try, deepest first, each at most once."""

    def __init__(self, fetcher: Fetcher, first_page: Page, first_url: str) -> None:
        self._fetcher = fetcher
        self._pending: list[_Step] = []
        self._visited = {first_page.url, first_url}
        self._pages_left = limits.HOP_PAGES
        self.faults: list[tuple[str, CrawlError]] = []

    def add(self, steps: list[_Step]) -> None:
        self._pending[:0] = [step for step in steps if step.depth <= limits.HOP_DEPTH]

    async def next(self) -> tuple[_Step, Page] | None:
        while self._pending and self._pages_left:
            step = self._pending.pop(0)
            if step.hop.url in self._visited:
                continue
            self._pages_left -= 1
            visited_before = set(self._visited)
            self._visited.add(step.hop.url)
            try:
                referer = {"Referer": checked(step.source.player_url)} if step.hop.is_data else {}
                page = await self._fetcher.page(step.hop.url, step.source.named_by, referer)
            except CrawlError as error:
                if error.reason is Reason.PROXY:
                    raise
                self.faults.append((step.hop.url, error))
                continue
            self._visited.add(page.url)
            if page.url not in visited_before:
                return step, page
        return None


async def _why_no_video(page: Page, faults: list[tuple[str, CrawlError]], trace: Trace) -> CrawlError:
    for rival in trace.rivals:
        if rival.why.startswith(UNSUPPORTED):
            what = rival.why.removeprefix(UNSUPPORTED)
            return NoWorkingFile(Reason.UNSUPPORTED, f"{page.url} offers only {what}, which the host can't import")
    if wall := wall_in(page):
        return wall
    for url, fault in faults:
        # Another site's frame may be an advert, so only the site's own pages speak for it.
        if is_within(url, page.url) and fault.reason is not Reason.NOT_FOUND:
            return fault
    behind = f"; behind it, {faults[0][1]}" if faults else ""
    further = f", nor on the {len(trace.pages) - 1} that it leads to" if trace.pages[1:] else ""
    is_album_sized = len(page.body) < _ALBUM_BYTES
    listing = await read(page, lambda page: read_listing(page, continued=True)) if is_album_sized else Listing("none")
    return NoVideo(f"no video found on the page {page.url}{further}{behind}", page.url, listing)

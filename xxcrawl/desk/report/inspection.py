"""A short crawl that keeps its evidence."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass, field

from xxcrawl import engine, limits
from xxcrawl.crawl.session import Session
from xxcrawl.crawl.tally import nothing_listed
from xxcrawl.desk.report.frames import frame_of
from xxcrawl.desk.report.rows import Rows, repeated_rows
from xxcrawl.desk.report.writeup import Writeup, writeup_of
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.items import VideoItem
from xxcrawl.language import tr
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.leads import Lead
from xxcrawl.learn.visits import Trace
from xxcrawl.net.intent import Intent, Purpose
from xxcrawl.plan.profile import Profile

_LISTING_PAGES = 8
_PAGES_FOR_THE_PAGER = 4
_COVER_BYTES = 4 << 20


@dataclass
class Sample:
    lead: Lead
    trace: Trace = field(default_factory=Trace)
    item: VideoItem | None = None
    fault: CrawlError | None = None
    cover: bytes = b""
    frame: bytes = b""  # a JPEG from its file

    @property
    def title(self) -> str:
        candidate = self.lead.candidate
        return self.trace.video.facts.title or candidate.video.facts.title or candidate.source_id

    @property
    def step(self) -> str:
        """Where it failed."""
        if self.trace.files:
            return tr("checking its files")
        return tr("finding the video") if self.trace.pages else tr("opening its page")


@dataclass
class Inspection:
    profile: Profile
    first_page: Discovery | None = None
    second_url: str = ""  # of the listing's next page, once that has listed more
    writeup: Writeup = field(default_factory=Writeup)
    fault: CrawlError | None = None  # of the listing
    rows: list[Rows] = field(default_factory=list)  # what the page has, where no listing was found in it
    filtered: int = 0
    samples: list[Sample] = field(default_factory=list)

    @property
    def working(self) -> int:
        return sum(sample.item is not None for sample in self.samples)


async def inspect(profile: Profile, proxy: str, count: int, with_pictures: bool = False) -> Inspection:
    inspection = Inspection(profile)
    async with engine.session(profile, proxy) as session:
        try:
            await _list(session, inspection, count)
        except CrawlError as error:
            inspection.fault = None if inspection.samples else error
        if inspection.fault and inspection.fault.reason in (Reason.NO_VIDEO, Reason.PROFILE):
            with contextlib.suppress(CrawlError):
                inspection.rows = repeated_rows(await session.fetcher.page(profile.url, max_bytes=limits.LISTING_BYTES))
        await asyncio.gather(*(_try(session, sample, with_pictures) for sample in inspection.samples))
        inspection.writeup = await writeup_of(session)
    return inspection


async def _list(session: Session, inspection: Inspection, count: int) -> None:
    walk = session.walk()
    for pages_read in range(_LISTING_PAGES):
        is_paging_known = walk.second_url or pages_read >= _PAGES_FOR_THE_PAGER
        if not walk.has_more or (len(inspection.samples) >= count and is_paging_known):
            break
        leads = await walk.next_page()
        inspection.first_page, inspection.second_url = walk.first, walk.second_url
        wanted = [lead for lead in leads if not session.discoverer.is_filtered(lead)]
        inspection.filtered += len(leads) - len(wanted)
        inspection.samples += map(Sample, wanted[: count - len(inspection.samples)])
    if not inspection.samples and inspection.filtered:
        raise CrawlError(
            Reason.FILTERED,
            tr("the profile's filter leaves out all of the first {filtered} videos", filtered=inspection.filtered),
        )
    if not inspection.samples:
        raise nothing_listed(session.profile.url)


async def resolve(session: Session, sample: Sample) -> None:
    attempt = session.resolver.attempt(sample.lead)
    sample.trace = attempt.trace
    try:
        sample.item = (await attempt.task).item
    except CrawlError as error:
        sample.fault = error


async def _try(session: Session, sample: Sample, with_pictures: bool) -> None:
    await resolve(session, sample)
    if with_pictures and (item := sample.item) and item.thumbnail_url:
        intent = Intent(Purpose.PROBE, sample.lead.place.url, _COVER_BYTES)
        with contextlib.suppress(CrawlError):
            sample.cover = (await session.fetcher.response(item.thumbnail_url, intent, item.thumbnail_headers)).body
    if with_pictures and sample.item and sample.trace.file and not session.profile.offline:
        sample.frame = await frame_of(session.fetcher, sample.trace.file, sample.lead.place.url)

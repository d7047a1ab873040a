"""The start of a listing, and some of its videos, as one run finds them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from xxcrawl.crawl.session import Session
from xxcrawl.crawl.tally import nothing_listed
from xxcrawl.desk.report.inspection import Sample, resolve
from xxcrawl.errors import CrawlError
from xxcrawl.learn.discovery import Discovery
from xxcrawl.learn.leads import Lead

PAGES = 6  # that list videos; a pager's first turns are often unlike its later ones
_MOST_OTHER_PAGES = 24  # albums, folders, and turns that lead nowhere

T = TypeVar("T")
Progress = Callable[[str], None]  # is told each step, in a sentence


@dataclass
class Survey:
    pages: list[Discovery] = field(default_factory=list)  # that gave new videos
    leads: list[Lead] = field(default_factory=list)
    has_turned: bool = False
    is_whole: bool = False

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(lead.candidate.source_id for lead in self.leads)


async def survey(session: Session, pages: int = PAGES, is_enough: Callable[[Survey], bool] | None = None) -> Survey:
    """Raises the listing's fault if it gives no video."""
    found, walk = Survey(), session.walk()
    for _ in range(pages + _MOST_OTHER_PAGES):
        if not walk.has_more or len(found.pages) >= pages or (is_enough and is_enough(found)):
            break
        try:
            leads = await walk.next_page()
        except CrawlError:
            if not found.leads:
                raise
            break
        if leads and walk.latest:
            found.pages.append(walk.latest)
            found.leads += leads
    if not found.leads:
        raise nothing_listed(session.profile.url)
    found.has_turned, found.is_whole = bool(walk.second_url), not walk.has_more
    return found


async def sampled(session: Session, leads: Iterable[Lead]) -> list[Sample]:
    samples = list(map(Sample, leads))
    await asyncio.gather(*(resolve(session, sample) for sample in samples))
    return samples


def spread(videos: list[T], count: int) -> list[T]:
    """From all over the list, since a site's older videos often have another player."""
    last = len(videos) - 1
    return videos if last < count else [videos[n * last // max(count - 1, 1)] for n in range(count)]

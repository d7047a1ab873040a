"""Whether a profile gives a site's videos the ids that another script gave them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from xxcrawl import engine
from xxcrawl.desk.admin.api import Crawler, video_ids, video_prefix
from xxcrawl.errors import CrawlError
from xxcrawl.plan.profile import Profile
from xxcrawl.protocol.job import V3
from xxcrawl.read.video import Candidate

LISTING_PAGES = 20


@dataclass
class IdComparison:
    in_library: int
    listed: int = 0
    recognised: set[str] = field(default_factory=set)
    renamed: dict[str, str] = field(
        default_factory=dict
    )  # the library's id and the profile's, where one title has both
    fault: CrawlError | None = None  # that ended the listing early

    @property
    def is_safe(self) -> bool:
        """A few equal titles prove little, since a site may use one title twice."""
        return not self.in_library or len(self.recognised) > len(self.renamed)


async def compare_ids(profile: Profile, crawler: Crawler, titles: Mapping[str, str], protocol: str) -> IdComparison:
    """Reads the listing from this computer. `titles` are the crawler's videos, by their ids in the library."""
    comparison = IdComparison(len(titles))
    unknown: list[Candidate] = []
    async with engine.session(profile) as session:
        walk = session.walk()
        for _ in range(LISTING_PAGES):
            if not walk.has_more or len(comparison.recognised) == len(titles):
                break
            try:
                candidates = [lead.candidate for lead in await walk.next_page()]
            except CrawlError as error:
                comparison.fault = error
                break
            comparison.listed += len(candidates)
            for candidate in candidates:
                known = _library_ids(candidate, crawler, protocol) & titles.keys()
                comparison.recognised |= known
                unknown += [] if known else [candidate]
    by_title = {title: video_id for video_id, title in titles.items() if video_id not in comparison.recognised}
    for candidate in unknown:
        if (title := candidate.video.facts.title) and title in by_title:
            comparison.renamed[by_title[title].removeprefix(video_prefix(crawler.id))] = candidate.source_id
    return comparison


def _library_ids(candidate: Candidate, crawler: Crawler, protocol: str) -> set[str]:
    """Before v3 the script does the skipping, and knows a video by its other ids too."""
    source_ids = (candidate.source_id, *(() if protocol == V3 else candidate.other_ids))
    return {video_id for source_id in source_ids for video_id in video_ids(crawler.id, source_id)}

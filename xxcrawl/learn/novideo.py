"""What to tell of a page on which no video was found."""

from __future__ import annotations

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.leads import NoVideo
from xxcrawl.learn.visits import Stop
from xxcrawl.net.refusals import wall_in
from xxcrawl.propose.hop import Promise
from xxcrawl.urls import is_within


def why_no_video(stop: Stop) -> CrawlError:
    page, visit = stop.page, stop.visit
    if wall := wall_in(page):
        return wall
    likely = {url for hop in stop.reading.hops if hop.promise >= Promise.POSSIBLE for url in hop.urls}
    for url, fault in visit.faults:
        # Another site's frame may be an advert, so only the site's own pages speak for it.
        if url in likely and is_within(url, page.url) and fault.reason is not Reason.NOT_FOUND:
            return fault
    further = (
        tr(", nor on the {count} that it leads to", count=len(visit.trace.pages) - 1) if visit.trace.pages[1:] else ""
    )
    behind = next((tr("; behind it, {fault}", fault=fault) for url, fault in visit.faults if url in likely), "")
    lost = next(
        (tr("; {url} is not its own: {fault}", url=verdict.url, fault=verdict.fault) for verdict in visit.trace.lost),
        "",
    )
    return NoVideo(
        tr("no video found on the page {url}{further}{behind}", url=page.url, further=further, behind=behind or lost),
        page,
        has_others_files=bool(lost),
    )

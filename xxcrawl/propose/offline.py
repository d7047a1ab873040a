"""The videos of one saved page, by the hints alone."""

from __future__ import annotations

from xxcrawl.parse.page import Page
from xxcrawl.propose.kinds import OWN_PAGE
from xxcrawl.propose.listing import Listing
from xxcrawl.read.episodes import with_clips
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.video import Candidate


def videos_on(page: Page) -> list[Candidate]:
    """Those whose files the page itself names, the main one first."""
    listing = Listing(page)
    own = [found for group in listing.groups if group.kind == OWN_PAGE for found in group.candidates]
    listed = [found for found in listing.candidates if found.video.media and not found.opens_page_first]
    if not own and (listed or listing.format):
        return listed
    reading = listing.reading
    if reading.main is None or not reading.video.media:
        return []
    first = Candidate(own[0].source_id if own else id_for_link(page.url), page.url, reading.video)
    return [first, *with_clips(first, [reading.main.clip, *reading.parts_after(reading.main)])[1:]]

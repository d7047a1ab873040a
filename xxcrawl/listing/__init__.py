"""A listing page in; its candidates and its next page out. Nothing here does I/O."""

from __future__ import annotations

from collections.abc import Callable

from xxcrawl.extract import read_video
from xxcrawl.listing import single, webpage
from xxcrawl.listing.api import next_reply_url, read_api
from xxcrawl.listing.candidates import candidate_in_element
from xxcrawl.listing.directory import read_directory
from xxcrawl.listing.feed import read_feed
from xxcrawl.listing.fragment import read_fragment
from xxcrawl.listing.ids import episode_id, id_for_file, id_for_link
from xxcrawl.listing.jsonfeed import read_json_feed
from xxcrawl.listing.model import Candidate, Listing
from xxcrawl.listing.pagers import next_page
from xxcrawl.listing.presets.maccms import read_maccms
from xxcrawl.listing.presets.peertube import read_peertube
from xxcrawl.listing.presets.wordpress import read_wordpress
from xxcrawl.listing.rows import candidate_in_row
from xxcrawl.listing.sitemap import read_sitemap
from xxcrawl.listing.xmlapi import read_xml_api
from xxcrawl.parse.page import Page

__all__ = [
    "candidate_in_element",
    "candidate_in_row",
    "episode_id",
    "id_for_file",
    "id_for_link",
    "next_url_of",
    "read_listing",
    "videos_on",
]

# Each answers None to a page that is not of its kind. What none of them takes is read as HTML.
READERS: tuple[Callable[[Page, bool], Listing | None], ...] = (
    read_maccms,
    read_peertube,
    read_wordpress,
    read_sitemap,
    read_feed,
    read_xml_api,
    read_json_feed,
    read_directory,
    read_fragment,
    read_api,
)


def read_listing(page: Page, continued: bool = False) -> Listing:
    """`continued` says that a pager led here, so the page is no single video's."""
    listings = (reader(page, continued) for reader in READERS)
    return next(filter(None, listings), None) or webpage.read_webpage(page, continued)


def next_url_of(page: Page) -> str | None:
    """A listing's next page, even where its rows can't be recognised."""
    listing = read_listing(page, continued=True)
    if listing.groups:
        return listing.next_url
    if page.json is not None:
        return next_reply_url(page)
    following = next_page(page)
    return following.url if following else listing.next_url


def videos_on(page: Page) -> list[Candidate]:
    """The videos whose files the page itself names, the main one first."""
    listing = read_listing(page)
    listed = [candidate for candidate in listing.candidates if candidate.video.media]
    if listing.kind == single.KIND and listed:
        episodes = single.later_episodes(listed[0], read_video(page))
        return [*listed, *(episode for episode in episodes if episode.video.media)]
    if listed or listing.kind != webpage.KIND:
        return listed
    reading = read_video(page)
    return single.single_video(page, reading).candidates if reading.video.media else []

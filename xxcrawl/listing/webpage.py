"""Any HTML page: cards, tables or links, videos that play in place, or one video's own page."""

from __future__ import annotations

from xxcrawl.extract import read_video
from xxcrawl.extract.model import Reading
from xxcrawl.extract.page import Page
from xxcrawl.listing.address import address_of
from xxcrawl.listing.cards import cards_on
from xxcrawl.listing.groups import groups_of
from xxcrawl.listing.inline import inline_candidates
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.pagers import next_page, page_number
from xxcrawl.listing.regions import Regions
from xxcrawl.listing.shapes import Nature, names_a_listing, shape_of
from xxcrawl.listing.single import single_video


def read_webpage(page: Page, continued: bool) -> Listing:
    regions = Regions(page.tree)
    groups = groups_of(cards_on(page, regions), page, continued)
    listed = {media.url for group in groups for candidate in group.candidates for media in candidate.video.media}
    players = [player for player in inline_candidates(page, regions) if listed.isdisjoint(_files_of(player))]
    has_videos = any(group.is_sure for group in groups)
    if len(players) > 1 or (players and not has_videos and (continued or _is_listing_address(page))):
        groups.insert(0, Group("players", tuple(players), id_rule="the file's path"))
    listing = paged("HTML", groups, page)
    if continued or not _may_be_single(page, listing):
        return listing
    reading = read_video(page)
    return single_video(page, reading) if _is_single(page, listing, reading) else listing


def paged(kind: str, groups: list[Group], page: Page) -> Listing:
    videos = (candidate for group in groups if group.is_sure for candidate in group.candidates)
    following = next_page(page, frozenset(candidate.detail_url for candidate in videos)) if groups else None
    if not following:
        return Listing(kind, tuple(groups))
    return Listing(kind, tuple(groups), following.url, following.evidence)


def _files_of(candidate: Candidate) -> list[str]:
    return [media.url for media in candidate.video.media]


def _is_listing_address(page: Page) -> bool:
    here = address_of(page.url)
    return names_a_listing(here) or page_number(here) is not None


def _may_be_single(page: Page, listing: Listing) -> bool:
    """A listing may have a featured player above its cards."""
    has_cards = any(group.is_sure or len(group.candidates) > 2 for group in listing.groups)
    return not (has_cards and _is_listing_address(page))


def _is_single(page: Page, listing: Listing, reading: Reading) -> bool:
    here = address_of(page.url)
    shape = shape_of(here, address_of(""))
    is_video_address = shape.nature is Nature.VIDEO
    if not (reading.video.media or reading.hops):
        return is_video_address and not listing.next_url and _og_type(page).startswith("video")
    if not listing.groups or (is_video_address and not listing.next_url):
        return True
    best = listing.groups[0]
    is_like_its_links = any(group.shape.endswith(f" {shape.pattern}") for group in listing.groups)
    if not reading.video.media:
        return (
            not listing.next_url and (is_like_its_links or not best.is_sure) and not _shows_cards(best, shape.has_key)
        )
    if sum(bool(candidate.video.media) for candidate in best.candidates) > 1:
        copies = {media.url for media in reading.video.media}
        if not all(copies.intersection(_files_of(candidate)) for candidate in best.candidates):
            return not listing.next_url and _og_type(page).startswith(("video", "article"))
        return True
    if is_video_address or (is_like_its_links and len(best.candidates) <= 2):
        return True
    if any(candidate.detail_url and candidate.video.media for candidate in best.candidates):
        return False
    return not (listing.next_url and len(best.candidates) > 2)


def _shows_cards(group: Group, has_key: bool) -> bool:
    """A frame alone may be an advert's, so it outweighs cards only on a page with a key of its own."""
    return not has_key and group.shape.startswith("cards") and len(group.candidates) > 2


def _og_type(page: Page) -> str:
    tag = page.tree.find(".//meta[@property='og:type']")
    return "" if tag is None else tag.get("content", "")

"""Any HTML page: cards, tables or links, videos that play in place, or one video's own page."""

from __future__ import annotations

from collections.abc import Sequence

from xxcrawl.extract import read_video
from xxcrawl.extract.page import Page
from xxcrawl.listing.address import address_of
from xxcrawl.listing.cards import cards_on
from xxcrawl.listing.embedded import embedded_group, scripted_players
from xxcrawl.listing.groups import groups_of
from xxcrawl.listing.ids import id_for_file
from xxcrawl.listing.inline import inline_candidates
from xxcrawl.listing.model import Group, Listing
from xxcrawl.listing.page_numbers import page_number
from xxcrawl.listing.pagers import next_page
from xxcrawl.listing.regions import Regions
from xxcrawl.listing.shapes import is_front_page, names_a_listing
from xxcrawl.listing.single import is_own_page, single_video

KIND = "HTML"


def read_webpage(page: Page, continued: bool) -> Listing:
    here = address_of(page.url)
    is_surely_listing = continued or is_front_page(here) or page_number(here) is not None
    listing = paged(KIND, _groups(page, continued, is_surely_listing), page)
    if continued or (any(map(_is_a_list, listing.groups)) and (is_surely_listing or names_a_listing(here))):
        return listing
    reading = read_video(page)
    if not is_own_page(page, reading, listing):
        return listing
    # A front page's only video must keep its id when a second one joins it.
    media = reading.video.media
    return single_video(page, reading, id_for_file(media[0].url) if is_surely_listing and media else "")


def _is_a_list(group: Group) -> bool:
    first, *others = group.candidates
    return bool(others or first.detail_url) if group.is_sure else len(others) > 1


def paged(kind: str, groups: Sequence[Group], page: Page) -> Listing:
    card_urls = frozenset(candidate.detail_url for group in groups for candidate in group.candidates)
    following = next_page(page, card_urls) if groups else None
    if not following:
        return Listing(kind, tuple(groups))
    return Listing(kind, tuple(groups), following.url, following.evidence)


def _groups(page: Page, continued: bool, is_surely_listing: bool) -> list[Group]:
    regions = Regions(page.tree)
    groups = groups_of(cards_on(page, regions), page, continued)
    listed = {media.url for group in groups for candidate in group.candidates for media in candidate.video.media}
    players = [c for c in inline_candidates(page, regions) if listed.isdisjoint(media.url for media in c.video.media)]
    has_cards = any(g.is_sure or (g.shape.startswith("cards") and len(g.candidates) > 2) for g in groups)
    inline = Group("players", tuple(players), id_rule="the file's path") if players else None
    if len(players) < 2:
        # A lone player above cards is a featured video, which a card offers too.
        if has_cards:
            return groups
        inline = embedded_group(page) or ((scripted_players(page) or inline) if is_surely_listing else None)
    return [inline, *groups] if inline else groups

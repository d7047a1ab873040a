"""Any HTML page: cards, tables or links, videos that play in place, or one video's own page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from xxcrawl.extract import read_video
from xxcrawl.listing.cards import cards_on
from xxcrawl.listing.embedded import embedded_listing, scripted_players
from xxcrawl.listing.groups import groups_of
from xxcrawl.listing.ids import id_for_file
from xxcrawl.listing.inline import inline_candidates, scripted_candidates
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.page_numbers import page_number
from xxcrawl.listing.pagers import NextPage, next_page
from xxcrawl.listing.regions import Region, Regions
from xxcrawl.listing.shapes import is_front_page, names_a_listing
from xxcrawl.listing.shell import listing_behind
from xxcrawl.listing.signs import is_album_folder
from xxcrawl.listing.single import is_own_page, single_video
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page

KIND = "HTML"


def read_webpage(page: Page, continued: bool) -> Listing:
    here = address_of(page.url)
    is_surely_listing = continued or is_front_page(here) or page_number(here) is not None
    listing = _listing(page, continued, is_surely_listing)
    if (
        continued
        or listing.sublistings
        or (any(map(_is_a_list, listing.groups)) and (is_surely_listing or names_a_listing(here)))
    ):
        return listing
    reading = read_video(page)
    media = reading.video.media
    if is_own_page(page, reading, listing):
        # A front page's only video must keep its id when a second one joins it.
        listing = single_video(page, reading, id_for_file(media[0].url) if is_surely_listing and media else "")
        if media or not is_surely_listing:
            return listing
    elif listing.groups:
        return listing
    return replace(listing, better_url=listing_behind(page))


def _is_a_list(group: Group) -> bool:
    first, *others = group.candidates
    return bool(others or first.detail_url) if group.is_sure else len(others) > 1


def paged(kind: str, groups: Sequence[Group], page: Page) -> Listing:
    return _with_next(Listing(kind, tuple(groups)), _next_after(groups, page))


def _next_after(groups: Sequence[Group], page: Page) -> NextPage | None:
    return next_page(page, _card_urls(groups)) if groups else None


def _card_urls(groups: Sequence[Group]) -> frozenset[str]:
    return frozenset(candidate.detail_url for group in groups for candidate in group.candidates) - {""}


def _with_next(listing: Listing, following: NextPage | None) -> Listing:
    if not following:
        return listing
    return replace(listing, next_url=following.url, pager=following.evidence, next_is_guess=following.is_guess)


def _listing(page: Page, continued: bool, is_surely_listing: bool) -> Listing:
    regions, here = Regions(page.tree), address_of(page.url)
    cards = cards_on(page, regions)
    albums = {card: card.link.url for card in cards if is_album_folder(card, here)}
    groups = groups_of([card for card in cards if card not in albums], page, continued)
    listing = _shown_in_place(page, regions, groups, continued or bool(albums), is_surely_listing or bool(albums))
    groups = [*listing.groups, *groups]
    following = _next_after(groups, page)
    if continued or (following and not regions.place_of(following.control).is_within(Region.CAROUSEL)):
        shelved = {card.link.url for card in cards if card.region is Region.CAROUSEL}
        groups = [_without(group, shelved) for group in groups]
    return _with_next(replace(listing, groups=tuple(groups), sublistings=tuple(albums.values())), following)


def _without(group: Group, shelved: set[str]) -> Group:
    """Beside a list that has pages, a carousel shows videos from elsewhere, or some that the list will come to."""
    listed = tuple(candidate for candidate in group.candidates if candidate.detail_url not in shelved)
    return replace(group, candidates=listed) if listed else group


def _shown_in_place(page: Page, regions: Regions, cards: list[Group], may_be_one: bool, is_listing: bool) -> Listing:
    """The videos that have no card: players, or else the rows in the page's data."""
    listed = {media.url for group in cards for candidate in group.candidates for media in candidate.video.media}
    card_urls = _card_urls([g for g in cards if g.is_sure or g.shape.startswith("cards")])
    found = inline_candidates(page, regions, card_urls)
    players = [c for c in found if listed.isdisjoint(media.url for media in c.video.media)]
    if len(players) > 1:
        return _of_players(players)
    if any(g.is_sure or (g.shape.startswith("cards") and len(g.candidates) > 2) for g in cards):
        return Listing(KIND)  # a lone player above cards is a featured video, which a card offers too
    fewest = 1 if may_be_one else 2
    scripted = scripted_candidates(page, regions, card_urls)
    embedded = embedded_listing(page, KIND)
    if embedded and len(embedded.candidates) >= max(fewest, len(scripted)):
        return embedded
    if len(scripted) >= fewest + (not is_listing):
        return _of_players(scripted)
    if is_listing and (group := scripted_players(page)):
        return Listing(KIND, (group,))
    return _of_players(players) if is_listing and players else Listing(KIND)


def _of_players(players: list[Candidate]) -> Listing:
    return Listing(KIND, (Group("players", tuple(players), id_rule="the file's path, or the frame's link"),))

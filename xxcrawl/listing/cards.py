"""A page's links, each with the block of markup that belongs to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, islice, pairwise

from lxml.html import HtmlElement

from xxcrawl.listing.elements import first_class, text_of
from xxcrawl.listing.links import Link, links_in, possible_cards
from xxcrawl.listing.pictures import is_picture
from xxcrawl.listing.regions import Place, Region, Regions
from xxcrawl.listing.shapes import Nature
from xxcrawl.parse.address import Address, address_of
from xxcrawl.parse.page import Page

MAX_CARD_ELEMENTS = 300
_MAX_LINKS_IN_CARD = 20
_MAX_BLOCKS = 4
_ROWS = ("article", "tr", "li")


@dataclass(eq=False)
class Card:
    """The links to one page or file. Its blocks are several where no element wraps the card."""

    links: list[Link]
    blocks: list[Place] = field(default_factory=list)

    @cached_property
    def link(self) -> Link:
        """The link with the fewest tracking parameters."""
        return min(self.links, key=lambda link: len(link.address.query))

    @cached_property
    def elements(self) -> list[HtmlElement]:
        within = (element for block in self.blocks for element in block.element.iter("*"))
        return list(dict.fromkeys(islice(within, MAX_CARD_ELEMENTS)))

    @cached_property
    def is_pictured(self) -> bool:
        return any(link.is_pictured for link in self.links) or any(map(is_picture, self.elements))

    def is_on_site_of(self, here: Address) -> bool:
        return self.link.is_file or self.link.address.is_on_site_of(here)

    @property
    def region(self) -> Region:
        return min(link.place.region for link in self.links)

    @cached_property
    def weight(self) -> float:
        """How likely it is that its block is about this link, and not about another link in it."""
        shape = self.link.shape
        by_nature = {Nature.VIDEO: 3, Nature.UNKNOWN: 0}.get(shape.nature, -3)
        by_looks = 3 * any(link.is_pictured for link in self.links) + 2 * any(link.is_headline for link in self.links)
        by_address = -2 if self.link.is_file else by_nature + shape.has_key
        by_wording = len(text_of(self.link.place.element, 50)) / 100
        # An uploader is linked often too, but from several cards.
        is_repeated = len(self.links) > 1 and (len(self.blocks) == 1 or by_looks > 0)
        return by_address + by_looks + is_repeated + by_wording


def cards_on(page: Page, regions: Regions) -> list[Card]:
    """In the page's order. Links that only stand in another link's card, such as its series, are left out."""
    links = list(possible_cards(page, regions))
    fences = _set_fences(links)
    crowds = _count_links(links)
    by_target: dict[Hashable, Card] = {}
    for link in links:
        # The video `trip.html` and the album `trip/` have one id.
        is_page = not link.shape.has_key and bool(link.address.extension)
        card = by_target.setdefault((link.source_id, is_page, link.place.region >= Region.SIDE), Card([]))
        card.links.append(link)
        block = _block_of(link, fences, crowds, regions)
        if block not in card.blocks and len(card.blocks) < _MAX_BLOCKS:
            card.blocks.append(block)
    return _without_lodgers(list(by_target.values()))


def cards_in(element: HtmlElement, page: Page) -> list[Card]:
    """What an element that is known to be one card could be about, likeliest first."""
    here, regions = address_of(page.url), Regions(page.tree, reads_names=False)
    root = next(element.iterancestors("a"), element)
    cards: dict[str, Card] = {}
    for link in links_in(root, page, regions):
        cards.setdefault(link.source_id, Card([], [regions.place_of(root)])).links.append(link)
    return sorted(cards.values(), key=lambda card: (not card.is_on_site_of(here), -card.weight))


def _set_fences(links: list[Link]) -> set[Place]:
    """Fences each link in by its neighbours of the same kind. Returns the places that hold several cards."""
    kinds: dict[Hashable, list[Link]] = defaultdict(list)
    for link in links:
        place, looks = link.place, (link.is_pictured, link.is_headline)
        parent_class = first_class(place.parent.element) if place.parent else ()
        kinds[looks, link.shape.pattern].append(link)
        kinds[looks, link.shape.nature, link.is_file, place.tag_path, first_class(place.element), parent_class].append(
            link
        )
    fences: set[Place] = set()
    for kind in kinds.values():
        runs = [list(run) for _, run in groupby(kind, key=lambda link: link.source_id)]
        if _come_in_pairs([run[0].shape.pattern for run in runs]):
            continue
        for before, after in pairwise(runs):
            shared = before[-1].place.common_ancestor(after[0].place)
            if shared.element.tag in _ROWS and before[-1].shape.pattern != after[0].shape.pattern:
                continue
            for link in (*before, *after):
                link.fence = max(link.fence, link.place.common_ancestor(shared).depth)
            if after[0].is_prominent:
                _add_with_ancestors(shared, fences)
    return fences


def _come_in_pairs(patterns: list[str]) -> bool:
    """As a video and its uploader do, where each card links to both in the same markup."""
    return len(patterns) >= 6 and patterns[0] != patterns[1] and patterns[2:] == patterns[:-2]


def _add_with_ancestors(place: Place | None, places: set[Place]) -> None:
    while place and place not in places:
        places.add(place)
        place = place.parent


def _count_links(links: Iterable[Link]) -> dict[Place, int]:
    counts: dict[Place, int] = defaultdict(int)
    for link in links:
        place: Place | None = link.place
        while place and counts[place] <= _MAX_LINKS_IN_CARD:
            counts[place] += 1
            place = place.parent
    return counts


def _block_of(link: Link, fences: set[Place], crowds: dict[Place, int], regions: Regions) -> Place:
    block = link.place
    while (parent := block.parent) and block.element.tag not in ("article", "tr"):
        is_shared = parent.depth <= link.fence or parent in fences or crowds[parent] > _MAX_LINKS_IN_CARD
        is_whole = link.is_pictured and block.element.tag == "li"
        if (
            is_shared
            or is_whole
            or regions.is_frame(parent.element)
            or (link.fence < 0 and _is_more_than_a_card(parent, block))
        ):
            break
        block = parent
    return block


def _is_more_than_a_card(parent: Place, block: Place) -> bool:
    """For a link that has no neighbour to show where its card ends."""
    if block.element.tag == "li" or parent.region != block.region:
        return True
    return any(child.tag in ("h1", "article", "nav", "form") for child in islice(parent.element, 30))


def _without_lodgers(cards: list[Card]) -> list[Card]:
    owners: dict[Place, Card] = {}
    for card in cards:
        if any(link.fence >= 0 for link in card.links) or card.blocks[0].element.tag in _ROWS:
            for block in card.blocks:
                if block not in owners or card.weight > owners[block].weight:
                    owners[block] = card
    return [card for card in cards if not all(_lodges(link, card, owners) for link in card.links)]


def _lodges(link: Link, card: Card, owners: dict[Place, Card]) -> bool:
    place: Place | None = link.place
    while place:
        owner = owners.get(place, card)
        if owner is not card and (owner.weight > card.weight or (owner.weight == card.weight and place in card.blocks)):
            return True
        place = place.parent
    return False

"""Cards that belong together, since they share their markup or the shape of their address."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from xxcrawl.extract.grouping import Groups
from xxcrawl.listing import signs
from xxcrawl.listing.candidates import candidates_of
from xxcrawl.listing.cards import Card
from xxcrawl.listing.elements import first_class
from xxcrawl.listing.model import Candidate
from xxcrawl.listing.regions import Region
from xxcrawl.listing.shapes import LISTING_NAMES, Nature
from xxcrawl.parse.address import Address, address_of
from xxcrawl.parse.page import Page

_FEWEST_OF_A_SERIES = 3


@dataclass(eq=False)
class Cluster:
    cards: list[Card]
    page: Page
    is_of_another_series: bool

    def __len__(self) -> int:
        return len(self.cards)

    def mostly(self, question: Callable[[Card], bool]) -> bool:
        return 2 * sum(map(question, self.cards)) >= len(self)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return candidates_of(self.cards, self.page)

    @cached_property
    def nature(self) -> Nature:
        return Counter(card.link.shape.nature for card in self.cards).most_common(1)[0][0]

    @cached_property
    def is_pictured(self) -> bool:
        return self.mostly(lambda card: card.is_pictured)

    @cached_property
    def looks_like_cards(self) -> bool:
        return self.is_pictured or self.mostly(lambda card: any(link.is_headline for link in card.links))

    @cached_property
    def region(self) -> Region:
        return min(card.region for card in self.cards)

    @cached_property
    def is_sure(self) -> bool:
        if self.nature is Nature.CATEGORY or self.mostly(signs.shows_album):
            return False
        if 2 * sum(bool(c.video.media or c.video.facts.duration_seconds) for c in self.candidates) >= len(self):
            return True
        if self.nature is Nature.UNKNOWN:
            return self.is_pictured and self.mostly(signs.has_play_mark)
        return self.nature is Nature.VIDEO

    @cached_property
    def pattern(self) -> str:
        return Counter(card.link.shape.pattern for card in self.cards).most_common(1)[0][0]

    @property
    def promise(self) -> float:
        looks = 1 + 2 * self.is_pictured + self.looks_like_cards + 3 * (self.nature is Nature.VIDEO)
        return float(looks * len(self) ** 0.5 / (1 + self.region))


def clusters_of(cards: list[Card], page: Page) -> list[Cluster]:
    here = address_of(page.url)
    strangers = _of_other_series(cards, here)
    kinds = Groups()
    traits = [[(card in strangers, trait) for trait in _traits(card, here)] for card in cards]
    for first, *others in traits:
        for other in others:
            kinds.join(first, other)
    members: dict[Hashable, list[Card]] = defaultdict(list)
    for card, (first, *_) in zip(cards, traits, strict=True):
        members[kinds.leader_of(first)].append(card)
    return [Cluster(signs.without_photos(alike), page, alike[0] in strangers) for alike in members.values()]


def _traits(card: Card, here: Address) -> Iterator[Hashable]:
    """Cards that share any trait are of one cluster."""
    link, block = card.link, card.blocks[0]
    shape = link.shape
    is_album = shape.nature in (Nature.ALBUM, Nature.CATEGORY)
    sphere = (card.region >= Region.SIDE, card.is_on_site_of(here), link.is_file, is_album)
    markup = (str(block.element.tag), first_class(block.element), card.links[0].place.tag_path)
    if link.is_file or card.is_pictured:
        yield sphere, shape.pattern, shape.nature
    else:
        yield sphere, shape.pattern, shape.nature, shape.nature is Nature.VIDEO or markup
    yield sphere, markup, block.parent, link.address.extension
    if card.is_pictured and markup[1]:
        yield sphere, markup, shape.has_key, shape.nature, card.region, link.address.extension


def _of_other_series(cards: list[Card], here: Address) -> set[Card]:
    """Where a series' own episodes lie in its folder, the cards that lead out of it from other parts of the page."""
    folder = here.folder
    if not folder or folder[-1].lower() in LISTING_NAMES:
        return set()
    own = {card for card in cards if _is_episode_in(folder, card)}
    if len(own) < _FEWEST_OF_A_SERIES:
        return set()
    lists = {card.blocks[0].parent for card in own}
    outside = (card for card in cards if card.link.address.segments[: len(folder)] != folder)
    return {card for card in outside if card.blocks[0].parent not in lists and not card.link.is_file}


def _is_episode_in(folder: tuple[str, ...], card: Card) -> bool:
    address, shape = card.link.address, card.link.shape
    is_inside = len(address.segments) > len(folder) and address.segments[: len(folder)] == folder
    is_leaf = (shape.has_key or bool(address.extension)) and shape.nature in (Nature.VIDEO, Nature.UNKNOWN)
    return is_inside and is_leaf and card.region < Region.SIDE and card.is_pictured

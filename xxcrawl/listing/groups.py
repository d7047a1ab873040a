"""A page's cards, sorted into the groups that could be its listing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from xxcrawl.extract.page import Page
from xxcrawl.listing.address import Address, address_of, words_of
from xxcrawl.listing.candidates import candidates_of
from xxcrawl.listing.cards import Card
from xxcrawl.listing.elements import first_class, text_of
from xxcrawl.listing.model import Candidate, Group
from xxcrawl.listing.pagers import is_page_of
from xxcrawl.listing.regions import Region
from xxcrawl.listing.shapes import Nature

MAX_GROUPS = 4
_MAX_READ_GROUPS = 12
_PLAY_MARKS = frozenset({"play", "video", "duration", "vod", "vodlist", "episode"})
_ALBUM_MARKS = frozenset({"album", "playlist", "folder"})
_PHOTO_MARKS = frozenset({"image", "photo"})
_COUNT_OF_VIDEOS = re.compile(r"\b\d{1,6} ?(?:videos|vidéos|clips|episodes|items|个视频)", re.IGNORECASE)


@dataclass(eq=False)
class Cluster:
    """Cards that share their markup or the shape of their address."""

    cards: list[Card]
    page: Page

    @cached_property
    def candidates(self) -> list[Candidate]:
        return candidates_of(self.cards, self.page)

    @cached_property
    def nature(self) -> Nature:
        return Counter(card.link.shape.nature for card in self.cards).most_common(1)[0][0]

    @cached_property
    def is_pictured(self) -> bool:
        return _most([card.is_pictured for card in self.cards])

    @cached_property
    def is_headlined(self) -> bool:
        return _most([any(link.is_headline for link in card.links) for card in self.cards])

    @cached_property
    def region(self) -> Region:
        return min(card.region for card in self.cards)

    @cached_property
    def is_sure(self) -> bool:
        if _most([bool(c.video.media or c.video.facts.duration_seconds) for c in self.candidates]):
            return self.nature is not Nature.CATEGORY and not _most(list(map(_counts_videos, self.cards)))
        if self.nature in (Nature.ALBUM, Nature.CATEGORY) or _most(list(map(_shows_album, self.cards))):
            return False
        return self.nature is Nature.VIDEO or (self.is_pictured and _most(list(map(_has_play_mark, self.cards))))

    @cached_property
    def shape(self) -> str:
        pattern = Counter(card.link.shape.pattern for card in self.cards).most_common(1)[0][0]
        return f"{'cards' if self.is_pictured else 'links'} {pattern}"

    @property
    def promise(self) -> float:
        looks = 1 + 3 * self.is_pictured + self.is_headlined + 3 * (self.nature is Nature.VIDEO)
        return float(looks * len(self.cards) ** 0.5 / (1 + self.region))


def groups_of(cards: list[Card], page: Page, continued: bool) -> list[Group]:
    """Likeliest first."""
    here = address_of(page.url)
    listed = [card for card in cards if not (is_page_of(here, card.link.address) and not card.is_pictured)]
    clusters = [Cluster(_without_photos(members), page) for members in _clustered(listed, here)]
    plausible = sorted(filter(_is_plausible, clusters), key=lambda cluster: -cluster.promise)[:_MAX_READ_GROUPS]
    content = [cluster for cluster in plausible if cluster.region < Region.SIDE]
    chosen = _without_outclassed([cluster for cluster in content if _is_on_site(cluster.cards[0], here)], here)
    if not any(cluster.is_sure for cluster in chosen):
        # The listing may stand in a wrapper with a misleading name, or link to a sister site.
        others = [c for c in plausible if c not in chosen and c.is_sure and len(c.cards) > 1]
        chosen += [c for c in others if c.region < Region.SIDE or not continued]
    groups = [
        Group(c.shape, tuple(c.candidates), c.is_sure and (len(chosen) == 1 or c.region < Region.SIDE), _id_rule(c))
        for c in chosen
    ]
    return sorted(groups, key=lambda group: not group.is_sure)[:MAX_GROUPS]


def _id_rule(cluster: Cluster) -> str:
    link = cluster.cards[0].link
    return "the file's path" if link.is_file else "the key in the link" if link.shape.has_key else "the link's slug"


def _clustered(cards: list[Card], here: Address) -> list[list[Card]]:
    leaders: dict[Hashable, Hashable] = {}

    def leader_of(trait: Hashable) -> Hashable:
        while (leader := leaders.setdefault(trait, trait)) != trait:
            leaders[trait] = leaders[leader]
            trait = leader
        return trait

    traits = [list(_traits(card, here)) for card in cards]
    for first, *others in traits:
        for other in others:
            leaders[leader_of(other)] = leader_of(first)
    clusters: dict[Hashable, list[Card]] = defaultdict(list)
    for card, (first, *_) in zip(cards, traits, strict=True):
        clusters[leader_of(first)].append(card)
    return list(clusters.values())


def _traits(card: Card, here: Address) -> Iterator[Hashable]:
    """Cards that share any trait are of one group."""
    shape, block = card.link.shape, card.blocks[0]
    is_album = shape.nature in (Nature.ALBUM, Nature.CATEGORY)
    sphere = (card.region >= Region.SIDE, _is_on_site(card, here), card.link.is_file, is_album)
    markup = (block.element.tag, first_class(block.element), card.links[0].place.tag_path)
    is_telling = shape.nature is Nature.VIDEO or card.link.is_file
    yield sphere, shape.pattern, shape.nature, is_telling or card.is_pictured or markup
    yield sphere, markup, shape.has_key, block.parent
    if card.is_pictured and markup[1]:
        yield sphere, markup, shape.has_key, shape.nature, card.region, card.link.address.extension


def _is_on_site(card: Card, here: Address) -> bool:
    return card.link.is_file or card.link.address.is_on_site_of(here)


def _is_plausible(cluster: Cluster) -> bool:
    if cluster.nature is Nature.VIDEO or cluster.cards[0].link.is_file or cluster.is_pictured:
        return True
    if cluster.nature is Nature.CATEGORY:
        return False
    return not _most(list(map(_is_in_prose, cluster.cards)))


def _is_in_prose(card: Card) -> bool:
    link = card.links[0].place.element
    return link.getparent().tag == "p" and len((link.getparent().text or "").strip() + (link.tail or "").strip()) > 20


def _without_outclassed(clusters: list[Cluster], here: Address) -> list[Cluster]:
    sure = [cluster for cluster in clusters if cluster.is_sure]
    most_sure = max((len(cluster.cards) for cluster in sure), default=0)
    has_cards = any((c.is_pictured or c.is_headlined) and len(c.cards) > 1 for c in clusters)

    def is_rival(cluster: Cluster) -> bool:
        size = len(cluster.cards)
        if _most([_is_below(card.link.address, here) for card in cluster.cards]) and cluster.is_pictured:
            return True
        if not sure:
            is_card = cluster.is_pictured or cluster.is_headlined
            return (is_card and (size > 1 or not has_cards)) or size > (4 if has_cards else 1) or len(clusters) == 1
        if cluster.region is Region.CAROUSEL:
            return False
        if cluster.nature is Nature.ALBUM and cluster.is_pictured:
            return True
        return size > most_sure and (cluster.is_pictured or cluster.is_headlined or most_sure < 3 < size)

    return [cluster for cluster in clusters if cluster.is_sure or is_rival(cluster)]


def _is_below(there: Address, here: Address) -> bool:
    """Whether `there` is a folder in the listing's own folder."""
    folder = here.segments[:-1] if here.extension else here.segments
    return not there.extension and not there.query and there.segments[:-1] == folder and there.segments != folder


def _without_photos(cards: list[Card]) -> list[Card]:
    """A gallery shows photos and videos alike, and tells them apart by a class."""
    classes = [set(words_of(card.blocks[0].element.get("class", ""))) for card in cards]
    if not any("video" in words and _PHOTO_MARKS.isdisjoint(words) for words in classes):
        return cards
    return [c for c, words in zip(cards, classes, strict=True) if _PHOTO_MARKS.isdisjoint(words) or _has_play_mark(c)]


def _marks(card: Card) -> set[str]:
    return {word for element in card.elements for word in words_of(element.get("class", ""))}


def _has_play_mark(card: Card) -> bool:
    return not _PLAY_MARKS.isdisjoint(_marks(card)) or any(element.tag == "video" for element in card.elements)


def _shows_album(card: Card) -> bool:
    return not _ALBUM_MARKS.isdisjoint(words_of(card.blocks[0].element.get("class", ""))) or _counts_videos(card)


def _counts_videos(card: Card) -> bool:
    return bool(_COUNT_OF_VIDEOS.search(text_of(card.blocks[0].element, 300)))


def _most(answers: list[bool]) -> bool:
    return 2 * sum(answers) >= len(answers)

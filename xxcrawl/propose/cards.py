"""Anchors of one kind, each with the piece of markup that is its card."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.hints import Region, Target
from xxcrawl.parse.address import words_of
from xxcrawl.parse.elements import named_selector, simple_selector, text_of
from xxcrawl.propose.anchors import Anchor
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.pictures import is_picture
from xxcrawl.read.shapes import ELSEWHERE, Shape

_ROW_TAGS = ("article", "tr", "li")
_MAX_RUN = 12  # siblings that make one card
_MANY = object()


@dataclass(eq=False)
class Card:
    anchor: Anchor
    element: HtmlElement


@dataclass(eq=False)
class CardGroup:
    cards: list[Card]
    inner: list[CardGroup] = field(default_factory=list)  # anchors of other kinds that stand in these cards
    outer: CardGroup | None = None

    def __len__(self) -> int:
        return len(self.cards)

    def mostly(self, question: Callable[[Card], bool]) -> bool:
        sample = self.cards[:40]
        return 2 * sum(map(question, sample)) >= len(sample)

    @property
    def region(self) -> Region:
        return self.cards[0].anchor.region

    @property
    def holds_files(self) -> bool:
        return self.cards[0].anchor.clip is not None

    @cached_property
    def shape(self) -> Shape:
        return Counter(card.anchor.shape for card in self.cards).most_common(1)[0][0]

    @cached_property
    def identities(self) -> set[Hashable]:
        return {card.anchor.identity for card in self.cards}

    @cached_property
    def is_pictured(self) -> bool:
        return self.mostly(lambda card: any(map(is_picture, self.elements_of(card))))

    @property
    def is_about_its_link(self) -> bool:
        return self.shape.target is Target.VIDEO or self.mostly(lambda card: card.anchor.is_headline)

    @cached_property
    def is_an_icon(self) -> bool:
        """All its anchors show one picture."""
        images = [image.values() for card in self.cards[:40] for image in islice(card.anchor.element.iter("img"), 1)]
        return len(images) == len(self.cards[:40]) > 2 and all(values == images[0] for values in images)

    @cached_property
    def prominence(self) -> float:
        """An uploader's link recurs in other cards, and a video's does not."""
        sample = self.cards[:40]
        repeats = 1 - len(self.identities) / len(self)
        return sum(card.anchor.weight for card in sample) / len(sample) - 8 * repeats

    @property
    def weight(self) -> float:
        return self.prominence - 3 * self.is_an_icon

    @cached_property
    def run(self) -> tuple[int, int]:
        """How many siblings before and after its element a card has, where no element wraps it."""
        firsts = [card.element for card in self.cards[:30]]
        gaps = [_between(one, other) for one, other in pairwise(firsts) if one.getparent() is other.getparent()]
        own = simple_selector(firsts[0])
        # Where only some cards have a picture, what stands between those are the other cards.
        are_cards = ("." in own or own == "article") and any(own in map(simple_selector, gap) for gap in gaps)
        if not gaps or not all(gaps) or are_cards:
            is_text_beside = any((element.tail or "").strip() for element in firsts[:1])
            return 0, int(is_text_beside and not gaps)
        period = sorted(gaps, key=len)[(len(gaps) - 1) // 2]  # the last gap may be that before a pager's link
        earlier = map(simple_selector, firsts[0].itersiblings("*", preceding=True))
        pairs = zip(earlier, map(simple_selector, reversed(period)), strict=False)
        before = next((n for n, (one, other) in enumerate([*pairs, ("", "-")]) if one != other), 0)
        later = map(simple_selector, self.cards[-1].element.itersiblings("*"))
        trailing = sum(a == b for a, b in zip(later, map(simple_selector, period), strict=False))
        if trailing == len(period):  # the last card has them all, so what stands first is a heading
            before = 0
        return before, max(map(len, gaps)) - before

    def parts_of(self, card: Card) -> list[HtmlElement]:
        before, after = self.run
        earlier = islice(card.element.itersiblings("*", preceding=True), before)
        return [*earlier, card.element, *islice(card.element.itersiblings("*"), after)]

    def elements_of(self, card: Card) -> Iterator[HtmlElement]:
        return islice((element for part in self.parts_of(card) for element in part.iter("*")), 300)

    def texts_of(self, card: Card) -> Iterator[str]:
        return (text for element in self.elements_of(card) for text in (element.text, element.tail) if text)

    def class_words_of(self, card: Card) -> Iterator[str]:
        return (word for element in self.elements_of(card) for word in words_of(element.get("class", "")))


def _between(one: HtmlElement, other: HtmlElement) -> list[HtmlElement]:
    following = list(islice(one.itersiblings("*"), _MAX_RUN))
    return following[: following.index(other)] if other in following else []


def card_groups(anchors: list[Anchor], around: Surroundings) -> list[CardGroup]:
    """Every group, each linked to the one in whose cards it stands."""
    slots: dict[Hashable, list[Anchor]] = defaultdict(list)
    for anchor in anchors:
        element = anchor.element
        outer = tuple(str(ancestor.tag) for ancestor in islice(element.iterancestors(), 2))
        looks = anchor.is_pictured, anchor.is_headline, anchor.region, repr(anchor.steps)
        slots[simple_selector(element), outer, looks, anchor.shape.pattern.startswith(ELSEWHERE)].append(anchor)
    kinds = (kind for slot in slots.values() for alike in _by_box(slot) for kind in _by_button(alike))
    return _nested([group for kind in kinds for cards in _cards_of(kind, around) for group in _groups_of(cards)])


def _by_box(slot: list[Anchor]) -> list[list[Anchor]]:
    """A page's only album and its only video look alike, but for the names of all the boxes around them."""
    boxes = [tuple(map(named_selector, islice(anchor.element.iterancestors(), 2))) for anchor in slot[:4]]
    are_strangers = 1 < len(slot) < 4 and all(len(set(names)) == len(slot) for names in zip(*boxes, strict=False))
    return [[anchor] for anchor in slot] if are_strangers else [slot]


def _by_button(slot: list[Anchor]) -> Iterable[list[Anchor]]:
    """Links that look alike are of several kinds if a few labels recur, as "Agenda" and "Video" do in every row."""
    firsts = slot[:12]
    is_no_button = slot[0].clip or slot[0].is_pictured or slot[0].is_headline
    if is_no_button or 2 * len({text_of(anchor.element, 30) for anchor in firsts}) > len(firsts):
        return [slot]
    labelled: dict[str, list[Anchor]] = defaultdict(list)
    for anchor in slot:
        labelled[text_of(anchor.element, 30)].append(anchor)
    are_buttons = 1 < len(labelled) <= 6 and len({anchor.identity for anchor in slot}) >= 2 * len(labelled)
    return labelled.values() if are_buttons else [slot]


def _cards_of(slot: list[Anchor], around: Surroundings) -> Iterable[list[Card]]:
    """A card is the largest element that holds no other anchor of its kind. Kinds that share cards come apart."""
    everyones = _identities_under(slot)
    by_shape: dict[str, list[Anchor]] = defaultdict(list)
    for anchor in slot:
        by_shape[anchor.shape.pattern].append(anchor)
    is_prominent = slot[0].is_pictured or slot[0].is_headline
    ways: dict[Anchor, list[HtmlElement]] = {}
    for kind in by_shape.values():
        # A row may link to its video and to its maker alike, so plain links are fenced in only by their own shape.
        under = everyones if is_prominent or len(kind) < 2 else _identities_under(kind)
        ways |= {anchor: _way_up(anchor, under, around) for anchor in kind}
    ends = Counter((len(way), str(way[-1].tag)) for way in ways.values())
    usual = max(ends, key=lambda end: (ends[end], -end[0] * (ends[end] > 1)))
    boxes = {simple_selector(way[-1]) for way in ways.values() if (len(way), str(way[-1].tag)) == usual}
    held: dict[HtmlElement, dict[str, Anchor]] = defaultdict(dict)
    last = None
    for anchor in slot:
        way = ways[anchor]
        is_alone = ends[len(way), str(way[-1].tag)] < 3  # as in a last row, where no neighbour shows the card's end
        inner = (box for box in way[usual[0] - 1 : usual[0]] if box.tag == usual[1])
        element = next((box for box in inner if is_alone or simple_selector(box) in boxes), way[-1])
        if not (last and last.identity == anchor.identity and last.element.getparent() is element.getparent()):
            held[element].setdefault("" if is_prominent else anchor.shape.pattern, anchor)
        last = anchor
    sharing = {pattern for anchors in held.values() if len(anchors) > 1 for pattern in anchors}
    cards: dict[str, list[Card]] = defaultdict(list)
    for element, anchors in held.items():
        for pattern, anchor in anchors.items():
            cards[pattern if pattern in sharing else ""].append(Card(anchor, element))
    return cards.values()


def _identities_under(anchors: list[Anchor]) -> dict[HtmlElement, object]:
    under: dict[HtmlElement, object] = {}
    for anchor in anchors:
        for outer in anchor.element.iterancestors():
            if under.get(outer) in (_MANY, anchor.identity):
                break
            under[outer] = _MANY if outer in under else anchor.identity
    return under


def _way_up(anchor: Anchor, under: dict[HtmlElement, object], around: Surroundings) -> list[HtmlElement]:
    way = [anchor.element]
    is_alone = _MANY not in map(under.get, anchor.element.iterancestors())
    for outer in anchor.element.iterancestors():
        block = way[-1]
        is_whole = block.tag == "article" or (block.tag in ("li", "tr") and is_alone)
        is_whole = is_whole or (block.tag == "li" and anchor.is_pictured)
        if is_whole or under[outer] is _MANY or around.is_frame(outer) or (is_alone and _is_more_than_a_card(outer)):
            break
        way.append(outer)
    return way


def _is_more_than_a_card(element: HtmlElement) -> bool:
    """For an anchor that has no neighbour to show where its card ends."""
    has_landmark = any(child.tag in ("h1", "article", "nav", "form") for child in islice(element, 30))
    has_many_parts = any(len(list(islice(element.iter(tag), 4))) > 3 for tag in ("img", "button"))
    return has_landmark or has_many_parts or len({link.get("href") for link in islice(element.iter("a"), 12)}) > 4


def _groups_of(cards: list[Card]) -> list[CardGroup]:
    """Cards are one group if their lists look alike and mostly lead to one shape of address."""
    lists: dict[Hashable, list[Card]] = defaultdict(list)
    for card in cards:
        target = card.anchor.shape.target
        holder = card.element.getparent()
        is_in_a_cell = card.element.getprevious() is None and card.element.getnext() is None  # of a grid
        holder = holder.getparent() if holder is not None and is_in_a_cell else holder
        lists[holder, str(card.element.tag), target not in (Target.VIDEO, Target.UNKNOWN) and target].append(card)
    groups: dict[Hashable, list[Card]] = defaultdict(list)
    for members in lists.values():
        element, holder = members[0].element, members[0].element.getparent()
        shape, box = CardGroup(members).shape, "" if holder is None else simple_selector(holder)
        groups[str(element.tag), box, shape.pattern, shape.target] += members
    return [CardGroup(part) for members in groups.values() for part in _by_column(members)]


def _by_column(cards: list[Card]) -> Iterable[list[Card]]:
    """A shelf or a sidebar may use the listing's own markup. Its boxes have other names, or something parts the two."""
    lists: dict[Any, list[Card]] = defaultdict(list)
    for card in cards:
        holder = card.element.getparent()
        lists[holder.getparent() if holder is not None and holder.tag == "li" else holder].append(card)
    if not 1 < len(lists) <= 50 or None in lists:
        return [cards]
    gaps = (one.getnext() is not other and one.tag != "tr" for one, other in pairwise(lists))
    are_parted = len(lists) < 4 and all(gaps)
    columns: dict[Hashable, list[Card]] = defaultdict(list)
    for holder, members in lists.items():
        boxes = tuple(map(named_selector, (holder, *islice(holder.iterancestors(), 4))))
        columns[holder if are_parted and min(map(len, lists.values())) > 1 else boxes] += members
    return columns.values() if len(columns) < 4 and min(map(len, columns.values())) > 1 else [cards]


def _nested(groups: list[CardGroup]) -> list[CardGroup]:
    """The weightier group owns a card. One that only repeats its owner's links is dropped."""
    owners: dict[HtmlElement, CardGroup] = {}
    kept = []
    for group in sorted(groups, key=lambda group: (-round(group.weight, 1), -len(group))):
        sample = group.cards[:40]
        parts = [_owned_part(card.anchor.element, owners) for card in sample]
        owner, count = Counter(None if part is None else owners[part] for part in parts).most_common(1)[0]
        is_a_list = owner and (
            len(group) > 3 * len(owner) or (len(group) > max(len(owner), 2) and len(set(parts)) == 1)
        )
        is_long_list = len(set(parts) - {None}) == 1 and len(group) > _MAX_RUN  # as where a card's box is never closed
        is_a_shelfs_content = is_a_list and (group.is_pictured or group.holds_files or is_long_list)
        if owner and 2 * count >= len(sample) and not is_a_shelfs_content:
            if group.identities <= owner.identities:
                continue
            group.outer = owner
            owner.inner.append(group)
        elif len(group) > 1 or group.cards[0].element.tag in _ROW_TAGS or group.is_pictured:
            owners |= {part: group for card in group.cards for part in group.parts_of(card) if part not in owners}
        kept.append(group)
    return kept


def _owned_part(element: HtmlElement, owners: dict[HtmlElement, CardGroup]) -> HtmlElement | None:
    return next((outer for outer in (element, *element.iterancestors()) if outer in owners), None)

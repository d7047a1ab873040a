"""Every group of rows on a page that could be its listing, and which of them the hints would choose."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Region, Target
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.durations import running_time
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.rows import Rows
from xxcrawl.propose.cardrules import card_rules
from xxcrawl.propose.cards import Card, CardGroup
from xxcrawl.propose.tables import Table, propose_table, tables_on
from xxcrawl.read.copies import stem_of
from xxcrawl.read.shapes import ELSEWHERE
from xxcrawl.read.video import Candidate, Entries

MAX_OFFERED = 12
_NUMBER = re.compile(r"(?<![%\w])[0-9]{1,18}(?![0-9])")
_LONGEST_MENU_ENTRY = 15  # in bytes, as a Chinese letter says about as much as three others
_TARGET_FACTORS = {Target.ALBUM: 0.7, Target.CATEGORY: 0.3, Target.OTHER: 0.15}


@dataclass(eq=False)
class Group:
    page: Page
    make_rules: Callable[[], dict[str, Any]]
    kind: str  # the same for this kind of row on every page of the site, such as "cards /watch/#"
    size: int
    promise: float = 1
    is_sure: bool = True  # it shows signs of videos
    is_spare: bool = False  # it is tried only where no other group plays
    region: Region = Region.CONTENT
    looks_like_cards: bool = True
    holds_albums: bool = False  # by the hints
    table: Table | None = None
    stated: Rows | None = None  # a profile's fields, which go over the proposed ones

    @cached_property
    def rows(self) -> Rows:
        return Rows.proposed(self.make_rules(), self.stated)

    @cached_property
    def entries(self) -> Entries:
        return self.rows.read(self.page)

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.entries.candidates

    def on(self, page: Page) -> Group:
        """The same rules on another page."""
        group = replace(self, page=page, table=None, make_rules=dict)  # which would hold this page's tree
        group.rows = self.rows
        return group

    @property
    def pattern(self) -> str:
        return self.kind.partition(" ")[2]


def of_rules(page: Page, rules: dict[str, Any], kind: str, stated: Rows | None = None) -> Group:
    group = Group(page, lambda: rules, kind, 0, stated=stated)
    group.size = len(group.candidates)
    return group


def of_tables(page: Page) -> Iterator[Group]:
    listed: list[Table] = []
    for table in tables_on(page):
        for found in propose_table(table, page):
            # Within the rows of videos, a list with no pictures holds their copies.
            is_inner = any(_is_within(table, outer) for outer in listed) and "cover" not in found.rules
            if is_inner:
                found = replace(found, promise=found.promise / 10, is_sure=False, is_spare=True)
            elif found.is_sure and {"title", "cover"} <= found.rules.keys():
                listed.append(table)
            link = found.rules.get("link", {}).get("at", "")
            kind = f"rows {'.'.join(table.path)}:{link}"
            yield Group(
                page, found.rules.copy, kind, len(table.rows), found.promise, found.is_sure, found.is_spare, table=table
            )


def _is_within(table: Table, outer: Table) -> bool:
    return table.holder == outer.holder and table is not outer and table.path[: len(outer.path)] == outer.path


def of_cards(card_groups: list[CardGroup], page: Page) -> Iterator[Group]:
    strangers = _of_other_series(card_groups, page)
    for cards in card_groups:
        shape, is_sure = cards.shape, _shows_videos(cards)
        is_headed = cards.mostly(lambda card: card.anchor.is_headline)
        looks = 1 + 2 * cards.is_pictured + (cards.is_pictured or is_headed) + 3 * is_sure
        is_bare = looks == 1 and not cards.inner
        is_unlikely = (
            bool(cards.outer)
            or shape.pattern.startswith(ELSEWHERE)
            or (not is_sure and (cards.mostly(_is_in_prose) or (is_bare and cards.mostly(_reads_like_menu))))
            or (cards.cards[0].anchor.element.tag == "iframe" and len(cards.identities) < 2)
            or cards in strangers
        )
        promise = looks * len(cards.identities) ** 0.5 / (1 + cards.region) * _TARGET_FACTORS.get(shape.target, 1)
        noun = "cards" if cards.is_pictured else "links"
        if cards.outer:  # another link of the same cards may have the same shape, and lead elsewhere
            links = [cards.outer, *cards.outer.inner]
            noun += "+" * sum(other.shape.pattern == shape.pattern for other in links[: links.index(cards)])
        yield Group(
            page,
            lambda cards=cards: card_rules(cards, page),  # type: ignore[misc]
            f"{noun} {shape.pattern}",
            len(cards.identities),
            promise * (0.2 if is_unlikely else 1),
            is_sure,
            is_unlikely or cards.region >= Region.SIDE or shape.target in (Target.CATEGORY, Target.OTHER),
            cards.region,
            cards.is_pictured or is_headed,
            not is_sure and not cards.outer and _may_be_albums(cards, page),
        )


def _shows_videos(cards: CardGroup) -> bool:
    def marks(card: Card) -> set[str]:
        return {word for element in cards.elements_of(card) for word in words_of(element.get("class", ""))}

    def shows_album(card: Card) -> bool:
        is_named_so = not hints.ALBUM_MARKS.isdisjoint(words_of(card.element.get("class", "")))
        return is_named_so or bool(hints.COUNT_OF_VIDEOS.search(" ".join(islice_text(card))))

    def islice_text(card: Card) -> Iterator[str]:
        return (text for element in cards.elements_of(card) for text in (element.text, element.tail) if text)

    if cards.holds_files:
        return True
    if cards.shape.target is Target.CATEGORY or cards.mostly(shows_album):
        return False
    if any(inner.holds_files and 2 * len(inner) >= len(cards) for inner in cards.inner):
        return True
    if cards.shape.target is Target.VIDEO or cards.mostly(lambda card: any(map(running_time, islice_text(card)))):
        return True
    is_marked = cards.mostly(lambda card: not hints.PLAY_MARKS.isdisjoint(marks(card)))
    return cards.shape.target is Target.UNKNOWN and cards.is_pictured and is_marked


def _may_be_albums(cards: CardGroup, page: Page) -> bool:
    """Folders below this one, or pictured links that are called albums."""
    here = address_of(page.url).folder

    def is_subfolder(card: Card) -> bool:
        url, there = card.anchor.url, address_of(card.anchor.url)
        return url.endswith(("/", "/index.html")) and bool(there.segments) and there.segments[:-1] == here

    def is_called_so(card: Card) -> bool:
        marks = (word for element in cards.elements_of(card) for word in words_of(element.get("class", "")))
        return card.anchor.shape.target is Target.ALBUM or not hints.ALBUM_MARKS.isdisjoint(marks)

    return cards.mostly(is_subfolder) or (cards.is_pictured and cards.mostly(is_called_so))


def _is_in_prose(card: Card) -> bool:
    link = card.anchor.element
    parent = link.getparent()
    return parent is not None and parent.tag == "p" and len(f"{parent.text or ''}{link.tail or ''}".strip()) > 20


def _reads_like_menu(card: Card) -> bool:
    return not card.anchor.shape.has_key and len(text_of(card.anchor.element, 40).encode()) <= _LONGEST_MENU_ENTRY


def _of_other_series(card_groups: list[CardGroup], page: Page) -> list[CardGroup]:
    """Where a series' own episodes lie in its folder, the groups that lead out of it."""
    folder = address_of(page.url).folder

    def is_inside(card: Card) -> bool:
        segments = address_of(card.anchor.url).segments
        return len(segments) > len(folder) and segments[: len(folder)] == folder

    def is_episode(card: Card) -> bool:
        is_leaf = card.anchor.shape.has_key or bool(address_of(card.anchor.url).extension)
        return is_inside(card) and is_leaf and card.anchor.shape.target in (Target.VIDEO, Target.UNKNOWN)

    links = [cards for cards in card_groups if not cards.holds_files]
    own = (cards for cards in links if cards.is_pictured and cards.region < Region.SIDE and cards.mostly(is_episode))
    if not folder or folder[-1].lower() in hints.FRONT_PAGES or sum(map(len, own)) < 3:
        return []
    outside = (cards for cards in links if not any(map(is_inside, cards.cards)))
    return [cards for cards in outside if cards.shape.target is not Target.VIDEO or cards.region]


def offered(groups: list[Group], is_paged: bool) -> list[Group]:
    """The groups that are worth a sample at once. `groups` are in order of promise."""
    content = [group for group in groups if not group.is_spare]
    if is_paged and any(
        group.region is Region.CONTENT and group.size > 1
        for group in content
        if group.is_sure or group.looks_like_cards
    ):
        content = [group for group in content if group.region is Region.CONTENT]  # a shelf shows videos from elsewhere
    sure = [group for group in content if group.is_sure]
    if any(
        group.kind != "cards files" and group.size > 1 for group in sure
    ):  # a lone player above cards is a featured one
        sure = [group for group in sure if group.size > 1 or group.pattern != "files"]
    most_sure = max((sum(other.size for other in sure if other.kind == group.kind) for group in sure), default=0)
    grids = [group for group in content if group.looks_like_cards and group.size > 1]
    rivals = [g for g in grids if not g.is_sure and g.size > most_sure and not (g.region and most_sure > 2)]
    albums = [
        group for group in groups if group.holds_albums and group.region is Region.CONTENT and group not in rivals
    ]
    chosen = [*sure, *rivals] or [group for group in content if group not in albums][:2]
    chosen += [group for group in albums if group.looks_like_cards or not sure or sure[0].pattern == "files"]
    is_poor = not any(group.size > 1 and (group.is_sure or group.looks_like_cards) for group in chosen)
    # The listing may stand in a wrapper with a misleading name, or link to a sister site.
    misplaced = [group for group in groups if group.is_spare and group.is_sure and group.size > 1][:1] * is_poor
    patterns = {group.pattern for group in chosen}
    alike = [group for group in content if group.pattern in patterns and group not in chosen and group.looks_like_cards]
    newest = [group for group in groups if group not in (*chosen, *alike) and _is_the_newest(group, chosen)]
    return _once_each([*misplaced, *chosen, *alike, *newest][:MAX_OFFERED])


def _once_each(groups: list[Group]) -> list[Group]:
    """A gallery may link to each original, and keep a hidden player with a file of the same name."""
    of_files = [group for group in groups if group.pattern == "files" and group.size > 1]
    names = {
        group: sorted(stem_of(media.url) for found in group.candidates for media in found.video.media[:1])
        for group in (of_files if of_files[1:] else ())
    }
    firsts = {tuple(stems): group for group, stems in reversed(names.items())}
    return [group for group in groups if group not in names or group in firsts.values()]


def _is_the_newest(group: Group, chosen: list[Group]) -> bool:
    """A listing may show its first video apart, in a large card. Its number then continues the others' order."""
    others = next((other for other in chosen if other.kind == group.kind and other.size > 1), None)
    if not others or group.size > 1 or group.region > Region.SHELF:
        return False
    links = [found.detail_url for found in (*group.candidates, *others.candidates[:10])]
    columns = zip(*(map(int, _NUMBER.findall(link.split("/", 3)[-1])) for link in links), strict=False)
    return len(group.candidates) == 1 and any(all(a > b for a, b in pairwise(numbers)) for numbers in columns)

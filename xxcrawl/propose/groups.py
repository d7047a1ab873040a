"""Every group of rows on a page that could be its listing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Region, Target
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.durations import running_time
from xxcrawl.parse.elements import simple_selector, text_of
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.plan.rows import Rows, pattern_of
from xxcrawl.propose.anchors import FILES
from xxcrawl.propose.cardrules import card_rules
from xxcrawl.propose.cards import Card, CardGroup
from xxcrawl.propose.kinds import Form, GroupKind
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.propose.tablerules import propose_table
from xxcrawl.propose.tables import Table, tables_on
from xxcrawl.read.links import link_of
from xxcrawl.read.shapes import ELSEWHERE, is_front_page, shape_of
from xxcrawl.read.video import Candidate, Entries

_LONGEST_MENU_ENTRY = 15  # in bytes, as a Chinese letter says about as much as three others
_TARGET_FACTORS = {Target.ALBUM: 0.7, Target.CATEGORY: 0.3, Target.OTHER: 0.15}


@dataclass(eq=False)
class Group:
    page: Page
    make_rules: Callable[[], dict[str, Any]]
    kind: GroupKind
    size: int
    promise: float = 1
    is_sure: bool = True  # it shows signs of videos
    is_spare: bool = False  # it is tried only where no other group plays
    region: Region = Region.CONTENT
    looks_like_cards: bool = True
    holds_albums: bool = False  # by the hints
    is_spare_by_name: bool = False  # pictured cards, against which only a class or an address speaks
    is_among_videos: bool = False  # its cards stand in one list with cards that show signs of videos
    box: Hashable = None  # equal for groups whose cards stand in one list
    has_only_previews: bool = False  # by their names, and its rows have no pages
    table: Table | None = None
    stated: Rows | None = None  # a profile's fields, which go over the proposed ones

    @cached_property
    def rows(self) -> Rows:
        return Rows.proposed(self.make_rules(), self.stated)

    @cached_property
    def entries(self) -> Entries:
        entries = self.rows.read(self.page)
        if self.kind.form is Form.CARDS and self.region is Region.CONTENT and self.page.data is None:
            aside = _links_only_aside(self.page)  # no selector tells these from the listing's cards
            return replace(entries, candidates=tuple(it for it in entries.candidates if it.detail_url not in aside))
        return entries

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self.entries.candidates

    def on(self, page: Page) -> Group:
        """The same rules on another page."""
        group = replace(self, page=page, table=None, box=None, make_rules=dict)  # which would hold this page's tree
        group.rows = self.rows
        return group

    @property
    def pattern(self) -> str:
        return self.kind.pattern

    @property
    def link_pattern(self) -> str:
        """The shape of its links, also for rows in data."""
        is_linked = self.kind.form is Form.ROWS and self.candidates and self.candidates[0].detail_url
        return pattern_of(self.candidates[0], self.page.url) if is_linked else self.pattern

    @property
    def is_lead_story(self) -> bool:
        """One pictured card in the content."""
        return self.size == 1 and self.kind.form is Form.CARDS and not self.region and not self.is_of_files

    @property
    def is_aside(self) -> bool:
        """In a sidebar or a menu. Pictured cards are no menu, whatever their box is called."""
        return self.region is Region.SIDE or (self.region is Region.MENU and not self.is_spare_by_name)

    @property
    def is_of_subfolders(self) -> bool:
        """What lies below the site's root are its sections."""
        return self.holds_albums and bool(address_of(self.page.url).folder)

    @property
    def is_of_files(self) -> bool:
        """Its videos play in the listing, and have no pages."""
        return self.pattern == FILES.pattern


@once_a_page
def _links_only_aside(page: Page) -> set[str]:
    aside = {link for box in Surroundings(page.tree).shelves for link in box.iter("a")}
    aside.update(page.tree.xpath("//a[contains(@rel, 'sponsored')]") if "sponsored" in page.text else ())
    others = (link for link in page.tree.iter("a") if link not in aside) if aside else ()
    return {link_of(link, page) for link in aside} - {link_of(link, page) for link in others} - {""}


def of_rules(page: Page, rules: dict[str, Any], kind: GroupKind, stated: Rows | None = None) -> Group:
    group = Group(page, lambda: rules, kind, 0, stated=stated)
    group.size = len(group.candidates)
    return group


def of_format(page: Page, name: str, is_known_software: bool) -> list[Group]:
    """The entries of a standard format. The bare addresses of a plain sitemap are sorted by their shapes."""
    whole = of_rules(page, {"format": name}, GroupKind(Form.STANDARD, name))
    entries = whole.candidates
    whole.is_sure = not entries or any(map(_is_video_entry, entries)) or is_known_software
    if name != "sitemap" or not entries or any(found.video.facts.has_whole_title for found in entries):
        return [whole]
    urls = [found.detail_url for found in entries if found.detail_url and not is_front_page(found.detail_url)]
    targets = {FILES.pattern: Target.VIDEO} | {
        shape.pattern: shape.target for url in urls if (shape := shape_of(url, page.url))
    }
    groups = []
    for pattern, size in Counter(pattern_of(found, page.url) for found in entries).most_common(50):
        target, rules = targets.get(pattern, Target.OTHER), {"format": name, "shapes": [pattern]}
        kind, is_spare = GroupKind(Form.LINKS, pattern), target not in (Target.VIDEO, Target.UNKNOWN)
        groups.append(
            Group(page, rules.copy, kind, size, promise=size, is_sure=target is Target.VIDEO, is_spare=is_spare)
        )
    return groups


def _is_video_entry(entry: Candidate) -> bool:
    has_signs = entry.video.media or entry.video.facts.duration_seconds or entry.players
    return bool(has_signs) or shape_of(entry.detail_url).target is Target.VIDEO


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
            kind = GroupKind(Form.ROWS, f"{'.'.join(table.path)}:{link}")
            group = Group(page, found.rules.copy, kind, len(table.rows), found.promise, found.is_sure, found.is_spare)
            yield replace(group, table=table, has_only_previews=found.has_only_previews)


def _is_within(table: Table, outer: Table) -> bool:
    return table.holder == outer.holder and table is not outer and table.path[: len(outer.path)] == outer.path


def of_cards(card_groups: list[CardGroup], page: Page) -> Iterator[Group]:
    strangers = _of_other_series(card_groups, page)
    sure = set(filter(_shows_videos, card_groups))
    lists = {_list_of(card) for cards in sure if cards.is_pictured and not cards.outer for card in cards.cards[:40]}
    for cards in card_groups:
        shape, is_sure = cards.shape, cards in sure
        is_headed = cards.mostly(lambda card: card.anchor.is_headline)
        looks = 1 + 2 * cards.is_pictured + (cards.is_pictured or is_headed) + 3 * is_sure
        is_bare = looks == 1 and not cards.inner
        is_unlikely = (
            bool(cards.outer)
            or shape.pattern.startswith(ELSEWHERE)
            or (not is_sure and (cards.mostly(_is_in_prose) or (is_bare and cards.mostly(_reads_like_menu))))
            or (cards.cards[0].anchor.element.tag == "iframe" and len(cards.identities) < 2)
            or cards in strangers
            or (len(cards) == 1 and (clip := cards.cards[0].anchor.clip) is not None and bool(clip.doubt))
        )
        is_named_otherwise = cards.region >= Region.SIDE or shape.target in (Target.CATEGORY, Target.OTHER)
        is_in_margin = next(cards.cards[0].element.iterancestors("nav", "aside", "header", "footer"), None) is not None
        promise = looks * len(cards.identities) ** 0.5 / (1 + cards.region) * _TARGET_FACTORS.get(shape.target, 1)
        may_be_videos = not (is_sure or is_unlikely) and cards.is_pictured and shape.has_key
        in_cards = [cards.outer, *cards.outer.inner] if cards.outer else [cards]
        variant = sum(other.shape.pattern == shape.pattern for other in in_cards[: in_cards.index(cards)])
        yield Group(
            page,
            partial(card_rules, cards, page),
            GroupKind(Form.CARDS if cards.is_pictured else Form.LINKS, shape.pattern, variant),
            len(cards.identities),
            promise=promise * (0.2 if is_unlikely else 1),
            is_sure=is_sure,
            is_spare=is_unlikely or is_named_otherwise,
            region=cards.region,
            looks_like_cards=cards.is_pictured or is_headed,
            holds_albums=not is_sure and not cards.outer and _may_be_albums(cards, page),
            is_spare_by_name=is_named_otherwise and cards.is_pictured and not (is_unlikely or is_in_margin),
            box=None if cards.outer else _list_of(cards.cards[0]),
            is_among_videos=may_be_videos and _list_of(cards.cards[0]) in lists,
        )


def _list_of(card: Card) -> Hashable:
    return card.element.getparent(), simple_selector(card.element)


def _shows_videos(cards: CardGroup) -> bool:
    def shows_album(card: Card) -> bool:
        is_named_so = not hints.ALBUM_MARKS.isdisjoint(words_of(card.element.get("class", "")))
        return is_named_so or bool(hints.COUNT_OF_VIDEOS.search(" ".join(cards.texts_of(card))))

    if cards.holds_files:
        return True
    if cards.shape.target is Target.CATEGORY or cards.mostly(shows_album):
        return False
    if any(inner.holds_files and 2 * len(inner) >= len(cards) for inner in cards.inner):
        return True
    if cards.shape.target is Target.VIDEO or cards.mostly(lambda card: any(map(running_time, cards.texts_of(card)))):
        return True
    is_marked = cards.mostly(lambda card: not hints.PLAY_MARKS.isdisjoint(cards.class_words_of(card)))
    return cards.shape.target is Target.UNKNOWN and cards.is_pictured and is_marked


def _may_be_albums(cards: CardGroup, page: Page) -> bool:
    """Folders below this one, or pictured links that are called albums."""
    here = address_of(page.url).folder

    def is_subfolder(card: Card) -> bool:
        url, there = card.anchor.url, address_of(card.anchor.url)
        return url.endswith(("/", "/index.html")) and bool(there.segments) and there.segments[:-1] == here

    def is_called_so(card: Card) -> bool:
        return card.anchor.shape.target is Target.ALBUM or not hints.ALBUM_MARKS.isdisjoint(cards.class_words_of(card))

    return cards.mostly(is_subfolder) or (cards.is_pictured and cards.mostly(is_called_so))


def _is_in_prose(card: Card) -> bool:
    link = card.anchor.element
    parent = link.getparent()
    if card.anchor.is_pictured or parent is None or parent.tag != "p":
        return False
    return len(f"{parent.text or ''}{link.tail or ''}".strip()) > 20


def _reads_like_menu(card: Card) -> bool:
    return not card.anchor.shape.has_key and len(text_of(card.element, 40).encode()) <= _LONGEST_MENU_ENTRY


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

"""Which part of a page an element stands in: its content, a side show, or the site's furniture."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.words import word_set
from xxcrawl.listing.elements import HEADINGS, text_of
from xxcrawl.parse.address import words_of


class Region(IntEnum):
    """An element is in the highest region that it or an ancestor declares."""

    CONTENT = 0
    CAROUSEL = 1  # also a shelf of the site's popular videos
    SIDE = 2
    NAMED_MENU = 3  # by a class name, which may mislead
    MENU = 4
    ADVERT = 5


_NAMES = {
    word: region
    for region, words in {
        Region.CAROUSEL: "carousel slider swiper slick slideshow hero",
        Region.SIDE: "sidebar aside related recommended recommendations suggested suggestions similar upnext",
        Region.NAMED_MENU: "nav navbar navi navigation menu submenu dropdown breadcrumb breadcrumbs crumbs footer "
        "pagination pager paging paginator pagenavi prevnext tags tagcloud share social comments filters toolbar",
        Region.ADVERT: "ad ads advert adverts advertisement advertising sponsor sponsored adsbygoogle",
    }.items()
    for word in words.split()
}
# In `has-sidebar` and `menu-open` the word tells of the page's layout; in `tag-ads`, of a post's subject.
_NOT_THE_THING = word_set("has with no not without is js open layout content main tag category free")
_NAME_PART = re.compile(r"[A-Za-z0-9]+")
_RELATED_HEADING = re.compile(
    r"related\b|similar\b|you (?:may|might) (?:also )?like|up next|猜你喜欢|相关", re.IGNORECASE
)
_POPULAR = re.compile(
    r"popular|trending|featured|\bhot\b|most[ _-]?(?:viewed|watched)|top[ _-]?rated|热门|热播|排行|推荐", re.IGNORECASE
)
_MENU_ROLES = frozenset({"navigation", "menu", "menubar", "banner", "contentinfo"})
_SECTIONS = frozenset({"article", "section", "main", "li", "figure", "a"})


@dataclass(frozen=True, eq=False)
class Place:
    element: HtmlElement
    parent: Place | None
    depth: int
    region: Region
    tag_path: int  # equal for elements that are reached from the root through the same tags
    is_in_section: bool
    is_in_heading: bool

    def is_within(self, region: Region) -> bool:
        """Also where a higher region, such as a pager's, lies inside that one."""
        return self.region is region or bool(self.parent and self.region > region and self.parent.is_within(region))

    def ancestor_at(self, depth: int) -> Place:
        place = self
        while place.parent and place.depth > depth:
            place = place.parent
        return place

    def common_ancestor(self, other: Place) -> Place:
        mine, theirs = self.ancestor_at(other.depth), other.ancestor_at(self.depth)
        while mine is not theirs and mine.parent and theirs.parent:
            mine, theirs = mine.parent, theirs.parent
        return mine


class Regions:
    """The places of one page's elements, each worked out once."""

    def __init__(self, tree: HtmlElement, reads_names: bool = True) -> None:
        self._reads_names = reads_names
        self._places: dict[HtmlElement, Place] = {}
        # Whatever holds the page's main part is no menu or sidebar, whatever its class says.
        landmarks = [tree.find("body"), tree.find(".//main")] if reads_names else []
        self._frame = {
            element
            for landmark in landmarks
            if landmark is not None
            for element in (landmark, *landmark.iterancestors())
        }

        heading = tree.find(".//h1") if reads_names else None
        self._around_heading = set() if heading is None else set(heading.iterancestors())
        subjects = (heading, tree.find(".//title"))
        self._lists_popular = any(_POPULAR.search(text_of(tag, 200)) for tag in subjects if tag is not None)

    def is_frame(self, element: HtmlElement) -> bool:
        return element in self._frame

    def place_of(self, element: HtmlElement) -> Place:
        unplaced = []
        known: HtmlElement | None = element
        while known is not None and known not in self._places:
            unplaced.append(known)
            known = known.getparent()
        parent = None if known is None else self._places[known]
        for child in reversed(unplaced):
            parent = self._places[child] = self._place_under(parent, child)
        return self._places[element]

    def _place_under(self, parent: Place | None, element: HtmlElement) -> Place:
        if parent is None:
            return Place(element, None, 0, Region.CONTENT, 0, is_in_section=False, is_in_heading=False)
        tag = element.tag
        is_content = element in self._frame or not self._reads_names
        declared = Region.CONTENT if is_content else _declared(element, parent)
        if declared is Region.SIDE and tag != "aside" and element in self._around_heading:
            declared = Region.CONTENT
        if not (is_content or declared or self._lists_popular) and _is_shelf_of_popular(element):
            declared = Region.CONTENT if element in self._around_heading else Region.CAROUSEL
        region = max(parent.region, declared)
        return Place(
            element,
            parent,
            parent.depth + 1,
            region,
            hash((parent.tag_path, tag)),
            is_in_section=parent.is_in_section or tag in _SECTIONS,
            is_in_heading=parent.is_in_heading or tag in HEADINGS,
        )


def _declared(element: HtmlElement, parent: Place) -> Region:
    tag, role = element.tag, element.get("role")
    if tag == "nav" or role in _MENU_ROLES:
        return Region.NAMED_MENU if parent.is_in_section else Region.MENU
    if tag == "a" and "sponsored" in element.get("rel", ""):
        return Region.ADVERT
    named = _named(f"{element.get('class', '')} {element.get('id', '')}", parent.depth <= 3)
    if named is Region.NAMED_MENU and parent.is_in_section and any(_is_headline(child) for child in islice(element, 5)):
        named = Region.CONTENT  # a card's box that also holds its tags or its buttons
    if tag in ("header", "footer") and not parent.is_in_section:
        return max(named, Region.NAMED_MENU)
    is_aside = tag == "aside" and element.find("article/h1") is None  # a theme may set its latest post apart
    is_side = is_aside or role == "complementary" or _RELATED_HEADING.match(_opening_heading(element))
    return max(named, Region.SIDE) if is_side else named


def _is_headline(element: HtmlElement) -> bool:
    return element.tag in HEADINGS and element.find("a") is not None


def _opening_heading(element: HtmlElement) -> str:
    first = next(element.iterchildren("*"), None)
    if first is not None and len(first) <= 2 and first.tag in ("div", "header"):  # a box's title bar
        first = next(first.iterchildren("*"), None)
    return (first.text or "").strip() if first is not None and first.tag in HEADINGS else ""


def _is_shelf_of_popular(element: HtmlElement) -> bool:
    if element.tag not in ("div", "section", "ul"):
        return False
    names = f"{element.get('class', '')[:200]} {element.get('id', '')} {_opening_heading(element)[:20]}"
    return bool(_POPULAR.search(names)) and len(list(islice(element.iter("img"), 3))) == 3


@lru_cache(maxsize=2048)
def _named(names: str, is_near_top: bool) -> Region:
    region = Region.CONTENT
    for words in map(_chosen_words, names[:500].split()):
        if is_near_top and words in (("header",), ("site", "header"), ("masthead",), ("topbar",)):
            region = max(region, Region.NAMED_MENU)
        elif _NOT_THE_THING.isdisjoint(words) or words in (("main", "menu"), ("main", "nav")):
            region = max([region, *(_NAMES[word] for word in words if word in _NAMES)])
    return region


def _chosen_words(name: str) -> tuple[str, ...]:
    """Without the "ad" that a generated name such as `css-1ad3f` holds by chance."""
    words: list[str] = []
    for part in _NAME_PART.findall(name):
        inner = words_of(part)
        is_chosen = part.isalpha() and all(len(word) > 2 for word in inner[1:])
        words += inner if is_chosen else (word for word in inner if len(word) > 3)
    return tuple(words)

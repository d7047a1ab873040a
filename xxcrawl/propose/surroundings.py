"""What an element's place on the page suggests of it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, takewhile

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Doubt, Region
from xxcrawl.parse.elements import HEADINGS, class_words, text_of
from xxcrawl.parse.words import chosen_words, doubt_in

_ANCESTORS_READ = 8
_MOST_HEADINGS = 300
_NEAR = 2  # ancestors
_PARTS_OF_A_BAR = 12  # a larger box holds its own cards, and its heading is about those alone
_SECTIONS = frozenset({"article", "section", "main", "li", "figure", "a"})
# These also name a main player's box or a whole section: "video-preview", "intro".
_LOOSE_DOUBTS = (Doubt.PREVIEW, Doubt.DECORATION)


class Surroundings:
    """For the elements of one page. Whatever holds the page's heading is its content, whatever its class says."""

    def __init__(self, tree: HtmlElement) -> None:
        landmarks = [*islice(tree.iter("body"), 1), *islice(tree.iter("main"), 1)]
        headings = list(islice(tree.iter("h1"), 3))
        self._frame = {outer for landmark in landmarks for outer in (landmark, *landmark.iterancestors())}
        self._around_heading = {outer for heading in headings for outer in heading.iterancestors()}
        subjects = (text_of(tag, 200) for tag in (*headings[:1], *islice(tree.iter("title"), 1)))
        self._lists_popular = any(map(hints.REGION_IN_HEADING[Region.SHELF].search, subjects))
        self.shelves = {
            box: it for box, it in _under_bare_headings(tree) if it > Region.SHELF or not self._lists_popular
        }
        self._regions: dict[HtmlElement | None, tuple[Region, bool]] = {None: (Region.CONTENT, False)}

    def shelve_what_follows(self, pager: HtmlElement) -> None:
        """What stands under a new heading behind a listing's pager is no longer the listing."""
        is_headed = False
        for outer in (pager, *pager.iterancestors()):
            for box in outer.itersiblings("*"):
                is_headed = is_headed or _is_or_starts_with_heading(box)
                if is_headed:
                    self.shelves.setdefault(box, Region.SHELF)

    def is_frame(self, element: HtmlElement) -> bool:
        return element in self._frame

    def region_of(self, element: HtmlElement) -> Region:
        """The least likely region that it or an ancestor declares."""
        unplaced, known = [], element
        while known not in self._regions:
            unplaced.append(known)
            known = known.getparent()  # type: ignore[assignment]
        region, is_in_section = self._regions[known]
        for inner in reversed(unplaced):
            region = max(region, Region.CONTENT if inner in self._frame else self._declared(inner, is_in_section))
            is_in_section = is_in_section or inner.tag in _SECTIONS
            self._regions[inner] = region, is_in_section
        return region

    def _declared(self, element: HtmlElement, is_in_section: bool) -> Region:
        tag, role = element.tag, element.get("role")
        if (tag in ("nav", "header", "footer") or role in hints.MENU_ROLES) and not is_in_section:
            return Region.MENU
        if "sponsored" in element.get("rel", ""):
            return Region.MENU
        named = _region_named(f"{element.get('class', '')} {element.get('id', '')}"[:500])
        if named is Region.MENU and is_in_section and any(map(_is_headline, islice(element, 5))):
            named = Region.CONTENT  # a card's box that also holds its tags or its buttons
        is_called_a_pager = named is Region.MENU and not hints.PAGER_CLASSES.isdisjoint(class_words(element))
        if is_called_a_pager and sum(map(_is_headline, islice(element.iter(*HEADINGS), 5))) > 2:
            named = Region.CONTENT  # the box whose cards a pager's script replaces
        if tag in ("div", "section") and (heading := _opening_heading(element)):
            named = max(named, _region_headed(heading))
        is_layout = element in self._around_heading and (named < Region.MENU or _is_most_of_the_page(element))
        if is_layout or (named == Region.SHELF and self._lists_popular):
            named = Region.CONTENT
        is_aside = role == "complementary" or (tag == "aside" and element.find("article/h1") is None)
        return Region(max(named, Region.SIDE * is_aside, self.shelves.get(element, Region.CONTENT)))

    def doubt_about(self, element: HtmlElement, is_player: bool = False) -> Doubt | None:
        """Why a clip in `element` may not be the page's own. A full player is doubted less."""
        for distance, outer in enumerate(islice(chain([element], element.iterancestors()), _ANCESTORS_READ)):
            if outer in self._frame or outer in self._around_heading:
                break
            if outer.tag == "audio" or outer.get("itemtype", "").endswith("AudioObject"):
                return Doubt.AUDIO
            if outer.tag in ("aside", "nav", "footer"):
                return Doubt.RELATED
            is_lenient = is_player or distance > _NEAR
            for doubt in _doubts_named(f"{outer.get('id', '')} {outer.get('class', '')}"[:500]):
                if not (is_lenient and doubt in _LOOSE_DOUBTS):
                    return doubt
        return None


def _telling(names: str) -> list[str]:
    return [name for name in names.split() if ":" not in name and not name.startswith(hints.NEUTRAL_CLASS_PREFIXES)]


@lru_cache(maxsize=2048)
def _doubts_named(names: str) -> list[Doubt]:
    doubts = ((name, doubt_in(name)) for name in _telling(names))
    return [doubt for name, doubt in doubts if doubt and not (doubt is Doubt.AUDIO and "video" in name.lower())]


@lru_cache(maxsize=2048)
def _region_named(names: str) -> Region:
    words = (word for name in _telling(names) if not name.endswith("open") for word in chosen_words(name))
    return max((hints.REGION_IN_NAME.get(word, Region.CONTENT) for word in words), default=Region.CONTENT)


def _is_most_of_the_page(element: HtmlElement) -> bool:
    own, whole = (outer.xpath("string-length(normalize-space())") for outer in (element, element.getroottree()))
    return bool(2 * own > whole)


def _is_headline(element: HtmlElement) -> bool:
    return element.tag in HEADINGS and element.find("a") is not None


def _under_bare_headings(tree: HtmlElement) -> Iterator[tuple[HtmlElement, Region]]:
    """The cards that follow "Related videos" or "Popular", where no box holds them and their heading."""
    for heading in islice(tree.iter("h2", "h3", "h4"), _MOST_HEADINGS):
        if heading.getprevious() is not None and not len(heading) and (region := _region_headed(heading.text or "")):
            boxes = list(takewhile(lambda box: not _is_or_starts_with_heading(box), heading.itersiblings("*")))
            shelves = (shelf for shelf in (boxes[:1], boxes) if _has_pictures(shelf))
            yield from ((box, region) for box in next(shelves, ()))


def _has_pictures(boxes: list[HtmlElement]) -> bool:
    """What follows a card's own title has at most one."""
    return len(list(islice((picture for box in boxes for picture in box.iter("img")), 2))) > 1


def _region_headed(heading: str) -> Region:
    signs = hints.REGION_IN_HEADING.items()
    return max((region for region, sign in signs if sign.search(heading.strip()[:60])), default=Region.CONTENT)


def _is_or_starts_with_heading(box: HtmlElement) -> bool:
    """A card's own heading is a link, or stands in one."""
    headings = (part for part in islice(box.iter("*"), 3) if part.tag in HEADINGS)
    return any(it.find("a") is None and next(it.iterancestors("a", "li", "article"), None) is None for it in headings)


def _opening_heading(element: HtmlElement) -> str:
    first = next(element.iterchildren("*"), None)
    is_small = first is not None and next(islice(first.iter("*"), _PARTS_OF_A_BAR, None), None) is None
    if first is not None and is_small and len(first) <= 2 and first.tag in ("div", "header"):  # a box's title bar
        first = next(first.iterchildren("*"), None)
    return (first.text or "").strip()[:24] if first is not None and first.tag in HEADINGS else ""

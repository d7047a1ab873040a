"""The elements of a listing page that stand for a video: links, frames, and holders of files."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Doubt, Region, Target
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.elements import HEADINGS, class_words, simple_selector, text_of
from xxcrawl.parse.filekinds import Kind, is_media_url, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule
from xxcrawl.propose.holders import Holder, holders_on
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.buttons import acts_among
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import is_video_file, look_like_copies
from xxcrawl.read.ids import id_for_link, id_for_whole_link
from xxcrawl.read.links import answers_an_age_check, is_act_label, leads_into_a_page, link_of
from xxcrawl.read.pictures import is_picture
from xxcrawl.read.shapes import Shape, shape_of

MAX_LINKS = 50_000
FILES = Shape("files", Target.UNKNOWN, has_key=False)
_NO_CARDS = "self::img or self::script or self::form or self::option or self::source or self::video or self::input"
_CLICKABLE = XPath(
    f"body/descendant::*[self::a or self::iframe or not({_NO_CARDS} or ancestor::a)"
    " and @*[name() != 'style' and name() != 'class'"
    " and (contains(., '/') or contains(., '.htm') or contains(., '?') or name() = 'onclick')]]"
)
_POINTERS = XPath("body/descendant::*[@*[starts-with(., '#') and name() != 'style']]")


@dataclass(eq=False)
class Anchor:
    element: HtmlElement
    url: str  # of its page; "" for a file
    identity: Hashable  # equal for the anchors of one video
    shape: Shape
    region: Region
    is_pictured: bool
    is_headline: bool
    clip: Clip | None = None
    steps: tuple[Rule, ...] = ()  # from the element to its clip

    @property
    def weight(self) -> float:
        """How likely it is that a card is about this anchor, and not about another in it."""
        by_target = {Target.VIDEO: 3, Target.UNKNOWN: 0}.get(self.shape.target, -3)
        by_address = by_target + self.shape.has_key - 4 * self.shape.pattern.startswith("//")
        by_address -= 2 * leads_into_a_page(self.url)
        if self.clip:
            by_address = -6 if self.clip.doubt else -2
        by_looks = 3 * (self.is_pictured and not self.clip) + 2 * self.is_headline - (self.element.tag != "a")
        return by_address + by_looks + len(text_of(self.element, 50)) / 100


def anchors_on(page: Page, around: Surroundings, pager_urls: frozenset[str]) -> list[Anchor]:
    return [*_told_apart(list(_links(page, around, pager_urls))), *_files(page, around)]


def _told_apart(links: list[Anchor]) -> list[Anchor]:
    """Links of one id with several pictures or titles are several videos, whose key looks like a tracking parameter."""
    alike: dict[Hashable, list[Anchor]] = defaultdict(list)
    for link in links:
        alike[link.identity].append(link)
    for sharing in (sharing for sharing in alike.values() if len(sharing) > 2 and _are_several_videos(sharing)):
        for link in sharing:
            link.identity = address_of(link.url)
    return links


def _are_several_videos(links: list[Anchor]) -> bool:
    """Three addresses with a picture each, or with a title each in like markup."""
    uses: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for link in links:
        if link.is_pictured or link.is_headline:
            uses[link.is_pictured][link.url] = link.url
        elif words_of(title := text_of(link.element, 50)):
            uses[simple_selector(link.element)][link.url] = title
    return any(len(set(labels.values())) > 2 for labels in uses.values())


def _anchor(element: HtmlElement, url: str, identity: Hashable, shape: Shape, around: Surroundings) -> Anchor:
    inner = list(islice(element.iter("*"), 30))
    near = (*inner, *islice(element.iterancestors(), 2))
    is_headline = any(part.tag in HEADINGS for part in near) or any("title" in class_words(part) for part in inner)
    return Anchor(element, url, identity, shape, around.region_of(element), any(map(is_picture, inner)), is_headline)


def _links(page: Page, around: Surroundings, pager_urls: frozenset[str]) -> Iterator[Anchor]:
    here = address_of(page.url)
    links = {element: link_of(element, page) for element in page.cuts.first(_CLICKABLE(page.tree), MAX_LINKS, "links")}
    acts = acts_among(links.values(), page)
    for element, url in links.items():
        is_page = kind_of(url) in (Kind.PAGE, Kind.UNKNOWN) or (is_media_url(url) and not is_video_file(url))
        is_page = is_page and next(element.iterancestors("video"), None) is None  # it shows only where that can't play
        if not (url and is_page) or url.partition("#")[0] in pager_urls or address_of(url) == here:
            continue
        anchor = _anchor(element, url, "", shape_of(url, page.url), around)
        if url not in acts and (anchor.is_headline or anchor.is_pictured or not _is_a_button(anchor)):
            # The video `trip.html` and the album `trip/` have one id, and so may two videos that differ in their slugs.
            address = address_of(url)
            anchor.identity = (
                (id_for_link(url), address.name) if address.query else (id_for_whole_link(url), address.extension)
            )
            yield anchor


def _is_a_button(anchor: Anchor) -> bool:
    label = text_of(anchor.element, 30)
    may_be_a_title = len(label) == 30 or (anchor.shape.has_key and hints.AGE_CHECK.search(label))
    return is_act_label(label) or (not may_be_a_title and answers_an_age_check(anchor.element))


def _files(page: Page, around: Surroundings) -> Iterator[Anchor]:
    held: dict[HtmlElement, list[Holder]] = defaultdict(list)
    for holder in holders_on(page):
        clip, element = holder.clip, holder.element
        is_usable = clip.video.media and clip.prominence and clip.doubt not in (Doubt.LOOP, Doubt.AUDIO)
        if is_usable and element is not None and element.tag not in ("meta", "link"):
            held[element].append(holder)
    sure = ([holder for holder in holders if not holder.clip.doubt] or holders for holders in held.values())
    shown = {element: holders[0] for element, holders in zip(held, sure, strict=True) if _are_one_video(holders)}
    sizes = _boxes_of_sizes(shown)
    for element, holder in shown.items():
        identity = _box_of(element) if _box_of(element) in sizes else holder.clip.copies[0].family
        anchor = _anchor(element, "", identity, FILES, around)
        anchor.clip, anchor.steps = holder.clip, (holder.step,)
        yield anchor
    yield from _pointers(page, shown, around) if shown else ()


def _are_one_video(holders: list[Holder]) -> bool:
    """A short list of bare addresses holds a video's copies."""
    if len(holders) == 1:
        return True
    are_untitled = not any(holder.clip.facts.title for holder in holders)
    return len(holders) <= 4 and are_untitled and all(holder.step == holders[0].step for holder in holders)


def _box_of(element: HtmlElement) -> HtmlElement | None:
    """Its parent; or its row, if it has a table's cell to itself."""
    parent = element.getparent()
    return parent.getparent() if parent is not None and parent.tag == "td" and len(parent) == 1 else parent


def _boxes_of_sizes(shown: dict[HtmlElement, Holder]) -> set[HtmlElement | None]:
    """The elements whose files are one video's copies: their labels are qualities, or recur in other such boxes."""
    boxes: dict[HtmlElement | None, list[HtmlElement]] = defaultdict(list)
    for element in shown:
        boxes[_box_of(element)].append(element)
    labels = {
        box: tuple(words_of(text_of(link, 40)) for link in links) for box, links in boxes.items() if 1 < len(links) <= 8
    }
    uses = Counter(own for own in labels.values() if all(own) and len(set(own)) == len(own))

    def are_qualities(links: list[HtmlElement]) -> bool:
        copies = [copy for link in links for copy in shown[link].clip.copies]
        return all(copy.grade for copy in copies) and look_like_copies(copies)

    return {box for box, own in labels.items() if uses[own] > 1 or are_qualities(boxes[box])}


def _pointers(page: Page, shown: dict[HtmlElement, Holder], around: Surroundings) -> Iterator[Anchor]:
    """Thumbnails that point by `#name` to a hidden player."""
    named: dict[str, list[HtmlElement]] = defaultdict(list)
    for element in shown:
        for outer in (element, *islice(element.iterancestors(), 4)):
            if name := outer.get("id"):
                named[f"#{name}"].append(element)
    for pointer in _POINTERS(page.tree):
        for attribute, value in pointer.items():
            if len(players := named.get(value, [])) == 1 and pointer not in players[0].iterancestors():
                holder = shown[players[0]]
                anchor = _anchor(pointer, "", holder.clip.copies[0].family, FILES, around)
                reference = {"xpath": f"@{attribute}"} if attribute.replace("-", "").isalnum() else {"xpath": "@*"}
                anchor.clip = holder.clip
                anchor.steps = (reference, "fragment", {"css": simple_selector(players[0])}, holder.step)
                yield anchor


def is_whole_video(anchor: Anchor) -> bool:
    """Whether a file in a card that links to a page is the video itself, and no clip that plays under the pointer."""
    element, clip = anchor.element, anchor.clip
    if clip is None or clip.doubt or next(element.iterancestors("a"), None) is not None:
        return False
    if element.tag in hints.PLAYER_TAGS:
        return element.tag != "video" or "controls" in element.attrib
    return clip.prominence in (Prominence.LINK, Prominence.PLAYER, Prominence.DECLARED)

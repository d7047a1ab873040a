"""A page's links, each with its place, its looks and what its address says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl.listing.elements import HEADINGS, class_words, link_of
from xxcrawl.listing.files import family_of, is_video_file
from xxcrawl.listing.ids import id_for_file, id_for_link
from xxcrawl.listing.page_numbers import is_page_of, may_continue
from xxcrawl.listing.pager_labels import is_pager_label
from xxcrawl.listing.pictures import is_picture
from xxcrawl.listing.regions import Place, Region, Regions
from xxcrawl.listing.shapes import Nature, Shape, shape_of
from xxcrawl.parse.address import Address, address_of
from xxcrawl.parse.page import Page

MAX_LINKS = 50_000
_CLICKABLE = XPath(
    "descendant-or-self::*[self::a or @data-href or @onclick or @href and contains(name(), '-')"
    " or (@data-url or @data-link or @data-permalink) and .//img and not(.//a or ancestor::a)]"
)
_FILES = Shape("files", Nature.UNKNOWN, has_key=False)


@dataclass(eq=False)
class Link:
    place: Place
    url: str
    address: Address
    source_id: str
    shape: Shape
    is_pictured: bool
    is_headline: bool
    fence: int = -1  # the depth of the nearest ancestor that also holds another link of this kind

    @property
    def is_file(self) -> bool:
        return self.shape is _FILES

    @property
    def is_prominent(self) -> bool:
        return self.is_pictured or self.is_headline or self.shape.nature is Nature.VIDEO


def links_in(root: HtmlElement, page: Page, regions: Regions) -> Iterator[Link]:
    """Those outside menus and adverts that lead to another page or to a video's file."""
    here, own_id = address_of(page.url), id_for_link(page.url)
    targets: dict[str, tuple[Address, str, Shape]] = {}
    previous = None
    for element in islice(_CLICKABLE(root), MAX_LINKS):
        place = regions.place_of(element)
        if place.region >= Region.MENU or not (url := link_of(element, page)):
            continue
        if url not in targets:
            address = address_of(url)
            is_file = is_video_file(url)
            targets[url] = (
                (address, id_for_file(url), _FILES) if is_file else (address, id_for_link(url), shape_of(address, here))
            )
        address, source_id, shape = targets[url]
        if source_id == own_id and (address.segments, address.extension) == (here.segments, here.extension):
            continue
        if previous and previous.is_file and shape is _FILES and family_of(previous.url) == family_of(url):
            source_id = previous.source_id  # another quality of the same video
        inner = list(islice(element.iter("*"), 30))
        is_headline = place.is_in_heading or any(part.tag in HEADINGS or "title" in class_words(part) for part in inner)
        previous = Link(place, url, address, source_id, shape, any(map(is_picture, inner)), is_headline)
        yield previous


def possible_cards(page: Page, regions: Regions) -> Iterator[Link]:
    """The page's links without those to tags, users, accounts and the listing's own pages."""
    here = address_of(page.url)
    for link in links_in(page.tree, page, regions):
        if link.place.region is Region.NAMED_MENU and not _stands_out(link):
            continue
        if link.shape.nature in (Nature.FURNITURE, Nature.CATEGORY) and _is_in_gallery(link, here):
            yield replace(link, shape=replace(link.shape, nature=Nature.UNKNOWN))
        elif link.shape.nature is not Nature.FURNITURE and not _is_in_a_pager(link, here):
            yield link


def _stands_out(link: Link) -> bool:
    return link.is_pictured or link.is_headline or (link.shape.nature is Nature.VIDEO and link.shape.has_key)


def _is_in_gallery(link: Link, here: Address) -> bool:
    """A gallery names its pages after the owner's files, which may be called `about` or `tags`."""
    is_page = link.address.extension == "html" or link.url.endswith("/index.html")
    return link.is_pictured and is_page and bool(link.address.segments) and link.address.segments[:-1] == here.folder


def _is_in_a_pager(link: Link, here: Address) -> bool:
    if not link.is_pictured and is_page_of(here, link.address):
        return True
    if link.is_headline or link.is_file:
        return False
    is_named_video = link.shape.nature is Nature.VIDEO and not may_continue(here, link.address)
    return not is_named_video and is_pager_label(link.place.element, link.is_pictured)

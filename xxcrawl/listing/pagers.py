"""The link to an HTML listing's next page. Links are followed, never computed.

Each way of finding it makes an offer with a weight. An address that continues the listing's own adds to that.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.page import Page
from xxcrawl.listing import pager_labels as labels
from xxcrawl.listing.address import Address, address_of
from xxcrawl.listing.elements import link_of
from xxcrawl.listing.page_numbers import goes_back, is_page_of, may_continue, offset, page_number
from xxcrawl.listing.regions import Regions

_ENOUGH = 4
_MAX_PAGER_ENTRIES = 2000
_LOAD_MORE_ATTRIBUTES = ("data-next-url", "data-next")


@dataclass(frozen=True)
class NextPage:
    url: str
    evidence: str


@dataclass(frozen=True)
class _Link:
    element: HtmlElement
    url: str
    address: Address
    label: str


@dataclass(frozen=True)
class _Offer:
    weight: int
    link: _Link
    evidence: str


def next_page(page: Page, card_urls: frozenset[str] = frozenset()) -> NextPage | None:
    """`card_urls` are the page's videos: one of those may well be called "Next"."""
    here, regions = address_of(page.url), Regions(page.tree)
    links = list(_links(page, here, card_urls))
    marked = filter(None, (_by_label(link) for link in links))

    def weight(offer: _Offer) -> int:
        is_aside = regions.place_of(offer.link.element).is_aside
        return offer.weight + _ENOUGH * may_continue(here, offer.link.address) - 5 * is_aside

    best = max((*marked, *_by_numbers(links, here), *_by_address(links, here)), key=weight, default=None)
    return NextPage(best.link.url, best.evidence) if best and weight(best) >= _ENOUGH else None


def _links(page: Page, here: Address, card_urls: frozenset[str]) -> Iterator[_Link]:
    for element in page.tree.iter("a", "link", "button"):
        if element.tag == "link" and "next" not in element.get("rel", "").lower():
            continue
        stored = (element.get(name, "") for name in _LOAD_MORE_ATTRIBUTES)
        url = link_of(element, page) or next(
            (page.join(link) for link in stored if link.startswith(("/", "?", "http"))), ""
        )
        if not url or url in card_urls:
            continue
        there = address_of(url)
        if (
            there != here
            and (there.segments or there.query)
            and there.is_on_site_of(here)
            and not goes_back(here, there)
        ):
            yield _Link(element, url, there, labels.label_of(element))


def _by_label(link: _Link) -> _Offer | None:
    element, label = link.element, link.label
    if "next" in element.get("rel", "").lower().split():
        return _Offer(9, link, "rel=next")
    word = labels.word_for_next(element, label)
    if not word and len(label) > 20:
        return None
    marks = labels.marks_of(element)
    if labels.rules_out_next(marks) and not (word and "previous" in marks):  # blogs call older posts "previous"
        return None
    if word:
        is_about_pages = " " in word or not word.isascii() or labels.is_in_pager(element)
        return _Offer(6 if is_about_pages else 4, link, f'the link "{word}"')
    if "next" in marks:
        return _Offer(5 if labels.is_in_pager(element) else 2, link, "a link of the class next")
    if label in labels.NEXT_ARROWS or (labels.is_arrow_icon(marks) and labels.is_in_pager(element)):
        return _Offer(3 + labels.is_in_pager(element), link, "an arrow")
    if label in labels.NEXT_OR_LAST_ARROWS or labels.says_more(label):
        return _Offer(0, link, f'the link "{label}"')
    return None


def _by_numbers(links: list[_Link], here: Address) -> Iterator[_Offer]:
    """In each row of page numbers, the link after the current page."""
    numbered = {link.element: link for link in links if labels.number_in(link.label) is not None}
    for row in dict.fromkeys(map(_row_of, numbered)):
        entries = list(_entries(row, numbered))
        marked = [number for number, link in entries if link is None]
        current = max(marked) if marked else _unmarked_current(row, entries, here)
        later = [(number, link) for number, link in entries if link and number > current]
        if not later:
            continue
        number, link = min(later, key=lambda entry: entry[0])
        if number == current + 1 or "-" in link.label or "–" in link.label:
            is_plain = bool(marked) and labels.is_in_pager(link.element)
            yield _Offer(4 if is_plain else 2, link, f"the page number {link.label}")


def _unmarked_current(row: HtmlElement, entries: list[tuple[int, _Link | None]], here: Address) -> int:
    """The page that we are on, by our address or by the gap in the numbers."""
    if stated := page_number(here):
        return stated
    numbers = {number for number, _ in entries}
    if gap := next((n + 1 for n in sorted(numbers) if n + 1 not in numbers and n + 2 in numbers), None):
        return gap
    hrefs = (link.get("href", "") for link in islice(row.iter("a"), _MAX_PAGER_ENTRIES))
    return 0 if any(page_number(address_of(href)) == 0 for href in hrefs) and 1 in numbers else 1


def _row_of(element: HtmlElement) -> HtmlElement:
    row = element
    while (parent := row.getparent()) is not None:
        row = parent
        if len(list(islice(row, 2))) > 1 or (row.text or "").strip():
            break
    return row


def _entries(row: HtmlElement, links: dict[HtmlElement, _Link]) -> Iterator[tuple[int, _Link | None]]:
    """A pager's numbers, each with its link. The current page and those before it have none."""
    children = list(islice(row.iterchildren("*"), _MAX_PAGER_ENTRIES))
    for text in (row.text, *(child.tail for child in children)):
        if (number := labels.number_in(text or "")) is not None:
            yield number, None
    for child in children:
        if (number := labels.number_in(labels.label_of(child))) is not None:
            parts = list(islice(child.iter("*"), 4))
            link = next((links[part] for part in parts if part in links), None)
            yield number, None if any(map(labels.is_current, parts)) else link


def _by_address(links: list[_Link], here: Address) -> Iterator[_Offer]:
    """Links whose address alone says that they are the next page, whatever their label."""
    number, start = page_number(here), offset(here) or 0
    following = 2 if number is None else number + 1
    pages = [link for link in links if is_page_of(here, link.address)]
    for link in pages:
        if page_number(link.address) == following:
            yield _Offer(1, link, f"the address of page {following}")
    if later := [(first, link) for link in pages if (first := offset(link.address) or 0) > start]:
        first, link = min(later, key=lambda entry: entry[0])
        yield _Offer(1, link, f"the offset {first}")

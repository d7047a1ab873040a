"""The link to an HTML listing's next page. It is computed only where a script hides it.

Each way of finding it makes an offer with a weight. An address that continues the listing's own adds to that.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.listing import pager_labels as labels
from xxcrawl.listing.page_numbers import goes_back, is_page_of, may_continue, offset, page_number
from xxcrawl.listing.pager_controls import controls_on, likely_address, scripted_number, stated_next
from xxcrawl.listing.regions import Region, Regions
from xxcrawl.parse.address import Address, address_of
from xxcrawl.parse.page import Page

_ENOUGH = 4
_MAX_PAGER_ENTRIES = 2000


@dataclass(frozen=True)
class NextPage:
    url: str
    evidence: str
    control: HtmlElement
    is_guess: bool = False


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
    controls = list(controls_on(page))
    links = list(_links((control for control in controls if control[1] not in card_urls), here))
    marked = filter(None, (_by_label(link, page) for link in links))

    def weight(offer: _Offer) -> int:
        is_aside = regions.place_of(offer.link.element).is_within(Region.SIDE)
        return offer.weight + _ENOUGH * may_continue(here, offer.link.address) - 5 * is_aside

    best = max((*marked, *_by_numbers(links, here), *_by_address(links, here)), key=weight, default=None)
    if best and weight(best) >= _ENOUGH:
        control = best.link.element  # what a script asks for may be refused to any other client
        return NextPage(best.link.url, best.evidence, control, is_guess=control.tag not in ("a", "link"))
    scripted = (element for element, url in controls if not url and scripted_number(element))
    return _by_script((e for e in scripted if not regions.place_of(e).is_within(Region.SIDE)), page, here)


def _links(controls: Iterable[tuple[HtmlElement, str]], here: Address) -> Iterator[_Link]:
    for element, url in controls:
        there = address_of(url)
        is_elsewhere = there != here and bool(there.segments or there.query)
        if url and is_elsewhere and there.is_on_site_of(here) and not goes_back(here, there):
            yield _Link(element, url, there, labels.label_of(element))


def _by_script(controls: Iterable[HtmlElement], page: Page, here: Address) -> NextPage | None:
    current = page_number(here)
    for element in controls:
        if not (number := scripted_number(element)) or labels.rules_out_next(labels.marks_of(element)):
            continue
        label, following = labels.label_of(element), (current or 1) + 1
        if labels.word_for_next(element, label) or labels.says_more(label) or label in labels.NEXT_ARROWS:
            following = max(following, number)  # a button may hold the page that is shown
        elif not labels.number_in(label) == number == following:
            continue
        return NextPage(likely_address(page, following), f"a script's page {following}", element, is_guess=True)
    return None


def _by_label(link: _Link, page: Page) -> _Offer | None:
    element, label = link.element, link.label
    if "next" in element.get("rel", "").lower().split():
        return _Offer(9, link, "rel=next")
    loads_when_seen = element.get("hx-trigger", "").startswith(("revealed", "intersect"))
    if (loads_when_seen or link.url == stated_next(element, page)) and _has_counter(link.address):
        return _Offer(5, link, "a box that loads more")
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
    if labels.says_more(label) and link.url != page.join(element.get("href", "")):
        return _Offer(4 * _has_counter(link.address), link, f'the button "{label}"')
    if label in labels.NEXT_OR_LAST_ARROWS or labels.says_more(label):
        return _Offer(0, link, f'the link "{label}"')
    return None


def _has_counter(address: Address) -> bool:
    names = {name for name, _ in address.query}
    return bool(page_number(address) or offset(address)) or not names.isdisjoint(("p", "cursor", "after", "before"))


def _by_numbers(links: list[_Link], here: Address) -> Iterator[_Offer]:
    """In each row of page numbers, the link after the current page."""
    numbered = {link.element: link for link in links if labels.number_in(link.label) is not None}
    has_page_zero = bool(numbered) and any(page_number(link.address) == 0 for link in links)
    for row in dict.fromkeys(map(_row_of, numbered)):
        entries = list(_entries(row, numbered))
        marked = [number for number, link in entries if link is None]
        current = max(marked) if marked else _unmarked_current(entries, has_page_zero, here)
        later = [(number, link) for number, link in entries if link and number > current]
        if not later:
            continue
        number, link = min(later, key=lambda entry: entry[0])
        if number == current + 1 or "-" in link.label or "–" in link.label:
            is_plain = bool(marked) and labels.is_in_pager(link.element)
            yield _Offer(4 if is_plain else 2, link, f"the page number {link.label}")


def _unmarked_current(entries: list[tuple[int, _Link | None]], has_page_zero: bool, here: Address) -> int:
    """The page that we are on, by our address or by the gap in the numbers. Addresses may count from zero."""
    shift = any(link and page_number(link.address) == number - 1 for number, link in entries)
    if (stated := page_number(here)) is not None:
        return stated + shift
    numbers = {number for number, _ in entries}
    if gap := next((n + 1 for n in sorted(numbers) if n + 1 not in numbers and n + 2 in numbers), None):
        return gap
    return 0 if has_page_zero and 1 in numbers and not shift else 1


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

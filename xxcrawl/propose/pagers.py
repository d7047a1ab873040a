"""The ways to a listing's further pages that its markup offers. Words make a way sure; any other is tried."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Region
from xxcrawl.language import tr
from xxcrawl.parse.address import Address, address_of, plain_name, whole_number
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import then
from xxcrawl.plan.paging import Paging
from xxcrawl.propose.controls import Control, Controls, Rows
from xxcrawl.propose.scriptpagers import stated_ways, summed_addresses, usual_ways
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.links import answers_an_age_check
from xxcrawl.read.pagelinks import (
    DECORATION,
    drops_a_filter,
    filters_of,
    later_pages,
    number_in,
    page_number,
    without_page_number,
)
from xxcrawl.read.playlinks import own_key
from xxcrawl.read.shapes import blurred, shape_of

_ENOUGH = 4  # the weight that makes a way sure
_MOST_GUESSED = 12
_A_YEAR = 1900  # and no page number, from here on
_MOST_WORDS_IN_A_PAGER = 4  # more are a menu
_CALL_WITH_NUMBER = re.compile(r"""\w\( ?['"]?(\d{1,6})['"]? ?\)""")
_NUMBER_BOXES = XPath("//form//input[@name][@value='1' or @min='1'][not(@type) or @type='number' or @type='text']")
_ROWS_AFTER = XPath("following::video[1] | following::script[contains(., $key)][1]")
_MONTH = re.compile(r"(?:19|20)\d\d(?:[-/_.]?[01]?\d)?(?!\d)")


class Sureness(IntEnum):
    GUESS = 0  # any link that may continue the listing
    SERIES = 1  # letters or months, each of which is a part of the listing
    SURE = 2


@dataclass
class PagerProposal:
    rules: dict[str, Any]
    evidence: str
    sureness: Sureness = Sureness.SURE
    is_in_shelf: bool = False  # its control stands among videos from elsewhere
    is_ordered: bool = False  # a series of letters, dates or numbers, and not of words that may be categories
    was_guess: bool = False

    @cached_property
    def paging(self) -> Paging:
        return Paging.proposed(self.rules)


def by_link_header(page: Page) -> Iterator[PagerProposal]:
    if "next" in page.link_header.lower():
        yield PagerProposal({"next_header": True}, tr("the Link header"))


def guessed_counter(key: str, parameter: str) -> PagerProposal:
    return PagerProposal({key: parameter}, tr("the number in {name}", name=parameter), Sureness.GUESS)


class _Offer(NamedTuple):
    weight: int
    proposal: PagerProposal
    continues: bool  # its address looks like the listing's own
    drops_a_filter: bool


class Pagers:
    def __init__(self, controls: Controls, around: Surroundings) -> None:
        self._controls = controls
        self._page = controls.page
        self._around = around
        self._here = address_of(controls.page.url)

    def proposals(self, card_urls: frozenset[str]) -> Iterator[PagerProposal]:
        """The sure ones first. `card_urls` are the page's videos: one of those may well be called "Next"."""
        rows = self._controls.rows(card_urls)
        controls = [control for row in rows.values() for control in row if control.address != self._here]
        offers = [*filter(None, map(self._by_label, controls)), *self._by_numbers(rows), *self._by_address(controls)]
        offers.sort(key=lambda offer: (offer.drops_a_filter, -offer.weight))
        yield from (offer.proposal for offer in offers if offer.weight >= _ENOUGH)
        yield from self._by_script()
        yield from self._series(rows, card_urls)
        yield from self._by_parameter()
        doubtful = [offer for offer in offers if -_ENOUGH < offer.weight < _ENOUGH] + self._guesses(rows, card_urls)
        for ways, continues in (stated_ways, True), (usual_ways, False):
            for rules in ways(self._page) if self._controls.first_url == self._page.url else ():
                yield PagerProposal(rules, tr("a script's page number"), Sureness.GUESS)
            yield from (replace(it.proposal, sureness=Sureness.GUESS) for it in doubtful if it.continues is continues)

    def _stands_in(self, control: Control, region: Region) -> bool:
        return any(self._around.region_of(outer) is region for outer in control.element.iterancestors())

    def _offer(self, weight: int, control: Control, evidence: str, rules: dict[str, Any] | None = None) -> _Offer:
        rules = rules or {"next": self._controls.rule_for(control)}
        proposal = PagerProposal(rules, evidence, Sureness.SURE, self._stands_in(control, Region.SHELF))
        weight += _ENOUGH * control.continues - 5 * self._stands_in(control, Region.SIDE)
        return _Offer(weight, proposal, control.continues, drops_a_filter(control.address, self._here))

    def _by_label(self, control: Control) -> _Offer | None:
        element, label, address = control.element, control.label, control.address
        if relation := next((word for word in element.get("rel", "").split() if word.lower() == "next"), ""):
            rule = {"css": f"{element.tag!s}[rel~={relation}]", "then": "link"}
            return self._offer(9, control, "rel=next", {"next": rule})
        loads_when_seen = element.get("hx-trigger", "").startswith(("revealed", "intersect"))
        if (loads_when_seen or any("next" in name for name in element.attrib)) and _has_counter(address):
            return self._offer(5, control, tr("a box that loads more"))
        word = next(filter(hints.NEXT_LABEL.fullmatch, control.labels), "")
        if not word and len(label) > 20:
            return None
        marks, is_in_pager = control.marks, control.is_in_pager
        if not hints.NOT_NEXT_CLASSES.isdisjoint(marks) and not (word and "previous" in marks):  # older is "previous"
            return None
        if word:
            is_plain = " " in word or not word.isascii() or is_in_pager
            return self._offer(6 if is_plain else 4, control, tr('the link "{label}"', label=word))
        if "next" in marks:
            # "Next product" changes a filter. It is still tried, and must lead to a page with the same heading.
            is_ours = _has_counter(address) or filters_of(self._here) <= filters_of(address)
            return self._offer(5 if is_in_pager else 2 if is_ours else -1, control, tr("a link of the class next"))
        if label in hints.NEXT_ARROWS or (is_in_pager and not label and "right" in marks and "double" not in marks):
            return self._offer(3 + is_in_pager, control, tr("an arrow"))
        says_more = hints.MORE_LABEL.fullmatch(control.bare_label)
        if says_more and element.tag != "a":
            return self._offer(4 * _has_counter(address), control, tr('the button "{label}"', label=label))
        if says_more or label in hints.NEXT_OR_LAST_ARROWS:
            may_be_a_section = says_more and not (address.query or page_number(address))
            return self._offer(-1 if may_be_a_section else 0, control, tr('the link "{label}"', label=label))
        return None

    def _by_numbers(self, rows: Rows) -> Iterator[_Offer]:
        for row, controls in rows.items():
            numbered = [c for c in controls if (number_in(c.label) or _A_YEAR) < _A_YEAR or c.label == "0"]
            is_bare = all(len(control.label.strip(DECORATION + "0123456789-–页第")) < 7 for control in numbered)
            later = later_pages([control.element for control in numbered], self._page) if is_bare else []
            if first := next((control for control in numbered if control.url in later[:1]), None):
                rule = then(self._controls.rule_for_row(row, first), "later_pages")
                is_plain = first.label.strip(DECORATION + "0123456789-–") == "" or page_number(first.address)
                weight = (4 if first.is_in_pager else 2) if is_plain else -1
                weight = -1 if _are_page_sizes(numbered) else weight
                yield self._offer(weight, first, tr("the page numbers"), {"pages": rule})

    def _by_address(self, controls: list[Control]) -> Iterator[_Offer]:
        """Links whose address alone says that they are the next page, whatever their label."""
        following, start = (page_number(self._here) or 1) + 1, _offset(self._here) or 0
        ours = without_page_number(self._here), filters_of(self._here)
        alike = [c for c in controls if c.continues and (without_page_number(c.address), filters_of(c.address)) == ours]
        for control in (control for control in alike if page_number(control.address) == following):
            yield self._offer(1, control, tr("the address of page {following}", following=following))
        if later := [(first, c) for c in alike if (first := _offset(c.address) or 0) > start]:
            first, control = min(later, key=lambda entry: entry[0])
            yield self._offer(1, control, tr("the offset {first}", first=first))

    def _by_script(self) -> Iterator[PagerProposal]:
        """Where a control only hands a number to a script: the address that a script adds up, else `?page=`."""
        following = (page_number(self._here) or 1) + 1
        for control in self._controls.scripted:
            element, label = control.element, control.bare_label
            call = _CALL_WITH_NUMBER.search(f"{element.get('href', '')[:200]} {element.get('onclick', '')[:200]}")
            stated = [value for name, value in element.items() if "page" in name] + [call[1] if call else ""]
            number = next(filter(None, map(whole_number, stated)), None)
            is_worded = hints.NEXT_LABEL.fullmatch(label) or hints.MORE_LABEL.fullmatch(label)
            is_next = is_worded or number_in(label) == number == following
            if number and is_next and hints.NOT_NEXT_CLASSES.isdisjoint(control.marks):
                template = next(summed_addresses(self._page), "")
                rules = {"page_url": template} if template else {"page_parameter": "page"}
                is_in_shelf = self._stands_in(control, Region.SHELF)
                yield PagerProposal(rules, tr("a script's page number"), Sureness.SURE, is_in_shelf)
                return

    def _by_parameter(self) -> Iterator[PagerProposal]:
        """A box to type a page's number into; or a "2" that only a script can follow, where our address has a 1."""
        page = self._page
        names = [box.get("name") for box in _NUMBER_BOXES(page.tree) if _asks_for_listing(box, page)]
        if any(control.bare_label == "2" for control in self._controls.scripted):
            names += [name for name, value in self._here.query if value == "1"][-1:]
        for name in names[:2] if self._controls.first_url == page.url else ():
            yield guessed_counter("page_parameter", name)

    def _series(self, rows: Rows, card_urls: frozenset[str]) -> Iterator[PagerProposal]:
        """A row of letters or of months, or the options of a box."""
        cards = {shape_of(url).pattern for url in sorted(card_urls)[:20]}  # whose addresses may have dates too
        for row, controls in rows.items():
            first, members = controls[0], controls[1:] or controls
            are_letters = all(len(control.label) == 1 or control.label == "0-9" for control in members)
            are_letters = are_letters and not all(control.label.isdecimal() for control in controls)
            are_months = all(_MONTH.search(c.url.partition("//")[2].partition("/")[2]) for c in members)
            are_months = are_months and shape_of(members[0].url).pattern not in cards
            is_series = are_letters or are_months or first.element.tag == "option"
            in_one_place = len({blurred(shape_of(c.url).pattern) for c in members}) < 2
            is_near = controls[-1].continues or shape_of(controls[-1].url).pattern == shape_of(self._page.url).pattern
            are_tabs = all(c.element.get("role") == "tab" and number_in(c.label) is not None for c in controls)
            if (are_tabs or (is_series and is_near)) and in_one_place and any(control.label for control in controls):
                rules = {"pages": then(self._controls.rule_for_row(row, first), "link")}
                is_ordered = are_letters or are_months or all(any(map(str.isdigit, c.label)) for c in controls)
                evidence = tr("a row of letters, months or options")
                yield PagerProposal(rules, evidence, Sureness.SERIES, is_ordered=is_ordered)

    def _guesses(self, rows: Rows, card_urls: frozenset[str]) -> list[_Offer]:
        """Links alone or in a short row. Those that look like the listing's address and stand last come first."""
        order = {control: position for position, control in enumerate(self._controls.linked)}
        last_card = max((position for control, position in order.items() if control.url in card_urls), default=-1)
        if last_card < 0:  # the cards hold their players and have no links, or a script draws them
            key = own_key(max(card_urls)) if any(card_urls) else "<none>"
            last_card = bisect_left(self._controls.linked, True, key=lambda c: not _ROWS_AFTER(c.element, key=key)) - 1
        is_first_page = self._controls.first_url == self._page.url and page_number(self._here) is None

        def may_lead_on(control: Control) -> bool:
            there = control.address
            if there == self._here or not (there.segments or there.query) or answers_an_age_check(control.element):
                return False
            is_beneath = bool(self._here.segments) and there.is_beneath(self._here)
            is_after_cards = 0 < order[control] - last_card <= 3
            is_in_menu = control.element.tag == "a" and self._around.region_of(control.element) is Region.MENU
            is_near = is_after_cards and not is_in_menu
            is_back = any(map(hints.BACK_LABEL.fullmatch, control.labels))
            # A blog's first page may call its older pages the previous ones.
            return control.continues and is_first_page if is_back else control.continues or is_beneath or is_near

        few = [c for row in rows.values() if len(row) <= _MOST_WORDS_IN_A_PAGER for c in row if may_lead_on(c)]
        cards = {c for c in few if c.label and c.element.find(".//img") is not None}
        few.sort(key=lambda c: (not c.continues, c in cards, order[c] < last_card, abs(order[c] - last_card - 2)))
        return [self._offer(0, c, tr('the link "{label}"', label=c.label)) for c in few[:_MOST_GUESSED]]


def _asks_for_listing(box: HtmlElement, page: Page) -> bool:
    form = next(box.iterancestors("form"))
    action = page.join(form.get("action", "")) or page.url
    return form.get("method", "get").lower() == "get" and address_of(action).path == address_of(page.url).path


def _offset(address: Address) -> int | None:
    return next((whole_number(value) for name, value in address.query if plain_name(name) in hints.OFFSET_KEYS), None)


def _has_counter(address: Address) -> bool:
    names = {plain_name(name) for name, _ in address.query}
    return bool(page_number(address)) or not names.isdisjoint((*hints.COUNTER_KEYS, *hints.CURSOR_KEYS))


def _are_page_sizes(controls: list[Control]) -> bool:
    """As "20 50 100" are. Among page numbers, some follow each other."""
    numbers = {int(control.bare_label) for control in controls if control.bare_label.isdecimal()}
    return len(numbers) > 1 and min(numbers) > 4 and numbers.isdisjoint(number + 1 for number in numbers)

"""The ways to a listing's further pages that its markup offers. Words make a way sure; any other is tried."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import Any

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Region, Target
from xxcrawl.language import tr
from xxcrawl.parse.address import Address, address_of, plain_name, whole_number, words_of
from xxcrawl.parse.elements import class_words, select, selector_for, simple_selector, text_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule, then
from xxcrawl.plan.paging import Paging
from xxcrawl.propose.scriptpagers import guessed_ways, summed_addresses
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.links import answers_an_age_check, is_act
from xxcrawl.read.pagelinks import (
    DECORATION,
    label_of,
    later_pages,
    number_in,
    page_number,
    target_of,
    without_page_number,
)
from xxcrawl.read.shapes import shape_of

_ENOUGH = 4
_LONGEST_SIGN = 4  # in bytes
_CONTROLS_AT_AN_END = 3000
_LIKE_ROWS_AT_AN_END = 8
_ROW_TAGS = ("div", "nav", "p", "ul", "select", "header", "footer")
_MOST_WORDS_IN_A_PAGER = 4  # more are a menu
_CONTROLS = XPath(
    "descendant::*[self::a or self::link[@rel] or self::button or self::option or self::input[@type='submit']"
    " or not(self::img) and @*[starts-with(name(), 'data-') or starts-with(name(), 'hx-') or name() = 'onclick']"
    " or contains(name(), '-') and (@src or @href)]"
)
_COUNTER = re.compile(r"(?:^|/)(?:index|list)[_-]?\d{1,6}$|[/_-]{0,12}\d{1,20}[/_-]{0,12}")
_BUTTON_PICTURE = re.compile(r"(?:^|/)(?:btn|page|arrow)?[-_]?(next|prev|first|last)(?:[-_]?page)?\.(?:gif|png|svg)$")
_CALL_WITH_NUMBER = re.compile(r"""\w\( ?['"]?(\d{1,6})['"]? ?\)""")
_MONTH = re.compile(r"(?:19|20)\d\d(?:[-/_.]?[01]?\d)?(?!\d)")


class Sureness(IntEnum):
    GUESS = 0  # any link that may continue the listing
    SERIES = 1  # letters or months, each of which is a part of the listing
    SURE = 2


@dataclass
class PagerProposal:
    rules: dict[str, Any]
    evidence: str
    sureness: Sureness
    is_in_shelf: bool = False  # its control stands among videos from elsewhere
    is_ordered: bool = False  # a series of letters, dates or numbers, and not of words that may be categories
    was_guess: bool = False

    @cached_property
    def paging(self) -> Paging:
        return Paging.proposed(self.rules)


@dataclass(eq=False)
class _Control:
    element: HtmlElement
    url: str
    label: str
    continues: bool  # its address looks like the listing's own


def continues(url: str, listing_url: str) -> bool:
    """Whether the path is the listing's but for numbers, or adds one step to it, and the query keeps its filters."""
    here, there = address_of(listing_url), address_of(url)
    if here.path == there.path:
        dropped = {name for name, _ in here.query} - {name for name, _ in there.query}
        routes = ((value, dict(there.query).get(name, "")) for name, value in here.query if "/" in value)
        if not all({*words_of(mine)} <= {*words_of(theirs)} for mine, theirs in routes):
            return False
        return bool(there.query) and len(dropped) < max(len(here.query), 2) and there != here
    mine, theirs = (_COUNTER.sub("", without_page_number(address)).strip("/") for address in (here, there))
    added = there.path.removeprefix(here.path)
    is_one_more_step = (
        bool(here.path) and added[0] in "/_-." and "/" not in added[1:] if there.path.startswith(here.path) else False
    )
    has_token = page_number(there) is not None and here.folder == there.segments[: len(here.folder)]
    return mine == theirs or has_token or (is_one_more_step and shape_of(url).target is not Target.VIDEO)


class Pagers:
    def __init__(self, page: Page, around: Surroundings, first_url: str = "") -> None:
        self._page = page
        self._around = around
        self._first_url = first_url or page.url
        self._here = address_of(page.url)
        self._scripted: list[HtmlElement] = []
        self._controls = list(self._read_controls())

    def _read_controls(self) -> Iterator[_Control]:
        page, number = self._page, page_number(self._here)
        for element in _at_both_ends(_CONTROLS(page.tree), _CONTROLS_AT_AN_END):
            if element.tag == "link" and "next" not in element.get("rel", "").lower():
                continue
            if not (url := target_of(element, page)):
                self._scripted.append(element)
                continue
            there = address_of(url)
            goes_back = number is not None and (page_number(there) or number) < number
            is_here = there.host.removeprefix("www.") == self._here.host.removeprefix("www.")
            if is_here and not goes_back and kind_of(url) in (Kind.PAGE, Kind.UNKNOWN, Kind.OTHER):
                label = label_of(element)
                if not is_act(url, label, page.url):
                    yield _Control(element, url, label, continues(url, page.url) or continues(url, self._first_url))

    @cached_property
    def urls(self) -> frozenset[str]:
        """Of the controls that are plainly a pager's, and so no cards."""

        # Cards may tell their videos which page they were on. Then many links have one number.
        addresses = {address_of(control.url) for control in self._controls}
        numbers = Counter((address.path, page_number(address)) for address in addresses if address.query)

        def is_plain(control: _Control) -> bool:
            bare, shape, there = control.label.strip(DECORATION), shape_of(control.url), address_of(control.url)
            is_elsewhere = there.path != self._here.path
            is_told = numbers[there.path, page_number(there)] > 1 or (is_elsewhere and shape.target is Target.VIDEO)
            if page_number(there) is not None and control.continues and not (is_told and shape.has_key):
                return True
            is_worded = any(hints.NEXT_LABEL.fullmatch(t) or hints.BACK_LABEL.fullmatch(t) for t in _labels(control))
            is_sign = (bare.isdigit() and len(bare) < 4) or (bool(control.label) and not bare)
            is_sign = is_sign or bool(hints.MORE_LABEL.fullmatch(bare) and address_of(control.url).query)
            return (is_worded or is_sign) and (control.continues or (is_worded and shape.target is not Target.VIDEO))

        # A card may link to its video by a number too, such as that of its comments.
        titled = {c.url for c in self._controls if len(c.label.encode()) > _LONGEST_SIGN and not is_plain(c)}
        return frozenset(control.url for control in self._controls if is_plain(control)) - titled

    def proposals(self, card_urls: frozenset[str]) -> Iterator[PagerProposal]:
        """The sure ones first. `card_urls` are the page's videos: one of those may well be called "Next"."""
        rows = _rows_of([control for control in self._controls if control.url not in card_urls])
        controls = [control for row in rows.values() for control in row if address_of(control.url) != self._here]
        offers = [*filter(None, map(self._by_label, controls)), *self._by_numbers(rows), *self._by_address(controls)]
        offers.sort(key=lambda offer: -offer[0])
        yield from (proposal for weight, proposal in offers if weight >= _ENOUGH)
        yield from self._by_script()
        yield from self._series(rows)
        for weight, proposal in offers:
            if -_ENOUGH < weight < _ENOUGH:
                yield PagerProposal(proposal.rules, proposal.evidence, Sureness.GUESS)
        for rules in guessed_ways(self._page) if self._first_url == self._page.url else ():
            yield PagerProposal(rules, tr("a script's page number"), Sureness.GUESS)
        yield from self._guesses(rows, card_urls)

    def _is_in_shelf(self, element: HtmlElement) -> bool:
        return any(self._around.region_of(outer) is Region.SHELF for outer in element.iterancestors())

    def _offer(
        self, weight: int, control: _Control, evidence: str, rules: dict[str, Any] | None = None
    ) -> tuple[int, PagerProposal]:
        is_aside = any(self._around.region_of(outer) is Region.SIDE for outer in control.element.iterancestors())
        rules = rules or {"next": self._rule_for(control)}
        return weight + _ENOUGH * control.continues - 5 * is_aside, PagerProposal(
            rules, evidence, Sureness.SURE, self._is_in_shelf(control.element)
        )

    def _by_label(self, control: _Control) -> tuple[int, PagerProposal] | None:
        element, label = control.element, control.label
        if relation := next((word for word in element.get("rel", "").split() if word.lower() == "next"), ""):
            rule = {"css": f"{element.tag!s}[rel~={relation}]", "then": "link"}
            return self._offer(9, control, "rel=next", {"next": rule})
        loads_more = element.get("hx-trigger", "").startswith(("revealed", "intersect")) or any(
            "next" in name for name in element.attrib
        )
        if loads_more and _has_counter(address_of(control.url)):
            return self._offer(5, control, tr("a box that loads more"))
        word = next(filter(hints.NEXT_LABEL.fullmatch, _labels(control)), "")
        if not word and len(label) > 20:
            return None
        marks, is_in_pager = _marks_of(element), _is_in_pager(element)
        if not hints.NOT_NEXT_CLASSES.isdisjoint(marks) and not (word and "previous" in marks):  # older is "previous"
            return None
        is_arrow = label in hints.NEXT_ARROWS or (is_in_pager and "right" in marks and "double" not in marks)
        says_more = bool(hints.MORE_LABEL.fullmatch(label.strip(DECORATION)))
        offers = (
            (word, 6 if " " in word or not word.isascii() or is_in_pager else 4, tr('the link "{word}"', word=word)),
            ("next" in marks, 5 if is_in_pager else 2, tr("a link of the class next")),
            (is_arrow, 3 + is_in_pager, tr("an arrow")),
            (
                says_more and element.tag != "a",
                4 * _has_counter(address_of(control.url)),
                tr('the button "{label}"', label=label),
            ),
            (
                says_more or label in hints.NEXT_OR_LAST_ARROWS,
                0 if address_of(control.url).query or page_number(address_of(control.url)) or not says_more else -1,
                tr('the link "{label}"', label=label),
            ),
        )
        return next((self._offer(weight, control, evidence) for applies, weight, evidence in offers if applies), None)

    def _by_numbers(self, rows: dict[HtmlElement, list[_Control]]) -> Iterator[tuple[int, PagerProposal]]:
        for row, controls in rows.items():
            numbered = [
                control for control in controls if (number_in(control.label) or 1900) < 1900 or control.label == "0"
            ]
            is_bare = all(len(control.label.strip(DECORATION + "0123456789-–页第")) < 7 for control in numbered)
            later = later_pages([control.element for control in numbered], self._page) if is_bare else []
            if first := next((control for control in numbered if control.url in later[:1]), None):
                rule = then(self._selector(row, first.element), "later_pages")
                is_plain = first.label.strip(DECORATION + "0123456789-–") == "" or page_number(address_of(first.url))
                weight = (4 if _is_in_pager(first.element) else 2) if is_plain else -1
                yield self._offer(weight, first, tr("the page numbers"), {"pages": rule})

    def _by_address(self, controls: list[_Control]) -> Iterator[tuple[int, PagerProposal]]:
        """Links whose address alone says that they are the next page, whatever their label."""
        following, start = (page_number(self._here) or 1) + 1, _offset(self._here) or 0
        alike = [
            c
            for c in controls
            if c.continues and without_page_number(address_of(c.url)) == without_page_number(self._here)
        ]
        alike = [c for c in alike if _filters(address_of(c.url)) == _filters(self._here)]
        for control in alike:
            if page_number(address_of(control.url)) == following:
                yield self._offer(1, control, tr("the address of page {following}", following=following))
        if later := [(first, c) for c in alike if (first := _offset(address_of(c.url)) or 0) > start]:
            first, control = min(later, key=lambda entry: entry[0])
            yield self._offer(1, control, tr("the offset {first}", first=first))

    def _by_script(self) -> Iterator[PagerProposal]:
        """Where a control only hands a number to a script: the address that a script adds up, else `?page=`."""
        following = (page_number(self._here) or 1) + 1
        for element in self._scripted:
            call = _CALL_WITH_NUMBER.search(f"{element.get('href', '')[:200]} {element.get('onclick', '')[:200]}")
            stated = [value for name, value in element.items() if "page" in name] + [call[1] if call else ""]
            number, label = next(filter(None, map(whole_number, stated)), None), label_of(element).strip(DECORATION)
            is_next = (
                hints.NEXT_LABEL.fullmatch(label)
                or hints.MORE_LABEL.fullmatch(label)
                or number_in(label) == number == following
            )
            if number and is_next and hints.NOT_NEXT_CLASSES.isdisjoint(_marks_of(element)):
                template = next(summed_addresses(self._page), "")
                rules = {"page_url": template} if template else {"page_parameter": "page"}
                yield PagerProposal(rules, tr("a script's page number"), Sureness.SURE, self._is_in_shelf(element))
                return

    def _series(self, rows: dict[HtmlElement, list[_Control]]) -> Iterator[PagerProposal]:
        """A row of letters or of months, or the options of a box."""
        for row, controls in rows.items():
            first = controls[0]
            are_letters = all(len(control.label) == 1 or control.label == "0-9" for control in controls[1:] or controls)
            are_months = all(
                _MONTH.search(control.url.partition("//")[2].partition("/")[2]) for control in controls[1:] or controls
            )
            is_series = are_letters or are_months or first.element.tag == "option"
            in_one_place = len({shape_of(c.url).pattern.replace("#", "*") for c in controls[1:]}) < 2
            is_near = controls[-1].continues or shape_of(controls[-1].url).pattern == shape_of(self._page.url).pattern
            if is_series and in_one_place and is_near and any(control.label for control in controls):
                rule = then(self._selector(row, first.element), "link")
                yield PagerProposal(
                    {"pages": rule},
                    tr("a row of letters, months or options"),
                    Sureness.SERIES,
                    is_ordered=are_letters or are_months or all(any(map(str.isdigit, c.label)) for c in controls),
                )

    def _guesses(self, rows: dict[HtmlElement, list[_Control]], card_urls: frozenset[str]) -> Iterator[PagerProposal]:
        """Links alone or in a short row. Those that look like the listing's address and stand last come first."""
        few = [c for controls in rows.values() if len(controls) <= _MOST_WORDS_IN_A_PAGER for c in controls]
        order = {control: position for position, control in enumerate(self._controls)}
        last_card = max((order[c] for c in self._controls if c.url in card_urls), default=-1)
        usable = (
            c
            for c in few
            if address_of(c.url) != self._here and (address_of(c.url).segments or address_of(c.url).query)
        )
        usable = (c for c in usable if not answers_an_age_check(c.element))
        forward = [c for c in usable if not any(map(hints.BACK_LABEL.fullmatch, _labels(c)))]
        near = [
            c
            for c in forward
            if c.continues
            or (self._here.segments and address_of(c.url).is_beneath(self._here))
            or (0 < order[c] - last_card <= 3 and self._around.region_of(c.element) is not Region.MENU)
        ]
        for control in sorted(
            near, key=lambda c: (not c.continues, order[c] < last_card, abs(order[c] - last_card - 2))
        ):
            yield PagerProposal(
                {"next": self._rule_for(control)}, tr('the link "{label}"', label=control.label), Sureness.GUESS
            )

    def _selector(self, row: HtmlElement, control: HtmlElement) -> Rule:
        selector = selector_for(row)
        if row.tag in ("body", "main") and control.getparent() is row:  # the cards stand in it too
            return {"css": f"{selector} > {control.tag!s}"}
        if all(other is row or text_of(other, 200) == text_of(row, 200) for other in select(self._page.tree, selector)):
            return {"css": f"{selector} {control.tag!s}"}
        return {"xpath": f"{row.getroottree().getpath(row)}//{control.tag!s}"}

    def _rule_for(self, control: _Control) -> Rule:
        """By its label, which holds on every page; else by its class; else by its place."""
        element, tree = control.element, self._page.tree
        tag, text = (
            selector_for(element).rpartition(" ")[2].partition(".")[0].partition("#")[0].partition("[")[0],
            text_of(element, 200),
        )
        named = [
            ("normalize-space()", text),
            *((f"@{name}", element.get(name, "")) for name in ("title", "aria-label")),
        ]
        rules: list[Rule] = [
            {"xpath": f'//{tag}[{what}="{value}"]'}
            for what, value in named
            if value and '"' not in value and value.isprintable()
        ]
        for rule in (*rules, {"css": selector_for(element)}):
            matches = tree.xpath(rule["xpath"]) if "xpath" in rule else select(tree, rule["css"])
            if matches and {target_of(match, self._page) for match in matches} == {control.url}:
                return then(rule, "link")
        return {"xpath": tree.getroottree().getpath(element), "then": "link"}


def _rows_of(controls: list[_Control]) -> dict[HtmlElement, list[_Control]]:
    """Without most of the rows that recur, as one does in every card."""
    rows: dict[HtmlElement, list[_Control]] = defaultdict(list)
    for control in controls:
        rows[_row_of(control.element)].append(control)
    alike: dict[tuple[str, str], list[HtmlElement]] = defaultdict(list)
    for row, members in rows.items():
        alike[simple_selector(row), simple_selector(members[0].element)].append(row)
    kept = {row for recurring in alike.values() for row in _at_both_ends(recurring, _LIKE_ROWS_AT_AN_END)}
    return {row: members for row, members in rows.items() if row in kept}


def _at_both_ends(elements: list[HtmlElement], most: int) -> list[HtmlElement]:
    """A pager stands before or after the cards, however many they are."""
    return elements[:most] + elements[most:][-most:]


def _row_of(control: HtmlElement) -> HtmlElement:
    row = control
    while (parent := row.getparent()) is not None:
        row = parent
        if len(row) > 1 or (row.text or "").strip() or row.tag in _ROW_TAGS:
            break
    return row


def _labels(control: _Control) -> Iterator[str]:
    yield control.label.strip(DECORATION)
    for part in islice(control.element.iter("a", "button", "img"), 3):
        for name in ("aria-label", "title", "alt"):
            if stated := part.get(name):
                yield stated[:60].lower().strip(DECORATION)
        if not control.label and (button := _BUTTON_PICTURE.search(part.get("src", "")[-40:])):
            yield button[1]


def _marks_of(element: HtmlElement) -> set[str]:
    """The class words of a link, its icon and its wrapper."""
    wrapper = [outer for outer in islice(element.iterancestors(), 1) if len(list(islice(outer, 2))) == 1]
    marks = {word for near in (*islice(element.iter("*"), 3), *wrapper) for word in class_words(near)}
    icons = (icon.get("href") or icon.get("xlink:href", "") for icon in islice(element.iter("use"), 1))
    return marks.union(*(words_of(icon.rpartition("#")[2]) for icon in icons))


def _is_in_pager(element: HtmlElement) -> bool:
    boxes = (element, *islice(element.iterancestors("div", "ul", "ol", "li", "nav", "span", "p"), 3))
    return any(not hints.PAGER_CLASSES.isdisjoint(class_words(box)) and class_words(box) != ("page",) for box in boxes)


def _offset(address: Address) -> int | None:
    return next((whole_number(value) for name, value in address.query if plain_name(name) in hints.OFFSET_KEYS), None)


def _filters(address: Address) -> set[tuple[str, str]]:
    return {
        (name, value) for name, value in address.query if plain_name(name) not in (*hints.PAGE_KEYS, *hints.OFFSET_KEYS)
    }


def _has_counter(address: Address) -> bool:
    names = {plain_name(name) for name, _ in address.query}
    return bool(page_number(address)) or not names.isdisjoint(
        (*hints.PAGE_KEYS, *hints.OFFSET_KEYS, *hints.CURSOR_KEYS)
    )

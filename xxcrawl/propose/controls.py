"""The links, buttons and options of a page that may be its pager's, and the rules that find them again."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from lxml.etree import XPath
from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Target
from xxcrawl.parse.address import Address, address_of, whole_number, words_of
from xxcrawl.parse.elements import class_words, select, selector_for, simple_selector, text_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule, then
from xxcrawl.read.links import is_act_label
from xxcrawl.read.pagelinks import (
    DECORATION,
    is_safe_turn,
    label_of,
    page_number,
    row_of,
    target_of,
    without_page_number,
)
from xxcrawl.read.shapes import shape_of

_LONGEST_SIGN = 4  # in bytes
_LONGEST_WORD = 12
_CONTROLS_AT_AN_END = 3000
_LIKE_ROWS_AT_AN_END = 8
_ROW_TAGS = ("div", "nav", "p", "ul", "select", "header", "footer")
_CONTROLS = XPath(
    "descendant::*[self::a or self::link[@rel] or self::button or self::option or self::input[@type='submit']"
    " or not(self::img) and @*[starts-with(name(), 'data-') or starts-with(name(), 'hx-') or name() = 'onclick']"
    " or contains(name(), '-') and (@src or @href or @*[contains(., '?') or starts-with(., '/')])]"
)
_COUNTER = re.compile(r"(?:^|/)(?:index|list)[_-]?\d{1,6}$|[/_-]{0,12}\d{1,20}[/_-]{0,12}")


@dataclass(eq=False)
class Control:
    element: HtmlElement
    url: str  # "" if only a script knows it
    label: str
    continues: bool = False  # its address looks like the listing's own

    @property
    def address(self) -> Address:
        return address_of(self.url)

    @property
    def bare_label(self) -> str:
        return self.label.strip(DECORATION)

    @property
    def labels(self) -> Iterator[str]:
        """With those that it gives to screen readers, and the name of its picture."""
        yield self.bare_label
        for part in islice(self.element.iter("a", "button", "img"), 3):
            for stated in filter(None, map(part.get, ("aria-label", "title", "alt"))):
                yield stated[:60].lower().strip(DECORATION)
            if not self.label and (button := hints.BUTTON_PICTURE.search(part.get("src", "")[-40:])):
                yield button[1]

    @property
    def marks(self) -> set[str]:
        """The class words of a link, its icon and its wrapper."""
        wrapper = [outer for outer in islice(self.element.iterancestors(), 1) if len(list(islice(outer, 2))) == 1]
        marks = {word for near in (*islice(self.element.iter("*"), 3), *wrapper) for word in class_words(near)}
        icons = (icon.get("href") or icon.get("xlink:href", "") for icon in islice(self.element.iter("use"), 1))
        return marks.union(*(words_of(icon.rpartition("#")[2]) for icon in icons))

    @property
    def is_in_pager(self) -> bool:
        boxes = (self.element, *islice(self.element.iterancestors("div", "ul", "ol", "li", "nav", "span", "p"), 3))
        return any(
            not hints.PAGER_CLASSES.isdisjoint(words) and words != ("page",) for words in map(class_words, boxes)
        )

    @property
    def offers_more(self) -> bool:
        """Whether it says that it loads more, states a last page, or is a pager's "2"."""
        last_pages = (value for name, value in self.element.items() if hints.LAST_PAGE_ATTRIBUTE.fullmatch(name))
        counts = self.element.tag == "button" and any((whole_number(last) or 0) > 1 for last in last_pages)
        says_so = hints.LOAD_LABEL.fullmatch(self.bare_label) or (self.bare_label == "2" and self.is_in_pager)
        return bool(counts or says_so) and "disabled" not in (*self.marks, *self.element.attrib)


Rows = dict[HtmlElement, list[Control]]  # by the element that they stand in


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


class Controls:
    def __init__(self, page: Page, first_url: str = "") -> None:
        self.page = page
        self.first_url = first_url or page.url
        self.linked: list[Control] = []  # to the site's pages, but for earlier ones
        self.scripted: list[Control] = []
        self._on_site: list[Control] = []
        self._earlier_urls: set[str] = set()
        self._here = address_of(page.url)
        for element in _at_both_ends(_CONTROLS(page.tree), _CONTROLS_AT_AN_END):
            if element.tag != "link" or "next" in element.get("rel", "").lower():
                self._add(Control(element, target_of(element, page), label_of(element)))

    def _add(self, control: Control) -> None:
        if not (url := control.url):
            self.scripted.append(control)
            return
        number, there = page_number(self._here), control.address
        goes_back = number is not None and (page_number(there) or number) < number
        is_on_site = there.host.removeprefix("www.") == self._here.host.removeprefix("www.")
        may_be_listing = kind_of(url) in (Kind.PAGE, Kind.UNKNOWN, Kind.OTHER)
        self._on_site += [control] * is_on_site
        if goes_back and not there.query and without_page_number(there) == without_page_number(self._here):
            self._earlier_urls.add(url)
        if goes_back or not (is_on_site and may_be_listing) or is_act_label(control.label):
            return
        is_next = control.element.get("rel") == "next" or bool(hints.NEXT_LABEL.fullmatch(control.bare_label))
        if is_safe_turn(url, self.page.url, is_next or control.bare_label == str(page_number(there))):
            control.continues = continues(url, self.page.url) or continues(url, self.first_url)
            self.linked.append(control)

    @cached_property
    def pager_urls(self) -> frozenset[str]:
        """Of the controls that are plainly a pager's, and so no cards."""
        # Cards may tell their videos which page they were on. Then many links have one number.
        addresses = {control.address for control in self.linked}
        numbers = Counter((address.path, page_number(address)) for address in addresses if address.query)

        def is_plain(control: Control) -> bool:
            bare, shape, there = control.bare_label, shape_of(control.url), control.address
            is_elsewhere = there.path != self._here.path
            is_told = numbers[there.path, page_number(there)] > 1 or (is_elsewhere and shape.target is Target.VIDEO)
            is_a_card = (is_told and shape.has_key) or numbers[there.path, page_number(there)] > 2
            if page_number(there) not in (None, page_number(self._here)) and control.continues and not is_a_card:
                return True
            is_worded = any(hints.NEXT_LABEL.fullmatch(t) or hints.BACK_LABEL.fullmatch(t) for t in control.labels)
            is_sign = (bare.isdigit() and len(bare) < 4) or (bool(control.label) and not bare)
            is_sign = is_sign or bool(hints.MORE_LABEL.fullmatch(bare) and there.query)
            return (is_worded or is_sign) and (control.continues or (is_worded and shape.target is not Target.VIDEO))

        plain = set(filter(is_plain, self.linked))
        # A card may link to its video by a number too, such as that of its comments.
        urls = frozenset(control.url for control in plain)
        titled = [c for c in self.linked if c.url in urls and len(c.label.encode()) > _LONGEST_SIGN and c not in plain]
        # "Next" and "Last" in an unknown language are short, and stand in one row, or in one above and one below.
        are_words = len({row_of(c.element) for c in titled}) < 3 and all(len(c.label) <= _LONGEST_WORD for c in titled)
        return (urls if are_words else urls - {control.url for control in titled}) | self._earlier_urls

    @property
    def last_of_pager(self) -> HtmlElement | None:
        """On a listing's last page, all of the pager's links lead back."""
        for control in reversed(self._on_site):
            is_numbered = control.bare_label.isdecimal() and page_number(control.address) is not None
            if control.element.tag == "a" and (control.url in self.pager_urls or is_numbered):
                return control.element
        return None

    def rows(self, without_urls: frozenset[str]) -> Rows:
        """Without most of the rows that recur, as one does in every card."""
        rows: Rows = defaultdict(list)
        for control in (control for control in self.linked if control.url not in without_urls):
            rows[row_of(control.element, _ROW_TAGS)].append(control)
        alike: dict[tuple[str, str, bool], list[HtmlElement]] = defaultdict(list)
        for row, members in rows.items():
            alike[simple_selector(row), simple_selector(members[0].element), members[-1].continues].append(row)
        kept = {row for recurring in alike.values() for row in _at_both_ends(recurring, _LIKE_ROWS_AT_AN_END)}
        return {row: members for row, members in rows.items() if row in kept}

    def rule_for_row(self, row: HtmlElement, member: Control) -> Rule:
        selector, tag = selector_for(row), str(member.element.tag)
        if row.tag in ("body", "main") and member.element.getparent() is row:  # the cards stand in it too
            return {"css": f"{selector} > {tag}"}
        if all(other is row or text_of(other, 200) == text_of(row, 200) for other in select(self.page.tree, selector)):
            return {"css": f"{selector} {tag}"}
        return {"xpath": f"{row.getroottree().getpath(row)}//{tag}"}

    def rule_for(self, control: Control) -> Rule:
        """By its label, which holds on every page; else by its class; else by its place."""
        element, tree = control.element, self.page.tree
        tag = re.split(r"[.#\[]", simple_selector(element))[0]
        named = {
            "normalize-space()": text_of(element, 200),
            **{f"@{n}": element.get(n) for n in ("title", "aria-label")},
        }
        quotable = ((what, text) for what, text in named.items() if text and '"' not in text and text.isprintable())
        for rule in (
            *({"xpath": f'//{tag}[{what}="{text}"]'} for what, text in quotable),
            {"css": selector_for(element)},
        ):
            matches = tree.xpath(rule["xpath"]) if "xpath" in rule else select(tree, rule["css"])
            if matches and {target_of(match, self.page) for match in matches} == {control.url}:
                return then(rule, "link")
        return {"xpath": tree.getroottree().getpath(element), "then": "link"}


def _at_both_ends(elements: list[HtmlElement], most: int) -> list[HtmlElement]:
    """A pager stands before or after the cards, however many they are."""
    return elements[:most] + elements[most:][-most:]

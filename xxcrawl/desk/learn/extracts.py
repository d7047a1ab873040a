"""Every value in a row or on a page, each with the rules that would read it there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.parse.elements import HEADINGS, own_text, selector_for, simple_selector, text_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import data_of, leaves
from xxcrawl.plan.expression import Rule, then
from xxcrawl.text import one_line

_MOST_ELEMENTS = 5000
_MOST_LEAVES = 2000
_LONGEST_VALUE = 2000
_BLOCKS = (*HEADINGS, "title", "script", "style", "p", "div", "li", "dd", "td")
_LABEL = re.compile(r"[^'\d]{1,30}")
_TAG = re.compile(r"[a-z][a-z0-9]*")


@dataclass(frozen=True)
class Extract:
    text: str
    name: str  # of its attribute or field; "" for text that a reader sees
    steps: tuple[Rule, ...]
    element: HtmlElement | None = None

    def rules(self) -> Iterator[Rule]:
        """Each gives this value among others, or not at all: the caller tries them."""
        if (element := self.element) is None:
            yield then(self.steps[0], *self.steps[1:])
            return
        label = element.getprevious()
        if label is not None and _TAG.fullmatch(str(label.tag)) and _LABEL.fullmatch(words := text_of(label)):
            # A list of facts gains and loses entries, so its label is a better guide than its place.
            yield then(f".//{label.tag!s}[normalize-space()='{words}']/following-sibling::*[1]", *self.steps)
        for selector in dict.fromkeys((selector_for(element), simple_selector(element))):
            yield then({"css": selector}, *self.steps) if self.steps else selector


def extracts_in(start: Any, page: Page) -> Iterator[Extract]:
    """`start` is a row or a page."""
    root = page.tree if start is page and page.data is None else start
    if not isinstance(root, HtmlElement):
        yield from _in_data(root, page, None)
        return
    for element in islice(root.iter("*"), _MOST_ELEMENTS):
        if element.tag not in ("script", "style"):
            is_one_line = len(element) < 8 and next(element.iterdescendants(*_BLOCKS), None) is None
            own, whole = own_text(element), text_of(element, _LONGEST_VALUE) if is_one_line else ""
            yield from [Extract(own, "", ("own_text",) * bool(len(element)), element)] * bool(own)
            yield from [Extract(one_line(whole), "", (), element)] * (whole not in ("", own))
        for name in ("id", "class"):
            if value := element.get(name, "").strip():
                yield Extract(value, name, ({"xpath": f"@{name}"},), element)
        yield from _in_data(element, page, element)


def _in_data(holder: Any, page: Page, element: HtmlElement | None) -> Iterator[Extract]:
    for leaf in leaves(data_of(holder, page), _MOST_LEAVES):
        is_its_text = element is not None and leaf.path == ("text",)
        if leaf.path and not is_its_text and 0 < len(text := str(leaf.value)) <= _LONGEST_VALUE:
            yield Extract(text, leaf.path[-1], ({"at": ".".join(leaf.path)},), element)

"""Small readings of one HTML element, each at a bounded cost."""

from __future__ import annotations

import re
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.parse.address import MAX_LINK_LENGTH, words_of
from xxcrawl.parse.page import Page

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_MAX_TEXT_NODES = 40
_SCRIPTED_LINK = re.compile(
    r"""(?:location(?:\.href)? ?= ?|window\.open\(|\((?=.(?:/|http)))['"]([^'"]{1,2048})['"](?! ?\+)"""
)
_LINK_ATTRIBUTES = ("data-href", "data-url", "data-link", "data-permalink")


def link_of(element: HtmlElement, page: Page) -> str:
    """Where a click on the element leads, or "" if to no other web page."""
    href = element.get("href", "").strip()
    if not href or href.startswith("javascript:") or (href[0] == "#" and not href.startswith(("#/", "#!/"))):
        scripted = _SCRIPTED_LINK.search(f"{element.get('onclick', '')} {href}"[:MAX_LINK_LENGTH])
        href = next(filter(None, map(element.get, _LINK_ATTRIBUTES)), scripted[1] if scripted else "")
    return page.join(href) if len(href) <= MAX_LINK_LENGTH else ""


def class_words(element: HtmlElement) -> tuple[str, ...]:
    return words_of(element.get("class", "")) + words_of(element.get("id", ""))


def first_class(element: HtmlElement) -> tuple[str, ...]:
    """The words of the first class, without numbers: `post-12 odd` and `post-13 even` agree."""
    names = element.get("class", "").split(None, 1)
    return words_of(names[0]) if names else ()


def text_of(element: HtmlElement, width: int) -> str:
    pieces = (piece.strip()[: 4 * width] for piece in islice(element.itertext(), _MAX_TEXT_NODES))
    return " ".join(" ".join(pieces).split())[:width]

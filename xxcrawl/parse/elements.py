"""Small readings of one HTML element, each at a bounded cost."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from lxml.etree import XPath
from lxml.html import HtmlElement
from parsel import css2xpath

from xxcrawl.parse.address import words_of
from xxcrawl.text import one_line

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
MAX_TEXT_LENGTH = 5000
_EMPHASIS = frozenset({"b", "i", "em", "strong", "mark", "font", "u", "sub", "sup", "small", "abbr", "wbr", "br"})
_STABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]{0,60}")
_TAG = re.compile(r"[a-z][a-z0-9-]{0,30}")
_NAMING_ATTRIBUTES = {"meta": ("property", "name", "itemprop"), "link": ("type", "rel"), "script": ("type",)}
_PLAIN_VALUE = re.compile(r"[\w:/+.-]{1,60}", re.ASCII)
_ONE_IN_ANOTHER = re.compile(r"([\w.#*-]+) ([\w.#*-]+)(?:::attr\(([\w-]+)\))?")
_ANCESTORS_NAMED = 4


def select(element: HtmlElement, css: str) -> list[Any]:
    """The matches at or below `element`: elements, or texts for `::text` and `::attr()`."""
    found: list[Any] = _compiled(css, element.getparent() is None)(element)
    return found


@lru_cache(maxsize=1024)
def _compiled(css: str, is_for_root: bool) -> XPath:
    """`div.card a` is matched from the `a` upwards. Downwards, libxml2's time grows with the square of the cards."""
    if not (is_for_root and (parts := _ONE_IN_ANOTHER.fullmatch(css))):
        return XPath(css2xpath(css), smart_strings=False)
    outer, inner = (css2xpath(part).removeprefix("descendant-or-self::") for part in parts.group(1, 2))
    return XPath(f"descendant::{inner}[ancestor::{outer}]" + f"/@{parts[3]}" * bool(parts[3]), smart_strings=False)


def text_of(element: HtmlElement, width: int = MAX_TEXT_LENGTH) -> str:
    """The element's text with single spaces."""
    if not len(element):
        return " ".join((element.text or "")[: 4 * width].split())[:width]
    return " ".join("".join(piece[: 4 * width] for piece in islice(element.itertext(), 100)).split())[:width]


def own_text(element: HtmlElement) -> str:
    """The element's text with its emphasised words, but without its badges and other parts."""
    pieces = [element.text or ""]
    children = list(islice(element, 30))
    if pieces[0].strip() or any((child.tail or "").strip() for child in children):
        for child in children:
            is_plain = child.tag in _EMPHASIS and (child.tag in ("em", "mark", "font") or not child.get("class"))
            pieces += [child.text or " " * (child.tag == "br") if is_plain else " ", child.tail or ""]
    text = "".join(pieces).strip()
    return one_line(text[:MAX_TEXT_LENGTH]) if text else ""


def class_words(element: HtmlElement) -> tuple[str, ...]:
    return words_of(element.get("class", "")) + words_of(element.get("id", ""))


def simple_selector(element: HtmlElement) -> str:
    """The tag, with a class that is likely to be the same on other pages: `post` is, and `post-12` is not."""
    return _simple_selector(str(element.tag), element.get("class", ""))


@lru_cache(maxsize=4096)
def _simple_selector(tag: str, classes: str) -> str:
    name = next(filter(_STABLE_NAME.fullmatch, classes[:500].split()), "")
    return (tag if _TAG.fullmatch(tag) else "*") + f".{name}" * bool(name)


def named_selector(element: HtmlElement) -> str:
    """As `simple_selector`, for an element of which a page has one."""
    simple = simple_selector(element)
    if _STABLE_NAME.fullmatch(name := element.get("id", "")):
        return f"{simple.partition('.')[0]}#{name}"
    for attribute in _NAMING_ATTRIBUTES.get(str(element.tag), ()):
        if _PLAIN_VALUE.fullmatch(value := element.get(attribute, "")) and "javascript" not in value:
            return f'{element.tag!s}[{attribute}="{value}"]'
    return simple


def selector_for(element: HtmlElement) -> str:
    """The element, within its nearest ancestor that has a name. The depth is left open, since parsers differ on it."""
    own = named_selector(element)
    if "#" in own or element.tag in _NAMING_ATTRIBUTES:
        return own
    ancestors = (outer for outer in islice(element.iterancestors(), _ANCESTORS_NAMED) if outer.tag != "body")
    named = next((name for name in map(named_selector, ancestors) if "." in name or "#" in name), "")
    return f"{named} {own}".strip()

"""A card's pictures, wherever a lazy loader keeps them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lxml.html import HtmlElement

from xxcrawl.extract.model import Cover
from xxcrawl.listing.keys import is_number
from xxcrawl.parse.address import MAX_LINK_LENGTH, words_of
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.page import Page

_DECORATIONS = frozenset({"logo", "logos", "icon", "icons", "avatar", "avatars", "gravatar", "emoji", "flag", "badge"})
_PLACEHOLDER = re.compile(
    r"(?:^|[/_.-])(?:spacer|blank|pixel|placeholder|loading|loader|load|lazy|lazyload|trans|transparent|1x1|px|grey)"
    r"(?:[/_.-][\w-]{0,40})?\.(?:gif|png)$|/(?:placeholder|loading|blank|no-?(?:image|pic|thumb))\.\w+$|\.svg$"
)
_LAZY_NAME = re.compile(r"src|original|lazy|thumb|poster|image|img|cover|bg|background|echo|pic")
_NOT_STILL_NAME = re.compile(r"preview|video|hover|error|fallback|placeholder|alt|sprite|gif")
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)(?:$|[?#!@])", re.IGNORECASE)
_OTHER_FILE = re.compile(r"\.(?:mp4|webm|m3u8|html?|js)(?:$|[?#])", re.IGNORECASE)
_CSS_URL = re.compile(r"""url\(\s{0,9}['"]?([^'"()]{1,2048})""")
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*)(?:\s+(\d{1,5})[\d.]{0,5}[wx])?")
_SMALLEST_COVER = 48


def is_picture(element: HtmlElement) -> bool:
    """Whether the element shows, or will show, something larger than an icon."""
    if element.tag in ("img", "amp-img"):
        is_drawing = element.get("src", "").endswith(".svg") and len(list(_addresses(element))) == 1
        return not (is_drawing or _is_decoration(element))
    return element.tag in ("picture", "video") or next(_addresses(element), None) is not None


def covers_in(elements: Iterable[HtmlElement], page: Page) -> list[Cover]:
    covers: dict[str, Cover] = {}
    for element in elements:
        for link, evidence in _addresses(element):
            url = page.join(link)
            path = path_of(url)[-200:]
            if url and not _PLACEHOLDER.search(path.lower()) and not _is_decoration(element):
                is_guess = path.endswith(".gif") or not _DECORATIONS.isdisjoint(words_of(path))
                covers.setdefault(url, Cover(url, f"the card's {evidence}", is_guess))
    return sorted(covers.values(), key=lambda cover: cover.is_guess)


def _is_decoration(element: HtmlElement) -> bool:
    width = element.get("width", "")
    if is_number(width) and len(width) < 3 and 1 < int(width) < _SMALLEST_COVER:
        return True
    return not _DECORATIONS.isdisjoint(words_of(element.get("class", "")))


def _addresses(element: HtmlElement) -> Iterator[tuple[str, str]]:
    """Lazy attributes come first: beside one, `src` is a placeholder."""
    tag = element.tag
    is_image = tag in ("img", "amp-img") or (tag == "source" and element.get("src") is None)
    plain = []
    for name, value in element.items():
        if len(value) > MAX_LINK_LENGTH or name in ("class", "href") or value.startswith("data:"):
            continue
        if name == "style":
            plain += [(link, "background") for link in _CSS_URL.findall(value)[:1]]
        elif name.endswith("srcset"):
            plain.append((_widest(value), name))
        elif name == "poster" or (name == "src" and is_image):
            plain.insert(0, (value, name))
        elif _is_lazy_address(name, value, is_image):
            yield value, name
    yield from plain


def _is_lazy_address(name: str, value: str, is_image: bool) -> bool:
    if name == "src" or not _LAZY_NAME.search(name) or _NOT_STILL_NAME.search(name) or "{" in value:
        return False
    if _IMAGE_FILE.search(value):
        return not _OTHER_FILE.search(value)
    return "/" in value and not _OTHER_FILE.search(value) and (is_image or "src" not in name) and " " not in value


def _widest(srcset: str) -> str:
    entries = [(int(size or 0), link.rstrip(",")) for link, size in _SRCSET_ENTRY.findall(srcset)]
    return max(entries, key=lambda entry: entry[0], default=(0, ""))[1]

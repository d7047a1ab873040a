"""Pictures, wherever a page or a lazy loader keeps them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.language import tr
from xxcrawl.parse.address import MAX_LINK_LENGTH, whole_number, words_of
from xxcrawl.parse.elements import select
from xxcrawl.parse.filekinds import Kind, is_image_url, is_media_url, kind_of, path_of
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.parse.values import CSS_URL, leaves
from xxcrawl.read.copies import stem_of
from xxcrawl.read.links import is_act, is_address
from xxcrawl.read.video import Cover

MAX_CARD_ELEMENTS = 300
_IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)(?:$|[?#!@'\")\\])", re.IGNORECASE)
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*)(?:\s+(\d{1,5})[\d.]{0,5}[wx])?")
_QUOTED_PICTURE = re.compile(r"""["']([^"'\s<>]{0,300}/[^"'\s<>/]{1,200}\.(?:jpe?g|png|webp))["']""")
_BARE_PICTURE = re.compile(r"^\[ ?([^\s,\"'\[\]{}]{1,500}\.(?:jpe?g|png|webp)) ?,")
_PLAIN_SELECTOR = re.compile(r"(?:[.#]?[A-Za-z_][\w-]{0,80}(?: > | |(?=[.#])|$)){1,8}", re.ASCII)
_MOST_STYLE_RULES = 200
_LONGEST_LOADER = 400  # characters of a script that shows one picture
_SMALLEST_COVER = 48
_IMAGE_TAGS = ("img", "amp-img")


def cover_at(page: Page, link: str, evidence: str, is_guess: bool = False) -> list[Cover]:
    """The cover at `link`, in a list that is empty if it can't be one."""
    url = page.join(link) if len(link) <= MAX_LINK_LENGTH else ""
    path = path_of(url)[-200:].lower()
    if not url or kind_of(url) not in (Kind.IMAGE, Kind.UNKNOWN) or is_template(url) or url == page.url:
        return []
    is_stock = path.endswith(".gif") or not hints.DECORATIONS.isdisjoint(words_of(path))
    return [] if hints.PLACEHOLDER.search(path) else [Cover(url, evidence, is_guess or is_stock)]


def is_template(link: str) -> bool:
    """Whether a script must first fill in a part, such as `{width}`."""
    return "{" in link or "**" in link


def is_picture(element: HtmlElement) -> bool:
    """Whether the element shows, or will show, something larger than an icon."""
    if element.tag in _IMAGE_TAGS:
        is_drawing = element.get("src", "").endswith(".svg") and len(list(_addresses(element))) == 1
        return not (is_drawing or is_icon(element))
    return element.tag in ("picture", "video") or next(_addresses(element), None) is not None


def pictures_in(card: HtmlElement, page: Page) -> list[Cover]:
    """Likeliest first."""
    covers: dict[str, Cover] = {}
    named = [
        (element, *found) for element in islice(card.iter("*"), MAX_CARD_ELEMENTS) for found in _addresses(element)
    ]
    # What only an unknown attribute names is not shown, and may be a sheet of frames.
    named.sort(
        key=lambda it: it[0].tag not in _IMAGE_TAGS and it[2] != "style" and not hints.PICTURE_ATTRIBUTE.search(it[2])
    )
    for element, link, name in named:
        is_guess = is_icon(element) or (element.tag == "a" and element.find(".//img") is not None)
        is_stand_in = link in element.get("onerror", "")
        for cover in cover_at(page, link, tr("the card's {name}", name=name), is_guess or is_stand_in):
            covers.setdefault(cover.url, cover)
    styled = filter(None, map(_backgrounds_on(page).get, islice(card.iter("*"), MAX_CARD_ELEMENTS)))
    found = [*covers.values(), *(cover for link in styled for cover in cover_at(page, link, tr("a style sheet")))]
    linked = () if found else filter(is_image_url, (link.get("href", "") for link in islice(card.iter("a"), 10)))
    found += [cover for link in linked for cover in cover_at(page, link, tr("a link"), is_guess=True)]
    return sorted(found, key=lambda cover: cover.is_guess)


@once_a_page
def _backgrounds_on(page: Page) -> dict[HtmlElement, str]:
    """The pictures that a <style> gives to single elements."""
    sheets = (style.text or "" for style in page.tree.iter("style")) if page.data is None else ()
    rules = (rule.rpartition("{") for sheet in sheets if "url(" in sheet for rule in sheet.split("}"))
    pictures = ((selector, link) for selector, _, body in rules for link in CSS_URL.findall(body)[:1])
    backgrounds = {}
    for selector, link in islice(pictures, _MOST_STYLE_RULES):
        plain = selector.rpartition("{")[2].strip()
        if _PLAIN_SELECTOR.fullmatch(plain) and len(elements := select(page.tree, plain)) == 1:
            backgrounds[elements[0]] = link
    return backgrounds


def namesakes(file_url: str, page: Page) -> list[Cover]:
    """The page's pictures that have the file's name, as `kite.jpg` has that of `kite.mp4`."""
    return [Cover(url, tr("a picture of the same name")) for url in _pictures_on(page).get(stem_of(file_url), ())]


@once_a_page
def _pictures_on(page: Page) -> dict[str, list[str]]:
    if page.data is None:
        links = [str(link) for link in page.tree.xpath("//a/@href | //img/@src")]
    else:
        links = [leaf.value for leaf in leaves(page.data) if isinstance(leaf.value, str)]
    return pictures_by_name(filter(None, map(page.join, dict.fromkeys(filter(is_image_url, links)))))


def pictures_by_name(urls: Iterable[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for url in urls:
        for name in {stem_of(url), hints.NAMESAKE_ENDING.sub("", stem_of(url))}:
            by_name.setdefault(name, []).append(url)
    return by_name


def is_icon(element: HtmlElement) -> bool:
    is_small = 1 < (whole_number(element.get("width")) or 0) < _SMALLEST_COVER
    return is_small or not hints.DECORATIONS.isdisjoint(words_of(element.get("class", "")))


def _addresses(element: HtmlElement) -> Iterator[tuple[str, str]]:
    """Each with its attribute. Lazy attributes come first: beside one, `src` is a placeholder."""
    is_image = element.tag in _IMAGE_TAGS or (element.tag == "source" and element.get("src") is None)
    later: list[tuple[str, str]] = []
    nameless: list[tuple[str, str]] = []  # only a probe can tell whether these are pictures
    for name, value in element.items():
        if len(value) > MAX_LINK_LENGTH or name in ("class", "href", "alt", "title") or value.startswith("data:"):
            continue
        if name.endswith("srcset"):
            later.append((_widest(value), name))
        elif name == "poster" or (name == "src" and is_image):
            later.insert(0, (value, name))
        elif "url(" in value or (
            value.startswith(("{", "[")) and (_IMAGE_FILE.search(value) or _BARE_PICTURE.match(value))
        ):
            held = (leaf.value for leaf in islice(leaves(value), 1, 100) if isinstance(leaf.value, str))
            links = [link for link in held if "url(" in value or is_image_url(link)] or _BARE_PICTURE.findall(value)
            later += [(link, name) for link in links[:1]]
        elif name == "onclick":
            later += [(link, name) for link in _QUOTED_PICTURE.findall(value)[:1]]
        elif _is_lazy_address(name, value, is_image):
            if hints.MOVING_PICTURE_ATTRIBUTE.search(name) or element.get("src", "").endswith(f"/{value}"):
                later.append((value, name))
            else:
                yield value, name
        elif is_image and name.startswith("data-") and is_address(value) and kind_of(value) is Kind.UNKNOWN:
            nameless += [] if is_act(value) else [(value, name)]
    if element.tag == "script" and len(code := element.text or "") < _LONGEST_LOADER:
        later += [(link, "script") for link in _QUOTED_PICTURE.findall(code)[:1]]
    yield from (*later, *nameless)


def _is_lazy_address(name: str, value: str, is_image: bool) -> bool:
    if name == "src" or name.startswith("on") or "{" in value or is_media_url(value):
        return False
    if _IMAGE_FILE.search(value):
        return is_image_url(value) or "/" in value
    is_named_so = hints.PICTURE_ATTRIBUTE.search(name) and (is_image or "src" not in name)
    return bool(is_named_so) and "/" in value and " " not in value and kind_of(value) is Kind.UNKNOWN


def _widest(srcset: str) -> str:
    entries = [(int(size or 0), link.rstrip(",")) for link, size in _SRCSET_ENTRY.findall(srcset)]
    return max(entries, key=lambda entry: entry[0], default=(0, ""))[1]

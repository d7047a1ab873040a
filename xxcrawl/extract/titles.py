"""A page's title, without the name of its site."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.document import Document, text_of
from xxcrawl.extract.model import Facts
from xxcrawl.extract.records import clean_text
from xxcrawl.extract.words import comparable
from xxcrawl.parse.filekinds import path_of
from xxcrawl.text import one_line

MAX_TITLE_LENGTH = 1000
MAX_HEADINGS = 8
MAX_BOXES = 200

_SEPARATOR = re.compile(r" (?:[-–—·•»«:/~]|::|--) | ?[|｜] ?|(?<=[^\x00-\x7f])[-_]|[-_](?=[^\x00-\x7f])")
_PLAYING = re.compile(r"^(?:正在播放|在线播放|在线观看)[ :：]*|(?:免费|高清|全集|完整版)*在线(?:播放|观看)$")


def page_title(document: Document, expected_title: str) -> Facts:
    """The card's title, else the heading that <title> bears out, else a guess."""
    bare = next((text_of(tag)[:MAX_TITLE_LENGTH] for tag in document.tags("title")[:1]), "")
    card = clean_text(document.meta("og:title", "twitter:title"))[:MAX_TITLE_LENGTH]
    sites = site_names(document)
    headings = [text for text in _headings(document) if comparable(text) not in sites]
    if expected_title.endswith(("...", "…")):
        expected_title = ""
    if agreed := _agreed(document, headings, expected_title, card or bare, without_site(bare, sites)):
        return _titled(agreed, "the listing's title, on the page")
    if card and comparable(card) not in sites:
        is_front_page = path_of(document.page.url) == "/" and "?" not in document.page.url
        title = card if is_front_page else without_site(card, sites)
        # A card that merely repeats <title> has its suffix too.
        shorter = _borne_out([*headings, expected_title], title) if title == card == bare else ""
        return _titled(shorter or title, "og:title")
    if heading := _borne_out([*headings, *_marked_titles(document)], without_site(bare, sites)):
        return _titled(heading, "heading")
    if expected_title and _borne_out([expected_title], bare):
        return _titled(expected_title, "<title>", is_guess=True)
    has_h1 = any(text_of(tag) in headings[:1] for tag in document.tags("h1")[:MAX_HEADINGS])
    if has_h1 and (comparable(bare) in sites or not _SEPARATOR.search(bare)):
        return _titled(headings[0], "heading", is_guess=True)
    title = without_site(bare, sites)
    return _titled(_PLAYING.sub("", _without_last_part(bare) if title == bare else title), "<title>", is_guess=True)


def _agreed(document: Document, headings: list[str], expected_title: str, stated: str, bare: str) -> str:
    """The listing's title as the page repeats it, where the stated title is only the site's or is padded."""
    expected, whole = comparable(expected_title), comparable(stated)
    if not expected or whole == expected:
        return ""
    if comparable(bare) == expected:
        shown = headings if expected in whole else [*headings, bare]
    elif expected in whole:
        shown = [] if whole.startswith(expected) else headings
    else:
        shown = [*headings, _without_last_part(bare), *(box.text or "" for box in _boxes(document))]
    return next((text for text in shown if len(text) <= MAX_TITLE_LENGTH and comparable(text) == expected), "")


def site_names(document: Document) -> set[str]:
    """What the site may call itself, in comparable form."""
    labels = document.page.url.partition("//")[2].partition("/")[0].partition(":")[0].removeprefix("www.").split(".")
    stated = [document.meta(name) for name in ("og:site_name", "application-name", "apple-mobile-web-app-title")]
    logos = [image.get("alt", "") for image in document.tags("img")[:3] if _links_home(image.getparent())]
    logos += [text_of(tag) for tag in document.tags("h1")[:2] if _links_home(tag.find("a"))]
    names = (*stated, *logos, "".join(labels), "".join(labels[:-1]), "".join(labels[-2:]), "".join(labels[-2:-1]))
    return set(map(comparable, names)) - {""}


def without_site(title: str, sites: set[str]) -> str:
    separators = list(_SEPARATOR.finditer(title[:MAX_TITLE_LENGTH]))
    for separator in separators[-3:]:
        if comparable(title[separator.end() :]) in sites:
            return title[: separator.start()]
    if separators and comparable(title[: separators[0].start()]) in sites:
        return title[separators[0].end() :]
    return title


def _without_last_part(title: str) -> str:
    """A bar parts a title from its site more surely than a dash does."""
    separators = list(_SEPARATOR.finditer(title))
    bars = [separator for separator in separators if separator[0].strip() in ("|", "｜")]
    return title[: (bars or separators)[-1].start()] or title if separators else title


def _headings(document: Document) -> list[str]:
    headings = document.tags("h1")[:MAX_HEADINGS] + document.tags("h2")[:MAX_HEADINGS] + document.tags("h3", "h4")[:4]
    texts = (text_of(tag) for tag in headings if not _links_home(tag.find("a")) and not _links_home(tag.getparent()))
    return [text for text in texts if 0 < len(text) <= MAX_TITLE_LENGTH]


def _boxes(document: Document) -> Iterator[HtmlElement]:
    return (box for tag in ("div", "span", "p", "b") for box in document.tags(tag)[:MAX_BOXES] if not len(box))


def _marked_titles(document: Document) -> list[str]:
    return list(islice((text_of(box) for box in _boxes(document) if "title" in box.get("class", "")), MAX_HEADINGS))


def _borne_out(headings: list[str], title: str) -> str:
    """The longest heading that `title` starts with, or that is most of it."""
    whole = comparable(title)
    fitting = [
        heading
        for heading in headings
        if (part := comparable(heading)) and part in whole
        if 2 * len(part) > len(whole) or (whole.startswith(part) and _ends_a_part(part, title))
    ]
    return max(fitting, key=len, default="")


def _ends_a_part(start: str, title: str) -> bool:
    return not title.isascii() or any(comparable(title[: mark.start()]) == start for mark in _SEPARATOR.finditer(title))


def _links_home(element: HtmlElement | None) -> bool:
    link = element.get("href", "") if element is not None and element.tag == "a" else ""
    return bool(link) and "?" not in link and path_of(link) == "/"


def _titled(title: str, evidence: str, is_guess: bool = False) -> Facts:
    title = one_line(title)
    return Facts(title, is_guess, evidence={"title": evidence}) if title else Facts()

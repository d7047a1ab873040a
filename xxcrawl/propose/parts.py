"""Every text and picture of a video's page, for a title or a cover that stands in no usual place."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.elements import HEADINGS, class_words, own_text, select, selector_for
from xxcrawl.parse.filekinds import is_image_url, path_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import data_of, leaves
from xxcrawl.parse.words import common_start, words_in
from xxcrawl.plan.expression import Rule, then
from xxcrawl.propose.columns import is_no_title, merit_as_title, weight_of
from xxcrawl.propose.surroundings import Surroundings
from xxcrawl.read.copies import is_video_file
from xxcrawl.read.links import is_address
from xxcrawl.read.pictures import cover_at, is_icon, is_picture, pictures_in

_MAX_ELEMENTS = 3000
_MAX_LEAVES = 500  # of one element
_COMMENT_FORMS = "//form[.//textarea][count(.//*) < 100][not(.//h1 or .//video)]"  # its captcha differs at each view


def texts_on(page: Page) -> list[tuple[Rule, str]]:
    """Each with its rule, the likeliest title first."""
    found = [
        (weight_of(frozenset(words_in(path))), rule, text)
        for rule, path, text in _values(page)
        if " " in text or not text.isascii()
    ]
    for element in _content(page):
        if element.tag not in ("script", "style", "title", "option", "button") and (text := own_text(element)):
            weight = weight_of(frozenset(class_words(element))) + 2 * (element.tag in HEADINGS) + 0.5
            found.append((weight, _rule_for(element, page, "own_text"), text))
    usable = (
        entry
        for entry in found
        if len(entry[2]) <= 200 and not is_no_title(entry[2]) and not is_address(entry[2]) and entry[2][0] not in "{[<"
    )
    return [(rule, text) for _, rule, text in sorted(usable, key=lambda entry: -entry[0] - merit_as_title(entry[2]))]


def pictures_on(page: Page) -> list[tuple[Rule, str, str]]:
    """Each with its rule and its label, in the page's order."""
    found = [
        (_rule_for(element, page, "pictures"), cover.url, element.get("alt") or element.get("title", ""))
        for element in _content(page)
        if is_picture(element)
        for cover in pictures_in(element, page)[:1]
        if not cover.is_guess
    ]
    named = ((rule, text) for rule, _, text in _values(page) if is_image_url(text) and "(" not in text)
    return found + [(rule, it.url, "") for rule, text in named for it in cover_at(page, text, "") if not it.is_guess]


def _content(page: Page) -> Iterator[HtmlElement]:
    """The elements outside the page's margins, its comment form and its links to other pages."""

    def leads_away(link: HtmlElement) -> bool:
        url = page.join(href := link.get("href", "")).partition("#")[0]
        return url not in ("", page.url) and not (href.startswith("#") or is_video_file(url) or enlarges(link, url))

    def enlarges(link: HtmlElement, url: str) -> bool:
        """It leads to a picture, or asks the script that serves its own picture for much the same."""
        if is_image_url(url):
            return True
        shown = next((page.join(image.get("src", "")) for image in link.iter("img")), "")
        if path_of(url) != path_of(shown):
            return False
        return len(common_start([url, shown])) > len(common_start([url, page.url]))

    around = Surroundings(page.tree)
    forms = {inner for form in page.tree.xpath(_COMMENT_FORMS) for inner in form.iter("*")}
    for element in islice(page.tree.iter("*"), _MAX_ELEMENTS) if page.data is None else ():
        links = (outer for outer in (element, *islice(element.iterancestors(), 3)) if outer.tag == "a")
        is_marginal = (
            around.region_of(element) > hints.Region.SHELF
            and next(element.iterancestors("aside", "nav", "footer"), None) is not None
        )
        if not (is_marginal or element in forms or any(map(leads_away, links))):
            yield element


def _values(page: Page) -> Iterator[tuple[Rule, str, str]]:
    holders: Iterable[Any] = filter(_may_hold_values, _content(page)) if page.data is None else [page]
    for holder in holders:
        for leaf in leaves(data_of(holder, page), _MAX_LEAVES):
            if isinstance(leaf.value, str) and leaf.value and leaf.path != ("text",):
                step = {"at": (path := ".".join(leaf.path))}
                yield step if holder is page else then({"css": selector_for(holder)}, step), path, leaf.value


def _may_hold_values(element: HtmlElement) -> bool:
    """A link around a picture names that picture once more."""
    is_around_picture = element.tag == "a" and element.find(".//img") is not None
    return element.tag == "script" or (bool(element.attrib) and not (is_icon(element) or is_around_picture))


def _rule_for(element: HtmlElement, page: Page, step: str) -> Rule:
    selector = selector_for(element)
    position = [*select(page.tree, selector), element].index(element)
    return then({"css": selector}, *[{"nth": position + 1}] * bool(position), step)

"""Tells a card's link from a button that acts, where a title has a word such as "report" or "update"."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice

from xxcrawl import hints
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.page import Page, once_a_page
from xxcrawl.read.links import is_act, is_act_label, link_of
from xxcrawl.read.pictures import pictures_in
from xxcrawl.read.shapes import shape_of


def acts_among(urls: Iterable[str], page: Page) -> set[str]:
    """For the links of cards. A last step such as `add-like` acts if it recurs with the cards' keys.

    `i-like-kites` is a slug. So is `weather-report-7`, if few are like it or it has a picture of its own.
    """
    links = set(urls)
    suspects = {url for url in links if is_act(url, listing_url=page.url)}
    endings = Counter(words_of(address_of(url).name) for url in suspects)
    others = links - suspects if suspects else ()
    usual, keys = {shape_of(url).pattern for url in others}, {key for url in others for key in _numbers_in(url)}

    def is_a_slug(url: str) -> bool:
        words, numbers = words_of(address_of(url).name), _numbers_in(url)
        if not numbers:
            return endings[words] == 1
        if hints.ACTS.issuperset(words):
            return False
        has_own_key = keys.isdisjoint(numbers)
        is_rare = endings[words] == 1 or (has_own_key and 4 * endings[words] <= len(links))
        return (is_rare and shape_of(url).pattern in usual) or (has_own_key and url in _around_own_pictures(page))

    return {url for url in suspects if not (_ends_in_a_phrase(url, page.url) and is_a_slug(url))}


def acts_by_label(urls: set[str], page: Page) -> set[str]:
    """Those whose links say "Vote" or the like. "Weather report" is a title, if other links have its shape."""
    anchors = [] if page.is_data else list(page.tree.iter("a"))
    suspects = urls & {link_of(anchor, page) for anchor in anchors if is_act_label(text_of(anchor, 30))}
    if not suspects:
        return set()
    suspects -= {link_of(anchor, page) for anchor in anchors if not is_act_label(text_of(anchor, 30))}
    usual = {shape_of(url).pattern for url in urls - suspects} if suspects else set()
    return {url for url in suspects if shape_of(url).pattern not in usual and url not in _around_own_pictures(page)}


def _ends_in_a_phrase(url: str, listing_url: str) -> bool:
    """Whether only its last step names an act, among other words. `store-checkout-cart.php` is a script's name."""
    address = address_of(url)
    words, rest = words_of(address.name), url.rstrip("/").rpartition("/")[0]
    is_script = bool(address.extension) and "htm" not in address.extension
    is_named_for_acts = is_script and 2 * sum(word in hints.ACTS for word in words) > len(words)
    return len(words) > 1 and not (address.query or is_named_for_acts or is_act(rest, listing_url=listing_url))


def _numbers_in(url: str) -> list[str]:
    return re.findall(r"[0-9]+", address_of(url).name)


@once_a_page
def _around_own_pictures(page: Page) -> set[str]:
    """The links that show a picture which no other link does. A button shows none, or an icon."""
    links: dict[str, set[str]] = defaultdict(set)
    for anchor in () if page.is_data else page.tree.iter("a"):
        for cover in islice((cover for cover in pictures_in(anchor, page) if not cover.is_guess), 1):
            links[cover.url.partition("?")[0]].add(link_of(anchor, page))
    return {url for urls in links.values() if len(urls) == 1 for url in urls}

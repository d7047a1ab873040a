"""Where an element leads, and whether that may be asked for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import MAX_LINK_LENGTH, address_of, words_of
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import Leaf, data_of, leaves
from xxcrawl.read.handlers import called_address
from xxcrawl.read.shapes import have_one_shape

_ADDRESS = re.compile(
    r"(?:https?://|/(?![*\s])|\.\.?/|\?\w)[^\s<>{}]*|[\w/.-]+\.(?:html?|php|aspx?|json|xml|js)(?:\?\S*)?", re.IGNORECASE
)
_FILE_NAME = re.compile(r"[\w/-]{1,200}\.[a-z]{2,6}(?:\?\S{0,500})?")
_NO_LINKS = frozenset(("text", "style", "srcset", "poster", "title", "alt", "xmlns", "itemtype", "action"))
_HASH = re.compile(r"[0-9a-f]{16,}|\b(?![a-f]+[0-9]*\b)[0-9a-f]{6,}\b")  # which may spell "add" by chance
_LONGEST_ROUTE = 3  # words; a longer segment is a slug, which may say "like" and mean nothing by it


def is_address(value: object) -> bool:
    """Whether a value is written like the address of a page, of data or of a file."""
    return isinstance(value, str) and 1 < len(value) <= MAX_LINK_LENGTH and bool(_ADDRESS.fullmatch(value))


def link_of(element: HtmlElement, page: Page) -> str:
    """Where a click on the element leads: its `href`, or else the first address of a page among its values."""
    href = element.get("href", "").strip()
    if href and not href.startswith("javascript:") and (href[0] != "#" or href.startswith(("#/", "#!/"))):
        return page.join_href(href) if len(href) <= MAX_LINK_LENGTH else ""
    values = (leaf for leaf in islice(leaves(data_of(element, page)), 100) if _NO_LINKS.isdisjoint(leaf.path[:1]))
    addresses = (leaf for leaf in values if is_address(leaf.value) or _is_gone_to(leaf))
    links = [leaf for leaf in addresses if kind_of(leaf.value) in (Kind.PAGE, Kind.UNKNOWN)]
    is_a_table = len({leaf.path for leaf in links}) < len(links)
    return page.join_href(links[0].value) if links and not is_a_table else called_address(element, page)


def links_on(page: Page) -> set[str]:
    return set() if page.is_data else {page.join(str(href)) for href in page.tree.xpath("//a/@href")}


def leads_into_a_page(link: str) -> bool:
    """By a `#` that is no route, as the link to a thread's last post does."""
    address, _, fragment = link.partition("#")
    return bool(address) and fragment[:1].isalnum()


def post_links(card: object, own_link: str, page: Page) -> tuple[str, ...]:
    """The card's links into a page. One that is shaped like its own leads to another video, and is left out."""
    hrefs = (link.get("href", "") for link in islice(card.iter("a"), 30)) if isinstance(card, HtmlElement) else ()
    urls = dict.fromkeys(map(page.join_href, filter(leads_into_a_page, hrefs)))
    return tuple(url for url in urls if url and own_link and not have_one_shape(url.partition("#")[0], own_link))


def _is_gone_to(leaf: Leaf) -> bool:
    """Whatever a handler gives to `location` is an address."""
    return any("location" in step for step in leaf.path) and bool(_FILE_NAME.fullmatch(str(leaf.value)))


def request_url(request: Mapping[str, Any]) -> str:
    """The address that `$.ajax({url, data})` or `axios({url, params})` asks for; "" for any other record."""
    url, fields = request.get("url"), request.get("data") or request.get("params")
    if (
        not isinstance(url, str)
        or not isinstance(fields, dict)
        or any(type(v) not in (str, int) for v in fields.values())
    ):
        return ""
    return f"{url}{'&' if '?' in url else '?'}{urlencode(fields, safe='{}$', errors='replace')}"


def is_act(url: str, label: str = "", listing_url: str = "", besides: frozenset[str] = frozenset()) -> bool:
    """Whether asking for `url` might like, vote, report, buy, delete or log out.

    A word that the listing's own address has is the name of a section, and no act.
    """
    said = _route_words(url) - _route_words(listing_url) - besides
    return is_act_label(label) or not hints.ACTS.isdisjoint(said)


def is_act_label(label: str) -> bool:
    words = words_of(label) if len(label) <= 24 else ()
    is_worded = len(words) <= _LONGEST_ROUTE and not hints.ACTS.isdisjoint(words)
    return is_worded or bool(len(label) <= 8 and hints.ACT_LABEL.search(label))


def answers_an_age_check(control: HtmlElement) -> bool:
    """Whether it is one of a few controls in a small box that asks for the visitor's age."""
    for box in (control, *islice(control.iterancestors(), 2)):
        if len(list(islice(box.iter("a", "button", "img"), 5))) > 4 or len(text := text_of(box, 400)) == 400:
            break
        if hints.AGE_CHECK.search(text):
            return True
    return False


def _route_words(url: str) -> set[str]:
    address = address_of(url)
    names = (*address.segments, *(part for pair in address.query for part in pair))
    names = tuple(_HASH.sub("", name) for name in names)
    return {word for words in map(words_of, names) if len(words) <= _LONGEST_ROUTE for word in (*words, "".join(words))}

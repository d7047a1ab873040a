"""The ways to a listing's further pages where a script draws the pager, or loads more."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.address import address_of, plain_name, words_of
from xxcrawl.parse.elements import selector_for
from xxcrawl.parse.page import Page
from xxcrawl.parse.scripts import SHORT_SCRIPT_LENGTH
from xxcrawl.parse.values import Leaf, data_of, leaves
from xxcrawl.parse.words import words_in
from xxcrawl.plan.expression import Rule
from xxcrawl.propose.addresses import filled, written_in
from xxcrawl.propose.controls import continues
from xxcrawl.propose.datahops import is_posted, requests_in, use_of
from xxcrawl.read.links import is_address
from xxcrawl.read.pagelinks import page_number
from xxcrawl.urls import origin

_NAME_WITH_COUNT = re.compile(
    r"""\b([\w$.]{4,60}) ?(?:[=:] ?|\([^()]{0,200}?(?<![\w.]))['"]?(?:[2-9]|[1-9]\d{1,5})\b"""
)
# '/list?page=' + n, '/list_' + page + '.html' and `/list?page=${n}`
_ADDRESS_BY_SUM = re.compile(
    r"""['"`]([/?][^'"`\s{}]{0,200}?)(?:['"] ?\+ ?|\$\{)(\w{1,20})(?: ?\+ ?['"]|\})?((?<=['"}])[^'"`\s{}]{0,100})?"""
)
_PAGE_FIELD = re.compile(rf"(?i)([?&](?:{'|'.join(hints.PAGE_KEYS[:-1])})=)(?:\{{[\w$.]*\}})?\d+")
_MOMENT = re.compile(r"[?&]\w{3,30}=\d{9,13}(?:&|$)")  # of the oldest card; `_` and `t` only get past a cache
_UNNAMED_COUNTER = re.compile(r"(.*=)[12]?")
_INCREMENT = re.compile(r"\+\+|\+=? ?1\b")
_WITH_PLACEHOLDER = "//@*[contains(., '{') or contains(., '%d') or contains(., '__')]"
_PATTERN = re.compile(r"([^\s{}]{1,200}?)(?:\{\{?:?\w{1,20}\}?\}|%d|__\w{1,20}?__)([^\s{}]{0,100})")


def summed_addresses(page: Page) -> Iterator[str]:
    """The addresses that scripts add up from a page's number, as templates."""
    for start, variable, end in (parts for code in _codes(page) for parts in _ADDRESS_BY_SUM.findall(code)):
        names = (plain_name(variable), *words_of(start)[-1:])
        if any(name in hints.PAGE_KEYS for name in names) and "$" not in end and not end.endswith("="):
            yield f"{start}{{page}}{end}"


def stated_ways(page: Page) -> Iterator[dict[str, Any]]:
    """The address that a script adds up, fills in or asks for."""
    yield from ({"page_url": template} for template in islice(summed_addresses(page), 1))
    requests = (counted_requests(it.text or "", page) or _onward_requests(it, page) for it in _short_scripts(page))
    yield from islice(chain.from_iterable(requests), 2)
    for pattern in islice(filter(None, map(_PATTERN.fullmatch, page.tree.xpath(_WITH_PLACEHOLDER))), 20):
        if continues(page.join(f"{pattern[1]}2{pattern[2]}"), page.url):
            yield {"page_url": f"{pattern[1]}{{page}}{pattern[2]}"}
    yield from ({"next": rule} for rule in islice(_in_settings(page), 2))


def usual_ways(page: Page) -> Iterator[dict[str, Any]]:
    """The addresses that are usual, if a script counts several pages."""
    names = (name for code in _codes(page) for name in _NAME_WITH_COUNT.findall(code))
    if all(hints.PAGER_CLASSES.isdisjoint(words_in(name)) for name in names):
        return
    stem, dot, ending = (page.url.rpartition("/")[2] or "index.html").rpartition(".")
    if dot and "?" not in page.url and "{" not in stem + ending:
        yield from ({"page_url": f"{stem}_{{page}}.{ending}", "first_page": first} for first in (0, 1))
    yield {"page_parameter": "page"}


def counted_requests(code: str, page: Page) -> list[dict[str, Any]]:
    """The requests that send a page's number or an offset."""
    return [
        {"page_url": url.removeprefix(origin(page.url)), **({"post_pages": True} if is_posted(leaf) else {})}
        for leaf, url, _ in _requests(code, page)
        if "{page}" in url or "{offset}" in url
    ]


def _onward_requests(script: HtmlElement, page: Page) -> Iterator[dict[str, Any]]:
    """Those that send the time of the last card, or whose reply is added to the page after a click or a scroll."""
    code = script.text or ""
    for leaf, url, rule in (it for it in _requests(code, page) if not is_posted(it[0]) and "{" not in it[1]):
        loads_more = hints.ON_DEMAND.search(code) and hints.APPENDING_CODE.search(use_of(leaf, code))
        if not (loads_more or _MOMENT.search(url)):
            continue
        if rule.keys() != {"template"} and not url.endswith("="):
            yield {"next": rule}
        elif counted := _UNNAMED_COUNTER.fullmatch(url.removeprefix(origin(page.url))):
            if _INCREMENT.search(code):  # else it takes a card's id
                yield {"page_url": counted[1] + "{page}"}
        else:
            yield {"next": {"css": selector_for(script), "then": {"at": ".".join(leaf.path)}}}


def _requests(code: str, page: Page) -> Iterator[tuple[Leaf, str, Rule]]:
    for leaf in requests_in(code):
        for url, rule in filled(_PAGE_FIELD.sub(r"\1{}", written_in(leaf)), page, keeps_counters=True):
            if address_of(url).host == address_of(page.url).host:
                yield leaf, url, rule


def _in_settings(page: Page) -> Iterator[Rule]:
    """The addresses in short scripts that ask for some page 2, or that a click leads to below this page's."""
    for script in _short_scripts(page):
        for leaf in leaves(data_of(script, page), 200):
            there = address_of(page.join(leaf.value) if is_address(leaf.value) else "")
            is_second = page_number(there) == 2 or "2" in dict(there.query).values()
            is_gone_to = "location" in words_in(" ".join(leaf.path)) and there.is_beneath(address_of(page.url))
            if there.host == address_of(page.url).host and (is_second or is_gone_to):
                yield {"css": selector_for(script), "then": {"at": ".".join(leaf.path)}}


def _short_scripts(page: Page) -> Iterator[HtmlElement]:
    return (script for script in page.scripts.elements[:100] if len(script.text or "") < SHORT_SCRIPT_LENGTH)


def _codes(page: Page) -> Iterator[str]:
    return ((script.text or "")[:20_000] for script in page.scripts.elements[:100])

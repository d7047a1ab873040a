"""The ways to a listing's further pages where a script draws the pager, or loads more."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from xxcrawl import hints
from xxcrawl.parse.address import plain_name, words_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import words_in

_NAME_WITH_COUNT = re.compile(
    r"""\b([\w$.]{4,60}) ?(?:[=:] ?|\([^()]{0,200}?(?<![\w.]))['"]?(?:[2-9]|[1-9]\d{1,5})\b"""
)
# '/list?page=' + n, '/list_' + page + '.html' and `/list?page=${n}`
_ADDRESS_BY_SUM = re.compile(
    r"""['"`]([/?][^'"`\s{}]{0,200}?)(?:['"] ?\+ ?|\$\{)(\w{1,20})(?: ?\+ ?['"]|\})?((?<=['"}])[^'"`\s{}]{0,100})?"""
)


def summed_addresses(page: Page) -> Iterator[str]:
    """The addresses that scripts add up from a page's number, as templates."""
    for start, variable, end in (parts for code in _codes(page) for parts in _ADDRESS_BY_SUM.findall(code)):
        names = (plain_name(variable), *words_of(start)[-1:])
        if any(name in hints.PAGE_KEYS for name in names) and "$" not in end and not end.endswith("="):
            yield f"{start}{{page}}{end}"


def guessed_ways(page: Page) -> Iterator[dict[str, Any]]:
    """The address that a script adds up, and those that are usual if a script counts several pages."""
    yield from ({"page_url": template} for template in islice(summed_addresses(page), 1))
    names = (name for code in _codes(page) for name in _NAME_WITH_COUNT.findall(code))
    if all(hints.PAGER_CLASSES.isdisjoint(words_in(name)) for name in names):
        return
    stem, dot, ending = (page.url.rpartition("/")[2] or "index.html").rpartition(".")
    if dot and "?" not in page.url and "{" not in stem + ending:
        yield from ({"page_url": f"{stem}_{{page}}.{ending}", "first_page": first} for first in (0, 1))
    yield {"page_parameter": "page"}


def _codes(page: Page) -> Iterator[str]:
    return ((script.text or "")[:20_000] for script in page.scripts.elements[:100])

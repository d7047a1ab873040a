"""What an address says of its place among a listing's pages."""

from __future__ import annotations

import re

from xxcrawl.extract.words import word_set
from xxcrawl.listing.queries import whole_number
from xxcrawl.parse.address import Address, plain_name

_PAGE_PARAMETERS = word_set("page paged pg pn pageno pagenum pagenumber pageindex querypage")
_OFFSET_PARAMETERS = word_set("offset start skip from limitstart")
_PAGE_IN_PATH = re.compile(r"(?:(?:^|[/_-])(?:page|seite|pg)|[/_-]p)[/_=-]?(\d{1,6})(?=$|[/_.-])")
_COUNTER = re.compile(r"(?:^|/)(?:index|list)[_-]?\d{1,6}$|[/_-]{0,12}\d{1,20}[/_-]{0,12}")


def page_number(address: Address) -> int | None:
    if (number := _parameter(address, _PAGE_PARAMETERS)) is not None:
        return number
    in_path = _PAGE_IN_PATH.search(address.path)
    return int(in_path[1]) if in_path else None


def is_page_parameter(name: str) -> bool:
    return plain_name(name) in _PAGE_PARAMETERS


def offset(address: Address) -> int | None:
    return _parameter(address, _OFFSET_PARAMETERS)


def _parameter(address: Address, names: frozenset[str]) -> int | None:
    return next((whole_number(value) for name, value in address.query if plain_name(name) in names), None)


def goes_back(here: Address, there: Address) -> bool:
    mine, theirs = page_number(here), page_number(there)
    return mine is not None and theirs is not None and theirs < mine


def is_page_of(here: Address, there: Address) -> bool:
    """Whether `there` is the listing at `here` with a page number or an offset."""
    if page_number(there) is None and offset(there) is None:
        return False
    (my_path, my_query), (their_path, their_query) = _without_counters(here), _without_counters(there)
    return my_path == their_path and my_query <= their_query


def _without_counters(address: Address) -> tuple[str, set[tuple[str, str]]]:
    counters = _PAGE_PARAMETERS | _OFFSET_PARAMETERS
    query = {(name, value) for name, value in address.query if plain_name(name) not in counters}
    return _PAGE_IN_PATH.sub("", address.path), query


def may_continue(here: Address, there: Address) -> bool:
    """Whether the path of `there` is that of `here` but for numbers, or adds a page number to it."""
    mine, theirs = (_COUNTER.sub("", _PAGE_IN_PATH.sub("", address.path)).strip("/") for address in (here, there))
    if mine == theirs:
        return True
    # Some pagers add a token after the number.
    return page_number(there) is not None and here.folder == there.segments[: len(here.folder)]

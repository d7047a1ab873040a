"""The next page of a JSON API: by its link, its cursor, its page number or its offset."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from xxcrawl.listing.model import Listing
from xxcrawl.listing.queries import parameters_of, whole_number, with_parameter
from xxcrawl.listing.rows import by_plain_names, text_in
from xxcrawl.parse.address import plain_name
from xxcrawl.parse.page import Page, join

_NEXT_FIELDS = ("next", "nexturl", "nextpageurl", "nextpage", "nextlink", "nexthref", "odatanextlink")
_MORE_FIELDS = ("hasmore", "hasnext", "hasnextpage", "more")
# Each field, and the parameter that takes it unless the address already has one for cursors.
_CURSORS = {
    "nextpagetoken": "pageToken",
    "nextcursor": "cursor",
    "endcursor": "after",
    "after": "after",
    "cursor": "cursor",
    "continuation": "continuation",
    "nexttoken": "next_token",
    "nextoffset": "offset",
    "next": "cursor",
}
_CURSOR_NAMES = ("cursor", "after", "pagetoken", "continuation", "nexttoken", "nextcursor")
_PAGE_NAMES = ("page", "currentpage", "pg", "pageno", "pagenum", "pagenumber", "pageindex", "pn", "paged", "p")
_LAST_PAGE_NAMES = ("pagecount", "totalpages", "totalpage", "lastpage", "pages", "numpages", "nbpages")
_OFFSET_NAMES = ("offset", "start", "skip", "startindex")
_SIZE_NAMES = ("perpage", "pagesize", "limit", "size")
_TOTAL_NAMES = ("total", "totalcount", "totalresults", "totalitems", "numfound")
_OWN_PAGE_NAME = "page name"  # a reply that says `pageNum` is asked so too
_SMALLEST_FULL_PAGE = 5
_NEXT_IN_HEADER = re.compile(r'<([^<>]*)>[^<]{0,200}?\brel="?next\b')


@dataclass(frozen=True)
class _Next:
    url: str
    evidence: str
    is_guess: bool = True


@dataclass(frozen=True)
class _Reply:
    url: str
    size: int
    fields: dict[str, Any]  # all but the rows, from every level
    parameters: dict[str, str]  # the names in the address, by their plain forms

    def number(self, names: tuple[str, ...]) -> int | None:
        return next((n for name in names if (n := whole_number(self.fields.get(name))) is not None), None)

    def parameter(self, names: tuple[str, ...]) -> str:
        return next((self.parameters[name] for name in names if name in self.parameters), "")

    def asked(self, names: tuple[str, ...]) -> int | None:
        return whole_number(parameters_of(self.url).get(self.parameter(names)))

    @property
    def would_name_next_page(self) -> bool:
        """An empty link or cursor marks the end."""
        is_empty = any(name in self.fields and not self.fields[name] for name in (*_NEXT_FIELDS, *_CURSORS))
        return is_empty or bool(self.parameter(_CURSOR_NAMES))

    @property
    def says_more(self) -> bool:
        return any(self.fields.get(name) in (True, 1) for name in _MORE_FIELDS)


def paged_api(listing: Listing, page: Page, size: int, state: object = None) -> Listing:
    """`listing` with its next page. `size` counts the rows of the reply, or of the `state` in an HTML page."""
    names = {plain_name(name): name for name in parameters_of(page.url)}
    reply = _Reply(page.url, size, _envelope(page.json or state, set()), names)
    if not size or any(reply.fields.get(name) in (False, 0) for name in _MORE_FIELDS):
        return listing
    following = _by_link(reply) or _by_header(page) or _by_cursor(reply)
    following = following or (None if reply.would_name_next_page else _by_count(reply))
    if not following or not following.url:
        return listing
    return replace(listing, next_url=following.url, pager=following.evidence, next_is_guess=following.is_guess)


def _envelope(value: object, seen: set[int], depth: int = 0) -> dict[str, Any]:
    if not isinstance(value, dict) or depth > 4 or id(value) in seen:
        return {}
    seen.add(id(value))
    own = by_plain_names(value)
    fields: dict[str, Any] = {}
    for name, inner in own.items():
        if name not in ("prev", "previous", "first", "last", "self"):
            fields.update(_envelope(inner, seen, depth + 1))
    for name in value.keys() & {"pageNum", "pageNo", "pageIndex", "page_no"}:
        fields[_OWN_PAGE_NAME] = name
    fields.update({name: inner for name, inner in own.items() if name in _NEXT_FIELDS or not isinstance(inner, dict)})
    return fields


def _by_header(page: Page) -> _Next | None:
    link = _NEXT_IN_HEADER.search(page.link_header)
    return _Next(join(page.url, link[1]), "the Link header", is_guess=False) if link else None


def _by_link(reply: _Reply) -> _Next | None:
    for name in _NEXT_FIELDS:
        value = reply.fields.get(name)
        link = text_in(value, "href", "url") if isinstance(value, dict) else value
        if isinstance(link, str) and link.startswith(("http", "/", "?")):
            return _Next(join(reply.url, link), f"the field {name}", is_guess=False)
        if (number := whole_number(link)) and (name == "nextpage" or reply.parameter(_PAGE_NAMES)):
            return _Next(with_parameter(reply.url, reply.parameter(_PAGE_NAMES) or "page", number), f"the field {name}")
    return None


def _by_cursor(reply: _Reply) -> _Next | None:
    for field, parameter in _CURSORS.items():
        if cursor := text_in(reply.fields, field):
            url = with_parameter(reply.url, reply.parameter(_CURSOR_NAMES) or parameter, cursor)
            return _Next(url, f"the cursor {field}")
    return None


def _by_count(reply: _Reply) -> _Next | None:
    total = reply.number(_TOTAL_NAMES)
    offset = reply.asked(_OFFSET_NAMES)
    if offset is None and not reply.parameter(_PAGE_NAMES):
        offset = reply.number(_OFFSET_NAMES)
    if offset is not None:
        name = reply.parameter(_OFFSET_NAMES) or next(name for name in _OFFSET_NAMES if name in reply.fields)
        following = offset + reply.size
        is_last = total is not None and following >= total
        return None if is_last else _Next(with_parameter(reply.url, name, following), f"the offset {following}")
    stated = (*_PAGE_NAMES, "number") if "totalelements" in reply.fields else _PAGE_NAMES  # Spring's name for it
    number = next((n for n in (reply.asked(_PAGE_NAMES), reply.number(stated)) if n is not None), None)
    if not _has_page_after(reply, number, total):
        return None
    following = (1 if number is None else number) + 1
    name = reply.parameter(_PAGE_NAMES) or text_in(reply.fields, _OWN_PAGE_NAME) or "page"
    return _Next(with_parameter(reply.url, name, following), f"page {following}")


def _has_page_after(reply: _Reply, number: int | None, total: int | None) -> bool:
    if reply.says_more:
        return True
    if (last := reply.number(_LAST_PAGE_NAMES)) is not None:
        return (number or 1) < last
    page_size = reply.number(_SIZE_NAMES) or reply.size
    if total is not None:
        return ((number or 1) - 1) * page_size + reply.size < total
    return reply.size >= page_size if number is not None else reply.size >= _SMALLEST_FULL_PAGE

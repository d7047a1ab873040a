"""Rules for a listing's further pages: by link, by counter, by offset or by cursor."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from xxcrawl.language import tr
from xxcrawl.parse.address import parameters_of, whole_number, with_parameter
from xxcrawl.parse.page import Page, join
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.routes import REQUEST_KEYS, Call, Hop
from xxcrawl.plan.steps import Scope
from xxcrawl.plan.table import Table, refusal
from xxcrawl.plan.templates import FIELD_NAME, fill
from xxcrawl.urls import as_posted, origin

_PARAMETERS = ("page_parameter", "offset_parameter", "cursor_parameter")
WAY_KEYS = ("next", "pages", "next_header", "page_url", "next_request", *_PARAMETERS)
PAGING_KEYS = (*WAY_KEYS, "request", "cursor", "first_page", "last_page", "total", "more", "post_pages")
_COUNTERS = ("page", "offset", "cursor")
# A page that a request gives has no address of its own. It goes by the listing's, with its counters after this mark.
_POSITION_MARK = "#!/listing?"
_LINK = re.compile(r"<([^<>]*)>((?:[^<\"]|\"[^\"]*\"){0,400})")
_RELATION = re.compile(r";\s*rel\s*=\s*(?:\"([^\"]*)\"|([^\s;,]*))", re.IGNORECASE)


@dataclass(frozen=True)
class Position:
    """How far a listing has been read."""

    pages_before: int = 0
    rows_before: int = 0
    rows_here: int = 0

    def followed_by(self, rows: int) -> Position:
        return Position(self.pages_before + 1, self.rows_before + self.rows_here, rows)


@dataclass(frozen=True)
class Paging:
    rules: Mapping[str, Any]  # as a profile writes them
    expressions: Mapping[str, Expression]
    first_page: int
    request: Hop | None  # for the first page
    next_request: Hop | None

    @classmethod
    def compile(cls, compiler: Compiler, table: Table) -> Paging:
        page_url = compiler.template(table.path_of("page_url"), table.text("page_url"), _COUNTERS)
        request, later = (
            Hop.compile(compiler, table.table(key, REQUEST_KEYS), _COUNTERS) if key in table.data else None
            for key in ("request", "next_request")
        )
        later = later or (request if request and not request.fields_used.isdisjoint(_COUNTERS) else None)
        if later and (rival := next((key for key in WAY_KEYS if key in table.data and key != "next_request"), "")):
            raise refusal(table.path_of(rival), tr("does not go with a request that turns the pages itself"))
        used = {*FIELD_NAME.findall(page_url), *(later.fields_used if later else ())}
        takes_cursor = "cursor" in used or bool(table.text("cursor_parameter"))
        if ("cursor" in table.data) != takes_cursor:
            raise refusal(
                table.path_of("cursor"),
                tr(
                    'goes together with "cursor_parameter", or a "page_url" that holds {cursor}, or a request that does'
                ),
            )
        for key in _PARAMETERS:
            table.text(key)
        table.flag("next_header")
        if table.flag("post_pages") and not page_url:
            raise refusal(table.path_of("post_pages"), tr('goes only with "page_url"'))
        keys = ("next", "pages", "cursor", "last_page", "total", "more")
        return cls(
            {key: value for key, value in table.data.items() if key in PAGING_KEYS},
            {key: expression for key in keys if (expression := compiler.expression(table, key))},
            int(table.number("first_page", 1)),
            request,
            later,
        )

    @classmethod
    def proposed(cls, rules: Mapping[str, Any]) -> Paging:
        return cls.compile(Compiler(), Table(rules, "learned", None))

    @property
    def has_way(self) -> bool:
        return bool(self.next_request) or any(self.rules.get(key) for key in WAY_KEYS)

    @property
    def computes(self) -> bool:
        """Whether no page names its addresses, so that a refusal may only mean that the end is passed."""
        return self.has_way and not any(self.rules.get(key) for key in ("next", "pages", "next_header"))

    def call_for(self, url: str, is_first: bool, fields: Mapping[str, str]) -> Call | None:
        """The request for the listing's page at `url`, unless that is simply to be fetched."""
        _, mark, position = url.partition(_POSITION_MARK)
        request = self.next_request if mark else self.request if is_first else None
        counters = {"page": str(self.first_page), "offset": "0", "cursor": "", **parameters_of(f"?{position}")}
        return request.calls(None, {**fields, **counters})[0] if request else None

    def total(self, page: Page) -> int | None:
        return self._number("total", page)

    def last_page(self, page: Page) -> int | None:
        return self._number("last_page", page)

    def misses(self, page: Page) -> list[str]:
        """A message for each rule that matches nothing."""
        return [rule.missed(page) for rule in self.expressions.values() if not rule.values(page, self._scope(page))]

    def is_last(self, page: Page, position: Position) -> bool:
        """Whether the page says that it is."""
        last, total = self.last_page(page), self.total(page)
        if last is not None and (self._page_number(page, position) or 1) >= last:
            return True
        if total is not None and self.computes and self._offset(page, position) >= total:
            return True
        return self._texts("more", page)[:1] in (["false"], ["0"])

    def has_more(self, page: Page) -> bool:
        """Whether the page says so. An API that filters after paging may send an empty one."""
        return self._texts("more", page)[:1] in (["true"], ["1"])

    def onward(self, page: Page, position: Position) -> list[str]:
        """The addresses of later pages, the next one first."""
        if self.is_last(page, position):
            return []
        if self.computes:
            return [url] if (url := self._computed(page, position)) else []
        links = [*self._texts("next", page), *(_next_in_header(page) if self.rules.get("next_header") else ())]
        urls = list(filter(None, map(page.join_href, links)))[:1]
        return urls + list(filter(None, map(page.join_href, self._texts("pages", page))))

    def _computed(self, page: Page, position: Position) -> str:
        cursors = self._texts("cursor", page) if "cursor" in self.expressions else [""]
        if not cursors or cursors[0] == "false" or not (position.rows_here or self.has_more(page)):
            return ""
        number, offset = self._page_number(page, position) + 1, self._offset(page, position)
        if self.next_request:
            counters = {"page": number, "offset": offset, "cursor": cursors[0]}
            used = {name: value for name, value in counters.items() if name in self.next_request.fields_used}
            return page.url.partition("#")[0] + _POSITION_MARK + urlencode(used, errors="replace")
        for key, value in zip(_PARAMETERS, (number, offset, cursors[0]), strict=True):
            if name := self.rules.get(key):
                url = with_parameter(page.url, name, value)
                return as_posted(url, parameters_of(url), page.posted.startswith(b"{")) if page.posted else url
        fields = {"page": str(number), "offset": str(offset), "cursor": quote(cursors[0], safe="")}
        url = page.join(fill(self.rules["page_url"], {**self._scope(page).fields, **fields}))
        return as_posted(url, parameters_of(url)) if url and self.rules.get("post_pages") else url

    def _page_number(self, page: Page, position: Position) -> int:
        asked = self._asked("page_parameter", page)
        return self.first_page + position.pages_before if asked is None else asked

    def _offset(self, page: Page, position: Position) -> int:
        asked = self._asked("offset_parameter", page)
        return (position.rows_before if asked is None else asked) + position.rows_here

    def _asked(self, key: str, page: Page) -> int | None:
        return whole_number(parameters_of(page.url).get(self.rules[key])) if key in self.rules else None

    def _number(self, key: str, page: Page) -> int | None:
        return next(map(whole_number, self._texts(key, page)[-1:]), None)

    def _texts(self, key: str, page: Page) -> list[str]:
        return self.expressions[key].texts(page, self._scope(page)) if key in self.expressions else []

    @staticmethod
    def _scope(page: Page) -> Scope:
        return Scope(page, {**page.carried, "base": origin(page.url), "url": page.url})


def _next_in_header(page: Page) -> list[str]:
    """As RFC 8288 has it: one link may have several relations, in any case."""
    related = ((link, _RELATION.search(parameters)) for link, parameters in _LINK.findall(page.link_header))
    return [
        join(page.url, link)
        for link, found in related
        if found and "next" in (found[1] or found[2] or "").lower().split()
    ]

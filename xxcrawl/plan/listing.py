"""A listing read as a profile says. What the profile leaves out is found automatically."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote

from parsel import Selector

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.listing import candidate_in_element, candidate_in_row, id_for_file, id_for_link, next_url_of, read_listing
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.merge import merged
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.fields import VIDEO_KEYS, Fields, stated_video
from xxcrawl.plan.steps import FIELD_NAME, Scope, fill
from xxcrawl.plan.table import Table, refusal
from xxcrawl.protocol.ids import host_id
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

_ROW_KEYS = ("link", "id", *VIDEO_KEYS)
_PAGING_KEYS = ("next", "page_url", "first_page", "last_page", "cursor")
_INSPECT = "Run `xxcrawl inspect` on the profile to see what the page has"


@dataclass(frozen=True)
class ListingRules:
    rows: Expression | None = None
    fields: Fields = field(default_factory=Fields)
    next: Expression | None = None
    page_url: str = ""
    first_page: int = 1
    last_page: Expression | None = None
    cursor: Expression | None = None

    @classmethod
    def compile(cls, compiler: Compiler, profile: Table) -> ListingRules:
        table = profile.table("listing", ("rows", "fields", *_ROW_KEYS, *_PAGING_KEYS))
        page_url = compiler.template(table.path_of("page_url"), table.text("page_url"), ["page", "offset", "cursor"])
        if ("cursor" in table.data) != ("cursor" in FIELD_NAME.findall(page_url)):
            raise refusal(table.path_of("cursor"), 'goes together with a "page_url" that holds {cursor}')
        return cls(
            rows=compiler.expression(table, "rows"),
            next=compiler.expression(table, "next"),
            page_url=page_url,
            first_page=int(table.number("first_page", 1)),
            last_page=compiler.expression(table, "last_page"),
            cursor=compiler.expression(table, "cursor"),
            fields=Fields.compile(compiler, table, _ROW_KEYS),
        )

    def read(self, page: Page, pages_before: int = 0, rows_before: int = 0) -> Listing:
        listing = read_listing(page, continued=pages_before > 0)
        scope = Scope(page, {"base": origin(page.url), "url": page.url})
        if self.rows or self.fields.expressions:
            listing = self._of_rows(listing, scope, is_first=not pages_before)
        for pager in filter(None, (self.next, self.cursor, self.last_page)):
            if not pages_before and not pager.values(page, scope):
                logger.warning("profile: %s", pager.missed(page))
        if self.next:
            links = filter(None, map(page.join, self.next.texts(page, scope)))
            return replace(listing, next_url=next(links, None), pager=self.next.path, next_is_guess=False)
        if self.page_url:
            next_url = self._numbered(scope, pages_before + self.first_page, rows_before + len(listing.candidates))
            return replace(listing, next_url=next_url, pager="listing.page_url", next_is_guess=False)
        return listing

    def _of_rows(self, found: Listing, scope: Scope, is_first: bool) -> Listing:
        page = scope.page
        rows = self.rows.values(page, scope) if self.rows else list(_rows_behind(found, page))
        if not rows and not self.rows:
            return found
        if not rows and self.rows and is_first:
            raise CrawlError(Reason.PROFILE, f"{self.rows.missed(page)}. {_INSPECT}")
        id_rule = "listing.id" if "id" in self.fields.expressions else "from the link"
        group = Group("profile", self._candidates(rows, scope), id_rule=id_rule)
        next_url = found.next_url or next_url_of(page)
        return Listing("rows of the profile", (group,), next_url, found.pager or "detected", found.next_is_guess)

    def _numbered(self, scope: Scope, number: int, offset: int) -> str | None:
        cursors = self.cursor.texts(scope.page, scope) if self.cursor else [""]
        if not cursors or cursors[0] == "false":
            return None
        with contextlib.suppress(ValueError, IndexError):
            if self.last_page and number >= int(self.last_page.texts(scope.page, scope)[-1]):
                return None
        fields = {**scope.fields, "page": str(number + 1), "offset": str(offset), "cursor": quote(cursors[0], safe="")}
        return scope.page.join(fill(self.page_url, fields)) or None

    def _candidates(self, rows: list[Any], scope: Scope) -> tuple[Candidate, ...]:
        candidates = {found.source_id: found for row in rows if (found := self._candidate(row, scope))}
        if rows and not candidates:
            message = f"listing.rows: {len(rows)} rows on {scope.page.url} gave no link and no id"
            raise CrawlError(Reason.PROFILE, f"{message}; set listing.link or listing.id")
        if rows:
            self.fields.warn_of_misses({name for found in candidates.values() for name in found.values}, scope.page)
        return tuple(candidates.values())

    def _candidate(self, row: Any, scope: Scope) -> Candidate | None:
        found = _found_in(row, scope.page) or Candidate("")
        known = {**scope.fields, "link": found.detail_url, "id": found.source_id, "title": found.video.facts.title}
        values = self.fields.read(row, scope.page, known)
        if "id" in self.fields.expressions and "id" not in values:
            return None  # an id from another rule would import the video twice
        video = merged(stated_video(values), found.video)
        if "id" in values:
            source_id = host_id(values["id"])
        elif "link" in values:
            source_id = id_for_link(values["link"])
        else:
            source_id = found.source_id or (id_for_file(video.media[0].url) if video.media else "")
        detail_url = values.get("link", found.detail_url)
        return (
            replace(found, source_id=source_id, detail_url=detail_url, video=video, values=values)
            if source_id
            else None
        )


def _found_in(row: Any, page: Page) -> Candidate | None:
    if not isinstance(row, Selector):
        return candidate_in_row(row, page)
    return candidate_in_element(row.root, page) if row.type == "html" and hasattr(row.root, "tag") else None


def _rows_behind(listing: Listing, page: Page) -> Iterator[Any]:
    """The cards or JSON rows of the candidates that were found automatically."""
    wanted = {candidate.source_id for candidate in listing.candidates}
    return _cards(page, wanted) if page.json is None else _json_rows(page.json, page, wanted)


def _json_rows(value: Any, page: Page, wanted: set[str]) -> Iterator[Any]:
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        found = candidate_in_row(inner, page) if isinstance(value, list) else None
        yield from [inner] if found and found.source_id in wanted else _json_rows(inner, page, wanted)


def _cards(page: Page, wanted: set[str]) -> Iterator[Selector]:
    """A card is the largest element that links to one video and no other."""
    links = {link: id_for_link(url) for link in page.tree.iter("a") if (url := page.join(link.get("href", "")))}
    links = {link: source_id for link, source_id in links.items() if source_id in wanted}
    ids_under: dict[Any, set[str]] = {}
    for link, source_id in links.items():
        for element in (link, *link.iterancestors()):
            ids_under.setdefault(element, set()).add(source_id)
    for element, ids in ids_under.items():
        parent = element.getparent()
        if len(ids) == 1 and (parent is None or len(ids_under[parent]) > 1):
            yield Selector(root=element, type="html")

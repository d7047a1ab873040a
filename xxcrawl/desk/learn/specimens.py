"""Videos of a listing with their rows and pages at hand, on which rules are tried with no further request."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl import engine
from xxcrawl.crawl.discover import Discovery
from xxcrawl.crawl.session import Session
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.pieces import Span, regexes_for
from xxcrawl.desk.learn.spots import Spot, spots_in
from xxcrawl.errors import CrawlError, UsageError
from xxcrawl.language import tr
from xxcrawl.learn.leads import Lead
from xxcrawl.learn.visits import Way, slot_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.choices import Filter
from xxcrawl.plan.expression import Compiler, Expression, Rule, then
from xxcrawl.plan.steps import Scope


@dataclass(frozen=True)
class Reader:
    """A rule, and where it runs."""

    rule: Rule
    way: Way | None = None  # None in the row; else the hops from the video's page

    @property
    def reads_link(self) -> bool:
        """Whether it needs only the video's link, and so runs anywhere."""
        return isinstance(self.rule, dict) and self.rule.get("template") == "{link}"

    def then(self, *steps: Rule) -> Reader:
        return Reader(then(self.rule, *steps), self.way)


@dataclass(eq=False)
class Specimen:
    lead: Lead
    row: Any  # None where the listing has a standard format, whose rows no rule can reach
    listing: Page
    pages: dict[str, Page | None] = field(default_factory=dict)  # by the way to each
    compiled: dict[str, Expression] = field(default_factory=dict, repr=False)

    @property
    def id(self) -> str:
        return self.lead.candidate.source_id

    def page_at(self, way: Way | None) -> Page | None:
        return self.listing if way is None else self.pages.get(slot_of(way))

    def spots(self, way: Way | None = None) -> Iterator[Spot]:
        if way is None and (link := self.lead.candidate.detail_url):
            yield Spot(link, "link", ({"template": "{link}"},))
        if (page := self.page_at(way)) and (start := self.row if way is None else page) is not None:
            yield from spots_in(start, page)

    def texts(self, reader: Reader) -> list[str]:
        if (page := self.page_at(reader.way)) is None:
            return []
        if (key := slot_of(reader.rule)) not in self.compiled:
            self.compiled[key] = Compiler().compiled(tr("a learned rule"), reader.rule)
        start = self.row if reader.way is None and self.row is not None else page
        return self.compiled[key].texts(start, Scope(page, {"link": self.lead.candidate.detail_url}))

    def text(self, reader: Reader) -> str:
        return next(iter(self.texts(reader)), "")

    def readers_of(self, spot: Spot, way: Way | None = None, span: Span | None = None) -> Iterator[Reader]:
        """The rules that give this spot's value, or that span of it, and no other value."""
        for rule in spot.rules():
            try:
                texts = self.texts(reader := Reader(rule, way))
            except UsageError:  # a site's name for a thing may be none that a selector can hold
                continue
            same = [n for n, text in enumerate(texts) if text.split() == spot.text.split()]
            if not same:
                continue
            reader = reader.then({"nth": same[0] + 1}) if texts[1:] else reader
            if span in (None, (0, len(spot.text))):
                yield reader
                continue
            as_text = reader.then("strip") if spot.element is not None and not spot.steps else reader
            cuts = (as_text.then({"regex": regex}) for regex in regexes_for(spot.text, span or (0, 0)))
            yield from (cut for cut in cuts if self.texts(cut)[:1] == [spot.text[slice(*span or ())].strip()])


@contextlib.asynccontextmanager
async def session_for(draft: Draft, proxy: str) -> AsyncIterator[Session]:
    """Its leads are the listing's own rows: none is filtered out or split into episodes."""
    async with engine.session(replace(draft.profile(), filter=Filter(), episodes=False), proxy) as session:
        yield session


def specimens_on(pages: Iterable[Discovery]) -> list[Specimen]:
    compiled: dict[str, Expression] = {}
    specimens: dict[str, Specimen] = {}
    for found in pages:
        rows: dict[str, Any] = {}
        for group in found.chosen.videos:
            for row in group.rows.select(group.page):
                for candidate in group.rows.candidates_in(row, group.page)[:1]:
                    rows.setdefault(candidate.detail_url or candidate.source_id, row)
                    rows.setdefault(candidate.source_id, row)
        for lead in found.leads:
            row = rows.get(lead.candidate.source_id, rows.get(lead.candidate.detail_url))
            specimens.setdefault(lead.candidate.source_id, Specimen(lead, row, found.listing.page, {}, compiled))
    return list(specimens.values())


async def open_pages(session: Session, specimens: Iterable[Specimen], way: Way = ()) -> None:
    async def open_one(specimen: Specimen) -> None:
        specimen.pages[slot_of(way)] = None
        with contextlib.suppress(CrawlError):
            page, _ = await session.visits.of(specimen.lead).at(way)
            specimen.pages[slot_of(way)] = None if page.is_video or page.url == specimen.listing.url else page

    await asyncio.gather(*(open_one(specimen) for specimen in specimens if slot_of(way) not in specimen.pages))


def in_rows(keys: Mapping[str, Any], rules: Mapping[str, Any]) -> dict[str, Any]:
    """A profile's keys, with these rules in each of its groups of videos."""

    def amended(group: Mapping[str, Any]) -> dict[str, Any]:
        fields = {**group.get("fields", {}), **rules.get("fields", {})}
        new = {**group, **({} if group.get("albums") else {**rules, **({"fields": fields} if fields else {})})}
        return {**new, "groups": list(map(amended, new["groups"]))} if "groups" in new else new

    return {**keys, "listing": amended(keys.get("listing", {}))}

"""Videos of a listing with their rows and pages at hand, on which rules are tried with no further request."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl import engine
from xxcrawl.crawl.session import Session
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.extracts import Extract, extracts_in
from xxcrawl.desk.learn.substrings import Span, regexes_for
from xxcrawl.errors import CrawlError, UsageError
from xxcrawl.language import tr
from xxcrawl.learn.discovery import Discovery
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
class ListedVideo:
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

    def extracts(self, way: Way | None = None) -> Iterator[Extract]:
        if way is None and (link := self.lead.candidate.detail_url):
            yield Extract(link, "link", ({"template": "{link}"},))
        if (page := self.page_at(way)) and (start := self.row if way is None else page) is not None:
            yield from extracts_in(start, page)

    def texts(self, reader: Reader) -> list[str]:
        if (page := self.page_at(reader.way)) is None:
            return []
        if (key := slot_of(reader.rule)) not in self.compiled:
            self.compiled[key] = Compiler().compiled(tr("a learned rule"), reader.rule)
        start = self.row if reader.way is None and self.row is not None else page
        return self.compiled[key].texts(start, Scope(page, {"link": self.lead.candidate.detail_url}))

    def text(self, reader: Reader) -> str:
        return next(iter(self.texts(reader)), "")

    def readers_of(self, extract: Extract, way: Way | None = None, span: Span | None = None) -> Iterator[Reader]:
        """The rules that give this extract's value, or that span of it, and no other value."""
        for rule in extract.rules():
            try:
                texts = self.texts(reader := Reader(rule, way))
            except UsageError:  # a site's name for a thing may be none that a selector can hold
                continue
            same = [n for n, text in enumerate(texts) if text.split() == extract.text.split()]
            if not same:
                continue
            reader = reader.then({"nth": same[0] + 1}) if texts[1:] else reader
            if span in (None, (0, len(extract.text))):
                yield reader
                continue
            as_text = reader.then("strip") if extract.element is not None and not extract.steps else reader
            cuts = (as_text.then({"regex": regex}) for regex in regexes_for(extract.text, span or (0, 0)))
            yield from (cut for cut in cuts if self.texts(cut)[:1] == [extract.text[slice(*span or ())].strip()])


@contextlib.asynccontextmanager
async def session_for(draft: Draft, proxy: str) -> AsyncIterator[Session]:
    """Its leads are the listing's own rows: none is filtered out or split into episodes."""
    async with engine.session(replace(draft.profile(), filter=Filter(), episodes=False), proxy) as session:
        yield session


def videos_on(pages: Iterable[Discovery]) -> list[ListedVideo]:
    compiled: dict[str, Expression] = {}
    videos: dict[str, ListedVideo] = {}
    for found in pages:
        rows: dict[str, Any] = {}
        for group in found.chosen.videos:
            for row in group.rows.select(group.page):
                for candidate in group.rows.candidates_in(row, group.page)[:1]:
                    rows.setdefault(candidate.detail_url or candidate.source_id, row)
                    rows.setdefault(candidate.source_id, row)
        for lead in found.leads:
            row = rows.get(lead.candidate.source_id, rows.get(lead.candidate.detail_url))
            videos.setdefault(lead.candidate.source_id, ListedVideo(lead, row, found.listing.page, {}, compiled))
    return list(videos.values())


async def open_pages(session: Session, videos: Iterable[ListedVideo], way: Way = ()) -> None:
    async def open_one(video: ListedVideo) -> None:
        video.pages[slot_of(way)] = None
        with contextlib.suppress(CrawlError):
            page, _ = await session.visits.of(video.lead).at(way)
            video.pages[slot_of(way)] = None if page.is_video or page.url == video.listing.url else page

    await asyncio.gather(*(open_one(video) for video in videos if slot_of(way) not in video.pages))


def in_rows(keys: Mapping[str, Any], rules: Mapping[str, Any]) -> dict[str, Any]:
    """A profile's keys, with these rules in each of its groups of videos."""

    def amended(group: Mapping[str, Any]) -> dict[str, Any]:
        fields = {**group.get("fields", {}), **rules.get("fields", {})}
        new = {**group, **({} if group.get("albums") else {**rules, **({"fields": fields} if fields else {})})}
        return {**new, "groups": list(map(amended, new["groups"]))} if "groups" in new else new

    return {**keys, "listing": amended(keys.get("listing", {}))}

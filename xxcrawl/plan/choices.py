"""Which videos a profile wants, and which of a video's files."""

from __future__ import annotations

import datetime
import re
from dataclasses import dataclass

from xxcrawl.language import tr
from xxcrawl.plan.table import Table, compiled, refusal
from xxcrawl.read.video import Candidate, Facts


@dataclass(frozen=True)
class Filter:
    """A fact that the site does not state rejects nothing."""

    title_has: tuple[str, ...] = ()
    title_lacks: tuple[str, ...] = ()
    min_duration: float = 0
    max_duration: float = 0
    since: str = ""
    until: str = ""
    min_height: int = 0

    @classmethod
    def compile(cls, profile: Table) -> Filter:
        table = profile.table("filter", (*cls.__dataclass_fields__, "within_days"))
        has, lacks = (tuple(word.casefold() for word in table.texts(key)) for key in ("title_has", "title_lacks"))
        shortest, longest = table.number("min_duration", 0), table.number("max_duration", 0)
        since = table.date("since")
        if days := table.count("within_days"):
            since = max(since, datetime.date.fromordinal(max(datetime.date.today().toordinal() - days, 1)).isoformat())
        return cls(has, lacks, shortest, longest, since, table.date("until"), table.count("min_height"))

    def rejects_card(self, candidate: Candidate) -> bool:
        """Before its page is opened, which may show a fuller title."""
        facts, files = candidate.video.facts, () if candidate.opens_page_first else candidate.video.media
        are_too_low = bool(files) and all(self.rejects_height(file.height) for file in files)
        return are_too_low or self.rejects(facts, facts.has_whole_title)

    def rejects_height(self, height: int | None) -> bool:
        return 0 < (height or 0) < self.min_height

    def rejects(self, facts: Facts, title_is_whole: bool = True) -> bool:
        title, seconds, day = facts.title.casefold(), facts.duration_seconds, facts.published_at[:10]
        if title_is_whole and self.title_has and not any(word in title for word in self.title_has):
            return True
        if any(word in title for word in self.title_lacks):
            return True
        if seconds is not None and not self.min_duration <= seconds <= (self.max_duration or seconds):
            return True
        return bool(day) and not self.since <= day <= (self.until or day)


@dataclass(frozen=True)
class MediaChoice:
    include: tuple[re.Pattern[str], ...] = ()
    exclude: tuple[re.Pattern[str], ...] = ()
    height: int = 0
    single_use: bool = False  # a link answers once, so the item needs one that no probe has spent
    min_height: int = 0  # the filter's

    @classmethod
    def compile(cls, profile: Table) -> MediaChoice:
        table = profile.table("media", cls.__dataclass_fields__.keys() - {"min_height"})
        height, min_height = int(table.number("height", 0)), profile.table("filter").count("min_height")
        if 0 < height < min_height:
            raise refusal(
                table.path_of("height"), tr("must be at least filter.min_height, which is {height}", height=min_height)
            )
        include, exclude = (
            tuple(compiled(table.path_of(key), pattern) for pattern in table.texts(key))
            for key in ("include", "exclude")
        )
        return cls(include, exclude, height, table.flag("single_use"), min_height)

    def admits(self, url: str) -> bool:
        is_included = not self.include or any(pattern.search(url) for pattern in self.include)
        return is_included and not any(pattern.search(url) for pattern in self.exclude)

    def distance(self, height: int | None) -> tuple[int, int]:
        """How far a copy is from the one that is wanted: that height, then lower ones, then higher ones."""
        if height is None:
            return 1, 0
        return (3 if height < self.min_height else 0 if height <= self.height else 2), abs(self.height - height)

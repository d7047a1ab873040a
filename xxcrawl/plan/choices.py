"""Which videos a profile wants, and which of a video's files."""

from __future__ import annotations

import re
from dataclasses import dataclass

from xxcrawl.plan.table import Table, compiled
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

    @classmethod
    def compile(cls, profile: Table) -> Filter:
        table = profile.table("filter", cls.__dataclass_fields__)
        has, lacks = (tuple(word.casefold() for word in table.texts(key)) for key in ("title_has", "title_lacks"))
        shortest, longest = table.number("min_duration", 0), table.number("max_duration", 0)
        return cls(has, lacks, shortest, longest, table.date("since"), table.date("until"))

    def rejects_card(self, candidate: Candidate) -> bool:
        """Before its page is opened, which may show a fuller title."""
        facts = candidate.video.facts
        return self.rejects(facts, facts.has_whole_title)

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

    @classmethod
    def compile(cls, profile: Table) -> MediaChoice:
        table = profile.table("media", cls.__dataclass_fields__)
        include, exclude = (
            tuple(compiled(table.path_of(key), pattern) for pattern in table.texts(key))
            for key in ("include", "exclude")
        )
        return cls(include, exclude, int(table.number("height", 0)), table.flag("single_use"))

    def admits(self, url: str) -> bool:
        is_included = not self.include or any(pattern.search(url) for pattern in self.include)
        return is_included and not any(pattern.search(url) for pattern in self.exclude)

    def distance(self, height: int | None) -> tuple[int, int]:
        """How far a copy is from the one that is wanted: that height, then lower ones, then higher ones."""
        if height is None:
            return 1, 0
        return (0 if height <= self.height else 2), abs(self.height - height)

"""The fields that a profile reads from a row, a page or a hop's reply."""

from __future__ import annotations

import logging
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.listing.files import media_at
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.steps import Scope
from xxcrawl.plan.table import Table
from xxcrawl.text import one_line

logger = logging.getLogger(__name__)

VIDEO_KEYS = ("title", "media", "cover", "duration", "author", "tags", "description", "date")
_LINKS = ("link", "media", "cover")
_LISTS = ("media", "cover", "tags")  # kept one to a line


@dataclass(frozen=True)
class Fields:
    expressions: Mapping[str, Expression] = field(default_factory=dict)  # in the order in which they run
    _warned: set[str] = field(default_factory=set)

    @classmethod
    def compile(cls, compiler: Compiler, table: Table, keys: tuple[str, ...] = VIDEO_KEYS) -> Fields:
        own = table.table("fields")
        expressions = {}
        for holder, name in [*((own, name) for name in own.data), *((table, key) for key in table.data if key in keys)]:
            if expression := compiler.expression(holder, name):
                expressions[name] = expression
                compiler.known_fields.add(name)
        return cls(expressions)

    @property
    def needed(self) -> list[str]:
        return [name for name in self.expressions if name == "media" or name not in VIDEO_KEYS]

    def read(self, start: Any, page: Page, known: Mapping[str, str]) -> dict[str, str]:
        """The values that matched. Each expression can use those before it."""
        values: dict[str, str] = {}
        for name, expression in self.expressions.items():
            texts = expression.texts(start, Scope(page, {**known, **values}))
            if name in _LINKS:
                texts = list(filter(None, map(page.join, texts)))
            if texts:
                values[name] = "\n".join(map(one_line, texts)) if name in _LISTS else texts[0]
        return values

    def warn_of_misses(self, matched: Container[str], page: Page) -> None:
        for name, expression in self.expressions.items():
            if name not in matched and name not in self._warned:
                self._warned.add(name)
                logger.warning("profile: %s", expression.missed(page))


def stated_video(values: Mapping[str, str]) -> Video:
    """The video that a profile's values describe."""

    def lines(name: str) -> list[str]:
        return values.get(name, "").splitlines()

    facts = Facts(
        title=one_line(values.get("title", "")),
        author=one_line(values.get("author", "")),
        tags=tuple(lines("tags")),
        description=values.get("description", ""),
        duration_seconds=parse_duration(values.get("duration", "")),
        published_at=parse_date(values.get("date", "")),
        evidence=dict.fromkeys(
            ("title", "author", "tags", "description", "duration_seconds", "published_at"), "profile"
        ),
    )
    media = tuple(media_at(url, "profile") for url in lines("media"))
    return Video(facts, media, tuple(Cover(url, "profile") for url in lines("cover")))

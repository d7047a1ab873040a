"""The fields that a plan reads from a row, a page or a hop's reply."""

from __future__ import annotations

import logging
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.steps import Scope, text_of
from xxcrawl.plan.table import Table
from xxcrawl.read.bases import elsewhere
from xxcrawl.read.clip import Clip
from xxcrawl.read.copies import copy_at
from xxcrawl.read.video import Cover, Facts, Video
from xxcrawl.text import one_line

logger = logging.getLogger(__name__)

VIDEO_KEYS = ("title", "media", "cover", "duration", "author", "tags", "description", "date")
_LINKS = ("link", "player", "media", "cover")
_LISTS = ("player", "media", "cover", "tags")  # kept one to a line
_FACTS = ("title", "author", "tags", "description", "duration_seconds", "published_at")


@dataclass
class Values:
    """What matched. A `media` rule gives either addresses, in the order to try them, or clips."""

    texts: dict[str, str] = field(default_factory=dict)
    clips: list[Clip] = field(default_factory=list)
    covers: list[Cover] = field(default_factory=list)

    def __contains__(self, name: object) -> bool:
        return name in self.texts or (name == "media" and bool(self.clips))


@dataclass(frozen=True)
class Fields:
    expressions: Mapping[str, Expression] = field(default_factory=dict)  # in the order in which they run
    _warned: set[str] = field(default_factory=set, compare=False)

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

    def read(self, start: Any, page: Page, known: Mapping[str, str]) -> Values:
        """Each expression can use the fields before it."""
        values, fields = Values(), dict(known)
        for name, expression in self.expressions.items():
            found = expression.values(start, Scope(page, fields))
            if name in _LINKS:  # an API may say `false` where a row has no link
                found = [value for value in found if not isinstance(value, bool)]
            if name == "media":
                values.clips = [clip for clip in found if isinstance(clip, Clip) and _may_play(clip)]
                found = [value for value in found if not isinstance(value, Clip)]
            elif name == "cover":
                values.covers = [cover for value in found for cover in _as_cover(value, page)]
            texts = [text for value in (found if name in _LISTS else found[:50]) if (text := text_of(value).strip())]
            if name in _LINKS:
                texts = list(filter(None, map(page.join_href if name == "link" else page.join, texts)))
            if texts:
                values.texts[name] = fields[name] = "\n".join(map(one_line, texts)) if name in _LISTS else texts[0]
        return values

    def warn_of_misses(self, matched: Container[str], page: Page) -> None:
        for name, expression in self.expressions.items():
            if name not in matched and name not in self._warned:
                self._warned.add(name)
                logger.warning(tr("profile: %s"), expression.missed(page))


def _as_cover(value: object, page: Page) -> list[Cover]:
    if isinstance(value, str) and (url := page.join(value)):
        return [
            Cover(
                one_line(url), "", bool(hints.PLACEHOLDER.search(url[-200:])), elsewhere=elsewhere(value.strip(), page)
            )
        ]
    return [value] if isinstance(value, Cover) else []


def _may_play(clip: Clip) -> bool:
    return bool(clip.copies or clip.players) and clip.doubt not in (Doubt.LOOP, Doubt.AUDIO)


def video_in(values: Mapping[str, str], evidence: str = "profile") -> Video:
    """The video that some fields describe."""

    def lines(name: str) -> list[str]:
        return values.get(name, "").splitlines()

    facts = Facts(
        title=one_line(values.get("title", "")),
        author=one_line(values.get("author", "")),
        tags=tuple(lines("tags")),
        description=values.get("description", ""),
        duration_seconds=parse_duration(values.get("duration", "")),
        published_at=parse_date(values.get("date", "")),
        evidence=dict.fromkeys(_FACTS, evidence),
    )
    media = tuple(copy_at(url, evidence).media for url in lines("media"))
    return Video(facts, media, tuple(Cover(url, evidence) for url in lines("cover")))

"""A profile that may be right, and what its proof must find."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl.desk.report.inspection import Sample
from xxcrawl.plan.profile import Profile, compile_profile
from xxcrawl.plan.write import Comment, as_toml

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MOST_LINES = 30  # of learned rules, without their comments

Facts = Mapping[str, str]  # of one video, under a profile's keys: "title", "media" and "cover"; and its file's "bytes"


@dataclass(frozen=True)
class Draft:
    keys: Mapping[str, Any]  # a whole profile's
    evidence: Comment = lambda key, rule: ""
    learned_from: frozenset[str] = frozenset()  # the ids of the videos that prove nothing
    listed: tuple[str, ...] = ()  # the ids that the listing's first pages must give, where they are known
    expected: Mapping[str, Facts] = field(default_factory=dict)  # by id
    remarks: tuple[str, ...] = ()  # sentences for the user, which also head the profile
    cards: tuple[str, ...] = ()  # the texts of those that a browser showed
    page_size: int = 0  # the number of rows that its request asked for and got

    def toml(self) -> str:
        return as_toml(self.keys, self.evidence)

    def profile(self) -> Profile:
        """By way of its text, so that what is proved is what is written."""
        return compile_profile(tomllib.loads(self.toml()))

    def with_evidence(self, key: str, rule: object, evidence: str) -> Draft:
        before = self.evidence
        return replace(self, evidence=lambda name, it: evidence if (name, it) == (key, rule) else before(name, it))


def facts_of(sample: Sample) -> Facts:
    """A cover that two videos have goes to whichever is quicker, so a contested one is left out."""
    if (item := sample.item) is None or (file := sample.trace.file) is None:
        return {}
    is_contested = any(verdict.fault for verdict in sample.trace.covers)
    cover = {} if is_contested else {"cover": item.thumbnail_url}
    return {"title": item.title, "media": item.media_url, "bytes": file.fingerprint, **cover}


def lines_of(keys: Mapping[str, Any]) -> int:
    return sum(map(bool, as_toml(keys).splitlines()))

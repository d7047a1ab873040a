"""What a listing page offers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from xxcrawl.extract.model import Video


@dataclass(frozen=True)
class Candidate:
    """A video as its listing shows it. With media in `video`, no page need be opened."""

    source_id: str  # already in the form that the host keeps
    detail_url: str = ""
    video: Video = field(default_factory=Video)
    data_url: str = ""  # where the media are, if not on the detail page
    values: Mapping[str, str] = field(default_factory=dict)  # a profile's own fields
    later_episodes: int = 0  # on its page, where that is the listing itself


@dataclass(frozen=True)
class Group:
    """Links of one kind, in the page's order."""

    shape: str  # the same for this kind of link on every page of the site
    candidates: tuple[Candidate, ...]
    is_sure: bool = True  # if not, a live crawl tries its pages: they may be albums, or nothing
    id_rule: str = ""


@dataclass(frozen=True)
class Listing:
    kind: str
    groups: tuple[Group, ...] = ()  # likeliest first
    next_url: str | None = None
    pager: str = ""  # the evidence for `next_url`
    next_is_guess: bool = False  # computed, so a refusal there is the end and no fault
    sublistings: tuple[str, ...] = ()  # folders, albums, a sitemap index's sitemaps
    better_url: str | None = None  # the same listing in a fuller form, such as the site software's API

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for group in self.groups for candidate in group.candidates]

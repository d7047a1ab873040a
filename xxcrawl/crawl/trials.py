"""Where it is unclear which links are the listing, their pages are tried."""

from __future__ import annotations

import asyncio
import posixpath
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from urllib.parse import urlsplit

from xxcrawl.crawl.model import Lead, NoVideo, NoWorkingFile, Resolved
from xxcrawl.crawl.resolve import Resolver
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.tasks import first_of

_PAGES_TRIED = 3  # a blog's first posts may be text
_LEVELS_TRIED = 2  # of albums within albums
_PATIENCE_SECONDS = 2


class Role(Enum):
    VIDEOS = auto()
    ALBUMS = auto()
    NOTHING = auto()
    UNKNOWN = auto()


@dataclass
class Trials:
    resolver: Resolver
    seen: Container[str]
    is_wanted: Callable[[Lead], bool]
    may_overlap: bool = True  # whether a second page may be opened while the first is slow

    def __post_init__(self) -> None:
        self._roles: dict[str, Role] = {}

    async def role_of(self, leads: Sequence[Lead]) -> Role:
        """`leads` are one group. What it is found to be holds for that kind of link for the rest of the run."""
        if any(lead.candidate.video.media or lead.candidate.source_id in self.seen for lead in leads):
            return Role.VIDEOS
        shape = leads[0].shape
        if self._roles.get(shape, Role.UNKNOWN) is Role.UNKNOWN:
            self._roles[shape] = await self._tried(leads)
        return self._roles[shape]

    def forget(self, shape: str) -> None:
        self._roles.pop(shape, None)

    async def _tried(self, leads: Sequence[Lead], depth: int = 0) -> Role:
        waiting = [lead for lead in leads if self.is_wanted(lead)][: 1 if depth else _PAGES_TRIED]
        inner: list[Lead] = []
        trying: dict[asyncio.Task[Resolved], Lead] = {}
        roles: set[Role] = set()
        while waiting or trying:
            if waiting:
                lead = waiting.pop(0)
                trying[self.resolver.rehearse(lead)] = lead
            patience = _PATIENCE_SECONDS if waiting and self.may_overlap else None
            await first_of(*trying, timeout=patience)
            for task in [task for task in trying if task.done()]:
                lead, fault = trying.pop(task), task.exception()
                roles.add(_role_shown(lead, fault))
                inner = inner or _listed_within(lead, fault, leads)
            if Role.VIDEOS in roles or Role.ALBUMS in roles:
                break
        else:
            if inner and depth < _LEVELS_TRIED and await self._tried(inner, depth + 1) in (Role.VIDEOS, Role.ALBUMS):
                return Role.ALBUMS
        return next((role for role in Role if role in roles), Role.UNKNOWN)


def _role_shown(lead: Lead, fault: BaseException | None) -> Role:
    if fault is None or isinstance(fault, NoWorkingFile):
        return Role.VIDEOS
    if isinstance(fault, NoVideo):
        return Role.ALBUMS if is_album(lead, fault) else Role.NOTHING
    if not isinstance(fault, CrawlError) or fault.reason is Reason.PROXY:
        raise fault
    return Role.VIDEOS if fault.reason is Reason.FILTERED else Role.UNKNOWN


def _listed_within(lead: Lead, fault: BaseException | None, siblings: Sequence[Lead]) -> list[Lead]:
    """The cards on a page without a video, unless they are its neighbours."""
    if not isinstance(fault, NoVideo):
        return []
    known = {sibling.candidate.source_id for sibling in siblings}
    return [
        Lead(candidate, lead.place.inner(fault.url), group.shape)
        for group in fault.listing.groups[:1]
        if group.shape.startswith("cards") and known.isdisjoint(found.source_id for found in group.candidates)
        for candidate in group.candidates
    ]


def is_album(lead: Lead, fault: NoVideo) -> bool:
    """Whether a page without a video lists videos of its own, and not merely links like the one that led to it."""
    listing, kind_of_link = fault.listing, lead.shape.partition(" ")[2]
    return bool(listing.sublistings) or any(
        (group.is_sure and group.shape.partition(" ")[2] != kind_of_link)
        or all(is_beneath(candidate.detail_url, fault.url) for candidate in group.candidates)
        for group in listing.groups
    )


def is_beneath(url: str, listing_url: str) -> bool:
    folder, name = posixpath.split(urlsplit(listing_url).path)
    stem = posixpath.splitext(name)[0]
    folder = posixpath.join(folder, "" if stem == "index" else stem, "")
    path = urlsplit(url).path
    return path.startswith(folder) and path != folder

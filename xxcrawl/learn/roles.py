"""Whether a group of rows is the listing: its members lead to videos, or to albums that do."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice
from typing import Any

from xxcrawl import limits
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.hints import Region
from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.evidence import marks_of
from xxcrawl.learn.leads import Lead, NoVideo, NoWorkingFile, Place
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.visits import Visit, Visits
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page
from xxcrawl.plan.clashes import Ids
from xxcrawl.plan.rows import pattern_of
from xxcrawl.propose.groups import Group
from xxcrawl.propose.kinds import GroupKind
from xxcrawl.propose.listing import Listing
from xxcrawl.read.video import Candidate

_LEVELS_TRIED = 2  # of albums within albums
_PATIENCE_SECONDS = 5  # after which a slow site's likely group is taken on trust
_LATER_SAMPLES = 4
_ALBUM_BYTES = 1 << 20  # a larger page without a video is not worth the seconds that its links would take


class Role(Enum):
    VIDEOS = auto()
    ALBUMS = auto()
    NOTHING = auto()
    UNKNOWN = auto()  # its pages could not be had


@dataclass(frozen=True)
class Finding:
    role: Role
    evidence: str


def leads_of(candidates: Sequence[Candidate], kind: GroupKind, page: Page, place: Place) -> list[Lead]:
    is_webpage = not page.is_data and not page.is_video
    return [
        Lead(found, place, kind, is_webpage, marks)
        for found, marks in zip(candidates, marks_of(candidates), strict=True)
    ]


def is_beneath(url: str, listing_url: str) -> bool:
    return address_of(url).is_beneath(address_of(listing_url))


def lists_what_is_beneath(page: Page) -> bool:
    """Whether a page without a video is a folder, or has cards for pages below its own address."""
    listing = Listing(page, continued=True) if len(page.body) < _ALBUM_BYTES else Listing(Page(page.url, b""))
    groups = (group.candidates for group in listing.groups if not group.is_spare)
    if address_of(page.url).query:  # a file's row then links to a page about it, which is beneath this one
        groups = (group.candidates for group in listing.all_groups[:4] if group.region is Region.CONTENT)
    links = (
        [found.detail_url or found.video.media[0].url for found in cards if found.detail_url or found.video.media]
        for cards in groups
    )
    return bool(listing.albums) or any(urls and all(is_beneath(url, page.url) for url in urls) for urls in links)


@dataclass
class Roles:
    rehearse: Callable[[Lead], asyncio.Task[Any]]
    visits: Visits
    notebook: Notebook
    ids: Ids
    is_seen: Callable[[Candidate], bool]
    is_filtered: Callable[[Candidate], bool]
    at_once: int  # samples; no more than the run has a use for

    def __post_init__(self) -> None:
        self._findings: dict[GroupKind, Finding] = {}

    def known(self, kind: GroupKind) -> Role:
        return self._findings[kind].role if kind in self._findings else Role.UNKNOWN

    async def of(self, group: Group, leads: Sequence[Lead], depth: int = 0, has_twin: bool = False) -> Finding:
        """What a group is found to be holds for its kind for the rest of the run.

        With `has_twin`, another group has the same ids, so the host may have had its videos from that one.
        """
        new = [lead for lead in leads if not self.is_seen(lead.candidate)]
        if len(new) < len(leads) and not (has_twin and new):
            self.notebook.has_found_video = True
            self._findings[group.kind] = Finding(Role.VIDEOS, tr("the host has some of them already"))
        elif not group.is_spare and any(lead.candidate.video.media for lead in leads):
            return Finding(Role.VIDEOS, tr("the rows name their files"))
        elif self.known(group.kind) is Role.UNKNOWN:
            wanted = [lead for lead in new if not self.is_filtered(lead.candidate)]
            self.visits.listed(leads)
            self._findings[group.kind] = await self._sampled(group, wanted[: limits.SAMPLES], leads, depth)
        return self._findings[group.kind]

    async def of_later_members(self, group: Group, leads: Sequence[Lead]) -> Finding:
        """A blog's first posts may be text, and a gallery's first pages photos."""
        later = [lead for lead in leads[limits.SAMPLES :] if not self.is_filtered(lead.candidate)]
        spread = later[:: max(len(later) // _LATER_SAMPLES, 1)][:_LATER_SAMPLES]
        finding = await self._sampled(group, spread, leads, _LEVELS_TRIED)
        if finding.role is Role.VIDEOS:
            self._findings[group.kind] = finding
        return finding

    def forget(self, kind: GroupKind) -> None:
        self._findings.pop(kind, None)

    async def _sampled(self, group: Group, waiting: list[Lead], siblings: Sequence[Lead], depth: int) -> Finding:
        outcomes: dict[asyncio.Task[Any], Lead] = {}
        roles: list[Role] = []
        needed = min(2 if group.is_spare else 1, len(siblings))  # a logo leads to some video too
        count = len(waiting)
        while waiting or not all(task.done() for task in outcomes):
            while waiting and sum(not task.done() for task in outcomes) < (1 if depth else self.at_once):
                lead = waiting.pop(0)
                outcomes[self.rehearse(lead)] = lead
            pending = [task for task in outcomes if not task.done()]
            patience = _PATIENCE_SECONDS if group.is_sure or Role.VIDEOS in roles else None
            done = (
                (await asyncio.wait(pending, timeout=patience, return_when=asyncio.FIRST_COMPLETED))[0]
                if pending
                else True
            )
            roles = [_role_shown(task.exception()) for task in outcomes if task.done()]
            may_be_albums = not group.is_sure and not all(task.done() for task in outcomes)
            if (
                not done
                or (roles.count(Role.VIDEOS) >= needed and not may_be_albums)
                or (depth and Role.NOTHING in roles and group.is_sure)
            ):
                break
        if Role.ALBUMS in roles and roles.count(Role.ALBUMS) >= roles.count(Role.VIDEOS):
            finding = Finding(Role.ALBUMS, tr("their pages hold several videos with titles of their own"))
        elif roles.count(Role.VIDEOS) >= needed > 0:
            return Finding(
                Role.VIDEOS,
                tr("{count} of {total} sampled pages play a video", count=roles.count(Role.VIDEOS), total=len(roles)),
            )
        else:
            finding = Finding(
                Role.NOTHING if Role.NOTHING in roles else Role.UNKNOWN,
                tr("none of {count} sampled pages plays a video", count=count),
            )
        for task, lead in outcomes.items():
            if task.done() and isinstance(fault := task.exception(), NoVideo):
                self.visits.keep(lead.candidate.detail_url, fault.page)
                if (
                    finding.role is Role.NOTHING
                    and depth < _LEVELS_TRIED
                    and await self._is_album(lead, fault, group.page, siblings, depth)
                ):
                    finding = Finding(Role.ALBUMS, tr("their pages list videos"))
        return finding

    async def _is_album(self, lead: Lead, fault: NoVideo, outer: Page, siblings: Sequence[Lead], depth: int) -> bool:
        """Whether a page without a video lists videos of its own, and not merely its neighbours or the site's."""
        if fault.holds_videos or (self.notebook.requests_left <= 0 and not self.notebook.has_found_video):
            return fault.holds_videos
        known = {sibling.candidate.detail_url for sibling in siblings} | {lead.place.url}
        listing = await read(fault.page, lambda page: Listing(page, continued=True).read_ahead())
        if listing.format:
            return bool(listing.albums or listing.rows)
        likely = [group for group in listing.groups[:2] if _may_be_the_content(group)]
        own = await self._not_on_siblings_pages(lead, likely)
        if not own:
            own = await self._not_on_siblings_pages(lead, _unlikely_lists(listing, lead, outer))
        for group in own[:2]:
            links = [found.detail_url for found in group.candidates]
            is_a_list = len(links) > 1 or (
                all(links) and (group.is_sure or group.looks_like_cards or group.holds_albums)
            )
            is_folder = len(links) > 2 and all(found.video.facts.has_whole_title for found in group.candidates)
            if fault.has_others_files and not any(links) and not is_folder:
                continue
            if links and is_a_list and known.isdisjoint(links):
                kind = group.kind._replace(variant=group.kind.variant + (group.kind == lead.kind))
                leads = leads_of(
                    self.ids.settled(group.candidates), kind, listing.page, lead.place.inner(fault.page.url)
                )
                inner = Group(listing.page, dict, kind, group.size, is_sure=group.is_sure)
                if (await self.of(inner, leads, depth + 1)).role in (Role.VIDEOS, Role.ALBUMS):
                    return True
        return False

    async def _not_on_siblings_pages(self, lead: Lead, groups: list[Group]) -> list[Group]:
        def links(candidates: Sequence[Candidate]) -> set[str]:
            return {found.detail_url or found.source_id for found in candidates}

        pages = [witness.page for witness in await self.visits.witnesses(Visit(lead, self.visits))] if groups else []
        return [
            it for it in groups if all(links(it.candidates) != links(it.rows.read(page).candidates) for page in pages)
        ]


def _unlikely_lists(listing: Listing, lead: Lead, outer: Page) -> list[Group]:
    """If the outer page has such rows under a misleading name too, this is only its next page."""
    others = (g for g in listing.all_groups if g.region is Region.CONTENT or g.pattern != lead.kind.pattern)
    lists = islice((group for group in others if group.size > 1), 4)
    return [it for it in lists if not (it.is_spare and _has_rows_of(it, outer))]


def _has_rows_of(group: Group, page: Page) -> bool:
    return any(pattern_of(found, page.url) == group.pattern for found in group.rows.read(page).candidates)


def _may_be_the_content(group: Group) -> bool:
    is_in_place = group.region < Region.SIDE and (group.is_sure or not group.is_spare)
    return is_in_place or group.is_spare_by_name or group.holds_albums


def _role_shown(fault: BaseException | None) -> Role:
    if fault is None or (isinstance(fault, NoWorkingFile) and fault.reason is not Reason.SHARED_FILE):
        return Role.VIDEOS
    if isinstance(fault, NoVideo):
        return Role.ALBUMS if fault.holds_videos else Role.NOTHING
    if not isinstance(fault, CrawlError) or fault.reason is Reason.PROXY:
        raise fault
    if fault.reason is Reason.NOT_FOUND:
        return Role.NOTHING
    return Role.VIDEOS if fault.reason in (Reason.FILTERED, Reason.TRIAL) else Role.UNKNOWN

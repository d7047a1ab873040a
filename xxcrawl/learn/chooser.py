"""Which of the groups on a listing's first page are its videos, and which its albums."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from xxcrawl.errors import CrawlError
from xxcrawl.hints import Region
from xxcrawl.language import tr
from xxcrawl.learn.containment import read
from xxcrawl.learn.discovery import Chosen
from xxcrawl.learn.leads import Lead, Place
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.roles import Finding, Role, Roles, is_beneath
from xxcrawl.learn.visits import Visits
from xxcrawl.parse.address import address_of
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.page import Page
from xxcrawl.propose.groups import Group
from xxcrawl.propose.kinds import OWN_PAGE, Form, GroupKind
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.offers import offered, without_featured
from xxcrawl.propose.ownpage import stated_type
from xxcrawl.read.clip import Prominence
from xxcrawl.read.ids import id_for_whole_link
from xxcrawl.read.shapes import ELSEWHERE, is_front_page, shape_of

_MOST_SPARES = 6
_MOST_RIVALS = 30
_REQUESTS_FOR_THE_LIKELIEST = 12  # which no spare group may use up


@dataclass
class Chooser:
    roles: Roles
    visits: Visits
    notebook: Notebook
    leads_of: Callable[[Group, Place], list[Lead]]
    fetch: Callable[[Place], Awaitable[Page]]
    has_credentials: bool

    async def among_likely(self, listing: Listing, place: Place) -> Chosen:
        groups = [group for group in listing.groups if group.candidates]
        if any(group.kind == OWN_PAGE for group in groups):
            self.visits.keep(listing.page.url, listing.page)
            if not (linked := await self._instead_of_own_page(groups[0], listing, place)):
                return Chosen(groups)
            groups = linked
        if (listing.format or listing.software) and len(groups) == 1 and groups[0].is_sure:
            by_software = tr("the page is {kind}'s", kind=listing.kind)
            evidence = by_software if listing.software else tr("the page is a {format}", format=listing.format)
            self._note(groups[0], Finding(Role.VIDEOS, evidence))
            return Chosen(groups)
        groups += [] if self.has_credentials else _in_their_lists(groups, listing)

        def role_of(group: Group) -> Awaitable[Finding]:
            return self._finding(group, place, _has_twin(group, listing))

        # Groups that link to pages of one shape have one role, so only the likeliest of them is sampled.
        firsts = {_sort_of(group): group for group in reversed(groups)}
        peek = asyncio.ensure_future(self._second_page(listing, groups, place))
        try:
            found = await asyncio.gather(*map(role_of, firsts.values()))
            playing = {
                sort: finding for sort, finding in zip(firsts, found, strict=True) if finding.role is Role.VIDEOS
            }
            findings = {group: playing.get(_sort_of(group)) or await role_of(group) for group in groups}
            if groups and all(finding.role is Role.NOTHING for finding in findings.values()) and not place.depth:
                later = await self.roles.of_later_members(groups[0], self.leads_of(groups[0], place))
                findings[groups[0]] = findings[groups[0]] if later.role is Role.UNKNOWN else later
            chosen = self._chosen(findings, listing, place)
            return await self._without_furniture(chosen, listing, place, await peek) if chosen.videos else chosen
        finally:
            peek.cancel()

    async def _finding(self, group: Group, place: Place, has_twin: bool = False) -> Finding:
        return await self.roles.of(group, self.leads_of(group, place), has_twin=has_twin)

    async def _instead_of_own_page(self, own: Group, listing: Listing, place: Place) -> list[Group]:
        """The groups on a page that looks like a video's, if they play, and the page does not or only features one."""
        main, shape = listing.reading.main, shape_of(listing.page.url)
        lists = [group for group in listing.all_groups if group.size > 1 or not group.is_of_files]
        linked = [group for group in offered(lists, is_paged=False) if not group.region and group.size > 2]
        if not shape.has_key and (playlists := _playlists_around(listing)):
            linked = playlists
        elif main and main.clip.prominence is not Prominence.LINK:
            is_neighbours = any(group.pattern == shape.pattern for group in linked)
            if main.is_this_page or shape.has_key or is_neighbours or stated_type(listing.page).startswith("video"):
                linked = [group for group in linked if group.is_of_files]
                if not linked or (await self._finding(own, place)).role is not Role.ALBUMS:
                    return []
        elif (await self._finding(own, place)).role not in (Role.NOTHING, Role.ALBUMS):
            return []
        plays = linked and (await self._finding(linked[0], place)).role is Role.VIDEOS
        return linked if plays else []

    async def among_spares(self, listing: Listing, place: Place) -> Chosen:
        """The hints were wrong, so the other groups are tried. With a user's login, no link is tried on chance."""
        others = (group for group in listing.all_groups if group not in listing.groups)
        spares = [it for it in others if (it.is_sure or not self.has_credentials) and not _has_twin(it, listing)]

        def doubt_about(group: Group) -> tuple[bool, bool]:
            """A lone link may be the next page, which would pass for an album and hide this page's own cards."""
            has_played = place.depth and self.roles.known(group.kind) is Role.VIDEOS
            return group.is_aside and not has_played, not (group.is_sure and group.size > 1)

        spares[:_MOST_SPARES] = sorted(spares[:_MOST_SPARES], key=doubt_about)
        for group in spares[:_MOST_SPARES]:
            is_known = self.roles.known(group.kind) is not Role.UNKNOWN
            if not is_known and self.notebook.requests_left <= _REQUESTS_FOR_THE_LIKELIEST:
                break
            if (place.depth and group.region > Region.SHELF and not is_known) or not group.candidates:
                continue
            if chosen := self._chosen({group: await self._finding(group, place)}, listing, place):
                alike = [other for other in spares if (other.kind, other.region) == (group.kind, group.region)]
                if not chosen.videos:
                    return Chosen(albums=alike)
                videos = [*alike, *await self._other_sections(group, spares, listing, place)]
                second = await self._second_page(listing, videos, place)
                chosen = Chosen(videos)
                return await self._without_furniture(chosen, listing, place, second) if second else chosen
        return Chosen()

    async def _other_sections(self, found: Group, spares: list[Group], listing: Listing, place: Place) -> list[Group]:
        """Lists that look like the one that was found and lead to other folders, as a manual's chapters do."""
        looks = found.region, found.rows.rules.get("link"), found.pattern.count("/")
        sections = []
        for other in spares[:_MOST_SPARES]:
            is_alike = (other.region, other.rows.rules.get("link"), other.pattern.count("/")) == looks
            if is_alike and other.kind != found.kind and other.size > 1 and not other.table:
                sections += self._chosen({other: await self._finding(other, place)}, listing, place).videos
        return sections

    def _chosen(self, findings: dict[Group, Finding], listing: Listing, place: Place) -> Chosen:
        videos = [
            group
            for group, found in findings.items()
            if found.role is Role.VIDEOS or (found.role is Role.UNKNOWN and group.is_sure and not group.is_spare)
        ]
        videos = without_featured(videos)
        albums = []
        for group in (group for group, found in findings.items() if found.role is Role.ALBUMS):
            # Beside videos, or in a menu, a link to another listing is a way out of this one.
            is_inside = all(is_beneath(found.detail_url, place.url) for found in group.candidates)
            is_inside = is_inside and (not videos or bool(address_of(place.url).segments))
            is_in_content = group.region is Region.CONTENT or (group.is_spare_by_name and not videos)
            is_content = is_in_content and (group.looks_like_cards or not videos)
            is_pictured_album = group.kind.form is Form.CARDS and group.holds_albums
            is_in_their_list = group.box and group.size > 1 and any(group.box == other.box for other in videos)
            if (
                is_in_their_list
                or (is_inside and (is_content or group.is_of_subfolders or not videos))
                or (is_content and (not videos or is_pictured_album))
                or (not videos and is_front_page(place.url))
            ):
                albums.append(group)
        for group in (*videos, *albums):
            others = (other for other in listing.all_groups if other not in (*videos, *albums))
            self._note(group, findings[group], next(others, None))
        return Chosen(videos, albums)

    def _note(self, group: Group, finding: Finding, runner_up: Group | None = None) -> None:
        other = f"{runner_up.size} {runner_up.kind}" if runner_up else ""
        key = "rows" if "rows" in group.rows.rules else "format"
        self.notebook.note(key, group.rows.rules[key], f"{group.size} {group.kind}: {finding.evidence}", other)

    async def _second_page(self, listing: Listing, groups: list[Group], place: Place) -> Page | None:
        """The page after this one, if groups compete. It would be read next in any case."""
        if len(_competing(groups, listing)) < 2:
            return None
        if url := next(filter(None, (listing.next_by(pager, groups) for pager in listing.pagers(groups))), None):
            with contextlib.suppress(CrawlError):
                self.visits.keep(url, page := await self.fetch(Place(url, place.url, place.depth)))
                is_only_rows = "<title" in listing.page.text and "<title" not in page.text  # with no sidebar to compare
                return None if is_only_rows else page
        return None

    async def _a_videos_page(self, groups: list[Group], place: Place) -> Page | None:
        """A sample's. Where the host has some of the videos, none was sampled, and a new one is opened early."""
        leads = (lead for group in groups for lead in self.leads_of(group, place) if not lead.candidate.video.media)
        new = (it for it in leads if not (self.roles.is_seen(it.candidate) or self.roles.is_filtered(it.candidate)))
        visits = chain(self.visits.samples(groups[0].kind), map(self.visits.of, new)) if groups[1:] else iter(())
        with contextlib.suppress(CrawlError):
            return (await visit.at(()))[0] if (visit := next(visits, None)) else None
        return None

    async def _without_furniture(
        self, chosen: Chosen, listing: Listing, place: Place, second_page: Page | None
    ) -> Chosen:
        """The listing is the group that changes on the next page. One that every page has is the site's sidebar."""
        rivals = _competing(chosen.videos, listing)
        if len(rivals) < 2 or not (other := second_page or await self._a_videos_page(chosen.videos, place)):
            return chosen
        there = await read(other, lambda page: {group: _ids(group, page) for group in rivals})
        constant = [group for group in rivals if there[group] and there[group] <= _ids(group, listing.page)]
        # A video's page may show some of the listing as its neighbours, and the next page a pinned card.
        constant = [it for it in constant if len(there[it]) >= (it.size / 2 if second_page else max(it.size - 1, 2))]
        changing = [group for group in rivals if there[group] and group not in constant] if second_page else []
        kept = [group for group in chosen.videos if group not in constant]
        if second_page and not changing:
            return chosen
        if any(group in changing for group in kept):  # a sidebar's choice may change too, and a menu's does not
            others = (group for group in changing if group not in kept)
            changing = [g for g in others if g.is_lead_story or (g.region is Region.MENU and not g.is_aside)]
        return Chosen(kept + changing or chosen.videos, chosen.albums)


def _sort_of(group: Group) -> str | GroupKind:
    return group.pattern if "#" in group.pattern else group.kind


def _in_their_lists(groups: list[Group], listing: Listing) -> list[Group]:
    """The other links that stand in one list with these cards, as folders do among files."""
    boxes = {group.box for group in groups if group.looks_like_cards and group.region is Region.CONTENT} - {None}
    others = (group for group in listing.all_groups if group.box in boxes and group not in groups)
    return [it for it in others if it.size > 1 and not it.pattern.startswith(ELSEWHERE) and it.candidates][:2]


def _playlists_around(listing: Listing) -> list[Group]:
    """The groups that have the page's own video, by its title, under an address of another shape than the page's."""
    headings, pattern = listing.reading.account.headings[:1], shape_of(listing.page.url).pattern
    groups = (group for group in listing.all_groups[:_MOST_SPARES] if group.size > 2 and group.pattern != pattern)
    return [
        group for group in groups if any(it.detail_url and it.video.facts.title in headings for it in group.candidates)
    ]


def _has_twin(group: Group, listing: Listing) -> bool:
    """Whether the markup links to most videos of some data by other addresses, as a router adds `.html` to its own."""
    if not group.table or listing.page.is_data:
        return False

    def paths_in(groups: Iterable[Group]) -> dict[str, str]:
        urls = (found.detail_url for group in groups for found in group.candidates if found.detail_url)
        return {id_for_whole_link(url): path_of(url) for url in urls}

    own, linked = paths_in([group]), paths_in(other for other in listing.all_groups[:_MOST_SPARES] if not other.table)
    return 2 * sum(linked.get(source_id, path) != path for source_id, path in own.items()) > len(own)


def _competing(groups: list[Group], listing: Listing) -> list[Group]:
    """These groups, the others that link to pages of the same shape, and a longer list of plain links."""
    patterns = Counter(group.link_pattern for group in groups)
    others = (
        other for other in listing.all_groups[:_MOST_RIVALS] if other not in groups and other.link_pattern in patterns
    )
    alike = [other for other in others if other.size > 1 or other.is_lead_story]
    sure = [it for it in groups if it.is_sure or patterns[it.link_pattern] > 1 or (it.looks_like_cards and it.size > 1)]
    lists = (it for it in listing.all_groups if not (it.is_spare or it.region or it in (*groups, *alike)))
    largest = max((group.size for group in groups), default=math.inf)
    longer = [it for it in lists if "#" in it.pattern and it.size > largest]
    return [*(sure or groups[:1]), *alike[:4], *longer[:1]]


def _ids(group: Group, page: Page) -> set[str]:
    candidates = group.candidates if page is group.page else group.rows.read(page).candidates
    return {id_for_whole_link(found.detail_url) if found.detail_url else found.source_id for found in candidates}

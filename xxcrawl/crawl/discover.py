"""`discover`: a listing page in; its candidates and the listings that it leads to out."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from xxcrawl import limits
from xxcrawl.crawl.listings import Listings
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.hints import Region
from xxcrawl.language import later, tr
from xxcrawl.learn.chooser import Chooser, Chosen
from xxcrawl.learn.claims import Claims
from xxcrawl.learn.containment import contained, read
from xxcrawl.learn.leads import Lead, Place
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.ownfile import OwnFile, Stop
from xxcrawl.learn.roles import Role, Roles, leads_of
from xxcrawl.learn.visits import Visits
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule
from xxcrawl.plan.profile import Profile
from xxcrawl.plan.rows import WHOLE_PAGE, Rows, without_pictures
from xxcrawl.plan.steps import Scope
from xxcrawl.propose.groups import Group
from xxcrawl.propose.listing import Listing, distinct
from xxcrawl.read.episodes import with_clips, with_play_links
from xxcrawl.read.video import Candidate, Video, merged
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

_INSPECT = later("Run `xxcrawl inspect` on the profile to see what the page has, or `xxcrawl learn` to renew it")
_SOURCES_DEEP = 2


@dataclass
class Discovery:
    place: Place  # as it was at last fetched
    listing: Listing
    chosen: Chosen
    leads: list[Lead] = field(default_factory=list)
    inner: list[Place] = field(default_factory=list)  # albums, folders, sitemaps, or pages of episodes

    @property
    def groups(self) -> list[Group]:
        return [*self.chosen.videos, *self.chosen.albums]

    def let_go(self) -> None:
        """A large page's tree would otherwise lie beside the next one's."""
        if self.listing.page.is_large:
            self.listing.let_go(self.groups)

    @property
    def rows(self) -> int:
        return sum(group.entries.rows for group in self.groups)


@dataclass
class Discoverer:
    profile: Profile
    listings: Listings
    visits: Visits
    notebook: Notebook
    claims: Claims
    own_file: OwnFile
    roles: Roles

    def __post_init__(self) -> None:
        self.ids = self.roles.ids
        self._stock_pictures: frozenset[str] = frozenset()
        self._chooser = Chooser(
            self.roles, self.visits, self.notebook, self._leads_of, self.listings.page, self.profile.has_credentials
        )

    def is_filtered(self, lead: Lead) -> bool:
        return self.profile.filter.rejects_card(lead.candidate)

    async def first_page(self, place: Place) -> Discovery:
        with contained(place.url):
            page = await self.listings.page(place)
            if place.series:
                return await self._episodes(replace(place, url=page.url), place.series, page)
            return self._gathered(await self._first_page(replace(place, url=page.url), page))

    async def later_page(self, place: Place, before: Discovery, first_url: str) -> Discovery:
        """The rules of the page before run first. Where they give fewer rows, those of the same kinds are proposed."""
        with contained(place.url):
            page = await self.listings.page(place)
            found = await read(
                page, lambda page: self._later_page(replace(place, url=page.url), page, before, first_url)
            )
        if not found.rows and (wall := wall_in(page)):
            raise wall
        return self._gathered(found)

    async def _first_page(self, place: Place, page: Page, sources_left: int = _SOURCES_DEEP) -> Discovery:
        plan = self.profile.plan
        if plan.source and not place.named_by and sources_left == _SOURCES_DEEP:
            for url in plan.source.texts(page, Scope(page, {"base": origin(page.url), "url": page.url}))[:1]:
                try:
                    return await self._first_page(*await self._opened(page.join(url), place), sources_left=0)
                except CrawlError as error:
                    if not plan.relearns or error.reason is not Reason.NOT_FOUND:
                        raise
                    self.notebook.site_has_changed(f"listing.source: {error}")
        listing = await read(
            page, lambda page: _warmed(Listing(page, place.depth > 0, stated=plan.row_fields), plan.groups)
        )
        if plan.groups and (pinned := self._pinned(listing, place)) is not None:
            return Discovery(place, listing, pinned)
        return await self._learned(listing, place, sources_left)

    async def _learned(self, listing: Listing, place: Place, sources_left: int) -> Discovery:
        if not any(group.is_sure for group in listing.groups) and (wall := wall_in(listing.page)):
            raise wall
        for group in listing.groups[:3]:
            self.ids.settled(group.candidates)  # a clash in one group counts for the samples of all
        is_empty = not listing.albums and not any(
            group.is_sure or group.looks_like_cards or (group.size > 2 and not group.is_spare)
            for group in listing.groups
        )
        may_look_elsewhere = bool(sources_left) and (listing.has_fuller_source or not place.depth)
        looks_there_first = listing.has_fuller_source or is_empty

        async def among(sources: Callable[[], Iterable[tuple[str, Rule]]]) -> Discovery | None:
            return await self._elsewhere(sources(), listing, place, sources_left) if may_look_elsewhere else None

        if looks_there_first and (found := await among(listing.sources)):
            return found
        chosen = await self._chooser.among_likely(listing, place)
        is_shell = not listing.all_groups and self.roles.known(WHOLE_PAGE) is Role.NOTHING  # that a script fills
        if is_shell and (found := await among(listing.sources)):
            return found
        if not chosen and not listing.format:
            if not looks_there_first and (found := await among(listing.sources)):
                return found
            chosen = await self._chooser.among_spares(listing, place)
            passed_over = [g.size for g in listing.groups if g.looks_like_cards and g.region is Region.CONTENT]
            in_margin = [group.size for group in chosen.videos if group.region is Region.SIDE]
            if not place.depth and sum(in_margin) > 0 and max(passed_over, default=0) > 2:
                logger.warning(tr("only a sidebar of %s led to videos, so they may not be the listing's"), place.url)
            if not chosen and (found := await among(listing.feeds)):
                logger.warning(tr("%s lists no video, so its feed is read, which may have only the newest"), place.url)
                return found
        if not chosen and (
            likeliest := [g for g in listing.groups[:1] if g.candidates and (g.looks_like_cards or not place.depth)]
        ):
            chosen = Chosen(likeliest)  # its later pages may play, or the run will say why not
            self.roles.forget(likeliest[0].kind)
        return Discovery(place, listing, chosen)

    async def _opened(self, url: str, before: Place) -> tuple[Place, Page]:
        page = await self.listings.page(place := replace(before, url=url, named_by=before.url))
        return replace(place, url=page.url), page

    async def _elsewhere(
        self, sources: Iterable[tuple[str, Rule]], listing: Listing, place: Place, sources_left: int
    ) -> Discovery | None:
        """The listing at an address that this page names: its software's API, a script's data, or its feed."""
        for url, rule in sources:
            lists = (group for group in listing.all_groups if group.table or group.size > 2)
            if not listing.has_fuller_source and any(url == row.detail_url for it in lists for row in it.candidates):
                continue
            try:
                found = await self._first_page(
                    *await self._opened(url, place),
                    sources_left=sources_left - 1 if listing.has_fuller_source or not listing.all_groups else 0,
                )
            except CrawlError as error:
                if error.reason in (Reason.CHALLENGE, Reason.PROXY) or (
                    listing.has_fuller_source and not listing.groups
                ):
                    raise
            else:
                if found.listing.page.is_video and not listing.page.file_shapes:
                    # It is one of the page's files, whose names don't say so.
                    self.visits.evidence.note_file(url)
                    page = listing.page.unparsed()
                    page.file_shapes = self.visits.evidence.file_shapes
                    return await self._first_page(place, page, sources_left=0)
                if self._lists_videos(found, bool(listing.all_groups)):
                    self.notebook.plan = replace(self.notebook.plan, source_rule=rule)
                    self.notebook.note("source", rule, tr("the page names it, and it lists videos"))
                    return found
            self.notebook.waste(tr("addresses that may have been the listing"))
        return None

    def _lists_videos(self, source: Discovery, needs_rows: bool) -> bool:
        """With `needs_rows`, one video's own page does not count, nor do its neighbours' cards."""
        if source.listing.albums:
            return True
        if needs_rows and source.listing.shows_own_video:
            return False
        groups = (group for group in source.groups if group.kind != WHOLE_PAGE or not needs_rows)
        return any(group.is_sure or self.roles.known(group.kind) in (Role.VIDEOS, Role.ALBUMS) for group in groups)

    def _pinned(self, listing: Listing, place: Place) -> Chosen | None:
        """The profile's own groups; None if they miss and it asks for learning then."""
        plan = self.profile.plan
        groups = [listing.group_of(rows) for rows in plan.groups]
        if not any(group.entries.rows or group.entries.albums for group in groups):
            if place.depth and not plan.relearns:
                return Chosen()
            missed = (
                plan.groups[0].rows.missed(listing.page)
                if plan.groups[0].rows
                else tr("listing.format: {url} is no {format}", url=place.url, format=plan.groups[0].format)
            )
            if not plan.relearns:
                raise wall_in(listing.page) or CrawlError(Reason.PROFILE, f"{missed}. {tr(_INSPECT)}")
        elif not any(group.candidates or group.entries.albums for group in groups):
            missed = tr(
                "listing.rows: {count} rows on {url} gave no link and no id",
                count=sum(g.entries.rows for g in groups),
                url=place.url,
            )
            if not plan.relearns:
                raise CrawlError(Reason.PROFILE, tr("{missed}; set listing.link or listing.id", missed=missed))
        else:
            for group in groups if not plan.relearns else ():
                group.rows.stated.warn_of_misses(
                    {
                        name
                        for found in group.candidates
                        for name in (*found.values, *["media"] * bool(found.video.media))
                    },
                    listing.page,
                ) if group.candidates else None
            return Chosen([g for g in groups if not g.rows.are_albums], [g for g in groups if g.rows.are_albums])
        if not place.depth:
            self.notebook.site_has_changed(missed)
        return None

    def _later_page(self, place: Place, page: Page, before: Discovery, first_url: str) -> Discovery:
        plan = self.profile.plan
        listing = Listing(page, continued=True, first_url=first_url, stated=plan.row_fields)
        chosen = Chosen(
            *([group.on(page) for group in groups] for groups in (before.chosen.videos, before.chosen.albums))
        )
        found = Discovery(place, listing, chosen)
        candidates = [candidate for group in found.groups for candidate in group.candidates]
        has_titles = any(found.video.facts.has_whole_title for group in before.groups for found in group.candidates)
        is_whole = len(candidates) >= sum(len(group.candidates) for group in before.groups) > 0 and all(
            c.video.facts.title or c.video.media or listing.format or not has_titles for c in candidates
        )
        if is_whole or (plan.groups and not plan.relearns):
            return found
        known = {found.source_id for found in candidates if found.video.facts.title or not has_titles}
        for kept, earlier in (chosen.videos, before.chosen.videos), (chosen.albums, before.chosen.albums):
            patterns, regions = (
                {group.pattern for group in earlier},
                {Region.CONTENT, *(group.region for group in earlier)},
            )
            for group in (
                g
                for g in listing.all_groups
                if g.pattern in patterns
                and g.region in regions
                and (g.is_spare <= any(e.is_spare for e in earlier) or g.size == 1)
            ):
                new = [candidate for candidate in group.candidates if candidate.source_id not in known]
                is_alike = group.looks_like_cards or not any(g.looks_like_cards for g in earlier)
                if new and is_alike and not _links_to_all(before.listing.page, new):
                    kept.append(group)
        return found

    def _leads_of(self, group: Group, place: Place) -> list[Lead]:
        """A last page may have one card, and only the pages before it show that its picture is a stand-in."""
        self._stock_pictures = group.entries.shared_pictures or self._stock_pictures
        candidates = [without_pictures(found, self._stock_pictures) for found in self.ids.settled(group.candidates)]
        return leads_of(distinct(candidates), group.kind, group.page, place)

    def _gathered(self, found: Discovery) -> Discovery:
        place, chosen = found.place, found.chosen
        for group in chosen.videos:
            self.ids.settled(group.candidates)  # a clash between two groups counts for both
        leads = [lead for group in chosen.videos for lead in self._leads_of(group, place)]
        firsts = {(lead.candidate.source_id, lead.candidate.detail_url): lead for lead in reversed(leads)}
        leads = [
            replace(firsts[kept.source_id, kept.detail_url], candidate=kept)
            for kept in distinct([lead.candidate for lead in leads])
        ]
        albums = [
            *(url for group in found.groups for url in group.entries.albums),
            *found.listing.albums,
            *(c.detail_url for group in chosen.albums for c in group.candidates),
        ]
        found.inner = [place.inner(url) for url in albums if url and place.depth < limits.LISTING_DEPTH]
        if albums and not found.inner:
            logger.warning(
                tr("left out the folders in %s, which lie more than %d deep"), place.url, limits.LISTING_DEPTH
            )
        if self.profile.episodes:
            found.inner[:0] = [
                place.inner(lead.candidate.detail_url, lead.candidate)
                for lead in leads
                if self._may_have_episodes(lead)
            ]
        found.leads = [lead for lead in leads if not (self.profile.episodes and self._may_have_episodes(lead))]
        self._announce(leads)
        for group in found.groups:
            if group.candidates and not self.notebook.stated.groups:
                self.notebook.add_group(group.rows.as_albums() if group in chosen.albums else group.rows, group.kind)
        return found

    def _announce(self, leads: Sequence[Lead]) -> None:
        self.visits.listed(leads)
        self.claims.listed(leads)

    def _may_have_episodes(self, lead: Lead) -> bool:
        candidate = lead.candidate
        is_listed_whole = candidate.is_episode or (
            bool(candidate.video.media) and candidate.detail_url != lead.place.url
        )
        return bool(candidate.detail_url) and not is_listed_whole and not self.is_filtered(lead)

    async def _episodes(self, place: Place, series: Candidate, page: Page) -> Discovery:
        """A video's page as a listing of its episodes."""
        visit = self.visits.of(self.visits.lead_of(series) or Lead(series, place))
        reading = await visit.reading(page)
        series = replace(series, video=merged(series.video, Video(reading.video.facts, covers=reading.video.covers)))
        candidates = [series]
        if len(reading.episodes) > 1:
            candidates = with_play_links(series, reading.episodes)
        else:
            files = (
                await self.own_file.contenders(Stop(visit, page, visit.source.after(page), reading))
                if reading.files[1:]
                else []
            )
            parts = [found.clip for found in files[1:] if found.clip in reading.parts_after(files[0])]
            candidates = with_clips(series, [files[0].clip, *parts]) if parts else candidates
            self.visits.keep(series.detail_url, page)
        self.visits.close(visit, has_played=True)
        kind = visit.lead.kind if len(candidates) == 1 else "episodes"
        leads = (
            [replace(visit.lead, candidate=series)] if len(candidates) == 1 else leads_of(candidates, kind, page, place)
        )
        self._announce(leads)
        return Discovery(place, Listing(page.unparsed(), continued=True), Chosen(), leads)


def _links_to_all(page: Page, candidates: list[Candidate]) -> bool:
    """As the page before would to a sidebar's or a menu's."""
    links = set() if page.is_data else {page.join(str(href)) for href in page.tree.xpath("//a/@href")}
    return all(found.detail_url in links for found in candidates)


def _warmed(listing: Listing, pinned: Sequence[Rows]) -> Listing:
    """With the costly part of its reading done."""
    if not any(listing.group_of(rows).candidates for rows in pinned):
        listing.candidates  # noqa: B018
    return listing

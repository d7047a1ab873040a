"""Finds the rows of a listing: where its profile says, on its first page, or at an address that this page names."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from xxcrawl.crawl.listings import Listings
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.hints import Region
from xxcrawl.language import later, tr
from xxcrawl.learn.chooser import Chooser
from xxcrawl.learn.containment import read
from xxcrawl.learn.discovery import Chosen, Discovery
from xxcrawl.learn.leads import Place
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.roles import Role, Roles
from xxcrawl.learn.visits import Visits
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Rule
from xxcrawl.plan.steps import Scope
from xxcrawl.propose.controls import continues
from xxcrawl.propose.datahops import asked_by, shared_scripts
from xxcrawl.propose.kinds import OWN_PAGE
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.sources import feed_sources, script_sources
from xxcrawl.urls import origin

logger = logging.getLogger(__name__)

_INSPECT = later("Run `xxcrawl inspect` on the profile to see what the page has, or `xxcrawl learn` to renew it")
_SOURCES_DEEP = 2


@dataclass
class FirstPages:
    listings: Listings
    visits: Visits
    notebook: Notebook
    roles: Roles
    chooser: Chooser

    async def read(self, place: Place, page: Page, sources_left: int = _SOURCES_DEEP) -> Discovery:
        plan = self.notebook.stated
        if plan.source and (not place.named_by or place.is_shell) and sources_left == _SOURCES_DEEP:
            for url in plan.source.texts(page, Scope(page, {"base": origin(page.url), "url": page.url}))[:1]:
                try:
                    found = await self.read(*await self._opened(page.join(url), page, place), sources_left=0)
                    return await _with_next_shell(found, page, place)
                except CrawlError as error:
                    if not plan.relearns or error.reason is not Reason.NOT_FOUND:
                        raise
                    self.notebook.site_has_changed(f"listing.source: {error}")
        listing = await read(
            page, lambda page: Listing(page, place.depth > 0, stated=plan.row_fields).read_ahead(plan.groups)
        )
        if plan.groups and (pinned := self._pinned(listing, place)) is not None:
            return Discovery(place, listing, pinned)
        return await self._learned(listing, place, sources_left)

    async def _learned(self, listing: Listing, place: Place, sources_left: int) -> Discovery:
        if not any(group.is_sure for group in listing.groups) and (wall := wall_in(listing.page)):
            raise wall
        for group in listing.groups[:3]:
            self.roles.ids.settled(group.candidates)  # a clash in one group counts for the samples of all
        is_empty = not listing.albums and not any(
            group.is_sure or group.looks_like_cards or (group.size > 2 and not group.is_spare)
            for group in listing.groups
        )
        may_look_elsewhere = bool(sources_left) and (listing.has_fuller_source or not place.depth)
        looks_there_first = listing.has_fuller_source or is_empty or listing.is_frameset

        async def among(sources: Callable[[], Iterable[tuple[str, Rule]]]) -> Discovery | None:
            return await self._elsewhere(sources(), listing, place, sources_left) if may_look_elsewhere else None

        if looks_there_first and (found := await among(listing.sources)):
            return found
        chosen = await self.chooser.among_likely(listing, place)
        own_role = self.roles.known(OWN_PAGE)  # a frame may hold the listing, or a script fill it in
        is_shell = own_role is Role.ALBUMS or (
            own_role is Role.NOTHING and all(g.size < 3 or g.is_spare for g in listing.all_groups)
        )
        if (
            is_shell
            and not any(group.is_of_files for group in chosen.videos)
            and (found := await among(listing.sources))
        ):
            return found
        if not chosen and not listing.format:
            # Beside cards that show signs of videos, a script's address is as a rule their second page.
            has_cards = any(group.is_sure and group.size > 1 and not group.is_aside for group in listing.all_groups)
            chosen = await self.chooser.among_spares(listing, place) if has_cards else chosen
            if not (chosen or looks_there_first) and (found := await among(listing.sources)):
                return found
            if is_empty and not chosen and (found := await among(partial(script_sources, listing.page))):
                return found
            chosen = chosen or await self.chooser.among_spares(listing, place)
            passed_over = [g.size for g in listing.groups if g.looks_like_cards and g.region is Region.CONTENT]
            in_margin = [group.size for group in chosen.videos if group.region is Region.SIDE]
            if not place.depth and sum(in_margin) > 0 and max(passed_over, default=0) > 2:
                logger.warning(tr("only a sidebar of %s led to videos, so they may not be the listing's"), place.url)
            if not chosen and (found := await among(partial(feed_sources, listing.page))):
                logger.warning(tr("%s lists no video, so its feed is read, which may have only the newest"), place.url)
                return found
        if not chosen and (
            likeliest := [g for g in listing.groups[:1] if g.candidates and (g.looks_like_cards or not place.depth)]
        ):
            chosen = Chosen(likeliest)  # its later pages may play, or the run will say why not
            self.roles.forget(likeliest[0].kind)
        return Discovery(place, listing, chosen)

    async def _opened(self, url: str, shell: Page, before: Place) -> tuple[Place, Page]:
        page = await self.listings.page(place := replace(before, url=url, named_by=before.url, is_shell=False))
        page.shell = None if shell.is_large else shell.unparsed()
        return replace(place, url=page.url), page

    async def _elsewhere(
        self, sources: Iterable[tuple[str, Rule]], listing: Listing, place: Place, sources_left: int
    ) -> Discovery | None:
        """The listing at an address that this page names: its software's API, a script's data, or its feed."""
        usable: list[tuple[Discovery, Rule]] = []
        waiting, scripts = list(sources), shared_scripts(listing.page)
        for url, rule in waiting:
            lists = (group for group in listing.all_groups if group.table or group.size > 2)
            if not listing.has_fuller_source and any(url == row.detail_url for it in lists for row in it.candidates):
                continue
            try:
                there, page = await self._opened(url, listing.page, place)
                if url in scripts and not await read(page, _holds_rows):  # any other address in it may be an act
                    asked = await read(listing.page, partial(asked_by, page.text))
                    waiting += [(hop.url, hop.link) for hop in asked if hop.url not in scripts][:2]
                    self.notebook.waste(tr("the site's scripts"))
                    continue
                goes_on = listing.has_fuller_source or not listing.all_groups
                found = await self.read(there, page, sources_left - 1 if goes_on else 0)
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
                    return await self.read(place, page, sources_left=0)
                if self._lists_videos(found, bool(listing.all_groups or (listing.is_frameset and listing.groups))):
                    usable.append((found, rule))
                    if found.chosen.videos or found.listing.albums:  # a menu's frame only leads to other listings
                        break
                    continue
            self.notebook.waste(tr("addresses that may have been the listing"))
        if not usable:
            return None
        found, rule = max(usable, key=lambda source: bool(source[0].chosen.videos))
        self.notebook.plan = replace(self.notebook.plan, source_rule=rule)
        self.notebook.note("source", rule, tr("the page names it, and it lists videos"))
        return await _with_next_shell(found, listing.page, place)

    def _lists_videos(self, source: Discovery, needs_rows: bool) -> bool:
        """With `needs_rows`, one video's own page does not count, nor do its neighbours' cards."""
        if source.listing.albums:
            return True
        if source.groups and all(group.has_only_previews for group in source.groups):
            return False  # the page's script gets the videos in another way
        if needs_rows and source.listing.shows_own_video:
            return False
        groups = (group for group in source.groups if group.kind != OWN_PAGE or not needs_rows)
        return any(group.is_sure or self.roles.known(group.kind) in (Role.VIDEOS, Role.ALBUMS) for group in groups)

    def _pinned(self, listing: Listing, place: Place) -> Chosen | None:
        """The profile's own groups; None if they miss and it asks for learning then."""
        plan, page = self.notebook.stated, listing.page
        groups = [listing.group_of(rows) for rows in plan.groups]
        if any(group.candidates or group.entries.albums for group in groups):
            for group in (group for group in groups if group.candidates and not plan.relearns):
                matched = {name for found in group.candidates for name in found.values}
                has_media = any(found.video.media for found in group.candidates)
                group.rows.stated.warn_of_misses(matched | {"media"} if has_media else matched, page)
            return Chosen([g for g in groups if not g.rows.are_albums], [g for g in groups if g.rows.are_albums])
        rows, first = sum(group.entries.rows for group in groups), plan.groups[0]
        if rows:
            missed = tr("listing.rows: {count} rows on {url} gave no link and no id", count=rows, url=place.url)
        elif first.rows:
            missed = first.rows.missed(page)
        else:
            missed = tr("listing.format: {url} is no {format}", url=place.url, format=first.format)
        if plan.relearns:
            if not place.depth:
                self.notebook.site_has_changed(missed)
            return None
        if rows:
            raise CrawlError(Reason.PROFILE, tr("{missed}; set listing.link or listing.id", missed=missed))
        if place.depth:
            return Chosen()
        raise wall_in(page) or CrawlError(Reason.PROFILE, f"{missed}. {tr(_INSPECT)}")


async def _with_next_shell(found: Discovery, page: Page, place: Place) -> Discovery:
    """The pager may stand on the page that names the rows' address, and not with the rows."""

    def next_url(page: Page) -> str:
        shell = Listing(page, continued=True)
        urls = filter(None, (shell.next_by(pager, []) for pager in shell.pagers([])))
        return "" if shell.software else next((url for url in urls if continues(url, page.url)), "")

    if not (page.is_data or found.listing.software) and (url := await read(page, next_url)):
        found.next_shell = Place(url, page.url, place.depth, is_shell=True)
    return found


def _holds_rows(script: Page) -> bool:
    groups = (group for group in Listing(script).all_groups if group.table and group.size > 1)
    return any(
        {"title", "cover"} <= group.rows.rules.keys()
        if group.is_spare
        else group.is_sure or "title" in group.rows.rules
        for group in groups
    )

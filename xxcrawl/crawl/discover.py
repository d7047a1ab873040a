"""`discover`: a listing page in; its candidates and the listings that it leads to out."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from xxcrawl import limits
from xxcrawl.crawl.firstpage import FirstPages
from xxcrawl.crawl.listings import Listings
from xxcrawl.language import tr
from xxcrawl.learn.albums import is_a_videos_page
from xxcrawl.learn.chooser import Chooser
from xxcrawl.learn.claims import Claims
from xxcrawl.learn.containment import contained, read
from xxcrawl.learn.discovery import Chosen, Discovery
from xxcrawl.learn.laterpage import read_later_page
from xxcrawl.learn.leads import Lead, Place
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.ownfile import OwnFile
from xxcrawl.learn.roles import Roles, leads_of
from xxcrawl.learn.visits import Stop, Visits
from xxcrawl.net.refusals import wall_in
from xxcrawl.parse.page import Page
from xxcrawl.plan.profile import Profile
from xxcrawl.plan.rows import without_shared
from xxcrawl.propose.groups import Group
from xxcrawl.propose.kinds import Form, GroupKind
from xxcrawl.propose.listing import Listing, distinct
from xxcrawl.read.episodes import with_clips, with_play_links
from xxcrawl.read.video import Candidate, Video, merged

logger = logging.getLogger(__name__)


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
        self._shared: frozenset[str] = frozenset()
        self._considered: set[str] = set()  # the ids of the present page's rows, any of which may be sampled
        self._album_cards: dict[str, Lead] = {}  # by their links
        chooser = Chooser(
            self.roles, self.visits, self.notebook, self._leads_of, self.listings.page, self.profile.has_credentials
        )
        self._first_pages = FirstPages(self.listings, self.visits, self.notebook, self.roles, chooser)

    def is_filtered(self, lead: Lead) -> bool:
        return self.profile.filter.rejects_card(lead.candidate)

    async def first_page(self, place: Place) -> Discovery:
        with contained(place.url):
            page = await self.listings.page(place)
            if place.series:
                return await self._episodes(replace(place, url=page.url), place.series, page)
            found = await self._first_pages.read(replace(place, url=page.url), page)
            if (card := self._album_cards.pop(place.url, None)) and is_a_videos_page(found):
                self.visits.keep(place.url, page)
                self._announce([card])
                return Discovery(found.place, found.listing, Chosen(), [card])
            return self._gathered(found)

    async def later_page(self, place: Place, before: Discovery, first_url: str) -> Discovery:
        with contained(place.url):
            page = await self.listings.page(place)
            place, earlier = replace(place, url=page.url), before.listing.page
            page.shell = earlier.shell or (None if earlier.is_large else earlier.unparsed())
            found = await read(page, lambda page: read_later_page(page, place, before, first_url, self.profile.plan))
        if not found.rows and (wall := wall_in(page)):
            raise wall
        return self._gathered(found)

    def _leads_of(self, group: Group, place: Place) -> list[Lead]:
        """A last page may have one card, and only the pages before it show that its picture or its text is on all."""
        self._shared = group.entries.shared or self._shared
        candidates = [without_shared(found, self._shared) for found in self.ids.settled(group.candidates)]
        self._considered.update(found.source_id for found in candidates)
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
        cards = (lead for group in chosen.albums for lead in self._leads_of(group, place))
        self._album_cards |= {card.candidate.detail_url: card for card in cards}
        if albums and not found.inner:
            logger.warning(
                tr("left out the folders in %s, which lie more than %d deep"), place.url, limits.LISTING_DEPTH
            )
        found.inner += filter(None, [found.next_shell])
        if self.profile.episodes:
            found.inner[:0] = [
                place.inner(lead.candidate.detail_url, lead.candidate)
                for lead in leads
                if self._may_have_episodes(lead)
            ]
        found.leads = [lead for lead in leads if not (self.profile.episodes and self._may_have_episodes(lead))]
        self._announce(leads)
        self.claims.release(self._considered)
        self._considered.clear()
        self.notebook.leaves_out([url for group in chosen.videos for url in group.entries.vetoed])
        if any(group.has_only_previews for group in chosen.videos) and not self.profile.plan.video.hops:
            self.notebook.takes_previews()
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
        kind = visit.lead.kind if len(candidates) == 1 else GroupKind(Form.EPISODES)
        leads = (
            [replace(visit.lead, candidate=series)] if len(candidates) == 1 else leads_of(candidates, kind, page, place)
        )
        self._announce(leads)
        return Discovery(place, Listing(page.unparsed(), continued=True), Chosen(), leads)

"""`discover`: a listing page in; its candidates and the listing pages that it leads to out."""

from __future__ import annotations

import asyncio
from collections.abc import Container
from dataclasses import dataclass, replace

from xxcrawl import limits
from xxcrawl.crawl.containment import contained
from xxcrawl.crawl.listings import Listed, Listings
from xxcrawl.crawl.model import Lead, Place
from xxcrawl.crawl.resolve import Resolver
from xxcrawl.crawl.trials import Role, Trials, is_beneath
from xxcrawl.listing.model import Group, Listing
from xxcrawl.merge import has_whole_title
from xxcrawl.plan.model import Profile


@dataclass(frozen=True)
class Discovery:
    listing: Listing  # with only the groups that were kept
    leads: list[Lead]
    inner: list[Place]  # albums, folders, sitemaps, or pages of episodes
    next: Place | None


class Discoverer:
    def __init__(
        self, listings: Listings, resolver: Resolver, profile: Profile, seen: Container[str], budget: int, is_v3: bool
    ) -> None:
        self._listings = listings
        self._profile = profile
        self._trials = Trials(resolver, seen, lambda lead: not self.is_filtered(lead), may_overlap=budget not in (1, 2))
        self._tries_videos = not is_v3  # a v3 host wants `discover` to open no video's page

    def is_filtered(self, lead: Lead) -> bool:
        facts = lead.candidate.video.facts
        return self._profile.filter.rejects(facts, has_whole_title(facts))

    async def discover(self, place: Place) -> Discovery:
        with contained(place.url):
            listed = await self._listings.read(place)
        listing, here = listed.listing, replace(listed.place, url=listed.page.url)
        groups, album_urls = await self._sorted(listed, here)
        leads = [lead for group in groups for lead in _leads(group, listed, here)]
        inner = [here.inner(url) for url in (*listing.sublistings, *album_urls)]
        if self._profile.episodes and not place.series:
            series = [lead for lead in leads if self._may_have_episodes(lead)]
            inner[:0] = [here.inner(lead.candidate.detail_url, lead.candidate) for lead in series]
            leads = [lead for lead in leads if not self._may_have_episodes(lead)]
        following = None
        if listing.next_url:
            rows = place.rows_before + len(listing.candidates)
            following = Place(
                listing.next_url, here.url, place.depth, place.pages_before + 1, rows, listing.next_is_guess
            )
        inner = [further for further in inner if further.series or further.depth <= limits.LISTING_DEPTH]
        return Discovery(replace(listing, groups=tuple(groups)), leads, inner, following)

    def _may_have_episodes(self, lead: Lead) -> bool:
        candidate = lead.candidate
        is_own_page = candidate.detail_url == lead.place.url
        return bool(candidate.detail_url) and (is_own_page or not candidate.video.media) and not self.is_filtered(lead)

    async def _sorted(self, listed: Listed, here: Place) -> tuple[list[Group], list[str]]:
        """The groups of videos, and the addresses of the albums."""
        groups = [group for group in listed.listing.groups if group.candidates]
        roles = await asyncio.gather(*(self._role(group, len(groups), listed, here) for group in groups))
        cast = list(zip(groups, roles, strict=True))
        videos = [group for group, role in cast if role is Role.VIDEOS or (role is Role.UNKNOWN and group.is_sure)]
        albums = [found.detail_url for group, role in cast if role is Role.ALBUMS for found in group.candidates]
        if videos:  # beside videos, a link to another listing is a way out of this one
            albums = [url for url in albums if is_beneath(url, here.url)]
        elif groups and not albums:  # the likeliest is kept: its later pages may play, or the run will say why not
            videos = groups[:1]
            self._trials.forget(groups[0].shape)
        return videos, albums

    async def _role(self, group: Group, rivals: int, listed: Listed, here: Place) -> Role:
        if group.is_sure and (rivals == 1 or not self._tries_videos):
            return Role.VIDEOS
        return await self._trials.role_of(_leads(group, listed, here))


def _leads(group: Group, listed: Listed, here: Place) -> list[Lead]:
    is_webpage = "html" in listed.page.content_type and listed.page.json is None
    return [Lead(candidate, here, group.shape, is_webpage) for candidate in group.candidates]

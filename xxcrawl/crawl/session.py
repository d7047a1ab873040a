"""The parts of one run, joined to one Scrapy crawler."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Container
from dataclasses import replace
from typing import Any

from scrapy.crawler import Crawler

from xxcrawl import limits
from xxcrawl.crawl.discover import Discoverer
from xxcrawl.crawl.endings import Endings
from xxcrawl.crawl.finder import Finder
from xxcrawl.crawl.listings import Listings
from xxcrawl.crawl.resolve import Resolved, Resolver
from xxcrawl.crawl.rota import Rota
from xxcrawl.crawl.setup import Setup
from xxcrawl.crawl.tally import Tally
from xxcrawl.crawl.verify import Verifier
from xxcrawl.crawl.walk import Walk
from xxcrawl.items import VideoItem
from xxcrawl.learn.claims import Claims
from xxcrawl.learn.describe import Describer
from xxcrawl.learn.evidence import Evidence
from xxcrawl.learn.explorer import Explorer
from xxcrawl.learn.measures import Measures
from xxcrawl.learn.notebook import Notebook
from xxcrawl.learn.ownfile import OwnFile
from xxcrawl.learn.roles import Roles
from xxcrawl.learn.visits import Visits
from xxcrawl.net.guard import AddressGuard
from xxcrawl.net.mirrors import SiteFetcher
from xxcrawl.net.probe import Prober
from xxcrawl.plan.clashes import Ids
from xxcrawl.plan.profile import Profile
from xxcrawl.read.video import Candidate

Pipeline = Callable[[VideoItem], Awaitable[dict[str, Any]]]


class Session:
    def __init__(
        self, crawler: Crawler, profile: Profile, seen: Container[str], tally: Tally, pipeline: Pipeline
    ) -> None:
        settings = crawler.settings
        self._is_v3 = settings.getbool("XX_DIALOGUE")
        guard = None if settings.getbool("XX_OFFLINE") else crawler.get_downloader_middleware(AddressGuard)
        self._pipeline = pipeline
        self.crawler = crawler
        self.profile = profile
        self.seen = seen
        self.tally = tally
        self.budget = max(settings.getint("CLOSESPIDER_ITEMCOUNT"), 0)
        self.fetcher = SiteFetcher(crawler, profile.urls, profile.mirrors)
        self.prober = Prober(self.fetcher, guard)
        self.notebook = notebook = Notebook(profile.plan)
        self.evidence = evidence = Evidence(profile.plan.leave_out)
        self.visits = visits = Visits(self.fetcher, evidence, seen, profile.filter.rejects_card, self.budget)
        claims = Claims(evidence, seen)
        self.listings = listings = Listings(
            self.fetcher, visits, profile.plan, Setup(crawler, self.fetcher, visits, profile)
        )
        self.verifier = verifier = Verifier(crawler, self.prober, claims, profile, self.fetcher.live)
        measures = Measures(verifier.probe)
        own_file = OwnFile(visits, measures, profile.media)
        explorer = Explorer(visits, own_file, measures, notebook, profile.has_credentials)
        finder = Finder(profile, notebook, evidence, measures, listings, explorer)
        self.resolver = resolver = Resolver(
            profile,
            self.fetcher,
            self.prober,
            visits,
            notebook,
            claims,
            listings,
            finder,
            Describer(visits, notebook),
            verifier,
            settings.getfloat("XX_LONGEST_HOLD"),
        )
        samples = min(self.budget or limits.SAMPLES, limits.SAMPLES)
        roles = Roles(
            lambda lead: resolver.rehearse(lead).task,
            visits,
            notebook,
            Ids(profile.plan.whole_link_ids),
            self.has_seen,
            profile.filter.rejects_card,
            samples,
        )
        self.discoverer = Discoverer(profile, listings, visits, notebook, claims, own_file, roles)

    def has_seen(self, candidate: Candidate) -> bool:
        return any(source_id in self.seen for source_id in (candidate.source_id, *candidate.other_ids))

    def walk(self, is_seen: Callable[[Candidate], bool] | None = None) -> Rota:
        """A run says which videos are seen, and then ends where its profile says. A look at the site does neither."""
        profile, endings = self.profile, Endings()
        if is_seen:
            endings = Endings(
                profile.max_pages,
                profile.stop_after_seen,
                profile.filter.since,
                is_seen,
                self.tally.left_out,
                self.resolver.days,
            )
        return Rota([Walk(self.discoverer, url, self.tally, endings, self._is_v3) for url in profile.urls], self._is_v3)

    async def deliver(self, resolved: Resolved) -> dict[str, Any]:
        """Sends the item through Scrapy's pipelines, and gives it as they left it."""
        item = await self._pipeline(replace(resolved.item, tags=(*self.profile.tags, *resolved.item.tags)))
        self.tally.episodes_left_out += 0 if self.profile.episodes else resolved.trace.episodes_left_out
        return item

"""The browser as a source of drafts for `xxcrawl learn`."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path

from xxcrawl.bundle.script import crawler_name
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.proof import Proof
from xxcrawl.desk.learn.survey import Progress
from xxcrawl.desk.tracing.candidates import candidates_in
from xxcrawl.desk.tracing.diagnosis import dead_end
from xxcrawl.desk.tracing.har import read_har
from xxcrawl.desk.tracing.recording import Recording
from xxcrawl.desk.tracing.trials import Trials
from xxcrawl.desk.tracing.visitor import record
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.plan.model import PLAN_KEYS
from xxcrawl.plan.profile import Profile

_MOST_TRIED = 5


@dataclass(frozen=True)
class Browser:
    """Each method gives drafts, the best first, and raises a CrawlError that says why there are no more."""

    profile: Profile
    proxy: str
    progress: Progress

    async def driven(self, best: Proof | None, is_shown: bool = False) -> AsyncIterator[Draft]:
        known = best.listed if best else 0
        async for draft in self._drafts(
            await record(self.profile, self._url, self.proxy, self.progress, is_shown, known)
        ):
            yield draft

    async def saved_in(self, har: Path, best: Proof | None) -> AsyncIterator[Draft]:
        async for draft in self._drafts(read_har(har, self._url)):
            yield draft

    @property
    def _url(self) -> str:
        """With its fragment, by which an app may choose its view."""
        typed = "" if "feeds" in self.profile.source else self.profile.source["url"]
        return self.profile.url + "".join(typed.strip().partition("#")[1:])

    async def _drafts(self, recording: Recording) -> AsyncIterator[Draft]:
        self.progress(tr("Tracing the files that played back to their rows."))
        source = self.profile.source
        own = {"name": crawler_name(self.profile), **{key: source[key] for key in source if key not in PLAN_KEYS}}
        stated_id = source.get("listing", {}).get("id")
        candidates = candidates_in(recording, stated_id)
        failures: list[CrawlError] = []
        for candidate in [candidate for candidate in candidates if candidate.is_traced][:_MOST_TRIED]:
            self.progress(tr("Repeating the requests without a browser, and leaving out those that are not needed."))
            written, outcome = await Trials(own, self.proxy).leanest(candidate)
            if outcome.fault:
                failures.append(outcome.fault)
                continue
            remarks = []
            if stated_id and stated_id != written.keys["listing"].get("id"):
                remarks += [
                    tr("The earlier rule for ids gives none now. The new ids may differ from those on the host.")
                ]
            if candidate.chains and (candidate.is_followed or not candidate.is_plain):
                remarks += [
                    tr("The files look like adverts or previews. Check them with `xxcrawl inspect --html FILE`.")
                ]
            keys, learned_from = {**own, **written.keys}, frozenset(outcome.files)
            draft = Draft(
                keys, written.evidence_for, learned_from, remarks=tuple(remarks), cards=tuple(recording.cards)
            )
            yield replace(draft, page_size=candidate.paging.size_asked_for)
        raise dead_end(recording, candidates, failures)

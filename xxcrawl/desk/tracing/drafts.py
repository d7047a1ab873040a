"""The browser as a source of drafts for `xxcrawl learn`."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from xxcrawl import engine
from xxcrawl.bundle.script import crawler_name
from xxcrawl.desk.learn.draft import Draft
from xxcrawl.desk.learn.survey import Progress
from xxcrawl.desk.tracing.candidates import candidates_in
from xxcrawl.desk.tracing.controls import has_scripted_pager
from xxcrawl.desk.tracing.diagnosis import dead_end
from xxcrawl.desk.tracing.har import read_har
from xxcrawl.desk.tracing.recording import Recording
from xxcrawl.desk.tracing.trials import Outcome, Trials
from xxcrawl.desk.tracing.visitor import Manner, record
from xxcrawl.desk.tracing.writer import Written
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr
from xxcrawl.plan.model import PLAN_KEYS
from xxcrawl.plan.profile import Profile

_MOST_TRIED = 5
_SHORTEST_FULL_PAGE = 4


@dataclass(frozen=True)
class Browser:
    """Each method gives drafts, the best first, and raises a CrawlError that says why there are no more."""

    profile: Profile
    proxy: str
    progress: Progress

    async def driven(self, manner: Manner = Manner.ALONE) -> AsyncIterator[Draft]:
        async for draft in self._drafts(await record(self.profile, self._url, self.proxy, self.progress, manner)):
            yield draft

    async def saved_in(self, har: Path) -> AsyncIterator[Draft]:
        async for draft in self._drafts(read_har(har, self._url)):
            yield draft

    async def for_further_pages(self, drafts: AsyncIterator[Draft]) -> AsyncIterator[Draft]:
        """The drafts from the pages. If they end with one page and a script knows of more, that comes first."""
        has_looked = False
        async for draft in drafts:
            is_one_page = len(draft.listed) >= _SHORTEST_FULL_PAGE and not draft.profile().plan.paging.has_way
            if is_one_page and not has_looked:
                has_looked = True
                async with engine.session(self.profile, self.proxy) as session:
                    page = await session.fetcher.page(self.profile.url)
                if page.data is None and page.tree.find(".//script") is not None:
                    try:
                        async for fuller in self.driven(Manner.IF_PAGES_TURN):
                            if fuller.profile().plan.paging.has_way:
                                yield fuller
                    except CrawlError as error:
                        remark = tr(
                            "The page has a button for more, and only its first videos were learned: {error}.",
                            error=error,
                        )
                        draft = replace(draft, remarks=(*draft.remarks, *[remark] * has_scripted_pager(page)))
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
            draft = _draft(own, written, outcome)
            if stated_id and stated_id != written.keys["listing"].get("id"):
                remark = tr("The earlier rule for ids gives none now. The new ids may differ from those on the host.")
                draft = replace(draft, remarks=(remark,))
            if not outcome.has_turned and recording.cards_shown > max(outcome.listed, len(candidate.row_list.rows)):
                shown = tr(
                    "The browser showed {cards_shown} cards, and the rules list {listed} videos",
                    cards_shown=recording.cards_shown,
                    listed=outcome.listed,
                )
                draft = replace(
                    draft, remarks=(*draft.remarks, tr("{shown}: no rule for further pages was found.", shown=shown))
                )
            yield draft
        raise dead_end(recording, candidates, failures)


def _draft(own: dict[str, Any], written: Written, outcome: Outcome) -> Draft:
    def evidence(key: str, rule: Any) -> str:
        return next((text for name, it, text in written.evidence if (name, it) == (key, rule)), "")

    return Draft({**own, **written.keys}, evidence, frozenset(outcome.files))

"""Drafts from the pages alone: the learner of every run, here made to write down its plan."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from xxcrawl import engine, limits
from xxcrawl.bundle.script import crawler_name
from xxcrawl.crawl.session import Session
from xxcrawl.desk.learn.draft import MOST_LINES, Draft, facts_of, lines_of
from xxcrawl.desk.learn.renewal import ID_KEYS, Keys, without, without_the_listing, without_what_missed
from xxcrawl.desk.learn.survey import Progress, Survey, sampled, spread, survey
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.desk.report.writeup import Writeup, writeup_of
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.plan.model import PLAN_KEYS
from xxcrawl.plan.paging import PAGING_KEYS
from xxcrawl.plan.profile import Profile, compile_profile

_ROUNDS = 4
_VIDEOS_A_ROUND = 5
_OF_A_CHANGED_SITE = (Reason.PROFILE, Reason.NO_VIDEO, Reason.NOT_FOUND)


@dataclass(frozen=True)
class _Learning:
    found: Survey
    writeup: Writeup
    taught: list[Sample]
    kept_back: list[Sample]  # opened after the last rule was learned


async def from_the_pages(profile: Profile, proxy: str, progress: Progress) -> AsyncIterator[Draft]:
    """The fullest draft first. A profile's own rules stay for as long as they hold."""
    keys: Keys = profile.source
    progress(tr("Learning the site from its pages."))
    while True:
        # Strict, so that a stale rule shows; and unfiltered, since any video teaches as much as another.
        strict = compile_profile(without(keys, "", ("relearn", "filter")))
        try:
            async with engine.session(strict, proxy) as session:
                learning = await _learned(session)
            sound = without_what_missed(keys, strict.plan, learning.found, [*learning.taught, *learning.kept_back])
            if sound == keys:
                break
        except CrawlError as error:
            if (sound := without_the_listing(keys)) == keys or error.reason not in _OF_A_CHANGED_SITE:
                raise
        progress(tr("Some of the profile's rules no longer hold, so they are learned again."))
        keys = sound
    for draft in _loosened(_draft(profile, learning), keys):
        yield draft


async def _learned(session: Session) -> _Learning:
    """Opens a few videos at a time, until a round adds nothing to the plan."""
    found = await survey(session)
    taught = await sampled(session, found.leads[: limits.SAMPLES])
    writeup, waiting = await writeup_of(session), found.leads[limits.SAMPLES :]
    for _ in range(_ROUNDS):
        if not waiting or session.notebook.surrender:
            break
        samples = await sampled(session, leads := spread(waiting, _VIDEOS_A_ROUND))
        waiting = [lead for lead in waiting if not any(lead is other for other in leads)]
        if (later := await writeup_of(session)).keys == writeup.keys and any(sample.item for sample in samples):
            return _Learning(found, writeup, taught, samples)
        taught, writeup = taught + samples, later
    return _Learning(found, writeup, taught, [])


def _draft(profile: Profile, learning: _Learning) -> Draft:
    """A profile with a person's rules stays as strict as it was."""
    has_own_rules = any(key in profile.source for key in PLAN_KEYS)
    relearns = {"relearn": True} if profile.source.get("relearn", not has_own_rules) else {}
    samples = (*learning.taught, *learning.kept_back)
    return Draft(
        {"name": crawler_name(profile), **without(profile.source, "", PLAN_KEYS), **relearns, **learning.writeup.keys},
        learning.writeup.evidence_for,
        frozenset(sample.lead.candidate.source_id for sample in learning.taught),
        learning.found.ids,
        {sample.item.source_id: facts_of(sample) for sample in samples if sample.item},
    )


def _loosened(draft: Draft, stated: Mapping[str, Any]) -> Iterator[Draft]:
    """The draft, and then the same with some learned rules left to each run, for a site that they don't describe."""

    def left_to_the_run(
        draft: Draft, remark: str, tables: tuple[str, ...] = (), in_listing: tuple[str, ...] = ()
    ) -> Draft:
        def lean(rules: Mapping[str, Any]) -> dict[str, Any]:
            kept = {key: rule for key, rule in rules.items() if key not in in_listing or key in own}
            return {**kept, "groups": list(map(lean, kept["groups"]))} if "groups" in kept else kept

        own = stated.get("listing", {})
        keys = {**draft.keys, "listing": lean(draft.keys.get("listing", {}))}
        keys = {key: value for key, value in keys.items() if key in stated or (value and key not in tables)}
        return draft if keys == draft.keys else replace(draft, keys=keys, remarks=(*draft.remarks, remark))

    all_rules = tuple(key for key in draft.keys.get("listing", {}) if key not in ID_KEYS)
    parts: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = [
        (tr("Titles and covers follow no one rule, so each run finds them."), ("video",), ("title", "cover")),
        (tr("The pager follows no one rule, so each run finds it."), (), PAGING_KEYS),
        (tr("The files follow no few rules, so each run finds them."), ("routes",), ()),
        (tr("The listing follows no few rules, so each run finds it."), (), all_rules),
    ]
    drafts = [
        draft,
        *(left_to_the_run(draft, *part) for part in parts),
        left_to_the_run(left_to_the_run(draft, *parts[2]), *parts[3]),
    ]
    has_several = len(feeds := stated.get("feeds", ())) > 1 or any("urls" in feed for feed in feeds)
    if has_several and "source" in draft.keys.get("listing", {}).keys() - stated.get("listing", {}):
        drafts = drafts[-2:]  # that address would stand in for every feed's
    elif not draft.expected:
        drafts = [draft]  # only an example can save it
    room = MOST_LINES + max(lines_of(stated) - 2, 0)
    for n, looser in enumerate(drafts):
        if lines_of(looser.keys) <= room and all(looser.keys != earlier.keys for earlier in drafts[:n]):
            yield looser

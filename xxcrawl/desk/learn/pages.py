"""Drafts from the pages alone: the learner of every run, here made to write down its plan."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import Any

from xxcrawl import engine, limits
from xxcrawl.bundle.script import crawler_name
from xxcrawl.crawl.session import Session
from xxcrawl.desk.learn.draft import MOST_LINES, Draft, facts_of, lines_of
from xxcrawl.desk.learn.survey import Progress, sampled, spread, survey
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.desk.report.writeup import writeup_of
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.plan.model import PLAN_KEYS
from xxcrawl.plan.paging import PAGING_KEYS
from xxcrawl.plan.profile import Profile, compile_profile

_ROUNDS = 4
_VIDEOS_A_ROUND = 5
_ID_KEYS = ("id", "fields", "whole_link_ids")


async def from_the_pages(profile: Profile, proxy: str, progress: Progress) -> AsyncIterator[Draft]:
    """The fullest draft first. A profile's own rules stay for as long as they hold, and its ids in any case."""
    *firmer, loosest = _with_fewer_rules(profile.source)
    for keys in (*firmer, loosest):
        progress("Learning the site from its pages.")
        try:
            async with engine.session(compile_profile(_for_learning(keys)), proxy) as session:
                draft = await _learned(session, profile)
        except CrawlError as error:
            if keys is loosest or error.reason not in (Reason.PROFILE, Reason.NO_VIDEO):
                raise
            progress(f"The profile's rules no longer hold: {error}")
            continue
        for looser in _loosened(draft, keys):
            yield looser


def _with_fewer_rules(source: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    ids = {key: rule for key, rule in source.get("listing", {}).items() if key in _ID_KEYS}
    ids = {key: rule for key, rule in ids.items() if key != "fields" or "id" in ids}
    bare = {
        **{key: value for key, value in source.items() if key not in PLAN_KEYS},
        **({"listing": ids} if ids else {}),
    }
    of_videos = {key: source[key] for key in ("video", "hops", "routes") if key in source}
    fields = {key: rule for key, rule in source.get("listing", {}).items() if key in _ID_KEYS}  # routes may use them
    steps = [source, {**bare, **({"listing": fields} if fields else {}), **of_videos}, bare]
    return [keys for n, keys in enumerate(steps) if keys not in steps[:n]]


def _for_learning(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Strict, so that a stale rule shows; and unfiltered, since any video teaches as much as another."""
    return {key: value for key, value in keys.items() if key not in ("relearn", "filter")}


async def _learned(session: Session, profile: Profile) -> Draft:
    """Opens a few videos at a time, until a round adds nothing. That round's are what the proof compares with."""
    found = await survey(session)
    stated = session.notebook.stated
    is_stuck = stated.paging.has_way and not found.has_turned and not found.pages[0].place.depth
    if is_stuck and (missed := stated.paging.misses(found.pages[0].listing.page)):
        raise CrawlError(Reason.PROFILE, missed[0])
    taught = await sampled(session, found.leads[: limits.SAMPLES])
    kept_back: list[Sample] = []
    writeup, waiting = await writeup_of(session), found.leads[limits.SAMPLES :]
    for _ in range(_ROUNDS):
        if not waiting or session.notebook.surrender:
            break
        samples = await sampled(session, leads := spread(waiting, _VIDEOS_A_ROUND))
        waiting = [lead for lead in waiting if not any(lead is other for other in leads)]
        if (later := await writeup_of(session)).keys == writeup.keys and any(sample.item for sample in samples):
            kept_back = samples
            break
        taught, writeup = taught + samples, later
    for sample in (*taught, *kept_back):
        if sample.fault and sample.fault.reason is Reason.PROFILE and stated.routes:
            raise sample.fault
    own = {key: value for key, value in profile.source.items() if key not in PLAN_KEYS}
    has_own_rules = any(key in profile.source for key in PLAN_KEYS)
    relearns = {"relearn": True} if profile.source.get("relearn", not has_own_rules) else {}
    return Draft(
        {"name": crawler_name(profile), **own, **relearns, **writeup.keys},
        writeup.evidence_for,
        frozenset(sample.lead.candidate.source_id for sample in taught),
        found.ids,
        {sample.item.source_id: facts_of(sample) for sample in (*taught, *kept_back) if sample.item},
    )


def _loosened(draft: Draft, stated: Mapping[str, Any]) -> Iterator[Draft]:
    """The draft, and then the same with some learned rules left to each run, for a site that they don't describe."""

    def without(draft: Draft, remark: str, tables: tuple[str, ...] = (), in_listing: tuple[str, ...] = ()) -> Draft:
        def lean(rules: Mapping[str, Any]) -> dict[str, Any]:
            kept = {key: rule for key, rule in rules.items() if key not in in_listing or key in own}
            return {**kept, "groups": list(map(lean, kept["groups"]))} if "groups" in kept else kept

        own = stated.get("listing", {})
        keys = {**draft.keys, "listing": lean(draft.keys.get("listing", {}))}
        keys = {key: value for key, value in keys.items() if key in stated or (value and key not in tables)}
        return draft if keys == draft.keys else replace(draft, keys=keys, remarks=(*draft.remarks, remark))

    all_rules = tuple(key for key in draft.keys.get("listing", {}) if key not in _ID_KEYS)
    parts: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = [
        ("Titles and covers follow no one rule, so each run finds them.", ("video",), ("title", "cover")),
        ("The pager follows no one rule, so each run finds it.", (), PAGING_KEYS),
        ("The files follow no few rules, so each run finds them.", ("routes",), ()),
        ("The listing follows no few rules, so each run finds it.", (), all_rules),
    ]
    drafts = [draft, *(without(draft, *part) for part in parts), without(without(draft, *parts[2]), *parts[3])]
    if len(stated.get("feeds", ())) > 1 and "source" in draft.keys.get("listing", {}).keys() - stated.get(
        "listing", {}
    ):
        drafts = drafts[-2:]  # that address would stand in for every feed's
    elif not draft.expected:
        drafts = [draft]  # only an example can save it
    room = MOST_LINES + max(lines_of(stated) - 2, 0)
    for n, looser in enumerate(drafts):
        if lines_of(looser.keys) <= room and all(looser.keys != earlier.keys for earlier in drafts[:n]):
            yield looser

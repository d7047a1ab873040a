"""Runs a draft as a bundle would, from a cold start, on videos that it was not learned from."""

from __future__ import annotations

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from xxcrawl import engine
from xxcrawl.desk.learn.draft import Draft, Facts, facts_of
from xxcrawl.desk.learn.shortfall import may_have_more_by_script, shortfall_of
from xxcrawl.desk.learn.survey import Survey, sampled, spread, survey
from xxcrawl.desk.report.inspection import Sample
from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.plan.choices import Filter
from xxcrawl.plan.profile import Profile
from xxcrawl.read.copies import stem_of

_FIRST_SHOWN = 5
_UNSEEN = 5
_OF_ANOTHER_FEED = 3
_LEAST_STILL_LISTED = 0.9  # a busy site gains and loses a few between two readings


@dataclass
class Proof:
    draft: Draft
    samples: list[Sample] = field(default_factory=list)  # in the listing's order
    listed: int = 0
    shortfall: str = ""  # a sign that the listing has more videos than these rules give
    may_have_more: bool = False  # by a script, as only a browser can tell
    fault: CrawlError | None = None  # why the draft does not hold

    @property
    def unseen(self) -> list[Sample]:
        return [sample for sample in self.samples if sample.lead.candidate.source_id not in self.draft.learned_from]

    def add_remark(self, remark: str) -> None:
        self.draft = replace(self.draft, remarks=(*self.draft.remarks, remark))


async def prove(draft: Draft, proxy: str) -> Proof:
    proof = Proof(draft)
    try:
        profile = replace(draft.profile(), filter=Filter())
        with without_warnings():
            async with engine.session(profile, proxy) as session:
                found = await survey(session)
                wanted = _ids_to_try(draft, found)
                proof.listed, proof.shortfall = len(found.leads), shortfall_of(found, draft)
                proof.may_have_more = may_have_more_by_script(found) and bool(draft.listed)
                leads = (lead for lead in found.leads if lead.candidate.source_id in wanted)
                proof.samples = await sampled(session, leads)
                proof.fault = _fault_in(proof, found, session.notebook.sign_of_change)
            if all(sample.title == sample.lead.candidate.source_id for sample in proof.samples):
                proof.add_remark(tr("The titles are only the ids. Give one video's right title with --title."))
            if not proof.fault:
                await _prove_other_feeds(proof, profile, proxy)
    except CrawlError as error:
        proof.fault = error
    return proof


async def _prove_other_feeds(proof: Proof, profile: Profile, proxy: str) -> None:
    """Raises where the rules do not fit one. A feed that fails for a reason of its own is only named."""
    listings = {url: feed for feed in profile.feeds for url in feed.urls}
    paging = profile.plan.paging
    requests = (request for request in (paging.request, paging.next_request) if request)
    if len(listings) > 1 and any("url" not in request.fields_used for request in requests):
        message = tr("every feed would get the first one's rows, by its script's request; learn a profile for each")
        raise CrawlError(Reason.PROFILE, message)
    for url, feed in list(listings.items())[1:]:
        try:
            async with engine.session(replace(profile, feeds=(replace(feed, urls=(url,)),)), proxy) as session:
                samples = await sampled(session, spread((await survey(session, pages=2)).leads, _OF_ANOTHER_FEED))
                fault = _first_failure(samples) or _more_learning(session.notebook.sign_of_change)
        except CrawlError as error:
            fault = error
        if fault and fault.reason is Reason.PROFILE:
            raise CrawlError(fault.reason, tr("the feed {feed}: {fault}", feed=feed.id, fault=fault))
        if fault:
            proof.add_remark(tr("The feed {feed} gives no video: {fault}", feed=feed.id, fault=fault))


def _first_failure(samples: list[Sample]) -> CrawlError | None:
    """Unless enough of them work."""
    failures = [sample.fault for sample in samples if sample.fault]
    misses = [fault for fault in failures if fault.reason is Reason.PROFILE]
    return (misses or failures)[0] if len(failures) == len(samples) or 2 * len(misses) > len(samples) else None


def _more_learning(sign_of_change: str) -> CrawlError | None:
    message = tr("a run had to learn more than the rules say ({sign_of_change})", sign_of_change=sign_of_change)
    return CrawlError(Reason.PROFILE, message) if sign_of_change else None


def _ids_to_try(draft: Draft, found: Survey) -> set[str]:
    unseen = [lead for lead in found.leads if lead.candidate.source_id not in draft.learned_from]
    further = _UNSEEN - len(draft.expected.keys() - draft.learned_from)
    return {*found.ids[:_FIRST_SHOWN], *draft.expected, *(lead.candidate.source_id for lead in spread(unseen, further))}


def _fault_in(proof: Proof, found: Survey, sign_of_change: str) -> CrawlError | None:
    draft = proof.draft
    if fault := _first_failure(proof.unseen or proof.samples) or _more_learning(sign_of_change):
        return fault
    common = len(set(draft.listed) & set(found.ids))
    if draft.listed and common < _LEAST_STILL_LISTED * max(len(draft.listed), len(found.ids)):
        message = tr(
            "the rules list {count} videos, and {common} of the {expected_count} that were found",
            count=len(found.ids),
            common=common,
            expected_count=len(draft.listed),
        )
        return CrawlError(Reason.PROFILE, message)
    for sample in proof.samples:
        source_id = sample.lead.candidate.source_id
        expected = draft.expected.get(source_id, {})
        if sample.fault and expected:
            return sample.fault
        facts = facts_of(sample)
        for key in ("title", "media", "cover"):
            if key in facts and key in expected and not _is_same(key, facts, expected):
                message = tr(
                    '{key}: the rules give "{facts}" for the video {source_id}, and not "{expected}"',
                    key=key,
                    facts=facts[key],
                    source_id=source_id,
                    expected=expected[key],
                )
                return CrawlError(Reason.PROFILE, message)
    return None


def _is_same(key: str, found: Facts, expected: Facts) -> bool:
    """An address may be signed anew, or lie on another of the site's hosts, at each reading."""
    mine, theirs = found[key], expected[key]
    if key == "title" or not (mine and theirs):
        return mine == theirs
    if key == "media" and found["bytes"] and expected.get("bytes"):
        return found["bytes"] == expected["bytes"]
    names = stem_of(mine), stem_of(theirs)
    are_tickets = len(names[0]) == len(names[1]) >= 16
    return names[0] == names[1] or are_tickets


@contextlib.contextmanager
def without_warnings() -> Iterator[None]:
    """They would be about a draft that the user may never see."""
    logger = logging.getLogger("xxcrawl")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)

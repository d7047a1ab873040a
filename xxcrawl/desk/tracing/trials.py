"""Runs a candidate against the site, and leaves out each request, header and parameter that it does without."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from xxcrawl import engine
from xxcrawl.desk.learn.proof import without_warnings
from xxcrawl.desk.learn.survey import sampled, spread, survey
from xxcrawl.desk.tracing.candidates import Candidate
from xxcrawl.desk.tracing.writer import REQUEST, Written
from xxcrawl.errors import CrawlError, Reason, UsageError
from xxcrawl.language import tr
from xxcrawl.learn.leads import Lead
from xxcrawl.parse.filekinds import file_name, path_of
from xxcrawl.plan.profile import compile_profile
from xxcrawl.text import one_line

_VIDEOS_TRIED = 3
_LEAST_ALIKE = 0.8
_ENDS_ALL_TRIALS = (Reason.PROXY, Reason.CHALLENGE, Reason.RATE_LIMITED)


@dataclass
class Outcome:
    titles: set[str] = field(default_factory=set)  # of the first two pages
    files: dict[str, tuple[str, object]] = field(default_factory=dict)  # the name and the quality, by id
    has_turned: bool = False
    fault: CrawlError | None = None

    def is_as_good_as(self, other: Outcome) -> bool:
        """A header or a key may choose the category, the language or the quality, and fail nothing."""
        if self.fault or self.has_turned < other.has_turned or len(self.files) < len(other.files):
            return False
        common = self.files.keys() & other.files.keys()
        return len(self.titles & other.titles) >= _LEAST_ALIKE * len(other.titles) and all(
            _is_same_file(self.files[key], other.files[key]) for key in common
        )


def _lists_what_was_seen(candidate: Candidate, leads: list[Lead]) -> bool:
    """A value that had to be left out may be what chose the list."""
    first = candidate.paging.first
    seen = {one_line(extract.value) for extract in candidate.tracer.extracts(first.exchange)} | set(first.members)
    common = sum(not seen.isdisjoint({lead.title, lead.candidate.source_id} - {""}) for lead in leads)
    return 2 * common >= min(len(first.members), len(leads))


def _is_same_file(one: tuple[str, object], other: tuple[str, object]) -> bool:
    """A name may be a ticket, which is new at each reading."""
    return one[1] == other[1] and (one[0] == other[0] or len(one[0]) == len(other[0]) >= 16)


@dataclass
class Trials:
    own_keys: dict[str, Any]  # the profile's, without a plan
    proxy: str

    async def leanest(self, candidate: Candidate) -> tuple[Written, Outcome]:
        """Most sites need nothing optional, so that is tried before each thing alone.

        A request that only sets a cookie may be a counter, so it is made only once the rules have failed without it.
        """
        without = [option for option in candidate.written().options if option.what == REQUEST]
        full = await self._outcome(written := candidate.written(without), candidate)
        if full.fault and without:
            full, without = await self._outcome(written := candidate.written(), candidate), []
        if full.fault or not (options := written.options):
            return written, full
        if (await self._outcome(bare := candidate.written([*without, *options]), candidate)).is_as_good_as(full):
            return bare, full
        for option in options if options[1:] else ():
            if option in written.options:  # it may have gone with the request that had it
                leaner = candidate.written([*without, option])
                if (await self._outcome(leaner, candidate)).is_as_good_as(full):
                    written, without = leaner, [*without, option]
        return written, full

    async def _outcome(self, written: Written, candidate: Candidate) -> Outcome:
        try:
            profile = compile_profile({**self.own_keys, **written.keys, "filter": {}})
        except UsageError as error:
            return Outcome(fault=CrawlError(Reason.PROFILE, str(error)))
        try:
            with without_warnings():
                async with engine.session(profile, self.proxy) as session:
                    found = await survey(session, pages=2)
                    samples = await sampled(session, spread(found.leads, _VIDEOS_TRIED))
        except CrawlError as error:
            if error.reason in _ENDS_ALL_TRIALS:
                raise
            return Outcome(fault=error)
        items = [sample.item for sample in samples if sample.item]
        outcome = Outcome(
            {lead.title or lead.candidate.source_id for lead in found.leads},
            {item.source_id: (file_name(item.media_url), item.quality) for item in items},
            found.has_turned,
        )
        faults = [sample.fault for sample in samples if sample.fault]
        if faults and len(items) < min(2, len(samples)):  # one may be the very video whose values the rules hold
            return replace(outcome, fault=faults[0])
        files = [(path_of(it.item.media_url), it.trace.file.fingerprint) for it in samples if it.item and it.trace.file]
        if len(set(files)) < len(files):
            message = tr("different videos get the same file, as they would an advert")
            return replace(outcome, fault=CrawlError(Reason.SHARED_FILE, message))
        if written.untraced and not _lists_what_was_seen(candidate, found.leads):
            return replace(outcome, fault=CrawlError(Reason.PROFILE, tr("they list other videos than the browser saw")))
        if candidate.paging.is_seen and not found.has_turned:
            return replace(
                outcome, fault=CrawlError(Reason.PROFILE, tr("the browser got a second page, and the rules none"))
            )
        return outcome

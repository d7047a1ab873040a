"""An inspection as labelled lines, which the terminal and the contact sheet both show."""

from __future__ import annotations

from collections.abc import Iterator

from xxcrawl.desk.report.advice import advice_on
from xxcrawl.desk.report.inspection import Inspection, Sample
from xxcrawl.learn.visits import Verdict
from xxcrawl.text import clock, one_line, shorten

Line = tuple[str, str]
_LOST_SHOWN = 5


def listing_lines(inspection: Inspection) -> Iterator[Line]:
    if first := inspection.first_page:
        inner = f", {len(first.inner)} folders or further listings" if first.inner else ""
        yield "listing", f"{first.listing.kind}: {len(first.leads)} videos on the first page{inner}"
        yield "pager", inspection.second_url or "none found"
    if inspection.filtered:
        yield "filtered", f"{inspection.filtered} videos"
    if fault := inspection.fault:
        yield "FAILED", f"at reading the listing: {fault}"
        for rows in inspection.rows:
            yield "page has", f"{rows.count} times {rows.selector}"
        yield "try", advice_on(fault.reason, in_listing=True)


def sample_lines(sample: Sample) -> Iterator[Line]:
    trace, facts = sample.trace, sample.trace.video.facts
    yield "id", sample.lead.candidate.source_id
    yield from (("page", url) for url in trace.pages)
    for label, name, value in (
        ("title", "title", facts.title),
        ("duration", "duration_seconds", clock(facts.duration_seconds)),
        ("author", "author", facts.author),
        ("date", "published_at", facts.published_at),
        ("tags", "tags", ", ".join(facts.tags)),
        ("description", "description", facts.description),
    ):
        if value:
            yield label, f"{shorten(one_line(value), 120)}  [{facts.evidence.get(name) or 'the listing'}]"
    yield from (("video", _judged(verdict)) for verdict in trace.files)
    if measured := measures(sample):
        yield "file", measured
    tried = {verdict.url for verdict in trace.files}
    yield from (("spare", f"{media.url}  [{media.evidence}]") for media in trace.video.media if media.url not in tried)
    yield from (("cover", _judged(verdict)) for verdict in trace.covers)
    yield from (("lost", f"{lost.url}  [{lost.evidence}]  {lost.fault}") for lost in trace.lost[:_LOST_SHOWN])
    if trace.lost[_LOST_SHOWN:]:
        yield "lost", f"and {len(trace.lost) - _LOST_SHOWN} more"
    if trace.episodes_left_out:
        yield "episodes", f"{trace.episodes_left_out} more are left out; `episodes = true` in a profile takes them"
    if sample.fault:
        yield "FAILED", f"at {sample.step}: {sample.fault}"
        yield "try", advice_on(sample.fault.reason)


def measures(sample: Sample) -> str:
    """The length, height and size that the file itself gives, whatever its page says."""
    if not (sample.item and (file := sample.trace.file)):
        return ""
    size = "HLS stream" if file.is_playlist else ""
    if file.size:
        size = f"{file.size / 1e6:,.1f} MB" if file.size >= 1e6 else f"{file.size / 1e3:.0f} KB"
    length = clock(max(round(file.seconds), 1)) if file.seconds else ""
    return ", ".join(filter(None, (length, f"{file.height}p" if file.height else "", size)))


def conclusion(inspection: Inspection) -> str:
    if not inspection.samples:
        return "No video was found."
    return f"{inspection.working} of the first {len(inspection.samples)} videos would download."


def _judged(verdict: Verdict) -> str:
    return f"{verdict.url}  [{verdict.evidence}]  {f'fails: {verdict.fault}' if verdict.fault else 'downloads'}"

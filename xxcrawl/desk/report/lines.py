"""An inspection as labelled lines, which the terminal and the contact sheet both show."""

from __future__ import annotations

from collections.abc import Iterator

from xxcrawl.desk.report.advice import advice_on, advice_on_refused_file
from xxcrawl.desk.report.inspection import Inspection, Sample
from xxcrawl.language import tr
from xxcrawl.learn.leads import NoWorkingFile
from xxcrawl.learn.visits import Verdict
from xxcrawl.text import clock, one_line, shorten

Line = tuple[str, str]
_LOST_SHOWN = 5


def listing_lines(inspection: Inspection) -> Iterator[Line]:
    if first := inspection.first_page:
        inner = tr(", {count} folders or further listings", count=len(first.inner)) if first.inner else ""
        yield (
            tr("listing"),
            tr(
                "{kind}: {count} videos on the first page{inner}",
                kind=first.listing.kind,
                count=len(first.leads),
                inner=inner,
            ),
        )
        yield tr("pager"), inspection.second_url or tr("none found")
    if inspection.filtered:
        yield tr("filtered"), tr("{filtered} videos", filtered=inspection.filtered)
    if fault := inspection.fault:
        yield tr("FAILED"), tr("at reading the listing: {fault}", fault=fault)
        for rows in inspection.rows:
            yield tr("page has"), tr("{count} times {selector}", count=rows.count, selector=rows.selector)
        yield tr("try"), advice_on(fault.reason, in_listing=True)


def sample_lines(sample: Sample) -> Iterator[Line]:
    trace, facts = sample.trace, sample.trace.video.facts
    yield tr("id"), sample.lead.candidate.source_id
    yield from ((tr("page"), url) for url in trace.pages)
    for label, name, value in (
        (tr("title"), "title", facts.title),
        (tr("duration"), "duration_seconds", clock(facts.duration_seconds)),
        (tr("author"), "author", facts.author),
        (tr("date"), "published_at", facts.published_at),
        (tr("tags"), "tags", ", ".join(facts.tags)),
        (tr("description"), "description", facts.description),
    ):
        if value:
            where = facts.evidence.get(name) or tr("the listing")
            yield label, f"{shorten(one_line(value), 120)}  [{where}]"
    yield from ((tr("video"), _judged(verdict)) for verdict in trace.files)
    if measured := measures(sample):
        yield tr("file"), measured
    tried = {verdict.url for verdict in trace.files}
    yield from (
        (tr("spare"), f"{media.url}  [{media.evidence}]") for media in trace.video.media if media.url not in tried
    )
    yield from ((tr("cover"), _judged(verdict)) for verdict in trace.covers)
    yield from ((tr("lost"), f"{lost.url}  [{lost.evidence}]  {lost.fault}") for lost in trace.lost[:_LOST_SHOWN])
    if trace.lost[_LOST_SHOWN:]:
        yield tr("lost"), tr("and {count} more", count=len(trace.lost) - _LOST_SHOWN)
    if trace.episodes_left_out:
        yield (
            tr("episodes"),
            tr(
                "{episodes_left_out} more are left out; `episodes = true` in a profile takes them",
                episodes_left_out=trace.episodes_left_out,
            ),
        )
    if sample.fault:
        yield tr("FAILED"), tr("at {step}: {fault}", step=sample.step, fault=sample.fault)
        is_refused = isinstance(sample.fault, NoWorkingFile) and sample.fault.is_refusal
        yield tr("try"), advice_on_refused_file() if is_refused else advice_on(sample.fault.reason)


def measures(sample: Sample) -> str:
    """The length, height and size that the file itself gives, whatever its page says."""
    if not (sample.item and (file := sample.trace.file)):
        return ""
    size = tr("HLS stream") if file.is_playlist else ""
    if file.size:
        size = f"{file.size / 1e6:,.1f} MB" if file.size >= 1e6 else f"{file.size / 1e3:.0f} KB"
    length = clock(max(round(file.seconds), 1)) if file.seconds else ""
    return ", ".join(filter(None, (length, f"{file.height}p" if file.height else "", size)))


def conclusion(inspection: Inspection) -> str:
    if not inspection.samples:
        return tr("No video was found.")
    return tr(
        "{working} of the first {count} videos would download.",
        working=inspection.working,
        count=len(inspection.samples),
    )


def _judged(verdict: Verdict) -> str:
    outcome = tr("fails: {fault}", fault=verdict.fault) if verdict.fault else tr("downloads")
    return f"{verdict.url}  [{verdict.evidence}]  {outcome}"

"""The steps of `xxcrawl check`: import, run, downloads, a second run, and on request whole downloads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from xxcrawl.desk.host import run_script
from xxcrawl.desk.host.downloads import start_downloads
from xxcrawl.desk.host.duplicates import duplicates_among
from xxcrawl.desk.host.findings import Findings, last_lines, quoted, safe
from xxcrawl.desk.host.importing import Importer
from xxcrawl.desk.host.items import stored_id
from xxcrawl.desk.host.job import Job
from xxcrawl.desk.host.model import DOWNLOADS_CLAUSE, Item, Run, Started
from xxcrawl.desk.host.script import HOST_PACKAGES, V3, Script
from xxcrawl.desk.host.stability import CLAUSES, changed_ids
from xxcrawl.errors import CrawlError
from xxcrawl.language import tr, tr_count


@dataclass
class Step(Findings):
    name: str
    summary: str = ""
    failure: str = ""
    log: list[str] = field(default_factory=list)
    """The end of the script's stderr, where it may explain a fault."""
    videos: list[tuple[Item, bool]] = field(default_factory=list)
    """Each video tried, and whether its download started."""

    @property
    def ok(self) -> bool:
        return not self.breaches and not self.failure

    def take(self, findings: Findings) -> None:
        for breach in findings.breaches:
            self.breach(breach.clause, breach.message)
        for warning in findings.warnings:
            self.warn(warning.clause, warning.message)


def check_script(script: Script, folder: Path, job: Job, is_full: bool = False) -> Iterator[Step]:
    """Each step as it ends. A step is left out if an earlier one leaves it nothing to test."""
    importer = Importer(job.proxy, hls_uses_proxy=script.protocol == V3) if is_full else None
    yield _import_step(script)
    if script.breaches:
        return
    first = run_script(script, folder, job)
    yield _first_run_step(first)
    if not first.items:
        return
    videos = start_downloads(first.items, script.protocol, job.proxy)
    yield _download_step(videos)
    if first.ok and any(item.source_id for item in first.items):
        yield _second_run_step(first, script, folder, job)
    if importer and first.ok and (sound := [video for video in videos if not video.breaches]):
        yield _whole_download_step(sound, run_script(script, folder, job), importer, folder)


def _import_step(script: Script) -> Step:
    step = Step(tr("Import"))
    step.take(script)
    step.summary = f"{quoted(script.name)}, {script.protocol}" if step.ok else tr("the host can't take this file")
    if len(script.feeds) > 1:
        step.summary += tr(", feeds: {feeds}", feeds=", ".join(feed.id for feed in script.feeds))
    return step


def _run_step(name: str, run: Run) -> Step:
    step = Step(name, failure=run.failure)
    step.take(run)
    missing = re.search(r"ModuleNotFoundError: No module named '(\w+)'\s*\Z", run.stderr)
    if missing and missing[1] in HOST_PACKAGES:
        step.failure = tr(
            "The script needs {missing}, which the host has and this Python lacks. Install it here, or "
            "name another Python with --python.",
            missing=missing[1],
        )
    if not run.ok:
        step.log = last_lines(run.stderr)
    return step


def _first_run_step(run: Run) -> Step:
    step = _run_step(tr("Run"), run)
    step.summary = tr_count("{count} video", "{count} videos", len(run.items))
    if run.ok and not run.items:
        step.failure = tr("The script ran to its end, but found no videos.")
        step.log = last_lines(run.stderr)
    return step


def _download_step(videos: list[Started]) -> Step:
    step = Step(tr("Downloads"))
    for video in videos:
        step.take(video)
        step.videos.append((video.item, not video.breaches))
    step.take(duplicates_among(videos))
    step.summary = tr(
        "{count} of {total} started", count=sum((started for _, started in step.videos)), total=len(step.videos)
    )
    return step


def _whole_download_step(videos: list[Started], run: Run, importer: Importer, folder: Path) -> Step:
    """The links come from a run of their own, since the probes may have spent the first ones."""
    step, imported = Step(tr("Whole downloads")), 0
    fresh = {item.source_id or item.title: item for item in run.items}
    for video in videos:
        item = fresh.get(video.item.source_id or video.item.title, video.item)
        if not importer.can_fetch(item.media):
            step.warn(DOWNLOADS_CLAUSE, tr("HLS was not downloaded whole, since ffmpeg can use only an http proxy."))
            continue
        try:
            importer.import_video(item.media, folder, video.seconds)
            imported += 1
        except CrawlError as error:
            step.breach(
                DOWNLOADS_CLAUSE,
                tr("The host can't import {quoted}: {safe}.", quoted=quoted(item.title), safe=safe(str(error), 300)),
            )
    step.summary = tr("{imported} of {count} imported", imported=imported, count=len(videos))
    return step


def _second_run_step(first: Run, script: Script, folder: Path, job: Job) -> Step:
    ids = [item.source_id for item in first.items if item.source_id]
    if script.protocol == V3:  # the host does the skipping, which leaves this run free to try the paging
        seen = []
        job = replace(job, page_size=1, repeat_cursors=True)
    else:
        seen = ids[: (len(ids) + 1) // 2]
        job = replace(job, seen=[stored_id(source_id) for source_id in seen])
    second = run_script(script, folder, replace(job, budget=len(first.items)))
    step = _run_step(tr("Second run"), second)
    step.warnings = [warning for warning in step.warnings if warning not in first.warnings]
    step.breaches += changed_ids(first.items, second.items, script.protocol)
    expected = set(ids) - set(seen)
    returned = expected & {item.source_id for item in second.items}
    if step.ok and returned != expected:
        step.warn(
            CLAUSES[script.protocol],
            tr(
                "{tr_count} of the first run didn't come again. Unless the site changed meanwhile, the "
                "script loses videos or changes their ids.",
                tr_count=tr_count("{count} video", "{count} videos", len(expected - returned)),
            ),
        )
    step.summary = tr("{tr_count} came again unchanged", tr_count=tr_count("{count} id", "{count} ids", len(returned)))
    if seen:
        step.summary += tr(", with {count} more marked as seen", count=len(seen))
    return step

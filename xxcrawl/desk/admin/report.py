"""Runs and comparisons of ids, for people and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xxcrawl.desk.admin.api import Crawler
from xxcrawl.desk.admin.runs import HostReason, Problem, Run, State
from xxcrawl.desk.admin.takeover import IdComparison
from xxcrawl.desk.report.advice import advice_on
from xxcrawl.errors import Reason
from xxcrawl.language import later, tr
from xxcrawl.text import loggable, one_line, shorten

_TITLES_SHOWN = 10
_EXAMPLES_SHOWN = 3
_OUTCOMES = {
    State.NEVER: later("It has not run yet."),
    State.RUNNING: later("It is running now."),
    State.COMPLETED: later("Its run of {time} succeeded."),
    State.PARTIAL: later("Its run of {time} succeeded in part."),
    State.FAILED: later("Its run of {time} failed."),
    State.CANCELED: later("Its run of {time} was stopped."),
    State.UNKNOWN: later("The host's log does not say how its run of {time} ended."),
}
_REMEDIES = {
    HostReason.IMPORT: (
        later(
            "The next run tries again. If it stays so, check the host's disk and network, and run `xxcrawl "
            "check --full`."
        )
    ),
    HostReason.SCRIPT: later("Run `xxcrawl check` on the script, or `xxcrawl inspect` on the site, to see what fails."),
    HostReason.HOST: later("Read the log on the host's admin page, and check its disk."),
}


def remedy(problem: Problem) -> str:
    return advice_on(problem.reason) if isinstance(problem.reason, Reason) else tr(_REMEDIES[problem.reason])


def remedy_for_run(failure: Problem) -> str:
    if failure.reason in (Reason.NO_VIDEO, Reason.PROFILE):
        return tr("The site may have changed: run `xxcrawl learn` on the profile or the URL, and upload the result.")
    return advice_on(failure.reason, in_listing=True) if isinstance(failure.reason, Reason) else remedy(failure)


def status_text(crawler: Crawler, run: Run) -> str:
    heading = tr(
        "{name} ({id}), videos in the library: {video_count}",
        name=crawler.name,
        id=crawler.id,
        video_count=crawler.video_count,
    )
    paused = [tr("It is paused, so the nightly job leaves it out.")] if crawler.is_paused else []
    return "\n  ".join(map(loggable, [heading, *paused, *run_lines(run)]))


def run_lines(run: Run) -> Iterator[str]:
    minute = run.started_at[:16].replace("T", " ") + (" UTC" if run.started_at.endswith(("Z", "+00:00")) else "")
    yield tr(_OUTCOMES[run.state]).format(time=minute or "?")
    if run.state not in (State.NEVER, State.UNKNOWN) or run.imported:
        yield counts(run)
    yield from (f"+ {shorten(title, 100)}" for title in run.titles[:_TITLES_SHOWN])
    if len(run.titles) > _TITLES_SHOWN:
        yield tr("Further videos imported: {count}.", count=len(run.titles) - _TITLES_SHOWN)
    for reason in dict.fromkeys(problem.reason for problem in run.skipped):
        problems = [problem for problem in run.skipped if problem.reason is reason]
        yield tr("Skipped ({text}): {count}.", text=tr(reason.value), count=len(problems))
        yield from (f"- {problem.source_id}: {problem.message}" for problem in problems[:_EXAMPLES_SHOWN])
        yield tr("Remedy: {remedy}", remedy=remedy(problems[0]))
    yield from (
        tr("Warning: {warning}", warning=warning) for warning in list(dict.fromkeys(run.warnings))[:_TITLES_SHOWN]
    )
    if run.failure:
        yield tr("It failed: {message}", message=run.failure.message)
        yield tr("Remedy: {remedy_for_run}", remedy_for_run=remedy_for_run(run.failure))


def counts(run: Run) -> str:
    return tr(
        "Imported: {imported}. Duplicates: {duplicates}. Skipped: {count}.",
        imported=run.imported,
        duplicates=run.duplicates,
        count=len(run.skipped),
    )


def status_json(crawler: Crawler, run: Run) -> dict[str, Any]:
    last_run = {
        "state": run.state.value,
        "started_at": run.started_at or None,
        "imported": run.imported,
        "duplicates": run.duplicates,
        "titles": [one_line(title) for title in run.titles],
        "skipped": [{"source_id": problem.source_id, **_as_json(problem, remedy(problem))} for problem in run.skipped],
        "warnings": [loggable(warning) for warning in run.warnings],
        "failure": run.failure and _as_json(run.failure, remedy_for_run(run.failure)),
    }
    return {
        "id": crawler.id,
        "name": crawler.name,
        "protocol": crawler.protocol,
        "paused": crawler.is_paused,
        "videos": crawler.video_count,
        "last_run": None if run.state is State.NEVER else last_run,
    }


def comparison_lines(crawler: Crawler, comparison: IdComparison) -> Iterator[str]:
    recognised, in_library, listed = len(comparison.recognised), comparison.in_library, comparison.listed
    yield tr(
        "The profile recognises {recognised} of the {in_library} ids of {id} (listed videos read: {listed}).",
        recognised=recognised,
        in_library=in_library,
        id=crawler.id,
        listed=listed,
    )
    if comparison.fault:
        yield tr("The listing could not be read to its end from this computer: {fault}", fault=comparison.fault)
    if comparison.renamed:
        yield tr(
            "Videos with a title from the library but another id, to be downloaded again: {count}.",
            count=len(comparison.renamed),
        )
    for old_id, new_id in list(comparison.renamed.items())[:_EXAMPLES_SHOWN]:
        yield tr("The library's {old_id} is {new_id} in the profile.", old_id=old_id, new_id=new_id)


def _as_json(problem: Problem, advice: str) -> dict[str, str]:
    return {"reason": problem.reason.value, "message": loggable(problem.message), "remedy": advice}

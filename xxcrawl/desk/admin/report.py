"""Runs and comparisons of ids, for people and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from xxcrawl.desk.admin.api import Crawler
from xxcrawl.desk.admin.runs import HostReason, Problem, Run, State
from xxcrawl.desk.admin.takeover import IdComparison
from xxcrawl.desk.report.advice import advice_on
from xxcrawl.errors import Reason
from xxcrawl.text import loggable, one_line, shorten

_TITLES_SHOWN = 10
_EXAMPLES_SHOWN = 3
_OUTCOMES = {
    State.NEVER: "It has not run yet.",
    State.RUNNING: "It is running now.",
    State.COMPLETED: "Its run of {time} succeeded.",
    State.PARTIAL: "Its run of {time} succeeded in part.",
    State.FAILED: "Its run of {time} failed.",
    State.CANCELED: "Its run of {time} was stopped.",
    State.UNKNOWN: "The host's log does not say how its run of {time} ended.",
}
_REMEDIES = {
    HostReason.IMPORT: (
        "The next run tries again. If it stays so, check the host's disk and network, and run `xxcrawl check --full`."
    ),
    HostReason.SCRIPT: "Run `xxcrawl check` on the script, or `xxcrawl inspect` on the site, to see what fails.",
    HostReason.HOST: "Read the log on the host's admin page, and check its disk.",
}


def remedy(problem: Problem) -> str:
    return advice_on(problem.reason) if isinstance(problem.reason, Reason) else _REMEDIES[problem.reason]


def remedy_for_run(failure: Problem) -> str:
    if failure.reason in (Reason.NO_VIDEO, Reason.PROFILE):
        return "The site may have changed: run `xxcrawl learn` on the profile or the URL, and upload the result."
    return advice_on(failure.reason, in_listing=True) if isinstance(failure.reason, Reason) else remedy(failure)


def status_text(crawler: Crawler, run: Run) -> str:
    heading = f"{crawler.name} ({crawler.id}), videos in the library: {crawler.video_count}"
    paused = ["It is paused, so the nightly job leaves it out."] if crawler.is_paused else []
    return "\n  ".join(map(loggable, [heading, *paused, *run_lines(run)]))


def run_lines(run: Run) -> Iterator[str]:
    minute = run.started_at[:16].replace("T", " ") + (" UTC" if run.started_at.endswith(("Z", "+00:00")) else "")
    yield _OUTCOMES[run.state].format(time=minute or "?")
    if run.state not in (State.NEVER, State.UNKNOWN) or run.imported:
        yield counts(run)
    yield from (f"+ {shorten(title, 100)}" for title in run.titles[:_TITLES_SHOWN])
    if len(run.titles) > _TITLES_SHOWN:
        yield f"Further videos imported: {len(run.titles) - _TITLES_SHOWN}."
    for reason in dict.fromkeys(problem.reason for problem in run.skipped):
        problems = [problem for problem in run.skipped if problem.reason is reason]
        yield f"Skipped ({reason.value}): {len(problems)}."
        yield from (f"- {problem.source_id}: {problem.message}" for problem in problems[:_EXAMPLES_SHOWN])
        yield f"Remedy: {remedy(problems[0])}"
    yield from (f"Warning: {warning}" for warning in list(dict.fromkeys(run.warnings))[:_TITLES_SHOWN])
    if run.failure:
        yield f"It failed: {run.failure.message}"
        yield f"Remedy: {remedy_for_run(run.failure)}"


def counts(run: Run) -> str:
    return f"Imported: {run.imported}. Duplicates: {run.duplicates}. Skipped: {len(run.skipped)}."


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
    yield f"The profile recognises {recognised} of the {in_library} ids of {crawler.id} (listed videos read: {listed})."
    if comparison.fault:
        yield f"The listing could not be read to its end from this computer: {comparison.fault}"
    if comparison.renamed:
        yield f"Videos with a title from the library but another id, to be downloaded again: {len(comparison.renamed)}."
    for old_id, new_id in list(comparison.renamed.items())[:_EXAMPLES_SHOWN]:
        yield f"The library's {old_id} is {new_id} in the profile."


def _as_json(problem: Problem, advice: str) -> dict[str, str]:
    return {"reason": problem.reason.value, "message": loggable(problem.message), "remedy": advice}

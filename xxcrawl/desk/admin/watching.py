"""Asks a host how a crawler last ran, or starts a run and follows it."""

from __future__ import annotations

import itertools
import time
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from xxcrawl.desk.admin.api import Crawler, Host, LogLine, rows
from xxcrawl.desk.admin.runs import HostReason, Problem, Run, State, last_run_in_log, run_of_task
from xxcrawl.protocol.job import V3

POLL_SECONDS = 1.0


def last_run(host: Host, crawler: Crawler) -> Run:
    if host.protocol == V3:
        run = _with_titles(host, crawler.id, crawler.last_task) if crawler.last_task else None
    else:
        run = last_run_in_log(crawler.id, host.log(f"drive={crawler.id}")[0])
        if run and run.state is State.RUNNING and not crawler.is_running:
            run.state = State.UNKNOWN
    return run or _without_a_record(crawler)


def follow(host: Host, crawler_id: str) -> Iterator[Run]:
    """Starts a crawl, and gives its state so far again and again. The last is how it ended."""
    for run in _follow_task(host, crawler_id) if host.protocol == V3 else _follow_log(host, crawler_id):
        yield run
        if run.state is not State.RUNNING:
            return
        time.sleep(POLL_SECONDS)


def _follow_task(host: Host, crawler_id: str) -> Iterator[Run]:
    task_id = host.start(crawler_id)
    while True:
        task = host.task(crawler_id, task_id)
        run = run_of_task(task, {})
        yield run if run.state is State.RUNNING else _with_titles(host, crawler_id, task)


def _follow_log(host: Host, crawler_id: str) -> Iterator[Run]:
    words = f"drive={crawler_id}"
    _, cursor = host.log(words)
    host.start(crawler_id)
    lines: list[LogLine] = []
    while True:
        now = host.crawler(crawler_id)  # before the log, which then holds all of a run that has ended
        further, cursor = host.log(words, cursor)
        lines += further
        run = last_run_in_log(crawler_id, lines) or Run(State.RUNNING)
        if run.state is State.RUNNING and not (now and now.is_running):
            run.state = State.UNKNOWN
        yield run


def _with_titles(host: Host, crawler_id: str, task: Mapping[str, Any]) -> Run:
    newest = itertools.islice(host.videos(crawler_id), 2 * len(rows(task, "importedVideoIds")))
    return run_of_task(task, dict(newest))


def _without_a_record(crawler: Crawler) -> Run:
    """The log is rotated, and can be cleared."""
    ran_at = datetime.fromtimestamp(crawler.last_ran_at, timezone.utc).isoformat() if crawler.last_ran_at else ""
    if crawler.is_running:
        return Run(State.RUNNING)
    if crawler.last_error:
        return Run(State.FAILED, ran_at, failure=Problem(HostReason.SCRIPT, crawler.last_error))
    return Run(State.UNKNOWN if ran_at else State.NEVER, ran_at)

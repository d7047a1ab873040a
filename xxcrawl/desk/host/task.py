"""A whole task in crawler.v3. The host pages, skips what it has seen, retries and keeps the budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from xxcrawl.desk.host.answers import Failure, Page
from xxcrawl.desk.host.dialogue import Dialogue
from xxcrawl.desk.host.findings import BreachError, quoted, safe
from xxcrawl.desk.host.job import Job
from xxcrawl.desk.host.model import Json, Run
from xxcrawl.desk.host.script import Script
from xxcrawl.language import tr

RETRIES = 3
_PAGING = "v3: paging"
_Answer = TypeVar("_Answer")


def run_task(script: Script, folder: Path, job: Job) -> Run:
    with Dialogue(script, folder, job) as dialogue:
        try:
            _Task(dialogue, job).collect()
            dialogue.stop()
        except BreachError as error:
            dialogue.run.breaches.append(error.finding)
    return dialogue.run


class _Task:
    def __init__(self, dialogue: Dialogue, job: Job) -> None:
        self._dialogue = dialogue
        self._run = dialogue.run
        self._job = job
        self._deadline = time.monotonic() + job.limits.max_runtime
        self._retries_left = RETRIES
        self._known_ids = set(job.seen)

    def collect(self) -> None:
        tried: set[str] = set()
        for page in self._pages():
            for candidate in page.candidates:
                if candidate["discovery_key"] in tried or candidate.get("source_id") in self._known_ids:
                    continue
                tried.add(candidate["discovery_key"])
                self._resolve(candidate)
                if len(self._run.items) >= self._job.budget or self._run.failure or self._out_of_time():
                    return

    def _pages(self) -> Iterator[Page]:
        cursor: str | None = None
        cursors: set[str] = set()
        key_sets: set[frozenset[str]] = set()
        while page := self._discover(cursor):
            if page.keys and frozenset(page.keys) in key_sets:
                raise BreachError(
                    _PAGING, tr("Two pages have the same candidates. The script must end the paging itself.")
                )
            if page.next_cursor in cursors:
                raise BreachError(_PAGING, tr("The cursor {quoted} came twice.", quoted=quoted(page.next_cursor)))
            key_sets.add(frozenset(page.keys))
            yield page
            if page.next_cursor is None or self._out_of_time():
                return
            cursor = page.next_cursor
            cursors.add(cursor)

    def _discover(self, cursor: str | None) -> Page | None:
        def ask() -> Page | Failure:
            return self._dialogue.discover(cursor, self._job.page_size)

        page = self._with_retries(ask)
        again = self._with_retries(ask) if page and self._job.repeat_cursors else None
        if page and again and again.keys != page.keys:
            raise BreachError(_PAGING, tr("A cursor that was asked for again gave other candidates."))
        return page

    def _resolve(self, candidate: Json) -> None:
        item = self._with_retries(lambda: self._dialogue.resolve(candidate))
        if item and item.source_id not in self._known_ids:
            self._known_ids.add(item.source_id)
            self._run.items.append(item)

    def _with_retries(self, ask: Callable[[], _Answer | Failure]) -> _Answer | None:
        while isinstance(answer := ask(), Failure):
            needs_login = answer.code == "auth_required"
            has_time = time.monotonic() + answer.retry_after_seconds < self._deadline
            if needs_login or not (answer.retryable and self._retries_left and has_time):
                if needs_login or answer.scope == "source":
                    self._run.failure = tr(
                        "The script gave up ({code}): {safe}", code=answer.code, safe=safe(answer.message)
                    )
                return None
            self._retries_left -= 1
            time.sleep(answer.retry_after_seconds)
        return answer

    def _out_of_time(self) -> bool:
        if time.monotonic() < self._deadline:
            return False
        self._run.warn(
            "v3: deadlines", tr("The task was stopped after {max_runtime} s.", max_runtime=self._job.limits.max_runtime)
        )
        return True

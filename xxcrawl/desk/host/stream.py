"""A run in crawler.v1 or crawler.v2: the script writes events, and the host listens.

The host gives up at a script's first breach. This one reads on, so that one run shows them all.
"""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from pathlib import Path

from xxcrawl.desk.host.findings import BreachError, Finding, quoted
from xxcrawl.desk.host.items import read_v1_item, read_v2_item, stored_id
from xxcrawl.desk.host.job import Job, Workspace
from xxcrawl.desk.host.lines import is_count, parse_line
from xxcrawl.desk.host.model import Item, Json, Run
from xxcrawl.desk.host.process import OutputLimitError, ScriptProcess
from xxcrawl.desk.host.script import V1, Script
from xxcrawl.language import tr

MOST_FAULTS = 20


def run_stream(script: Script, folder: Path, job: Job) -> Run:
    workspace = Workspace(script, folder, job)
    listener = (_V1 if script.protocol == V1 else _V2)(job, workspace.output_dir)
    process = workspace.start()
    try:
        listener.listen(process)
    finally:
        listener.run.exit_code = process.close()
        listener.run.stderr = process.stderr
    return listener.run


class _Listener(ABC):
    size_clause: str

    def __init__(self, job: Job, output_dir: Path) -> None:
        self.run = Run()
        self.job = job
        self.output_dir = output_dir
        self.started = time.monotonic()
        self.stop_now = False
        self._ids: set[str] = set()

    @abstractmethod
    def read(self, line: bytes) -> None: ...

    @abstractmethod
    def deadline(self) -> float: ...

    @abstractmethod
    def timed_out(self) -> None: ...

    def exited(self, exit_code: int) -> None:
        if exit_code:
            self.run.failure = tr("The script failed with exit code {exit_code}.", exit_code=exit_code)

    def listen(self, process: ScriptProcess) -> None:
        faults = 0
        try:
            while (line := process.next_line(self.deadline())) is not None:
                try:
                    self.read(line)
                except BreachError as error:
                    faults += 1
                    self.run.breach(error.finding.clause, error.finding.message)
                if self.stop_now or faults >= MOST_FAULTS:
                    return
            self.exited(process.wait(self.deadline()))
        except TimeoutError:
            self.timed_out()
        except OutputLimitError as error:
            self.run.breach(self.size_clause, str(error))

    def id_fault(self, item: Item) -> str:
        """What is wrong with the item's id, or ""."""
        stored, shown = stored_id(item.source_id), quoted(item.source_id)
        repeated = stored in self._ids
        self._ids.add(stored)
        if stored != item.source_id:
            return tr(
                "The host would store the id {shown} as {quoted}, so the script won't know it as seen.",
                shown=shown,
                quoted=quoted(stored),
            )
        if stored in self.job.seen:
            return tr("The id {shown} is in the seen file, but the script gave it again.", shown=shown)
        return tr("The id {shown} came twice in one run.", shown=shown) if repeated else ""


class _V1(_Listener):
    size_clause = "crawler.v1: output"

    def read(self, line: bytes) -> None:
        if not line.strip():
            return
        event = parse_line(line, "crawler.v1: output")
        self.run.record(event)
        kind = event.get("type") or ("item" if event.keys() & {"item", "title", "media_url", "media"} else None)
        if kind == "item":
            self._item(read_v1_item(event, self.output_dir))
        elif kind not in ("progress", "done") and len(self.run.warnings) < MOST_FAULTS:
            self.run.warn("crawler.v1: output", tr("The protocol has no event of type {quoted}.", quoted=quoted(kind)))

    def _item(self, item: Item) -> None:
        if not item.source_id:
            self.run.warn("crawler.v1: fields", tr("Items have no source_id, so the host downloads them on every run."))
        elif (fault := self.id_fault(item)) and len(self.run.warnings) < MOST_FAULTS:
            self.run.warn("crawler.v1: fields", fault)
        # v1 leaves it to the host to drop known videos, and to stop the script once it has enough.
        known = {stored_id(earlier.source_id) for earlier in self.run.items}
        if not item.source_id or not (stored_id(item.source_id) in known or stored_id(item.source_id) in self.job.seen):
            self.run.items.append(item)
        self.stop_now = len(self.run.items) >= self.job.budget

    def deadline(self) -> float:
        return self.started + self.job.limits.max_runtime

    def timed_out(self) -> None:
        message = tr(
            "The script was still running after {max_runtime} s, and was stopped.",
            max_runtime=self.job.limits.max_runtime,
        )
        if self.run.items:  # a v1 job names no time limit, so a slow script breaks no rule
            self.run.warn("crawler.v1: invocation", message)
        else:
            self.run.failure = message


class _V2(_Listener):
    size_clause = "crawler.v2 §11"

    def __init__(self, job: Job, output_dir: Path) -> None:
        super().__init__(job, output_dir)
        self._emitted = 0
        self._last_event = self._last_item = self.started
        self._done_at: float | None = None

    def read(self, line: bytes) -> None:
        if self._done_at is not None:
            raise BreachError("crawler.v2 §9", tr("The script went on printing after `done`."))
        event = parse_line(line, "crawler.v2 §5")
        self.run.record(event)
        match event.get("type"):
            case "item":
                self._item(event)
            case "progress":
                self._progress(event)
            case "done":
                self._done(event)
            case kind:
                raise BreachError(
                    "crawler.v2 §5", tr("An event's type is {quoted}, not item, progress or done.", quoted=quoted(kind))
                )

    def _heartbeat(self) -> None:
        now, interval = time.monotonic(), self.job.limits.progress_interval
        if now - self._last_event > interval + 1:  # a script that beats on the dot arrives a moment after it
            self.run.breach(
                "crawler.v2 §8",
                tr("More than {interval} s passed without an item or a progress event.", interval=interval),
            )
        self._last_event = now

    def _item(self, event: Json) -> None:
        self._heartbeat()
        self._last_item = self._last_event
        self._emitted += 1
        if self._emitted > self.job.budget:
            self.stop_now = True
            raise BreachError(
                "crawler.v2 §4", tr("The script gave more items than its budget of {budget}.", budget=self.job.budget)
            )
        item = read_v2_item(event, self.output_dir)
        self.run.items.append(item)
        if fault := self.id_fault(item):
            raise BreachError("crawler.v2 §4", fault)

    def _progress(self, event: Json) -> None:
        self._heartbeat()
        _check_counts(event, "crawler.v2 §8", tr("A progress event's "))
        if not isinstance(event.get("message") or "", str):
            raise BreachError("crawler.v2 §8", tr("A progress event's message must be text."))
        if event["emitted"] != self._emitted:
            self.run.warn("crawler.v2 §8", tr("A progress event's `emitted` is not the number of items so far."))

    def _done(self, event: Json) -> None:
        self._heartbeat()
        self._done_at = self._last_event
        stats = event["stats"] if isinstance(event.get("stats"), dict) else {}
        _check_counts(stats, "crawler.v2 §9", tr("In `done`, stats."))
        if stats["emitted"] != self._emitted:
            raise BreachError(
                "crawler.v2 §9",
                tr("`done` counts {stats} items, but {emitted} came.", stats=stats["emitted"], emitted=self._emitted),
            )
        if stats["checked"] < stats["emitted"]:
            raise BreachError("crawler.v2 §9", tr("In `done`, stats.checked is less than stats.emitted."))

    def _nearest_limit(self) -> tuple[float, Finding]:
        limits = self.job.limits
        if self._done_at is not None:
            message = tr(
                "The script was still running {exit_after_done:g} s after `done`.",
                exit_after_done=limits.exit_after_done,
            )
            return self._done_at + limits.exit_after_done, Finding("crawler.v2 §9", message)
        since, seconds, clause, what = min(
            (self.started, limits.max_runtime, "crawler.v2 §10", tr("ran past its time limit of")),
            (self._last_event, limits.idle_timeout, "crawler.v2 §8", tr("gave no sign of life for")),
            (self._last_item, limits.candidate_idle_timeout, "crawler.v2 §10", tr("ran on without an item for")),
            key=lambda limit: limit[0] + limit[1],
        )
        return since + seconds, Finding(
            clause, tr("The script {what} {seconds} s, and was stopped.", what=what, seconds=seconds)
        )

    def deadline(self) -> float:
        return self._nearest_limit()[0]

    def timed_out(self) -> None:
        self.run.breaches.append(self._nearest_limit()[1])

    def exited(self, exit_code: int) -> None:
        super().exited(exit_code)
        if exit_code and self._done_at is not None:
            self.run.breach("crawler.v2 §9", tr("The script said `done`, and then failed."))
        if not exit_code and self._done_at is None:
            self.run.breach("crawler.v2 §9", tr("The script ended without a `done` event."))


def _check_counts(fields: Json, clause: str, owner: str) -> None:
    for name in "checked", "emitted":
        if not is_count(fields.get(name)):
            seen = quoted(fields[name]) if name in fields else tr("missing")
            raise BreachError(
                clause,
                tr(
                    "{owner}{name} must be a whole number, 0 or more, but is {seen}.", owner=owner, name=name, seen=seen
                ),
            )

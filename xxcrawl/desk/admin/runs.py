"""What became of one run: from the log of a v2 host, which keeps no result, or from the task of a v3 host."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from xxcrawl.desk.admin import api
from xxcrawl.errors import Reason
from xxcrawl.language import later

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_HOST_LINE = re.compile(r".*?\[scriptcrawler(?P<of_script>:script)?\] drive=(?P<id>\S+) (?P<text>.*)", re.DOTALL)
_IMPORTED = re.compile(rf"source_id=\S+ ok title=({_QUOTED}) .*")
_DUPLICATE = re.compile(r"source_id=\S+ (?:near_)?duplicate_of=.*")
_ITEM_FAILED = re.compile(rf"item failed source_id=({_QUOTED}) title={_QUOTED}: (.*)", re.DOTALL)
_DONE = re.compile(r"crawl done .* new=(\d+) .*")
_SKIPPED = re.compile(r"warning: \S+ (\S+) \(([^()]+)\): (.*)")
_WITH_REASON = re.compile(r"(.*) \[([^\[\]]+)\]", re.DOTALL)
_REASONS = {reason.value: reason for reason in Reason}


class State(str, Enum):
    NEVER = "never"
    RUNNING = "running"
    COMPLETED = "completed"
    PARTIAL = "partial"
    FAILED = "failed"
    CANCELED = "canceled"
    UNKNOWN = "unknown"


class HostReason(str, Enum):
    """Why something failed, where the crawler gave no `Reason`."""

    IMPORT = later("the host's import failed")
    SCRIPT = later("the script failed")
    HOST = later("the host failed")


@dataclass(frozen=True)
class Problem:
    reason: Reason | HostReason
    message: str
    source_id: str = ""


@dataclass
class Run:
    state: State
    started_at: str = ""  # RFC 3339
    imported: int = 0
    duplicates: int = 0
    titles: list[str] = field(default_factory=list)  # of the imported videos
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failure: Problem | None = None


def last_run_in_log(crawler_id: str, lines: Sequence[api.LogLine]) -> Run | None:
    """It is `RUNNING` if the log does not say how it ended."""
    run, last_words = None, ""
    for line in lines:
        parts = _HOST_LINE.fullmatch(line.message.strip())
        if not parts or parts["id"] != crawler_id:
            continue
        if not parts["of_script"] and parts["text"].startswith(("start crawl", "attach failed")):
            run, last_words = Run(State.RUNNING, line.at), ""
        if run and parts["of_script"]:
            last_words = parts["text"]
            _note_script_line(run, last_words)
        elif run:
            _note_host_line(run, parts["text"], last_words)
    return run


def run_of_task(task: Mapping[str, Any], titles: Mapping[str, str]) -> Run:
    """`titles` has the library's videos by their ids."""
    state = api.field(task, "state", "").replace("queued", "running")
    run = Run(
        next((known for known in State if known.value == state), State.UNKNOWN),
        api.field(task, "acceptedAt", ""),
        api.field(task, "newVideos", 0),
        api.field(task, "duplicates", 0),
        [titles[video_id] for video_id in map(str, api.rows(task, "importedVideoIds")) if video_id in titles],
    )
    ending = api.field(task, "message", "")
    for issue in api.rows(task, "issues"):
        message, stage = api.field(issue, "message", ""), api.field(issue, "stage", "")
        if source_id := api.field(issue, "discoveryKey", ""):
            default = HostReason.SCRIPT if stage == "resolve" else HostReason.IMPORT
            run.skipped.append(_problem(message, default, source_id))
        elif message != ending:
            run.warnings.append(message)
    if ending and run.state in (State.FAILED, State.PARTIAL):
        is_of_host = api.field(task, "stopReason", "") == "backend_error"
        run.failure = _problem(ending, HostReason.HOST if is_of_host else HostReason.SCRIPT)
    return run


def _note_script_line(run: Run, text: str) -> None:
    if (skipped := _SKIPPED.fullmatch(text)) and skipped[2] in _REASONS:
        run.skipped.append(Problem(_REASONS[skipped[2]], skipped[3], skipped[1]))
    elif text.startswith("warning: "):
        run.warnings.append(text.removeprefix("warning: "))


def _note_host_line(run: Run, text: str, last_words: str) -> None:
    """`last_words` is the script's latest line: of a failed script, the host says only "exit status 1"."""
    if imported := _IMPORTED.fullmatch(text):
        run.imported += 1
        run.titles.append(_unquoted(imported[1]))
    elif _DUPLICATE.fullmatch(text):
        run.duplicates += 1
    elif failed := _ITEM_FAILED.fullmatch(text):
        run.skipped.append(Problem(HostReason.IMPORT, failed[2], _unquoted(failed[1])))
    elif done := _DONE.fullmatch(text):
        run.imported = int(done[1])
        has_lost_videos = any(problem.reason is HostReason.IMPORT for problem in run.skipped)
        run.state = (State.PARTIAL if run.imported else State.FAILED) if has_lost_videos else State.COMPLETED
    elif text.startswith("crawl failed: ") and text.endswith("context canceled"):
        run.state = State.CANCELED
    elif text.startswith(("crawl failed: ", "attach failed: ")):
        run.state = State.PARTIAL if run.imported else State.FAILED
        has_told_why = last_words.startswith("failed: ") or (last_words and "exit status" in text)
        message = last_words.removeprefix("failed: ") if has_told_why else text.partition(": ")[2]
        run.failure = _problem(message, HostReason.SCRIPT)


def _problem(message: str, default: HostReason, source_id: str = "") -> Problem:
    """A bundle ends the message of a fault with its reason in brackets."""
    if (parts := _WITH_REASON.fullmatch(message)) and parts[2] in _REASONS:
        return Problem(_REASONS[parts[2]], parts[1], source_id)
    return Problem(default, message, source_id)


def _unquoted(text: str) -> str:
    """Go's quoting is JSON's, but for a few escapes of characters that can't be shown."""
    with contextlib.suppress(ValueError):
        return str(json.loads(text))
    return text[1:-1]

"""The job file, the folders and the environment that the host gives a script."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path

from xxcrawl.desk.host.model import Json
from xxcrawl.desk.host.process import ScriptProcess
from xxcrawl.desk.host.script import V1, V3, Script

# Settings of this desk that the host doesn't have, and that would hide a script's faults.
_DESK_ONLY = frozenset({"PYTHONPATH", "PYTHONUNBUFFERED"})
_DESK_PROXIES = frozenset({"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"})


@dataclass(frozen=True)
class Limits:
    """In seconds. The defaults are the host's."""

    max_runtime: int = 10800
    progress_interval: int = 60
    idle_timeout: int = 300
    candidate_idle_timeout: int = 1800
    exit_after_done: float = 5
    command: float = 300
    exit_after_stop: float = 1


@dataclass(frozen=True)
class Job:
    budget: int = 10
    seen: Collection[str] = ()
    config: Mapping[str, object] = field(default_factory=dict)
    proxy: str = field(default="", repr=False)
    limits: Limits = Limits()
    python: Sequence[str] = (sys.executable,)
    """The interpreter, with any flags."""
    environment: Mapping[str, str] = field(default_factory=dict)
    """Added to the script's environment."""
    feed: str = ""
    """v3: the feed's id, or "" for the default one."""
    page_size: int = 24
    """v3: the `limit` of each `discover`."""
    repeat_cursors: bool = False
    """v3: ask for each page twice, as the host does when it retries."""


class Workspace:
    """A new folder for one run. It holds a lone copy of the script, since the host keeps only that file."""

    def __init__(self, script: Script, parent: Path, job: Job) -> None:
        self._script = script
        self._job = job
        self._root = Path(tempfile.mkdtemp(prefix="run-", dir=parent)).resolve()
        self.output_dir = self._root / "output"
        self.output_dir.mkdir()

    def start(self) -> ScriptProcess:
        copy = shutil.copyfile(self._script.path, self._root / self._script.path.name)
        job_file = self._root / "job.json"
        job_file.write_text(json.dumps(self._job_fields(), ensure_ascii=False), encoding="utf-8")
        command = [*self._job.python, str(copy), "--job", str(job_file)]
        return ScriptProcess(command, self._root, self._environment(), takes_commands=self._script.protocol == V3)

    def _job_fields(self) -> Json:
        job, protocol = self._job, self._script.protocol
        run_id = datetime.now(timezone.utc).strftime("%Y%m%dT%H%M%SZ")
        fields: Json = {
            "protocol": protocol,
            "crawler_id": "check",
            "config": dict(job.config),
            "network": {"proxy_url": job.proxy} if job.proxy else {},
        }
        if protocol == V3:
            feed_id = job.feed or self._script.default_feed.id
            return fields | {"task_id": run_id, "feed_id": feed_id, "work_dir": str(self.output_dir)}
        seen_file = self._root / "seen.txt"
        seen_file.write_bytes("".join(f"{source_id}\n" for source_id in job.seen).encode())
        fields |= {
            "mode": "crawl",
            "run_id": run_id,
            "target_new": job.budget,
            "seen_source_ids_file": str(seen_file),
            "output_dir": str(self.output_dir),
        }
        if protocol == V1:
            return fields
        return fields | {
            "unique_target": job.budget,
            "candidate_budget": job.budget,
            "limits": {
                "max_runtime_seconds": job.limits.max_runtime,
                "deadline_at": f"{from_now(job.limits.max_runtime):%Y-%m-%dT%H:%M:%SZ}",
                "progress_interval_seconds": job.limits.progress_interval,
                "idle_timeout_seconds": job.limits.idle_timeout,
                "candidate_idle_timeout_seconds": job.limits.candidate_idle_timeout,
            },
        }

    def _environment(self) -> dict[str, str]:
        left_out = _DESK_ONLY | _DESK_PROXIES if self._job.proxy else _DESK_ONLY
        environment = {name: value for name, value in os.environ.items() if name.upper() not in left_out}
        environment["PYTHONUTF8"] = "1"  # as on the host, whatever this desk's code page
        if self._job.proxy:
            environment |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), self._job.proxy)
        return environment | dict(self._job.environment)


def from_now(seconds: float) -> datetime:
    return datetime.now(timezone.utc) + timedelta(seconds=seconds)

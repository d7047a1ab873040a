"""job.json, of any of the three versions."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypeVar

from xxcrawl.errors import UsageError
from xxcrawl.files import read_text
from xxcrawl.language import tr
from xxcrawl.urls import checked_proxy

T = TypeVar("T")
V1, V2, V3 = PROTOCOLS = "crawler.v1", "crawler.v2", "crawler.v3"
JOB_BYTES = 1 << 20
DEFAULT_BUDGET = 10
_V2_LIMITS = {"max_runtime_seconds": 10800, "candidate_idle_timeout_seconds": 1800, "idle_timeout_seconds": 300}


@dataclass(frozen=True)
class Job:
    protocol: str
    config: Mapping[str, Any]
    proxy: str
    feed_id: str
    budget: int
    seen_file: str
    output_dir: str
    seconds_to_run: float  # from the start of the process; 0 for no limit
    seconds_without_item: float
    heartbeat_seconds: float


def read_job(path: Path, accepted: Collection[str], age: float = 0) -> Job:
    """`age` is how long the process has already run."""
    try:
        job = json.loads(read_text(path, tr("job file"), JOB_BYTES))
    except (ValueError, RecursionError) as error:
        raise UsageError(tr("the job file {path} is not valid JSON: {error}", path=path, error=error)) from None
    if not isinstance(job, dict):
        raise UsageError(tr("the job file {path} must hold a JSON object", path=path))
    protocol = job.get("protocol")
    if not isinstance(protocol, str) or protocol not in accepted:
        hint = (
            tr("; bundle it again with --protocol {protocol}", protocol=protocol[-2:]) if protocol in PROTOCOLS else ""
        )
        raise UsageError(
            tr(
                "the job's protocol is {protocol!r:.60}, and this script speaks {accepted}{hint}",
                protocol=protocol,
                accepted=", ".join(accepted),
                hint=hint,
            )
        )
    limits = _field(job, "limits", dict)
    stated = {name: _positive(limits.get(name), usual if protocol == V2 else 0) for name, usual in _V2_LIMITS.items()}
    ends = [stated["max_runtime_seconds"]]
    if deadline := _field(limits, "deadline_at", str):
        ends.append(max(seconds_until(deadline) + age, 0.001))
    proxy = _field(_field(job, "network", dict), "proxy_url", str).strip()
    return Job(
        protocol=protocol,
        config=_field(job, "config", dict),
        proxy=checked_proxy(proxy) if proxy else "",
        feed_id=_field(job, "feed_id", str),
        budget=int(_positive(job.get("candidate_budget") or job.get("target_new"), 0)) or DEFAULT_BUDGET,
        seen_file=_field(job, "seen_source_ids_file", str),
        output_dir=_field(job, "output_dir", str),
        seconds_to_run=min(filter(None, ends), default=0),
        seconds_without_item=stated["candidate_idle_timeout_seconds"],
        heartbeat_seconds=min(
            _positive(limits.get("progress_interval_seconds"), 60), stated["idle_timeout_seconds"] or 60
        ),
    )


def seconds_until(stamp: str) -> float:
    # Python 3.10 reads neither "Z" nor nine decimals.
    plain = re.sub(r"\.(\d+)", lambda match: f".{match[1]:0<6.6}", stamp.strip().upper().replace("Z", "+00:00"))
    try:
        moment = datetime.fromisoformat(plain)
    except ValueError:
        raise UsageError(tr("deadline_at {stamp!r:.60} is not an RFC 3339 time", stamp=stamp)) from None
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() - time.time()


def a_little_before(seconds: float) -> float:
    """The host enforces a limit at the very moment that it names, and reports that run as failed."""
    return seconds - min(max(seconds / 10, 0.75), 15, seconds / 2)


def _field(holder: Mapping[str, Any], name: str, kind: type[T]) -> T:
    value = holder.get(name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise UsageError(
            tr("the job's {name} must be {text}", name=name, text=tr("an object") if kind is dict else tr("text"))
        )
    return value


def _positive(value: Any, default: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return default
    return number if 0 < number < float("inf") else default

"""One line of the capture log. docs/store.md states the format, which never changes within a version."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, timezone
from typing import Any, Literal

from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr

FORMAT = 1
Outcome = Literal["fetched", "unchanged", "declined", "failed"]


class StoreError(XxcrawlError):
    """The store can't be read or written."""


class NewerFormat(StoreError):
    def __init__(self, found: int) -> None:
        super().__init__(
            tr(
                "the store has format {found}, and this xxcrawl reads up to format {format}: upgrade xxcrawl",
                found=found,
                format=FORMAT,
            )
        )


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Capture:
    """What was asked for, and what came of it."""

    url: str
    mode: str
    id: str = ""  # given when it is stored
    time: str = field(default_factory=now)
    outcome: Outcome = "fetched"
    recipe: str = ""
    run: str = ""
    method: str = "GET"
    request_sha256: str = ""
    range: str = ""
    limit: int = 0
    final_url: str = ""
    status: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)
    sha256: str = ""
    partial: bool = False
    rendered_sha256: str = ""
    reason: str = ""
    message: str = ""

    @property
    def ok(self) -> bool:
        return self.outcome in ("fetched", "unchanged")

    @property
    def record(self) -> dict[str, Any]:
        """The fields that are not empty, with the id that they give."""
        record = {"format": FORMAT, **{name: value for name, value in vars(self).items() if value and name != "id"}}
        return {"id": self.id or _id_of(record), **record}


_TYPES = {member.name: type(getattr(Capture("", ""), member.name)) for member in fields(Capture)}


def line_of(capture: Capture) -> bytes:
    return json.dumps(capture.record, separators=(",", ":")).encode() + b"\n"


def capture_in(line: bytes) -> Capture | None:
    """None for a line that is torn, or that no longer fits its id."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        return None
    if record["format"] > FORMAT:
        raise NewerFormat(record["format"])
    known = {name: value for name, value in record.items() if name in _TYPES}
    is_whole = known.keys() >= {"url", "mode", "time"} and all(isinstance(known[name], _TYPES[name]) for name in known)
    stated_id = record.pop("id", None)
    return Capture(**known) if is_whole and stated_id == _id_of(record) else None


def _id_of(record: Mapping[str, Any]) -> str:
    canonical = json.dumps(record, sort_keys=True, separators=(",", ":"))
    return f"fetch.{hashlib.sha256(canonical.encode()).hexdigest()[:12]}"

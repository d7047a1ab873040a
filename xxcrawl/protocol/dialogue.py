"""The lines of crawler.v3: the host's commands, and the answers that it accepts."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xxcrawl.errors import WALLS, CrawlError, Reason, UsageError, with_reason
from xxcrawl.language import tr
from xxcrawl.protocol.job import a_little_before, seconds_until

_USUAL_SECONDS = 300
_ITEM_FIELDS = ("source_id", "title", "detail_url", "author", "tags", "duration_seconds", "description")
_RETRYABLE = (Reason.RATE_LIMITED, Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.PROXY)
_CODES = {
    Reason.RATE_LIMITED: "rate_limited",
    **dict.fromkeys((Reason.NOT_FOUND, Reason.BAD_MEDIA, Reason.FILTERED, Reason.NOT_STORED), "not_found"),
    **dict.fromkeys((Reason.TRIAL, Reason.SHARED_FILE), "not_found"),
    **dict.fromkeys((Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.PROXY, Reason.CERTIFICATE), "source_unavailable"),
    **dict.fromkeys((Reason.ROBOTS, *WALLS), "source_unavailable"),
}


@dataclass(frozen=True)
class Command:
    type: str
    request_id: str
    seconds: float  # left for the answer
    fields: Mapping[str, Any]

    @classmethod
    def parse(cls, line: bytes) -> Command:
        try:
            fields = json.loads(line)
            kind, request_id, deadline = fields["type"], fields["request_id"], fields.get("deadline_at")
        except (ValueError, RecursionError, TypeError, KeyError):
            raise UsageError(
                tr("the host sent a line that is not a JSON command with a type and a request_id")
            ) from None
        seconds = seconds_until(deadline) if isinstance(deadline, str) else _USUAL_SECONDS
        return cls(kind, request_id, a_little_before(max(seconds, 0)), fields)

    def page(self, candidates: list[tuple[str, Mapping[str, Any]]], next_cursor: str | None) -> dict[str, Any]:
        """`candidates` are ids with their locators."""
        items = [{"discovery_key": key, "source_id": key, "locator": locator} for key, locator in candidates]
        return self._answer("page", items=items, next_cursor=next_cursor)

    def item(self, item: Mapping[str, Any]) -> dict[str, Any]:
        """`item` is a valid v2 item."""
        fields = {name: item[name] for name in _ITEM_FIELDS if name in item}
        for part in "media", "thumbnail":
            if url := item.get(f"{part}_url"):
                headers = item.get(f"{part}_headers") or item.get("headers", {})
                fields[part] = {"type": "url", "url": url, "headers": headers}
        return self._answer("item", discovery_key=self.fields["candidate"]["discovery_key"], **fields)

    def error(self, error: CrawlError, ends_the_run: bool = False) -> dict[str, Any]:
        of_source = ends_the_run or self.type != "resolve" or error.reason in (Reason.RATE_LIMITED, Reason.PROXY)
        wait = {} if error.retry_after is None else {"retry_after_seconds": math.ceil(error.retry_after)}
        return self._answer(
            "error",
            scope="source" if of_source else "item",
            code="auth_required" if of_source and error.reason in WALLS else _CODES.get(error.reason, "parse_failed"),
            message=with_reason(error),
            retryable=error.reason in _RETRYABLE,
            **wait,
        )

    def stopped(self) -> dict[str, Any]:
        return self._answer("stopped")

    def _answer(self, kind: str, **fields: Any) -> dict[str, Any]:
        return {"type": kind, "request_id": self.request_id, **fields}

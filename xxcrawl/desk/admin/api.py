"""The admin API of both generations of host, as types. None of its calls deletes anything."""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

from xxcrawl.desk.admin.connection import Connection, HostRefusal
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr
from xxcrawl.protocol.job import V2, V3
from xxcrawl.text import loggable

_CLEARED_IF_OMITTED = ("targetNew", "proxy", "uploadDriveId", "scriptSourceUrl")
_TEST_SECONDS = 360  # the host itself gives up after five minutes
_LOG_LINES = 10_000
_VIDEOS_A_PAGE = 100

_Value = TypeVar("_Value")


def field(record: Any, key: str, default: _Value) -> _Value:
    """A field of a reply, or `default` if it is missing or of another type. Go leaves out what is empty."""
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, type(default)) else default


def rows(record: Any, key: str) -> list[Any]:
    return field(record, key, list[Any]())


def table(record: Any, key: str) -> dict[str, Any]:
    return field(record, key, dict[str, Any]())


@dataclass(frozen=True)
class Crawler:
    id: str
    name: str
    protocol: str
    script_path: str
    is_paused: bool
    is_running: bool
    video_count: int
    last_error: str
    last_ran_at: int  # Unix seconds, or 0
    feed_id: str
    settings: Mapping[str, str]  # those that a save must repeat; the proxy has its password
    last_task: Mapping[str, Any]  # v3 only

    @classmethod
    def parse(cls, record: Any) -> Crawler:
        return cls(
            id=field(record, "id", ""),
            name=field(record, "name", ""),
            protocol=field(record, "protocol", ""),
            script_path=field(record, "scriptPath", ""),
            is_paused=field(record, "paused", False),
            is_running=field(table(record, "scanGenerationStatus"), "state", "idle") != "idle",
            video_count=field(record, "totalCrawledCount", 0),
            last_error=field(record, "scriptError", "") or field(record, "lastError", ""),
            last_ran_at=field(record, "lastCrawlAt", 0),
            feed_id=field(record, "selectedFeedId", ""),
            settings={key: str(record[key]) for key in _CLEARED_IF_OMITTED if record.get(key)},
            last_task=table(record, "currentTask") or table(record, "lastCrawlResult"),
        )


def video_prefix(crawler_id: str) -> str:
    return f"scriptcrawler-{crawler_id}-"


def video_ids(crawler_id: str, source_id: str) -> tuple[str, str]:
    """What the library calls a video that a crawler imported: before v3, and since."""
    prefix = video_prefix(crawler_id)
    return prefix + source_id, f"{prefix}v3~{hashlib.sha256(source_id.encode()).hexdigest()}"


def source_ids_in(crawler_id: str, library_ids: Iterable[str]) -> list[str]:
    """Those that a v3 host imported are hashed, and can't be read back."""
    stems = (video_id.removeprefix(video_prefix(crawler_id)) for video_id in library_ids)
    return [stem for stem in stems if not stem.startswith("v3~")]


@dataclass(frozen=True)
class StoredScript:
    path: str
    feed_ids: list[str]  # the default one first


@dataclass(frozen=True)
class TestResult:
    passed: bool
    title: str  # of the video that it found
    log: list[str]


@dataclass(frozen=True)
class SaveResult:
    warning: str
    is_deferred: bool


@dataclass(frozen=True)
class LogLine:
    at: str
    message: str


class Host:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    @functools.cached_property
    def protocol(self) -> str:
        """Only a v3 host keeps tasks, and it lists none for an id that it does not know."""
        try:
            self._connection.get("/crawlers/x/tasks")
        except HostRefusal as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:
                raise
            return V2
        return V3

    def crawlers(self) -> list[Crawler]:
        records = self._connection.get("/crawlers")
        if not isinstance(records, list) or not all(field(record, "id", "") for record in records):
            raise self._connection.not_a_host("/crawlers")
        return [Crawler.parse(record) for record in records]

    def crawler(self, crawler_id: str) -> Crawler | None:
        return next((crawler for crawler in self.crawlers() if crawler.id == crawler_id), None)

    def store(self, file_name: str, script: bytes) -> StoredScript:
        reply = self._connection.post("/crawlers/import-file", files={"file": (file_name, script, "text/x-python")})
        if not (path := field(reply, "scriptPath", "")):
            raise self._connection.not_a_host("/crawlers/import-file")
        feeds = sorted(rows(reply, "feeds"), key=lambda feed: not field(feed, "default", False))
        return StoredScript(path, [field(feed, "id", "") for feed in feeds])

    def test(self, script: StoredScript, proxy: str, feed_id: str) -> TestResult:
        body = {"scriptPath": script.path, "proxy": proxy, **({"selectedFeedId": feed_id} if feed_id else {})}
        reply = self._connection.post("/crawlers/test-script", _TEST_SECONDS, json=body)
        media, items = table(reply, "mediaCheck"), rows(reply, "items")
        log = [*rows(reply, "log"), field(media, "error", ""), field(reply, "error", "")]
        return TestResult(
            passed=field(reply, "ok", False) and field(media, "ok", True),
            title=field(items[0], "title", "") if items else "",
            log=[str(line) for line in log if line],
        )

    def save(self, crawler_id: str, script: StoredScript, settings: Mapping[str, str], feed_id: str) -> SaveResult:
        feed = {"selectedFeedId": feed_id} if feed_id else {}
        reply = self._connection.post(
            "/crawlers", json={**settings, **feed, "id": crawler_id, "scriptPath": script.path}
        )
        if not field(reply, "ok", False):
            raise self._connection.not_a_host("/crawlers")
        return SaveResult(field(reply, "warning", ""), field(reply, "deferred", False))

    def start(self, crawler_id: str) -> str:
        """Starts a crawl, and gives its task's id on v3."""
        reply = self._connection.post(f"/crawlers/{quote(crawler_id, safe='')}/run")
        if not field(reply, "accepted", False):
            answer = loggable(field(reply, "message", ""))
            raise XxcrawlError(
                tr(
                    "The host is busy and did not start {crawler_id} ({answer}); run it later.",
                    crawler_id=crawler_id,
                    answer=answer,
                )
            )
        return field(reply, "taskId", "")

    def task(self, crawler_id: str, task_id: str) -> dict[str, Any]:
        route = f"/crawlers/{quote(crawler_id, safe='')}/tasks/{quote(task_id, safe='')}"
        return table(self._connection.get(route), "task")

    def log(self, containing: str, cursor: str = "") -> tuple[list[LogLine], str]:
        """The lines after `cursor`, or else the newest, in order; and the cursor that follows them."""
        reply = self._connection.get("/logs", q=containing, limit=_LOG_LINES, source="application", cursor=cursor)
        lines = [LogLine(field(line, "timestamp", ""), field(line, "message", "")) for line in rows(reply, "entries")]
        return lines, field(reply, "nextCursor", "")

    def videos(self, crawler_id: str) -> Iterator[tuple[str, str]]:
        """The id and title of each of its videos, newest first, also of those that were moved to a cloud drive."""
        for page in itertools.count(1):
            reply = self._connection.get("/videos", crawlerId=crawler_id, page=page, size=_VIDEOS_A_PAGE)
            for video in rows(reply, "items"):
                if (video_id := field(video, "id", "")).startswith(video_prefix(crawler_id)):
                    yield video_id, field(video, "title", "")
            if not rows(reply, "items") or page * _VIDEOS_A_PAGE >= field(reply, "total", 0):
                return

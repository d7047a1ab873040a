"""What a run gave, in one shape for all three protocols."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xxcrawl.desk.host.findings import Findings

Json = dict[str, Any]

# The User-Agent that the host sends when an item names none.
HOST_USER_AGENT = "Mozilla/5.0 (compatible; video-site-91-scriptcrawler/1.0)"
DOWNLOADS_CLAUSE = "host: downloads"
MOST_EVENTS_KEPT = 10_000


@dataclass(frozen=True)
class Download:
    """A URL with every header that the host would send for it, or else a file that the script saved."""

    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    local_file: Path | None = None

    @property
    def is_hls(self) -> bool:
        """Whether the host hands it to ffmpeg."""
        return ".m3u8" in self.url.lower()

    @classmethod
    def of_url(cls, url: str, *headers: Mapping[str, str]) -> Download:
        """Each set of `headers` overrides those before it, whatever the case of the names."""
        layers = ({"User-Agent": HOST_USER_AGENT}, *headers)
        by_name = {name.lower(): (name, value) for layer in layers for name, value in layer.items()}
        return cls(url, dict(by_name.values()))


@dataclass(frozen=True)
class Item:
    source_id: str
    title: str
    media: Download
    cover: Download | None = None
    detail_url: str = ""
    duration_seconds: int | None = None
    discovery_key: str = ""


@dataclass
class Started(Findings):
    """What the start of an item's downloads showed."""

    item: Item
    fingerprint: str = ""
    seconds: float | None = None
    cover_fingerprint: str = ""


@dataclass
class Run(Findings):
    items: list[Item] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)
    """The objects on stdout, as the script wrote them."""
    stderr: str = ""
    exit_code: int | None = None
    """None if the script had to be stopped."""
    failure: str = ""
    """Why the host would show the run as failed, where that took no breach: the site is down, for instance."""

    @property
    def ok(self) -> bool:
        return not self.breaches and not self.failure

    def record(self, event: Json) -> None:
        if len(self.events) < MOST_EVENTS_KEPT:
            self.events.append(event)

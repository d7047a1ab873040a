"""What recipes make, and what the store answers with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from xxcrawl.store.capture import Capture


@dataclass(frozen=True)
class Document:
    """What a reader cites. Captures that give the same `id` give the same document."""

    id: str
    kind: str
    title: str
    text: str
    url: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict)  # anything that JSON can hold


Recipe = Callable[[bytes, Capture], Iterable[Document]]


@dataclass(frozen=True)
class Hit:
    document: Document
    captures: tuple[str, ...]  # newest first
    excerpt: str = ""

    def as_json(self) -> dict[str, Any]:
        """Without the whole text, which may be a book's."""
        described = {name: value for name, value in vars(self.document).items() if name != "text"}
        return {**described, "excerpt": self.excerpt, "captures": list(self.captures)}


@dataclass(frozen=True)
class Fetched:
    capture: Capture
    documents: tuple[Document, ...] = ()
    fault: str = ""  # why it was declined, failed, or could not be read
    is_reused: bool = False

    def as_json(self) -> dict[str, Any]:
        capture = self.capture
        return {
            "capture": capture.id,
            "url": capture.url,
            "time": capture.time,
            "outcome": "fresh" if self.is_reused else capture.outcome,
            "status": capture.status or None,
            "fault": self.fault or None,
            "documents": [{"id": made.id, "kind": made.kind, "title": made.title} for made in self.documents],
        }


@dataclass(frozen=True)
class Reindexed:
    captures: int
    documents: int
    damaged_lines: int
    unregistered: Mapping[str, int]  # a recipe's name, and how many captures need it
    faults: Mapping[str, str]  # a capture's id, and why it could not be read

"""The item that the spider yields. Its fields are those of crawler.v2."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xxcrawl.read.video import Candidate, Facts


@dataclass
class VideoItem:
    source_id: str
    title: str
    media_url: str = ""
    media_local_file: str = ""
    thumbnail_url: str = ""
    detail_url: str = ""
    # They may hold cookies, so they stay out of anything that prints the item.
    media_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    thumbnail_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    author: str = ""
    tags: Sequence[str] = ()
    duration_seconds: int | None = None
    description: str = ""
    published_at: str = ""
    quality: str = ""

    @classmethod
    def of(cls, candidate: Candidate, facts: Facts, height: int | None) -> VideoItem:
        """All but its links."""
        return cls(
            source_id=candidate.source_id,
            title=facts.title or candidate.source_id,
            detail_url=candidate.detail_url,
            author=facts.author,
            tags=facts.tags,
            duration_seconds=facts.duration_seconds,
            description=facts.description,
            published_at=facts.published_at,
            quality=f"{height}p" if height else "",
        )

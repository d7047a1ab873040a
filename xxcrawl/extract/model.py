"""What a page says about its video. Each value carries the evidence for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Media:
    """One file or stream."""

    url: str
    evidence: str
    height: int | None = None
    is_playlist: bool = False  # by its stated type or its name; the probe has the last word


@dataclass(frozen=True)
class Cover:
    url: str
    evidence: str
    is_guess: bool = False  # the page's picture, which may be a logo, and not the video's own


@dataclass(frozen=True)
class Facts:
    title: str = ""
    title_is_guess: bool = False  # a file's name or a bare <title>: any other source is better
    author: str = ""
    tags: tuple[str, ...] = ()
    description: str = ""
    duration_seconds: int | None = None
    published_at: str = ""  # ISO 8601, starting YYYY-MM-DD
    evidence: Mapping[str, str] = field(default_factory=dict)  # by the name of the field


@dataclass(frozen=True)
class Video:
    """One video. Its media are copies of each other, so any may stand in for a dead one."""

    facts: Facts = Facts()
    media: tuple[Media, ...] = ()  # best first
    covers: tuple[Cover, ...] = ()  # best first


@dataclass(frozen=True)
class Rival:
    """Media that lost to the main video."""

    media: Media
    why: str


@dataclass(frozen=True)
class Hop:
    """A further address at which the video may be."""

    url: str
    evidence: str
    is_data: bool = False  # a JSON address: the player stays in the page that names it


@dataclass(frozen=True)
class Episode:
    """A later part on a video's page, given as a link to its own page or as media."""

    key: str  # tells it from the page's other parts, whatever their order
    url: str = ""
    video: Video = Video()


@dataclass(frozen=True)
class Reading:
    video: Video  # the main video; without media where the page shows none
    hops: tuple[Hop, ...] = ()  # likeliest first
    episodes: tuple[Episode, ...] = ()  # those after the main video
    rivals: tuple[Rival, ...] = ()

"""What passes between `discover` and `resolve`."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.extract.model import Rival, Video
from xxcrawl.items import VideoItem
from xxcrawl.listing.model import Candidate, Listing


@dataclass(frozen=True)
class Place:
    """A listing page."""

    url: str
    named_by: str = ""
    depth: int = 0  # of albums and folders
    pages_before: int = 0
    rows_before: int = 0
    is_guess: bool = False  # its address was computed, so a refusal may only mean that it is past the end
    series: Candidate | None = None  # set where the page is a video's, and its episodes are the listing

    def inner(self, url: str, series: Candidate | None = None) -> Place:
        return Place(url, self.url, self.depth + 1, series=series)


@dataclass(frozen=True)
class Lead:
    """A candidate, with where it was listed."""

    candidate: Candidate
    place: Place
    shape: str = ""
    plays_in_listing: bool = False


@dataclass(frozen=True)
class Verdict:
    url: str
    evidence: str
    fault: str = ""


@dataclass
class Trace:
    """How one video was resolved, for `xxcrawl inspect`."""

    pages: list[str] = field(default_factory=list)
    video: Video = field(default_factory=Video)
    rivals: list[Rival] = field(default_factory=list)
    files: list[Verdict] = field(default_factory=list)
    covers: list[Verdict] = field(default_factory=list)
    episodes_left_out: int = 0


@dataclass(frozen=True)
class Resolved:
    item: VideoItem
    trace: Trace
    at: float = field(default_factory=time.monotonic)


class NoVideo(CrawlError):
    """A page shows no video. It may be an album, so the fault carries what the page lists."""

    def __init__(self, message: str, url: str, listing: Listing) -> None:
        super().__init__(Reason.NO_VIDEO, message)
        self.url = url
        self.listing = listing


class NoWorkingFile(CrawlError):
    """A video was found, and can't be had."""

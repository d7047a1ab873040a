"""A candidate with where it was listed, and the faults that say what its page turned out to be."""

from __future__ import annotations

from dataclasses import dataclass

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.parse.page import Page
from xxcrawl.propose.kinds import OWN_PAGE, GroupKind
from xxcrawl.read.video import Candidate


@dataclass(frozen=True)
class Place:
    """A listing page."""

    url: str
    named_by: str = ""
    depth: int = 0  # of albums and folders
    is_shell: bool = False  # a later page of a listing whose pages each name the address of their rows
    series: Candidate | None = None  # set where the page is a video's, and its episodes are the listing

    def inner(self, url: str, series: Candidate | None = None) -> Place:
        return Place(url, self.url, self.depth + 1, series=series)


@dataclass(frozen=True)
class Lead:
    candidate: Candidate
    place: Place
    kind: GroupKind = OWN_PAGE  # leads of one kind are siblings
    plays_in_listing: bool = False
    marks: tuple[str, ...] = ()  # the pieces of its link and its cover that no sibling has

    @property
    def title(self) -> str:
        return self.candidate.video.facts.title


@dataclass(frozen=True)
class Source:
    """Where a video's links were found."""

    named_by: str  # the page or reply that held them
    player_url: str  # the page or frame that plays them

    def after(self, page: Page) -> Source:
        """A script asks for data or a file, so the player stays in the page that named it."""
        return Source(page.url, self.player_url if page.is_video or page.is_data else page.url)


class NoVideo(CrawlError):
    """A page shows no video of its own. It may be an album, so the fault carries it."""

    def __init__(self, message: str, page: Page, holds_videos: bool = False, has_others_files: bool = False) -> None:
        super().__init__(Reason.NO_VIDEO, message)
        self.page = page.unparsed()
        self.holds_videos = holds_videos  # it names the files of several videos
        self.is_among_videos = False  # it is an album, whose card stands among those of videos
        self.has_others_files = has_others_files  # it has adverts, or its neighbours' clips


class NoWorkingFile(CrawlError):
    """A video was found, and can't be had."""

    def __init__(
        self, reason: Reason, message: str, retry_after: float | None = None, is_refusal: bool = False
    ) -> None:
        super().__init__(reason, message, retry_after)
        self.is_refusal = is_refusal

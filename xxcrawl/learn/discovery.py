"""What one page of a listing was found to hold."""

from __future__ import annotations

from dataclasses import dataclass, field

from xxcrawl.learn.leads import Lead, Place
from xxcrawl.propose.groups import Group
from xxcrawl.propose.listing import Listing


@dataclass
class Chosen:
    videos: list[Group] = field(default_factory=list)
    albums: list[Group] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.videos or self.albums)


@dataclass
class Discovery:
    place: Place  # as it was at last fetched
    listing: Listing
    chosen: Chosen
    leads: list[Lead] = field(default_factory=list)
    inner: list[Place] = field(default_factory=list)  # albums, folders, sitemaps, or pages of episodes
    next_shell: Place | None = None

    @property
    def groups(self) -> list[Group]:
        return [*self.chosen.videos, *self.chosen.albums]

    def let_go(self) -> None:
        """A large page's tree would otherwise lie beside the next one's."""
        if self.listing.page.is_large:
            self.listing.let_go(self.groups)

    @property
    def rows(self) -> int:
        return sum(group.entries.rows for group in self.groups)

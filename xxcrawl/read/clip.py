"""One video as one place on a page shows it. Whether it is the page's own is decided elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from xxcrawl.hints import Doubt
from xxcrawl.parse.filekinds import Kind
from xxcrawl.parse.values import Path
from xxcrawl.read.copies import Copy, look_like_copies, ranked
from xxcrawl.read.video import Cover, Facts, Video, merge_facts

MAX_COPIES = 12
MAX_COVERS = 6


class Prominence(IntEnum):
    """How strongly a place claims that its video is the page's own."""

    FILE_NAME = 0  # "kite.mp4" under a key that does not call it a link
    MENTION = 10  # a string in a script or an attribute
    LINK = 20
    DATA = 25  # a value under a key that speaks of video
    SOCIAL_CARD = 35  # Open Graph and Twitter, which may name a preview
    PLAYER = 50
    DECLARED = 55  # schema.org, and site software's own record


@dataclass(eq=False)
class Clip:
    """It may have facts and covers but no copies, as a player that a script fills."""

    prominence: Prominence
    copies: list[Copy] = field(default_factory=list)
    facts: Facts = field(default_factory=Facts)
    covers: list[Cover] = field(default_factory=list)
    doubt: Doubt | None = None
    names: list[str] = field(default_factory=list)  # the ids, slugs, page addresses and other texts that it is given
    players: list[str] = field(default_factory=list)  # pages that are declared to play it
    series: str = ""  # the same for the parts of one playlist
    episode: str = ""  # its label in a list of episodes
    paths: list[Path] = field(default_factory=list)  # of its copies, in the tree of values

    def is_titled(self, title: str) -> bool:
        return bool(title) and title in (self.facts.title, *self.names)

    @property
    def video(self) -> Video:
        playable = (copy for copy in self.copies if copy.kind not in (Kind.UNSUPPORTED, Kind.AUDIO))
        covers = {cover.url: cover for cover in self.covers}
        return Video(self.facts, ranked(playable)[:MAX_COPIES], tuple(covers.values())[:MAX_COVERS])


def as_sizes(clips: Sequence[Clip]) -> list[Clip]:
    """Several clips as one, if each has another quality, as in a menu of one video's sizes; else nothing."""
    copies = [copy for clip in clips for copy in clip.copies]
    return [as_one(clips)] if clips[1:] and all(copy.grade for copy in copies) and look_like_copies(copies) else []


def as_one(clips: Sequence[Clip]) -> Clip:
    """Clips that are copies of one video, as one. The first has the last word."""
    first = clips[0]
    return Clip(
        max(clip.prominence for clip in clips),
        [copy for clip in clips for copy in clip.copies],
        merge_facts(clip.facts for clip in clips),
        [cover for clip in clips for cover in clip.covers],
        first.doubt if all(clip.doubt for clip in clips) else None,
        [name for clip in clips for name in clip.names],
        [player for clip in clips for player in clip.players],
        next((clip.series for clip in clips if clip.series), ""),
        first.episode,
        [path for clip in clips for path in clip.paths],
    )

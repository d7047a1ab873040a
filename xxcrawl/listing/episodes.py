"""Several videos under one page's id."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from xxcrawl.extract.model import Video
from xxcrawl.listing.files import family_of
from xxcrawl.listing.ids import episode_id
from xxcrawl.listing.model import Candidate


def with_episodes(entry: Candidate, videos: Sequence[Video]) -> list[Candidate]:
    """`entry` with the first video's media, then a candidate for each later video."""
    if not videos:
        return [entry]
    shown, first = entry.video, videos[0]
    facts = shown.facts if shown.facts.title else first.facts
    covers = tuple(dict.fromkeys((*first.covers, *shown.covers)))
    candidates = [replace(entry, video=Video(facts, first.media, covers))]
    for number, video in enumerate(videos[1:], 2):
        has_title = video.facts.title and not video.facts.title_is_guess and video.facts.title != facts.title
        own = video.facts if has_title else replace(facts, title=f"{facts.title} ({number})", duration_seconds=None)
        source_id = episode_id(entry.source_id, min(family_of(media.url) for media in video.media))
        candidates.append(replace(entry, source_id=source_id, video=replace(video, facts=own)))
    return candidates

"""Several videos under one id. The first keeps it, and the others add their number, their label or their file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from xxcrawl.language import tr
from xxcrawl.read.clip import Clip
from xxcrawl.read.copies import stem_of
from xxcrawl.read.ids import episode_id, id_for_file
from xxcrawl.read.playlinks import PlayLink, episode_number
from xxcrawl.read.video import Candidate, Facts, Video, merged


def file_candidate(video: Video) -> Candidate:
    """A video with no page. It is named after its best file, unless it has a title."""
    url = video.media[0].url
    return Candidate(id_for_file(url), video=merged(video, Video(Facts().titled(stem_of(url), tr("file name"), True))))


def with_clips(series: Candidate, clips: Sequence[Clip]) -> list[Candidate]:
    """A candidate for each clip that a card, an entry or a page holds."""
    if len(clips) < 2:
        return [_playing(series, clips[0], series.source_id, "")] if clips else [series]
    if all(episode_number(clip.episode) is not None for clip in clips):
        clips = sorted(clips, key=lambda clip: episode_number(clip.episode) or 0)
    candidates: dict[str, Candidate] = {}
    for position, clip in enumerate(clips, 1):
        number = episode_number(clip.episode)
        key = (clip.episode if number is None else str(number)) or min(copy.family for copy in clip.copies)
        source_id = episode_id(series.source_id, key) if candidates else series.source_id
        if source_id in candidates:
            source_id = episode_id(series.source_id, f"{key}-{position}")
        label = clip.episode or (f"({position})" if candidates else "")
        candidates[source_id] = _playing(series, clip, source_id, label)
    return list(candidates.values())


def with_play_links(series: Candidate, episodes: Sequence[Sequence[PlayLink]]) -> list[Candidate]:
    """A candidate for each episode that has pages of its own, which are its mirrors."""
    firsts = [mirrors[0] for mirrors in episodes]
    # An id counts as the addresses do, which may start from 0, or from 1 at "Episode 13".
    shift = firsts[0].number - min(link.place or 0 for link in firsts)
    ids = [series.source_id, *(episode_id(series.source_id, str(link.number - shift)) for link in firsts[1:])]
    candidates = []
    for source_id, first, mirrors in zip(ids, firsts, episodes, strict=True):
        by_place = episode_id(series.source_id, str(first.place))
        episode = replace(
            _episode(series, source_id, first.label or str(first.number)),
            detail_url=first.url,
            players=tuple(link.url for link in mirrors),
        )
        is_known_by_place = source_id != series.source_id and by_place not in ids
        candidates.append(replace(episode, other_ids=(by_place,)) if is_known_by_place else episode)
    return candidates


def _playing(series: Candidate, clip: Clip, source_id: str, label: str) -> Candidate:
    episode, own = _episode(series, source_id, label) if label else series, clip.video
    is_later = source_id != series.source_id
    if is_later and own.facts.has_whole_title and own.facts.title != series.video.facts.title:
        video = merged(own, episode.video)
    else:
        video = merged(Video(episode.video.facts, own.media, own.covers), episode.video, own)
    return replace(episode, video=video, players=(*clip.players, *episode.players))


def _episode(series: Candidate, source_id: str, label: str) -> Candidate:
    """The host discards videos that have like titles and one cover, so only the first keeps the series' picture."""
    is_first, facts = source_id == series.source_id, series.video.facts
    facts = replace(facts, title=f"{facts.title} {label}".strip(), duration_seconds=None)
    values = {name: value for name, value in series.values.items() if name not in ("title", "cover", "duration")}
    return replace(
        series,
        source_id=source_id,
        video=Video(facts, covers=series.video.covers * is_first),
        values=values,
        other_ids=series.other_ids * is_first,
        is_episode=True,
    )

"""The parts of a page's video that come after the main one."""

from __future__ import annotations

from dataclasses import replace

from xxcrawl.extract.contenders import Contender
from xxcrawl.extract.describe import title_from_file
from xxcrawl.extract.model import Episode
from xxcrawl.extract.playlinks import PlayLink, episode_of
from xxcrawl.extract.records import merge_facts


def shown_episodes(parts: list[Contender]) -> list[Episode]:
    """Parts that play on the page. Each is known by its file's path, less quality and signature."""
    episodes = []
    for part in parts:
        video = part.video
        titled = replace(video, facts=merge_facts([video.facts, title_from_file(video)]))
        episodes.append(Episode(min(file.family for file in part.files), video=titled))
    return episodes


def linked_episodes(url: str, links: list[PlayLink]) -> list[Episode]:
    """Parts with pages of their own, each known by its number. A show on several sources counts once."""
    numbered = [link for link in links if link.episode is not None]
    if not numbered:
        return []
    current = episode_of(url, links) or first_episode(numbered)
    later = {link.episode or 0: link.url for link in numbered if link.source == current.source}
    return [Episode(str(number), later[number]) for number in sorted(later) if number > (current.episode or 0)]


def first_episode(numbered: list[PlayLink]) -> PlayLink:
    """Sites list episodes in either order."""
    return min(numbered, key=lambda link: link.episode or 0)

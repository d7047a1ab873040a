"""Which of a page's groups the hints would choose."""

from __future__ import annotations

import re
from itertools import pairwise

from xxcrawl.hints import Region
from xxcrawl.propose.anchors import FILES
from xxcrawl.propose.groups import Group
from xxcrawl.propose.kinds import Form
from xxcrawl.read.copies import stem_of

MAX_OFFERED = 12
_NUMBER = re.compile(r"(?<![%\w])[0-9]{1,18}(?![0-9])")


def offered(groups: list[Group], is_paged: bool) -> list[Group]:
    """The groups that are worth a sample at once. `groups` are in order of promise."""
    content = [group for group in groups if not group.is_spare]
    if is_paged and any(
        group.region is Region.CONTENT and group.size > 1
        for group in content
        if group.is_sure or group.looks_like_cards
    ):
        content = [group for group in content if group.region is Region.CONTENT]  # a shelf shows videos from elsewhere
    sure = without_featured([group for group in content if group.is_sure])
    most_sure = max((sum(other.size for other in sure if other.kind == group.kind) for group in sure), default=0)
    grids = [group for group in content if group.looks_like_cards and group.size > 1]
    rivals = [g for g in grids if not g.is_sure and g.size > most_sure and not (g.region and most_sure > 2)]
    rivals += [g for g in groups if g.is_among_videos and g.region is Region.CONTENT and g not in rivals]
    albums = [
        group for group in groups if group.holds_albums and group.region is Region.CONTENT and group not in rivals
    ]
    chosen = [*sure, *rivals] or [group for group in content if group not in albums][:2]
    chosen += [
        group for group in albums if group.looks_like_cards or group.is_of_subfolders or not sure or sure[0].is_of_files
    ]
    is_poor = not any(group.size > 1 and (group.is_sure or group.looks_like_cards) for group in chosen)
    # The listing may stand in a wrapper with a misleading name, or link to a sister site.
    spares = [group for group in groups if group.is_spare and group.size > 1] if is_poor else []
    misplaced = [group for group in spares if group.is_spare_by_name][:2] or [g for g in spares if g.is_sure][:1]
    misplaced = misplaced or [group for group in spares if group.looks_like_cards and not (group.table or chosen)][:1]
    looks = {(group.kind, group.region) for group in misplaced}
    misplaced += [
        group for group in groups if (group.kind, group.region) in looks and group not in (*misplaced, *chosen)
    ]
    patterns = {group.pattern for group in chosen}
    of_bare_links = {group.pattern for group in chosen if not group.looks_like_cards and "#" in group.pattern}
    others = [group for group in content if group.pattern in patterns and group not in chosen]
    alike = [group for group in others if group.looks_like_cards or group.pattern in of_bare_links]
    newest = [group for group in groups if group not in (*chosen, *alike) and _is_the_newest(group, chosen)]
    return _once_each([*misplaced, *chosen, *alike, *newest][:MAX_OFFERED])


def without_featured(groups: list[Group]) -> list[Group]:
    """A lone player above cards is a featured video, or decoration."""
    has_cards = any(group.size > 1 and group.kind != (Form.CARDS, FILES.pattern, 0) for group in groups)
    return [group for group in groups if group.size > 1 or not (group.is_of_files and has_cards)]


def _once_each(groups: list[Group]) -> list[Group]:
    """A gallery may link to each original, and keep a hidden player with a file of the same name."""
    of_files = [group for group in groups if group.is_of_files and group.size > 1]
    names = {
        group: sorted(stem_of(media.url) for found in group.candidates for media in found.video.media[:1])
        for group in (of_files if of_files[1:] else ())
    }
    titled_first = sorted(names, key=lambda group: not any(it.video.facts.has_whole_title for it in group.candidates))
    firsts = {tuple(names[group]): group for group in reversed(titled_first)}
    return [group for group in groups if group not in names or group in firsts.values()]


def _is_the_newest(group: Group, chosen: list[Group]) -> bool:
    """A listing may show its first video apart, in a large card. Its number then continues the others' order."""
    others = next((other for other in chosen if other.kind == group.kind and other.size > 1), None)
    if not others or group.size > 1 or group.region > Region.SHELF:
        return False
    links = [found.detail_url for found in (*group.candidates, *others.candidates[:10])]
    columns = zip(*(map(int, _NUMBER.findall(link.split("/", 3)[-1])) for link in links), strict=False)
    return len(group.candidates) == 1 and any(all(a > b for a, b in pairwise(numbers)) for numbers in columns)

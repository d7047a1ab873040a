"""Videos of one run that share a file or a title, or that the host would take for one another."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from xxcrawl.desk.host.findings import Findings, quoted
from xxcrawl.desk.host.model import Started
from xxcrawl.language import tr

_CLAUSE = "host: duplicates"
_LIKE_TITLES = 0.9
_LIKE_SECONDS = 2
_LONGEST_TITLE_COMPARED = 120
_NEIGHBOURS_COMPARED = 10
_SHORTEST_CORE = 12
_SEPARATORS = (" - ", " — ", " – ", " ｜ ", " | ", "＿", "_", "－", "—", "–", "-", "|")


def duplicates_among(videos: Sequence[Started]) -> Findings:
    findings = Findings()
    for group in _groups(videos, lambda video: video.fingerprint):
        findings.breach(_CLAUSE, tr("{named} share one file, and the host keeps only the first.", named=_named(group)))
    for group in _groups(videos, lambda video: video.item.title.strip()):
        findings.breach(
            _CLAUSE,
            tr("{count} videos share the title {quoted}.", count=len(group), quoted=quoted(group[0].item.title)),
        )
    for group in _groups(videos, lambda video: video.cover_fingerprint):
        lost = [
            video
            for at, video in enumerate(group)
            if any(_are_alike(video, earlier) for earlier in group[max(at - _NEIGHBOURS_COMPARED, 0) : at])
        ]
        if lost:
            why = tr("as a near duplicate: another video has the same cover, a like title and a like length")
            findings.warn(
                _CLAUSE,
                tr("The host would discard {named} {why}. Send no cover for episodes.", named=_named(lost), why=why),
            )
    return findings


def _groups(videos: Sequence[Started], key: Callable[[Started], str]) -> list[list[Started]]:
    by_key = defaultdict(list)
    for video in videos:
        by_key[key(video)].append(video)
    return [group for shared, group in by_key.items() if shared and len(group) > 1]


def _named(videos: list[Started]) -> str:
    *others, last = [quoted(video.item.title) for video in videos[:3]] + [tr("{count} more", count=len(videos) - 3)] * (
        len(videos) > 3
    )
    return tr("{others} and {last}", others=", ".join(others), last=last) if others else last


def _are_alike(one: Started, other: Started) -> bool:
    """A length that is not known here may be alike there."""
    lengths = [length for video in (one, other) if (length := video.item.duration_seconds or video.seconds)]
    if len(lengths) == 2 and abs(lengths[0] - lengths[1]) > _LIKE_SECONDS:
        return False
    pairs = ((first, second) for first in _forms(one.item.title) for second in _forms(other.item.title))
    return any(1 - _edits(first, second) / max(len(first), len(second), 1) >= _LIKE_TITLES for first, second in pairs)


def _forms(title: str) -> set[str]:
    """The host compares letters and digits, of a whole title and of a long part before a separator."""
    head = next((title.partition(mark)[0] for mark in _SEPARATORS if title.find(mark) > 0), title)
    whole, core = (re.sub(r"[\W_]", "", text.lower())[-_LONGEST_TITLE_COMPARED:] for text in (title, head))
    return {whole or title, core} if len(core) >= _SHORTEST_CORE else {whole or title[-_LONGEST_TITLE_COMPARED:]}


def _edits(one: str, other: str) -> int:
    """The Levenshtein distance."""
    row = list(range(len(other) + 1))
    for done, letter in enumerate(one, 1):
        above, row = row, [done]
        for at, wanted in enumerate(other):
            row.append(min(row[at] + 1, above[at + 1] + 1, above[at] + (letter != wanted)))
    return row[-1]

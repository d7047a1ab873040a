"""Which copy of a video is best: by the height in the file's own header, then by its label, then by its size."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from xxcrawl import limits
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.learn.leads import NoWorkingFile
from xxcrawl.net.probe import Verified
from xxcrawl.parse.filekinds import extension
from xxcrawl.plan.choices import MediaChoice
from xxcrawl.read.video import Media

_MOST_MEASURED = 4
_ENOUGH_AGREEMENTS = 2
_PASSING = (Reason.RATE_LIMITED, Reason.UNAVAILABLE, Reason.TIMEOUT)

Check = Callable[[Media], Awaitable[Verified]]


class BestCopy:
    def __init__(self, wanted: MediaChoice, avoids_playlists: bool) -> None:
        self._wanted = wanted
        self._avoids_playlists = avoids_playlists
        # For each set of labels: how often the headers bore its order out. Below zero once they did not.
        self._agreements: Counter[tuple[str, ...]] = Counter()

    async def of(self, media: Sequence[Media], check: Check, keeps_order: bool) -> tuple[Media, Verified]:
        if self._wanted.height:
            media = sorted(media, key=lambda copy: self._wanted.distance(copy.height))
        media = sorted(media, key=lambda copy: copy.is_playlist and self._avoids_playlists)[: limits.FILES_TRIED]
        labels = ("heights",) if all(copy.height for copy in media) else tuple(extension(copy.url) for copy in media)
        is_settled = (keeps_order and not self._wanted.height) or self._agreements[labels] >= _ENOUGH_AGREEMENTS
        compared = media[: 1 if is_settled else _MOST_MEASURED]
        faults: list[CrawlError] = []
        for batch in (compared, *([copy] for copy in media[len(compared) :])):
            outcomes = await asyncio.gather(*map(check, batch), return_exceptions=True)
            working = [(copy, file) for copy, file in zip(batch, outcomes, strict=True) if isinstance(file, Verified)]
            ahead = outcomes[: outcomes.index(working[0][1])] if working else outcomes
            faults += _faults_among(ahead)
            _faults_among(outcomes)
            if any(fault.reason in _PASSING and copy.height for fault, copy in zip(faults, media, strict=False)):
                break  # a better copy may be back in a minute, and a lesser one would stay in the library for good
            if working:
                return self._best(working, labels)
        raise _no_working_file(faults)

    def _best(self, working: list[tuple[Media, Verified]], labels: tuple[str, ...]) -> tuple[Media, Verified]:
        if len(working) < 2:
            return working[0]
        first, longest = working[0], max(file.seconds or 0 for _, file in working)
        are_measured = all(file.height for _, file in working)
        are_alike = {(copy.height, extension(copy.url)) for copy, _ in working} == {(None, extension(first[0].url))}

        def merit(pair: tuple[Media, Verified]) -> tuple[object, ...]:
            _, file = pair
            height = (file.height or 0) * are_measured
            nearness = tuple(-n for n in self._wanted.distance(height)) if self._wanted.height else height
            is_whole = (file.seconds or longest) > longest / 2
            is_far_larger = are_alike and (file.size or 0) > 1.5 * (first[1].size or 0)
            is_avoided = file.is_playlist and self._avoids_playlists
            return is_whole, not is_avoided, nearness, file.size if is_far_larger else 0

        best = max(working, key=merit)
        is_luck = not first[0].height and len({file.height for _, file in working}) > 1
        self._agreements[labels] += (not is_luck) if best is first else -(10**6)
        return best


def _faults_among(outcomes: Sequence[object]) -> list[CrawlError]:
    """Raises those that are not about one file."""
    for outcome in outcomes:
        if isinstance(outcome, BaseException) and getattr(outcome, "reason", Reason.PROXY) is Reason.PROXY:
            raise outcome
    return [outcome for outcome in outcomes if isinstance(outcome, CrawlError)]


def _no_working_file(faults: list[CrawlError]) -> NoWorkingFile:
    fault = next((fault for fault in faults if fault.reason in _PASSING), faults[0])
    reason = Reason.BAD_MEDIA if fault.reason in (Reason.NOT_FOUND, *WALLS) else fault.reason
    others = tr(" (and {count} more of its files failed)", count=len(faults) - 1) if faults[1:] else ""
    return NoWorkingFile(reason, f"{fault}{others}", fault.retry_after, is_refusal=fault.reason in WALLS)

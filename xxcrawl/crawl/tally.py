"""What happened to the videos of a run, and what that means."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import dataclass, field

from xxcrawl import limits
from xxcrawl.errors import WALLS, CrawlError, Reason
from xxcrawl.language import tr, tr_count
from xxcrawl.learn.leads import NoWorkingFile

logger = logging.getLogger(__name__)

_SKIPS_TOLD = 200  # the host keeps 1 MiB of stderr, and the summary must fit after them
_UNSEEN_THAT_PROVE_A_CHANGE = 3
_UNREACHABLE = (Reason.UNAVAILABLE, Reason.TIMEOUT, Reason.RATE_LIMITED, Reason.CERTIFICATE)


@dataclass
class Tally:
    listing_pages: int = 0
    seen: int = 0
    filtered: int = 0
    emitted: int = 0
    episodes_left_out: int = 0
    skipped: Counter[Reason] = field(default_factory=Counter)
    left_out: set[str] = field(default_factory=set)  # the ids of the filtered and the skipped
    _examples: dict[Reason, str] = field(default_factory=dict)
    challenges_in_a_row: int = 0
    _refusals_in_a_row: int = 0
    _turned_away: int = 0  # refused or unreachable
    _last_refusal: CrawlError | None = None
    _newest_without_video: int = 0
    _newest_show_video: bool = False

    @property
    def checked(self) -> int:
        return self.seen + self.filtered + self.emitted + self.skipped.total()

    @property
    def wall(self) -> CrawlError | None:
        """Why the run must stop knocking, if it must."""
        if self._refusals_in_a_row >= limits.REFUSALS_IN_A_ROW:
            return CrawlError(
                Reason.BLOCKED,
                tr(
                    "{refusals_in_a_row} videos in a row were refused, the last so: {last_refusal}",
                    refusals_in_a_row=self._refusals_in_a_row,
                    last_refusal=self._last_refusal,
                ),
            )
        if self.challenges_in_a_row < limits.CHALLENGES_IN_A_ROW:
            return None
        message = tr(
            "a bot challenge answered {challenges_in_a_row} videos' pages in a row",
            challenges_in_a_row=self.challenges_in_a_row,
        )
        return CrawlError(Reason.CHALLENGE, tr("{message}, and xxcrawl does not solve those", message=message))

    def resolved(self) -> None:
        self.challenges_in_a_row = self._refusals_in_a_row = 0

    def failed(self, source_id: str, error: CrawlError, is_newest: bool = False) -> None:
        """`is_newest` says that no seen video stands before it in the listing."""
        self.left_out.add(source_id)
        self.challenges_in_a_row = self.challenges_in_a_row + 1 if error.reason is Reason.CHALLENGE else 0
        if error.reason is Reason.FILTERED:
            self.filtered += 1
            return
        is_refusal = error.reason in WALLS or (isinstance(error, NoWorkingFile) and error.is_refusal)
        self._refusals_in_a_row = self._refusals_in_a_row + 1 if is_refusal else 0
        if is_refusal or error.reason in _UNREACHABLE:
            self._turned_away, self._last_refusal = self._turned_away + 1, error
        if is_newest:
            self._newest_show_video |= isinstance(error, NoWorkingFile)
            self._newest_without_video += not isinstance(error, NoWorkingFile)
        self.skipped[error.reason] += 1
        self._examples.setdefault(error.reason, str(error))
        if self.skipped.total() <= _SKIPS_TOLD:
            logger.warning(tr("skipped %s (%s): %s"), source_id, error.reason.value, error)
        elif self.skipped.total() == _SKIPS_TOLD + 1:
            logger.warning(tr("further skipped videos are only counted"))

    def summary(self) -> str:
        reasons = ", ".join(f"{count} {reason.label}" for reason, count in self.skipped.most_common())
        text = tr(
            "{checked} checked: {seen} seen, {filtered} filtered, {emitted} emitted, {count} skipped{text}",
            checked=self.checked,
            seen=self.seen,
            filtered=self.filtered,
            emitted=self.emitted,
            count=self.skipped.total(),
            text=f" ({reasons})" if reasons else "",
        )
        return (
            tr(
                "{text}; {episodes_left_out} later episodes left out",
                text=text,
                episodes_left_out=self.episodes_left_out,
            )
            if self.episodes_left_out
            else text
        )

    def failure(self, url: str) -> CrawlError | None:
        """Why a run that reached its end has failed, if it has. Nothing new is a success."""
        newest_are_blank = self._newest_without_video >= _UNSEEN_THAT_PROVE_A_CHANGE and not self._newest_show_video
        is_shut_out = self._turned_away == self.skipped.total() >= _UNSEEN_THAT_PROVE_A_CHANGE
        if self.emitted or ((self.seen or self.filtered) and not newest_are_blank and not is_shut_out):
            return None
        if not self.skipped:
            return nothing_listed(url)
        reason, count = self.skipped.most_common(1)[0]
        pages = tr_count("{count} page", "{count} pages", count)
        if reason is Reason.NO_VIDEO:
            return CrawlError(reason, tr("no video found on {pages}: the layout may have changed", pages=pages))
        return CrawlError(
            reason,
            tr(
                "no video could be had from {pages} ({label}): {examples}",
                pages=pages,
                label=reason.label,
                examples=self._examples[reason],
            ),
        )


def nothing_listed(url: str) -> CrawlError:
    advice = tr("it may be no listing, need JavaScript, or have changed its layout")
    return CrawlError(Reason.NO_VIDEO, tr("no video found in the listing {url}: {advice}", url=url, advice=advice))

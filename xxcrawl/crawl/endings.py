"""Where a scheduled run may leave a listing before its end: after enough pages, seen videos, or old ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field

from xxcrawl.read.video import Candidate

_REMEMBERED = 1000  # of a listing's latest videos, beyond those that `stop_after_seen` needs
_MOST_PINNED = 3  # old videos at the head of a listing that is otherwise in order
_DATES_THAT_SHOW_AN_ORDER = 8


@dataclass(frozen=True)
class Endings:
    """With its defaults, it ends nothing."""

    max_pages: int = 0
    stop_after_seen: int = 0
    since: str = ""
    is_seen: Callable[[Candidate], bool] = lambda candidate: False
    left_out: Container[str] = ()  # filtered or dead, so never seen: they neither add to a row nor break it
    days: Mapping[str, str] = field(default_factory=dict)  # by id, as the videos' own pages have stated them


class Progress:
    """How far one listing has been read. It is judged as late as can be, when most is known of its videos."""

    def __init__(self, endings: Endings) -> None:
        self.pages = 0
        self._endings = endings
        is_needed = endings.stop_after_seen or endings.since
        self._latest: deque[Candidate] = deque(maxlen=endings.stop_after_seen + _REMEMBERED if is_needed else 0)

    def add(self, candidates: Iterable[Candidate]) -> None:
        self._latest += candidates

    @property
    def has_all_pages(self) -> bool:
        return 0 < self._endings.max_pages <= self.pages

    def has_enough_seen(self) -> bool:
        endings, in_a_row = self._endings, 0
        for candidate in self._latest if endings.stop_after_seen else ():
            if endings.is_seen(candidate):
                in_a_row += 1
            elif candidate.source_id not in endings.left_out:
                in_a_row = 0
            if in_a_row >= endings.stop_after_seen:
                return True
        return False

    def has_passed_the_date(self) -> bool:
        """Only a listing that runs from new to old can."""
        stated = (it.video.facts.published_at[:10] or self._endings.days.get(it.source_id) for it in self._latest)
        days = [day for day in stated if day]
        start = max((n for n in range(1, len(days)) if days[n] > days[n - 1]), default=0)
        is_ordered = start <= _MOST_PINNED and len(days) - start >= _DATES_THAT_SHOW_AN_ORDER
        return is_ordered and days[-1] < min(days[start], self._endings.since)

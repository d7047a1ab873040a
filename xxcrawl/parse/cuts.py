"""The limits that have cut a page's reading short. Each becomes one warning."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

from xxcrawl.language import tr

logger = logging.getLogger(__name__)
T = TypeVar("T")


class Cuts:
    def __init__(self, url: str = "") -> None:
        """Without a `url`, as for markup within a value, nothing is logged."""
        self._url = url
        self.limits: list[str] = []

    def note(self, most: int, what: str) -> None:
        if (limit := f"{most:,} {what}") not in self.limits:
            self.limits.append(limit)
            if self._url:
                logger.warning(tr("%s passes the limit of %s, so a part of it was not read"), self._url, limit)

    def first(self, items: Iterable[T], most: int, what: str) -> Iterator[T]:
        """The first `most` items. If there are more, that is noted."""
        for count, item in enumerate(items):
            if count == most:
                self.note(most, what)
                return
            yield item

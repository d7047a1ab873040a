"""The first bundles made some ids from another link than the card's: its play page's, or its thread's last post's."""

from __future__ import annotations

from collections.abc import Container, Iterable

from xxcrawl.learn.leads import Lead
from xxcrawl.read.ids import id_for_link
from xxcrawl.read.shapes import shape_of


class FormerIds:
    def __init__(self, seen: Container[str]) -> None:
        self._seen = seen
        self._owners: dict[str, str] = {}  # by an id that the host has: the one video that it can stand for
        self._cards_are_numbered = False

    def listed(self, leads: Iterable[Lead]) -> None:
        for source_id in (lead.candidate.source_id for lead in leads):
            self._cards_are_numbered |= source_id.isdigit()
            if source_id in self._seen:
                self._owners[source_id] = source_id

    def host_has(self, lead: Lead, links: Iterable[str]) -> bool:
        """Whether it has the video under the id of one of these links. A bare number could be another card's."""
        own = lead.candidate.source_id
        ids = (id_for_link(url) for url in links if shape_of(url).has_key)
        seen = (found for found in ids if found in self._seen and not (found.isdigit() and self._cards_are_numbered))
        return not lead.candidate.is_episode and any(self._owners.setdefault(found, own) == own for found in seen)

"""Sorts things into groups, where any shared trait joins two of them."""

from __future__ import annotations

from collections.abc import Hashable


class Groups:
    """Disjoint sets, each known by one of its members."""

    def __init__(self) -> None:
        self._leaders: dict[Hashable, Hashable] = {}

    def leader_of(self, member: Hashable) -> Hashable:
        while (leader := self._leaders.setdefault(member, member)) != member:
            self._leaders[member] = self._leaders[leader]
            member = leader
        return member

    def join(self, one: Hashable, other: Hashable) -> None:
        self._leaders[self.leader_of(other)] = self.leader_of(one)

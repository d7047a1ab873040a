"""Where in some data a value stands, and what the keys on the way there say of it."""

from __future__ import annotations

from dataclasses import dataclass

from xxcrawl.extract.sighting import Standing
from xxcrawl.extract.words import PLAYER_WORDS, SOURCE_WORDS, VIDEO_WORDS, role_of, words_in

_TELLING_WORDS = VIDEO_WORDS | SOURCE_WORDS


@dataclass(frozen=True)
class Place:
    keys: tuple[str, ...]  # "" stands for an item of a list

    def __truediv__(self, key: str) -> Place:
        # Apollo writes a query's arguments into its keys.
        return Place((*self.keys, key.rpartition(")")[2]))

    def has(self, words: frozenset[str], last: int = 0) -> bool:
        """One of the `last` keys, or of all of them, has one of these words."""
        return any(not words.isdisjoint(words_in(key)) for key in self._names[-last:])

    @property
    def last_words(self) -> tuple[str, ...]:
        return words_in(self._names[-1].rpartition(".")[2]) if self._names else ()

    @property
    def doubt(self) -> str:
        return next(filter(None, map(role_of, self.keys)), "")

    @property
    def standing(self) -> Standing:
        if self.has(PLAYER_WORDS) or self.keys[0] == "hls":
            return Standing.PLAYER
        return Standing.DATA if self.has(_TELLING_WORDS) else Standing.MENTION

    @property
    def _names(self) -> list[str]:
        return [key for key in self.keys if key]

    def label(self) -> str:
        return " ".join(reversed(self._names[-2:]))

    def __str__(self) -> str:
        return ".".join(key[-30:] for key in self._names[-3:])

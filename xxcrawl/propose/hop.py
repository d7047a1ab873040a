"""One further request on the way to a video's file, and how much it promises."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from xxcrawl.plan.expression import Rule, then

_SCRIPT_HEADERS = {"X-Requested-With": "XMLHttpRequest"}


class Promise(IntEnum):
    LINK = 0  # any other link: its page must also name the video
    ADDRESS = 1  # any other address: it must differ between siblings
    OWN = 2  # it repeats the page's key
    POSSIBLE = 3
    LIKELY = 4
    DECLARED = 5
    PLAY_LINK = 6
    PLAYER = 7
    REDIRECT = 8


@dataclass(frozen=True)
class HopProposal:
    urls: tuple[str, ...]  # mirrors of each other
    link: Rule
    evidence: str
    promise: Promise
    is_data: bool = False  # a script would ask for it, so the player stays in the page that names it
    is_value: bool = False  # it stands in data, where it may as well be a file
    is_posted: bool = False  # by the script that names it
    sends_json: bool = False
    is_played: bool = False  # that script gives the reply to a player
    is_frame: bool = False
    height: int = 0  # of the copy that its label promises

    @property
    def url(self) -> str:
        return self.urls[0]

    @property
    def mark(self) -> tuple[str, ...]:
        """Equal on the pages that share it. A value's place counts, since a neighbour's list may name it too."""
        return ("value", repr(self.link), self.url) if self.is_value else ("hop", self.url)

    @property
    def rules(self) -> dict[str, Any]:
        """As a hop of a profile."""
        return {"link": self.link, **({"headers": _SCRIPT_HEADERS} if self.is_data else {})}

    @property
    def as_post(self) -> dict[str, Any]:
        request = {"link": then(self.link, "post_json")} if self.sends_json else {"link": self.link, "method": "POST"}
        return {**request, "headers": {**_SCRIPT_HEADERS, "Origin": "{origin}"}}

"""What makes rows on different pages of a site one kind of row."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from xxcrawl.language import later, tr


class Form(str, Enum):
    CARDS = later("cards")
    LINKS = later("links")
    ROWS = later("rows")  # in data, or named by a profile
    STANDARD = "standard"  # a feed, a sitemap or a folder
    SOFTWARE = "software"
    OWN_PAGE = "own page"
    EPISODES = "episodes"


class GroupKind(NamedTuple):
    form: Form
    pattern: str = ""  # the shape of its links, such as "/watch/#"; its path in data; or its standard's name
    variant: int = 0  # two links of one card may have one shape, and lead to different things

    @property
    def is_proposed(self) -> bool:
        return self.form in (Form.CARDS, Form.LINKS, Form.ROWS)

    def __str__(self) -> str:
        return f"{tr(self.form.value)} {self.pattern}" if self.is_proposed else self.pattern


OWN_PAGE = GroupKind(Form.OWN_PAGE)

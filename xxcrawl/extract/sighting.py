"""What a technique hands to the ranking."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import IntEnum

from xxcrawl.extract.files import MAX_URL_LENGTH, File
from xxcrawl.extract.model import Cover, Facts
from xxcrawl.parse.filekinds import Kind, file_name, kind_of, path_of
from xxcrawl.parse.page import Page

_NOT_MEDIA = (Kind.PAGE, Kind.IMAGE, Kind.OTHER)
_STOCK_PICTURE = re.compile(r"(?:^|[-_])(?:default|logo|placeholder|empty|blank|loading|no-?(?:image|poster))[-_.]")


class Standing(IntEnum):
    """How strongly a place on the page claims that its video is the main one."""

    MENTION = 10  # a string in a script or an attribute
    LINK = 20
    DATA = 25  # a value under a key that speaks of video
    CARD = 35  # Open Graph and Twitter cards, which may name a preview
    PLAYER = 50
    DECLARED = 55  # schema.org, and site software's own record


@dataclass
class Sighting:
    """One video as one place on the page shows it. It may have facts and covers but no files."""

    standing: Standing
    files: list[File] = field(default_factory=list)  # copies of each other
    facts: Facts = field(default_factory=Facts)
    covers: list[Cover] = field(default_factory=list)
    doubt: str = ""  # why this place holds no main video: "an advert", "a preview"
    names: list[str] = field(default_factory=list)  # the ids, slugs and page addresses that it is given
    players: list[str] = field(default_factory=list)  # pages that are declared to play it
    series: str = ""  # the same for the parts of one playlist
    is_element: bool = False  # a <video> or its like
    technique: str = ""


def file_at(
    page: Page, link: str, evidence: str, stated_type: str = "", label: str = "", height: int | None = None
) -> list[File]:
    """The file that a page offers as a video, in a list that is empty if it can't be one, such as a `blob:`."""
    link = link.strip()
    if len(link) > MAX_URL_LENGTH or link.startswith(("#", "about:")) or _is_template(link):
        return []
    kind = kind_of(link, stated_type)
    url = page.join(link) or (link if kind is Kind.UNSUPPORTED and "://" in link else "")
    if not url or kind in _NOT_MEDIA or url.partition("#")[0] == page.url:
        return []
    return [File(url, kind, evidence, label[:80], height)]


def _is_template(link: str) -> bool:
    return "{" in path_of(link) or "{{" in link or "<" in link


def cover_at(page: Page, link: str, evidence: str, is_guess: bool = False) -> list[Cover]:
    """The cover at `link`, in a list that is empty if it can't be one."""
    url = page.join(link) if len(link) <= MAX_URL_LENGTH else ""
    is_picture = url and kind_of(url) in (Kind.IMAGE, Kind.UNKNOWN) and "{" not in url and url != page.url
    return [Cover(url, evidence, is_guess or bool(_STOCK_PICTURE.search(file_name(url)[-100:])))] if is_picture else []

"""Links from a video's page to the pages on which its parts play.

Such a link repeats the page's own key, as a rule with two small numbers: a mirror line and an episode.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.read.links import is_act, link_of

MAX_MIRRORS = 4
_PIECE = re.compile(r"[^\W_]+")
_NUMBERED = re.compile(
    r"([^\W_]{1,80})(?:[-/_]|\W[a-z]{1,5}\W)([0-9]{1,3})(?:[-/_]|\W[a-z]{1,5}\W)([0-9]{1,4})(?:\.html?|/)?$"
)
_DATE = re.compile(
    r"(?<![0-9])(?:19|20)[0-9]{2}(?:-[01][0-9]-[0-3][0-9]|/[01][0-9](?:/[0-3][0-9])?(?=/)|/[01][0-9]/[0-3][0-9])"
)


@dataclass(frozen=True)
class PlayLink:
    url: str
    label: str
    place: int | None  # the episode's number in the address; None for a plain "play now"
    line: str = ""

    @property
    def number(self) -> int:
        """A list may stand in any order, so the number in a label counts before the one in the address."""
        labelled = episode_number(self.label)
        return self.place or 0 if labelled is None else labelled


def episode_number(label: str) -> int | None:
    numbered = hints.EPISODE_LABEL.fullmatch(label.strip()[:40])
    return int(numbered[2]) if numbered else None


def own_key(url: str) -> str:
    """The id in a page's address: its longest piece with a digit, or else its last word. A date is none."""
    tail = unquote(url.partition("//")[2].partition("/")[2].partition("#")[0])
    if numbered := _numbered(tail):
        return numbered[1]
    pieces = [piece for piece in _pieces(url.partition("#")[0]) if piece not in ("html", "htm")]
    return max((piece for piece in pieces if not piece.isalpha()), key=len, default=pieces[-1] if pieces else "/")


def has_key(url: str, key: str) -> bool:
    return key in _pieces(url)


def _pieces(url: str) -> list[str]:
    return _PIECE.findall(_DATE.sub("", unquote(url.partition("//")[2].partition("/")[2])))


def play_links(anchors: Iterable[HtmlElement], page: Page) -> list[PlayLink]:
    """Those that name an episode of the page's video, or say that they play it."""
    key = own_key(page.url)
    links: dict[str, PlayLink] = {}
    for anchor in anchors:
        href = anchor.get("href", "")[:2000]
        if not (key in href or href.startswith("?") or (not key.isascii() and key in unquote(href))):
            continue
        url, label = link_of(anchor, page).partition("#")[0], text_of(anchor, 40)
        if not has_key(url, key) or kind_of(url) not in (Kind.PAGE, Kind.UNKNOWN) or is_act(url, label):
            continue
        numbered, counted = _numbered(unquote(url)), hints.EPISODE_LABEL.fullmatch(label)
        if numbered and numbered[1] == key:
            link = PlayLink(url, label, int(numbered[3]), numbered[2])
        elif counted and (counted[1] or counted[3]):
            link = PlayLink(url, label, int(counted[2]))
        elif hints.PLAY_LABEL.fullmatch(label):
            link = PlayLink(url, label, None)
        else:
            continue
        if url not in links or (counted and episode_number(links[url].label) is None):
            links[url] = link
    return [link for link in links.values() if not hints.TRAILER_LABEL.fullmatch(link.label)] or list(links.values())


def by_episode(links: Sequence[PlayLink]) -> list[list[PlayLink]]:
    """The mirrors of each episode, in the order of their numbers. The first line says which episodes there are."""
    numbered = [link for link in links if link.place is not None]
    lines: dict[str, list[PlayLink]] = {}
    for link in numbered:
        lines.setdefault(link.line, []).append(link)
    main, *others = lines.values() or [[]]
    if len(main) == 1:  # a film, whose lines may call it anything
        return [[min(line, key=lambda link: link.number) for line in (main, *others)][:MAX_MIRRORS]]
    episodes = {link.number: [link] for link in sorted(main, key=lambda link: link.number)}
    for link in (link for line in others for link in line if link.number in episodes):
        episodes[link.number].append(link)
    return [mirrors[:MAX_MIRRORS] for mirrors in episodes.values()] or [list(links[:MAX_MIRRORS])] * bool(links)


def from_here_on(links: Sequence[PlayLink], url: str) -> list[list[PlayLink]]:
    """`by_episode`, from the episode that the page at `url` plays, if it is a play page."""
    episodes = by_episode(links)
    place = int(numbered[3]) if (numbered := _numbered(unquote(url))) else None
    here = (n for n, mirrors in enumerate(episodes) if any(link.url == url or link.place == place for link in mirrors))
    return episodes[next(here, 0) :]


def _numbered(url: str) -> re.Match[str] | None:
    return None if _DATE.search(url[-200:]) else _NUMBERED.search(url[-200:])

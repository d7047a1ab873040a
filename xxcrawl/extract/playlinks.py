"""Links from a video's page to the pages on which its parts play."""

from __future__ import annotations

import re
from dataclasses import dataclass

from xxcrawl.extract.document import Document, text_of
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.parse.filekinds import Kind, kind_of

MAX_LINKS = 3000

# A show's id, its source and its episode, as MacCMS and its relatives write them.
_NUMBERED = re.compile(r"[/=?](\w{1,24})(?:-|/sid/|&sid=)([0-9]{1,3})(?:-|/nid/|&nid=)([0-9]{1,4})(?:\.html?|/)?$")
_DATE = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]")
_EPISODE_TEXT = re.compile(r"(?:第|episode|ep\.?|part|p) ?0*([0-9]{1,4}) ?[集话話期]?", re.IGNORECASE)
_PLAY_TEXT = re.compile(
    r"[▶►▷ ]*(?:(?:play|watch)(?: (?:it|now|online|video|movie|film|free|the|this|full|episode|clip))*"
    r"|(?:立即|立刻|马上|在线|点击|开始|免费|線上|點擊)?(?:播放|观看|觀看)|正片|再生)[ ▶►▷!»>]*",
    re.IGNORECASE,
)
_PIECE = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class PlayLink:
    url: str
    episode: int | None = None  # None for a plain "play now"
    source: str = ""


def play_links(document: Document) -> list[PlayLink]:
    """Those that carry the page's own id, or else a play button that is the only one."""
    own_key = _own_key(document.page.url)
    links: dict[str, PlayLink] = {}
    buttons: dict[str, PlayLink] = {}
    for anchor in document.tags("a")[:MAX_LINKS]:
        href = anchor.get("href", "")[:2000]
        if not href or href.startswith("#") or len(anchor) > 3:
            continue
        text = text_of(anchor) if len(anchor) else (anchor.text or "").strip()[:40]
        is_own = (own_key in href and own_key in _PIECE.findall(href)) or href.startswith("?")
        numbered = _numbered(href) if is_own else None
        counted = _EPISODE_TEXT.fullmatch(text) if is_own else None
        if not (numbered or counted or _PLAY_TEXT.fullmatch(text)):
            continue
        url = document.page.join(href).partition("#")[0]
        if kind_of(url) not in (Kind.PAGE, Kind.UNKNOWN) or not url:
            continue
        if numbered and numbered[1] == own_key:
            links.setdefault(url, PlayLink(url, int(numbered[3]), numbered[2]))
        elif is_own:
            links.setdefault(url, PlayLink(url, int(counted[1]) if counted else None))
        elif not doubt_about(anchor, document, is_player=True) and not _is_menu_entry(url):
            buttons[url] = PlayLink(url)
    return list(links.values()) or (list(buttons.values()) if len(buttons) == 1 else [])


def episode_of(url: str, links: list[PlayLink]) -> PlayLink | None:
    """Which episode the page at `url` plays, if its address or its links say."""
    if numbered := _numbered(url):
        return PlayLink(url, int(numbered[3]), numbered[2])
    return next((link for link in links if link.url == url and link.episode), None)


def _numbered(url: str) -> re.Match[str] | None:
    return None if _DATE.search(url[-200:]) else _NUMBERED.search(url[-200:])


def _own_key(url: str) -> str:
    """The id in the page's address: its longest piece with a digit, or else its last word."""
    if numbered := _numbered(url):
        return numbered[1]
    pieces = [
        piece for piece in _PIECE.findall(url.partition("//")[2].partition("/")[2]) if piece not in ("html", "htm")
    ]
    return max((piece for piece in pieces if not piece.isalpha()), key=len, default=pieces[-1] if pieces else "/")


def _is_menu_entry(url: str) -> bool:
    """As a site's own "Watch" section is."""
    return url.rstrip("/").count("/") <= 3 and "?" not in url and url.rstrip("/").rpartition("/")[2].isalpha()

"""What a browser asked for and got, whether we drove it or a user saved it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from urllib.parse import unquote_plus

from xxcrawl.errors import CrawlError
from xxcrawl.hints import Doubt
from xxcrawl.parse.filekinds import Kind, extension, file_name, kind_of, kind_of_type
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import doubt_in

SEGMENT_EXTENSIONS = ("ts", "m4s", "aac", "cmfv", "cmfa")
_PASSWORD = re.compile(r"""(?:passw(?:or)?d|\bpwd|\bpass)["']?\s*[=:]""", re.IGNORECASE)
_LINK_IN_PLAYLIST = re.compile(r'URI="([^"]+)"|^([^#\s].*?)\s*$', re.MULTILINE)


class Use(Enum):
    """What the browser wanted a request for."""

    PAGE = "page"  # a tab's or a frame's
    DATA = "data"
    SCRIPT = "script"
    MEDIA = "media"
    PICTURE = "picture"
    OTHER = "other"


USES = {
    "document": Use.PAGE,
    "xhr": Use.DATA,
    "fetch": Use.DATA,
    "script": Use.SCRIPT,
    "media": Use.MEDIA,
    "image": Use.PICTURE,
}


@dataclass(eq=False)
class Exchange:
    index: int
    use: Use
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str = ""
    time: float = 0
    reply: Page | None = None  # None where it failed, or was not loaded
    reply_headers: Mapping[str, str] = field(default_factory=dict)  # in lower case
    cookies: Mapping[str, str] = field(default_factory=dict)  # that the reply set
    script_cookies: Mapping[str, str] = field(default_factory=dict)  # that were sent, and that no reply had set

    @cached_property
    def said(self) -> str:
        """All that the request says, with and without its escapes."""
        text = f"{self.url.partition('//')[2].partition('/')[2]}\n{self.body}"
        return f"{text}\n{unquote_plus(text)}"

    @cached_property
    def is_code(self) -> bool:
        """A script that is no JSONP."""
        return self.use is Use.SCRIPT and self.reply is not None and self.reply.json is None

    @cached_property
    def is_media(self) -> bool:
        if self.reply and self.use is not Use.MEDIA:
            return self.reply.is_video or kind_of_type(self.reply.content_type) in (Kind.VIDEO, Kind.PLAYLIST)
        kind = kind_of(self.url)
        if self.use is Use.DATA:  # an API may take a file's name, so only a reply would tell
            return kind is Kind.PLAYLIST
        return kind in (Kind.VIDEO, Kind.PLAYLIST) or (self.use is Use.MEDIA and kind is not Kind.AUDIO)

    @cached_property
    def is_source(self) -> bool:
        """Whether a profile may repeat it for the values in its reply. A login never is."""
        is_read = self.use in (Use.PAGE, Use.DATA, Use.SCRIPT) and self.method in ("GET", "POST")
        return is_read and self.reply is not None and not self.is_media and not _PASSWORD.search(self.said)


@dataclass(frozen=True)
class Opening:
    """One card that was clicked."""

    exchanges: range
    address: str  # of the tab afterwards
    card: str  # what tells it from other cards


@dataclass
class Recording:
    url: str
    exchanges: list[Exchange] = field(default_factory=list)
    is_users: bool = False  # it may hold a person's own tokens
    secrets: set[str] = field(default_factory=set)  # that person's cookies and logins
    openings: list[Opening] = field(default_factory=list)
    turns: list[range] = field(default_factory=list)  # the exchanges by which further cards came
    cards: list[str] = field(default_factory=list)  # the text of each of the listing's, on all the pages that were seen
    card_texts: set[str] = field(default_factory=set)  # each line that a card showed
    loops: set[str] = field(default_factory=set)  # files that played muted and in a loop
    has_live_connection: bool = False  # a script asked for a WebSocket or an event stream
    refusals: list[CrawlError] = field(default_factory=list)  # of the pages' and scripts' own requests

    @cached_property
    def sources(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.is_source]

    @cached_property
    def files(self) -> list[Exchange]:
        """The first request for each file that a player asked for, without the parts of a playlist."""
        parts = {
            exchange.reply.join(quoted or line)
            for exchange in self.exchanges
            if exchange.reply and exchange.reply.body.lstrip()[:7] == b"#EXTM3U"
            for quoted, line in _LINK_IN_PLAYLIST.findall(exchange.reply.text)
        }
        manifest = next((one for one in self.exchanges if kind_of(one.url) is Kind.UNSUPPORTED and one.reply), None)
        parts |= {one.url for one in self.exchanges[manifest.index :] if _is_dash_part(one)} if manifest else set()
        first: dict[str, Exchange] = {}
        for exchange in self.exchanges:
            if exchange.is_media and exchange.url not in parts and extension(exchange.url) not in SEGMENT_EXTENSIONS:
                first.setdefault(exchange.url, exchange)
        return list(first.values())

    def opening_of(self, exchange: Exchange) -> Opening | None:
        return next((opening for opening in self.openings if exchange.index in opening.exchanges), None)

    def is_turn(self, exchange: Exchange) -> bool:
        return any(exchange.index in turn for turn in self.turns)

    def set_by_script(self, cookie_header: str) -> dict[str, str]:
        from_replies = {name for exchange in self.exchanges for name in exchange.cookies}
        return {name: value for name, value in cookies_in(cookie_header.split(";")).items() if name not in from_replies}

    def played_for_several(self, file: Exchange) -> bool:
        """Whether clicks on different cards asked for it. Where the path names no file, the query tells them apart."""

        def name(url: str) -> str:
            return url.partition("?")[0] if kind_of(url) is Kind.VIDEO else url

        same = (one for one in self.exchanges if one.is_media and name(one.url) == name(file.url))
        return len({opening.card for opening in map(self.opening_of, same) if opening}) > 1

    def is_sold_as_advert(self, file: Exchange) -> bool:
        """Whether a reply gave it in VAST, the standard for adverts, or under an advert's name."""
        name = file_name(file.url)
        texts = (one.reply.text for one in self.exchanges if name and one.reply and not one.is_code)
        befores = (text.partition(name)[0] for text in texts if name in text)
        return any(
            "<VAST" in before or Doubt.ADVERT in map(doubt_in, re.findall(r"\w+", before[-150:])) for before in befores
        )


def _is_dash_part(exchange: Exchange) -> bool:
    """A player fetches it by script. It may be a whole MP4, and then has no sound."""
    return exchange.use is Use.DATA and exchange.is_media and kind_of(exchange.url) is not Kind.PLAYLIST


def cookies_in(lines: Iterable[str]) -> dict[str, str]:
    """Of `Set-Cookie` lines, or of the pairs of a `Cookie` header."""
    pairs = (line.partition(";")[0].strip().partition("=") for line in lines)
    return {name: value for name, _, value in pairs if name}

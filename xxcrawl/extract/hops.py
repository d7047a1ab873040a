"""The further addresses at which a page's video may be."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lxml.html import HtmlElement

from xxcrawl.extract.addresses import named_addresses
from xxcrawl.extract.document import Document
from xxcrawl.extract.episodes import first_episode
from xxcrawl.extract.files import MAX_URL_LENGTH, pixels
from xxcrawl.extract.model import Hop
from xxcrawl.extract.playlinks import PlayLink, episode_of
from xxcrawl.extract.sighting import Sighting
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.techniques.cards import card_videos
from xxcrawl.extract.techniques.frames import frames_in
from xxcrawl.extract.techniques.maccms import played_link, player_record
from xxcrawl.extract.techniques.peertube import peertube_api_url
from xxcrawl.extract.words import VIDEO_WORDS, words_in
from xxcrawl.parse.filekinds import Kind, extension, is_media_url, kind_of

MAX_HOPS = 4
MAX_SOURCES = 2  # of one episode
MAX_STUB_LINKS = 5  # a page with more is no mere redirect

_WIDGET_OR_ADVERT = re.compile(
    r"//ads?[0-9]*\."
    r"|/(?:ads?|pagead|adverts?|banners?|widgets?|comments?|recaptcha|likes?|buttons?|consent|login|maps)[/.?]"
)
_PLAYER_ADDRESS = re.compile(r"embed|play|video|/[ev]/|/share/|m3u8", re.IGNORECASE)
_REDIRECT = re.compile(r"(?:^|\.)location(?:\.(?:href|replace|assign))?$")
_REFRESH = re.compile(r"\s*[0-9]{1,2}(?:\.[0-9]+)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SURELY_A_PLAYER = 2
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden|(?<!-)(?:width|height): ?[01]px")
_AD_SIZES = ((300, 250), (728, 90), (160, 600), (300, 600), (336, 280), (970, 250), (320, 100))


def hops_from(document: Document, notes: list[Sighting], links: list[PlayLink]) -> tuple[Hop, ...]:
    """Likeliest first. For a page that names no file itself."""
    frames = _frames(document)
    hops = (
        Hop(peertube_api_url(document), "PeerTube API", is_data=True),
        *redirects(document),
        *_site_software_players(document),
        *(Hop(url, "frame") for url, likeness in frames if likeness >= _SURELY_A_PLAYER),
        *_play_pages(document.page.url, links),
        *declared_players(document, notes),
        *named_addresses(document),
        *(Hop(url, "frame") for url, likeness in frames if 0 < likeness < _SURELY_A_PLAYER),
        *[Hop(url, "frame") for url, likeness in frames if not likeness][:2],
    )
    return worth_a_request(hops, document)


def player_frames(document: Document) -> list[str]:
    hops = (Hop(url, "frame") for url, likeness in _frames(document) if likeness)
    return [hop.url for hop in worth_a_request(hops, document)]


def frames_its_own_player(document: Document) -> bool:
    site = document.page.join("/")
    return any(likeness >= _SURELY_A_PLAYER and url.startswith(site) for url, likeness in _frames(document))


def _frames(document: Document) -> list[tuple[str, int]]:
    shown = ((frame, url) for frame, url in frames_in(document) if _may_play(frame, document))
    return sorted(((url, _likeness_to_player(frame, url)) for frame, url in shown), key=lambda frame: -frame[1])


def declared_players(document: Document, notes: list[Sighting]) -> Iterator[Hop]:
    """The player pages that the page declares to be of its own video."""
    yield from (Hop(link, "embedUrl") for note in notes for link in note.players)
    yield from (Hop(video.link, video.name) for video in card_videos(document) if video.is_player)
    yield Hop(document.meta("twitter:player"), "twitter:player")


def worth_a_request(hops: Iterable[Hop], document: Document) -> tuple[Hop, ...]:
    distinct: dict[str, Hop] = {}
    for hop in hops:
        url = document.page.join(hop.url).partition("#")[0] if len(hop.url) <= MAX_URL_LENGTH else ""
        is_readable = hop.is_data or (kind_of(url) in (Kind.PAGE, Kind.UNKNOWN) and extension(url) != "swf")
        if url and url != document.page.url and is_readable and not _WIDGET_OR_ADVERT.search(url[:300]):
            distinct.setdefault(url.partition("//")[2], Hop(url, hop.evidence, hop.is_data))
    return tuple(distinct.values())[:MAX_HOPS]


def _may_play(frame: HtmlElement, document: Document) -> bool:
    width, height = frame.get("width", ""), frame.get("height", "")
    is_tiny = any(side.isdecimal() and len(side) <= 2 for side in (width, height))
    is_hidden = "allowfullscreen" not in frame.attrib and _HIDDEN.search(frame.get("style", "")[:1000])
    is_advert = (pixels(width), pixels(height)) in _AD_SIZES and "allowfullscreen" not in frame.attrib
    return not (is_tiny or is_hidden or is_advert) and not doubt_about(frame, document, is_player=True)


def _likeness_to_player(frame: HtmlElement, url: str) -> int:
    may_fill_screen = "allowfullscreen" in frame.attrib or "fullscreen" in frame.get("allow", "")
    parent = frame.getparent()
    boxes = (frame,) if parent is None else (frame, parent)
    names = " ".join(box.get(name, "") for box in boxes for name in ("id", "class", "name"))
    is_named_so = not VIDEO_WORDS.isdisjoint(words_in(names))
    return 2 * may_fill_screen + is_named_so + bool(_PLAYER_ADDRESS.search(url[:300]))


def redirects(document: Document) -> Iterator[Hop]:
    """A full page's scripts redirect too, to its mobile twin or its login."""
    for tag in document.tags("meta"):
        if tag.get("http-equiv", "").lower() == "refresh" and (target := _REFRESH.match(tag.get("content", "")[:2000])):
            yield Hop(target[1], "meta refresh", is_data=is_media_url(target[1]))
    if len(document.tags("a")) <= MAX_STUB_LINKS:
        for name, value in (binding for script in document.scripts for binding in script.bindings):
            if isinstance(value, str) and _REDIRECT.search(name[-40:]):
                yield Hop(value, "script's redirect", is_data=is_media_url(value))


def _site_software_players(document: Document) -> Iterator[Hop]:
    link = played_link(player_record(document))
    if link.startswith(("http", "/")) and not is_media_url(link):
        yield Hop(link, "MacCMS player")


def _play_pages(url: str, links: list[PlayLink]) -> list[Hop]:
    """The first episode, or on a play page the same episode from other sources."""
    numbered = [link for link in links if link.episode is not None]
    if not numbered:
        return [Hop(link.url, "play link") for link in links[:MAX_SOURCES]]
    wanted = (episode_of(url, links) or first_episode(numbered)).episode
    return [Hop(link.url, "play link") for link in numbered if link.episode == wanted and link.url != url][:MAX_SOURCES]

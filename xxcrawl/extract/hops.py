"""The further addresses at which a page's video may be."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract.document import SHORT_SCRIPT_LENGTH, Document
from xxcrawl.extract.episodes import first_episode
from xxcrawl.extract.filekinds import Kind, extension, is_media_url, kind_of
from xxcrawl.extract.files import MAX_URL_LENGTH, pixels
from xxcrawl.extract.hidden import reveal
from xxcrawl.extract.model import Hop
from xxcrawl.extract.playlinks import PlayLink, episode_of
from xxcrawl.extract.script import walk
from xxcrawl.extract.sighting import Sighting
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.techniques.cards import card_videos
from xxcrawl.extract.techniques.frames import frames_in
from xxcrawl.extract.techniques.maccms import played_link, player_record
from xxcrawl.extract.techniques.peertube import peertube_api_url
from xxcrawl.extract.words import VIDEO_WORDS, role_of, word_set, words_in

MAX_HOPS = 4
MAX_SOURCES = 2  # of one episode
MAX_NAMED_VALUES = 5000
MAX_STUB_LINKS = 5  # a page with more is no mere redirect

# Widgets, adverts, and players that never name a file.
_FRUITLESS = re.compile(
    r"//(?:[\w-]+\.){0,4}(?:youtube(?:-nocookie)?|youtu|google\w*|doubleclick|facebook|twitter|x|instagram|disqus"
    r"|addthis|sharethis|spotify|soundcloud|linkedin|pinterest|amazon-adsystem|taboola|outbrain|cloudflare)\.\w+/"
    r"|//ads?[0-9]*\.|/(?:ads?|adverts?|banners?|widgets?|comments?|recaptcha|likes?|consent|login)[/.?]"
)
_PLAYER_ADDRESS = re.compile(r"embed|play|video|/[ev]/|/share/|m3u8", re.IGNORECASE)
_DATA_ADDRESS = re.compile(r"\.json\b|/api/|/ajax/|json$", re.IGNORECASE)
_DATA_WORDS = VIDEO_WORDS | {"source", "sources", "media", "playlist", "clip", "clips", "streams"}
_NOT_DATA_WORDS = word_set("view views like likes vote comment comments stats log track count list search")
_REQUESTS = frozenset(("fetch", "get", "getjson", "ajax", "open", "axios"))
_REDIRECT = re.compile(r"(?:^|\.)location(?:\.(?:href|replace|assign))?$")
_REFRESH = re.compile(r"\s*[0-9]{1,2}(?:\.[0-9]+)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_SURELY_A_PLAYER = 2
_HIDDEN = re.compile(r"display: ?none|visibility: ?hidden|(?<!-)(?:width|height): ?[01]px")
_AD_SIZES = ((300, 250), (728, 90), (160, 600), (300, 600), (336, 280), (970, 250), (320, 100))


def hops_from(document: Document, notes: list[Sighting], links: list[PlayLink]) -> tuple[Hop, ...]:
    """Likeliest first. For a page that names no file itself."""
    frames = [
        (url, _likeness_to_player(frame, url)) for frame, url in frames_in(document) if _may_play(frame, document)
    ]
    frames.sort(key=lambda frame: -frame[1])
    hops = (
        Hop(peertube_api_url(document), "PeerTube API", is_data=True),
        *_redirects(document),
        *_site_software_players(document),
        *(Hop(url, "frame") for url, likeness in frames if likeness >= _SURELY_A_PLAYER),
        *_play_pages(document.page.url, links),
        *declared_players(document, notes),
        *_named_addresses(document),
        *(Hop(url, "frame") for url, likeness in frames if 0 < likeness < _SURELY_A_PLAYER),
        *[Hop(url, "frame") for url, likeness in frames if not likeness][:1],
    )
    return worth_a_request(hops, document)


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
        if url and url != document.page.url and is_readable and not _FRUITLESS.search(url[:300]):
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


def _redirects(document: Document) -> Iterator[Hop]:
    """A full page's scripts redirect too, to its mobile twin or its login."""
    for tag in document.tags("meta"):
        if tag.get("http-equiv", "").lower() == "refresh" and (target := _REFRESH.match(tag.get("content", "")[:2000])):
            yield Hop(target[1], "meta refresh")
    if len(document.tags("a")) <= MAX_STUB_LINKS:
        for name, value in (binding for script in document.scripts for binding in script.bindings):
            if isinstance(value, str) and _REDIRECT.search(name[-40:]):
                yield Hop(value, "script's redirect")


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


def _named_addresses(document: Document) -> Iterator[Hop]:
    """JSON addresses and player pages that scripts, attributes or a reply name for the player."""
    for name, link in islice(_named_strings(document), MAX_NAMED_VALUES):
        if not (link := reveal(link)).startswith(("http", "/")) or link.endswith(("=", "/api/")) or "{" in link:
            continue
        names, address = words_in(name), words_in(link.partition("//")[2].partition("/")[2] or link)
        if role_of(name) or role_of(" ".join(address)) or not _NOT_DATA_WORDS.isdisjoint(address):
            continue
        is_for_video = not _DATA_WORDS.isdisjoint(names + address)
        if is_for_video and (_DATA_ADDRESS.search(link[:300]) or not _REQUESTS.isdisjoint(names[-2:])):
            if kind_of(link) is Kind.UNKNOWN or extension(link) == "json":
                yield Hop(link, f"data address in {name[-40:]}", is_data=True)
        elif not {"embed", "iframe"}.isdisjoint(names) and names[-1] in ("url", "src", "embed", "iframe"):
            yield Hop(link, f"player address in {name[-40:]}")


def _named_strings(document: Document) -> Iterator[tuple[str, str]]:
    for element in document.elements:
        for key, value in element.items():
            is_address = key.startswith("data-") and "/" in value and len(value) < 500
            if is_address and element.tag not in ("a", "img") and not doubt_about(element, document, is_player=True):
                yield f"{element.get('id', '')} {element.get('class', '')[:60]} {key}".strip(), value
    settings = [script.bindings for script in document.scripts if len(script.element.text or "") < SHORT_SCRIPT_LENGTH]
    literals = (*(binding for bindings in settings for binding in bindings), ("reply", document.page.json))
    nodes = ((name, node) for name, literal in literals for node in walk([{"": literal}]))
    for name, node in islice(nodes, MAX_NAMED_VALUES):
        for key, value in node.items() if isinstance(node, dict) else ():
            if isinstance(value, str) and len(value) <= MAX_URL_LENGTH:
                yield f"{name[-60:]}.{key[-60:]}".strip("."), value

"""Links and players' settings in attributes: `data-*`, flashvars, event handlers, components' properties."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lxml.html import HtmlElement

from xxcrawl.extract.data import DataSearch
from xxcrawl.extract.document import Document
from xxcrawl.extract.hidden import may_name_media
from xxcrawl.extract.sighting import Sighting, Standing
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.extract.words import PLAYER_WORDS, PREVIEW, words_in
from xxcrawl.parse.jsreader import ScriptReader

MAX_HOLDERS = 500

_READ_ELSEWHERE = frozenset(("meta", "link", "source", "script", "iframe", "track", "audio"))
_NEVER_MEDIA = frozenset(("href", "class", "style", "id", "title", "alt", "srcset", "download", "accept", "type", "d"))


def attributes(document: Document) -> Iterator[Sighting]:
    search, reader = DataSearch(document.page, "attribute"), ScriptReader()
    holders = [element for element in document.elements if _may_hold_media(element)]
    for element in holders[:MAX_HOLDERS]:
        is_player = _is_player(element)
        doubt = PREVIEW if element.tag == "img" else doubt_about(element, document, is_player)
        for seen in search.sightings(_settings(element, reader), "player" if is_player else ""):
            seen.doubt = seen.doubt or doubt or (PREVIEW if _is_a_card(element) else "")
            if seen.standing is Standing.PLAYER:
                seen.series = seen.series or "players"
            yield seen


def _may_hold_media(element: HtmlElement) -> bool:
    values = [value for name, value in element.items() if name not in _NEVER_MEDIA or value[:11] == "javascript:"]
    return bool(values) and may_name_media(" ".join(values)) and element.tag not in _READ_ELSEWHERE


def _settings(element: HtmlElement, reader: ScriptReader) -> dict[str, Any]:
    if element.tag in ("param", "input"):
        return {element.get("name") or element.get("id") or "value": element.get("value", "")}
    settings: dict[str, Any] = {}
    for name, value in element.items():
        if name.startswith(("on", "x-", "@")) or value.startswith("javascript:"):
            settings[name] = [{called: argument} for called, argument in reader.read(value)]
        elif name not in _NEVER_MEDIA and not (element.tag == "video" and name.endswith("src")):
            settings[name] = value
    return settings


def _is_player(element: HtmlElement) -> bool:
    if element.tag == "video":
        return "loop" not in element.attrib
    names = (element.get("class", ""), element.get("id", ""), str(element.tag), *element.keys()[:20])
    return any(not PLAYER_WORDS.isdisjoint(words_in(name)) for name in names)


def _is_a_card(element: HtmlElement) -> bool:
    """A link to another page, or a box around one with a picture, which plays a clip under the pointer."""
    links = [element] if element.tag == "a" else element.findall("a")[:3]
    pages = (link for link in links if not link.get("href", "#").startswith(("#", "javascript:")))
    return any(not may_name_media(link.get("href", "")) and link.find(".//img") is not None for link in pages)

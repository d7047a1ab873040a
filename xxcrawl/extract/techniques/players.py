"""<video>, <source> and players' own elements."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from lxml.html import HtmlElement

from xxcrawl.extract import words
from xxcrawl.extract.document import Document
from xxcrawl.extract.files import File, look_like_copies, pixels
from xxcrawl.extract.records import covers_in, facts_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.surroundings import doubt_about
from xxcrawl.parse.filekinds import is_media_url

MAX_SOURCES = 30
MAX_STRAYS = 200

PLAYER_TAGS = ("video", "video-js", "amp-video", "media-player", "mux-video", "mux-player", "hls-video", "vm-video")
_SOURCE_ATTRIBUTES = ("src", "data-src", "data-lazy-src", "data-video-src")
_LABEL_ATTRIBUTES = ("label", "size", "res", "data-res", "data-quality", "quality", "title")
_PLAYER_SETUP = ("controls", "data-setup", "data-plyr-config")


def player_elements(document: Document) -> Iterator[Sighting]:
    """Each player with its sources. A <source> may also stand in an unknown player, or be written by a script."""
    for player in document.tags(*PLAYER_TAGS):
        yield _player(player, document)
    for owner in dict.fromkeys(map(_owner, filter(_is_stray, document.tags("source")[:MAX_STRAYS]))):
        files = [file for tag in islice(owner.iter("source"), MAX_SOURCES) for file in _files(tag, document)]
        doubt = doubt_about(owner, document, is_player=True)
        for copies in [files] if look_like_copies(files) else [[file] for file in files]:
            yield Sighting(Standing.PLAYER, copies, doubt=doubt)


def _player(player: HtmlElement, document: Document) -> Sighting:
    sources = (player, *islice(player.iter("source"), MAX_SOURCES))
    fields, evidence = plain_fields(dict(player.items())), f"<{player.tag!s}>"
    fields.pop("name", None)
    flags = set(player.keys())
    has_controls, is_muted = not flags.isdisjoint(_PLAYER_SETUP), "muted" in flags
    is_ambient = not has_controls and is_muted and "autoplay" in flags
    is_loop = not has_controls and "loop" in flags and (is_muted or "autoplay" in flags)
    doubt = doubt_about(player, document, is_player=has_controls or (not is_muted and _is_alone(document)))
    return Sighting(
        Standing.DATA if is_ambient or is_loop or {"muted", "loop"} <= flags else Standing.PLAYER,
        [file for source in sources for file in _files(source, document)],
        facts_in(fields, evidence),
        covers_in(fields, document.page, f"{evidence} poster"),
        doubt=doubt or _doubt_in_heading(player, document) or (words.LOOP if is_loop else ""),
        series="" if is_ambient else "players",
        is_element=True,
    )


def _doubt_in_heading(player: HtmlElement, document: Document) -> str:
    """Of several players, one may stand under "Trailer" or "Advertisement"."""
    if not document.is_whole or _is_alone(document):
        return ""
    boxes = (player, *islice(player.iterancestors(), 1))
    before = next((tag for box in boxes for tag in islice(box.itersiblings("*", preceding=True), 1)), None)
    label = (before.text or "").strip() if before is not None and before.tag in ("h2", "h3", "h4") else ""
    role = words.role_of(label) if len(label.split()) == 1 else ""
    return role if role in (words.ADVERT, words.PREVIEW) else ""


def _is_alone(document: Document) -> bool:
    return len(document.tags("video")[:2]) <= 1


def _files(source: HtmlElement, document: Document) -> list[File]:
    """A lazy player's `src` is a stand-in for its `data-src`."""
    link = next(filter(None, map(source.get, reversed(_SOURCE_ATTRIBUTES))), "")
    label = next(filter(None, map(source.get, _LABEL_ATTRIBUTES)), "") if source.tag == "source" else ""
    return file_at(document.page, link, f"<{source.tag!s}>", source.get("type", ""), label, pixels(label))


def _owner(source: HtmlElement) -> HtmlElement:
    """lxml nests each <source> in the one before it."""
    return next((outer for outer in source.iterancestors() if outer.tag != "source"), source)


def _is_stray(source: HtmlElement) -> bool:
    has_owner = next(source.iterancestors(*PLAYER_TAGS, "audio", "amp-audio", "picture"), None) is not None
    return not has_owner and is_media_url(source.get("src", ""), source.get("type", ""))

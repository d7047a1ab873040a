"""The clips that one element, reply or value holds: by HTML and the standards where they apply, else as data."""

from __future__ import annotations

from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from xxcrawl import hints
from xxcrawl.hints import Doubt
from xxcrawl.language import tr
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.filekinds import Kind, is_media_url, is_playlist_url, kind_of, kind_of_type
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import Path, data_of
from xxcrawl.parse.words import words_in
from xxcrawl.read import schema
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import Copy, is_quality_label, is_video_file, offered_copy
from xxcrawl.read.dataclips import clips_in_data, looks_like_a_page
from xxcrawl.read.handlers import called_file
from xxcrawl.read.records import covers_in, facts_in, plain_fields

MAX_SOURCES = 30
FRAME_TAGS = ("iframe", "frame", "amp-iframe", "embed")
SOCIAL_VIDEO = ("og:video", "og:video:url", "og:video:secure_url", "twitter:player:stream")
_SOCIAL_TYPE = ("og:video:type", "twitter:player:stream:content_type")
_NEVER_MEDIA = ("style", "title", "alt", "srcset", "download", "type")


def clips_in(source: Any, page: Page, path: Path = ()) -> list[Clip]:
    """With a `path`, only those that have a copy there in the source's tree of values."""
    if not isinstance(source, HtmlElement):
        return clips_in_data(data_of(source, page), page, "data", "video" if isinstance(source, Page) else "row", path)
    if path or not (clips := _by_standard(source, page)) or not any(clip.copies for clip in clips):
        return [*([] if path else clips), *_as_data(source, page, path)]
    own = {copy.address for clip in clips for copy in clip.copies}
    return clips + [clip for clip in _as_data(source, page, ()) if own.isdisjoint(c.address for c in clip.copies)]


def _by_standard(element: HtmlElement, page: Page) -> list[Clip]:
    tag, link = element.tag, element.get("href", "")
    if tag in hints.PLAYER_TAGS or (tag == "source" and is_stray_source(element)):
        return [_player(element, page)]
    if tag == "a" and (is_video_file(link) or is_media_url("", element.get("type", ""))):
        copies = offered_copy(page, link, "link", element.get("type", ""), text_of(element, 80))
        return [Clip(Prominence.LINK, copies, series="links")]
    if called := called_file(element, page):
        return [Clip(Prominence.LINK, offered_copy(page, called, "onclick"), series="links")]
    if tag == "link":  # a preloaded file is as a rule decoration, and a preloaded playlist is not
        relation = element.get("rel")
        is_named = (relation == "video_src" and is_media_url(link)) or (relation == "preload" and is_playlist_url(link))
        return [Clip(Prominence.DATA, offered_copy(page, link, f"rel={relation}"))] if is_named else []
    if tag == "meta" and meta_name(element) in SOCIAL_VIDEO:
        return _social_card(element, page)
    return schema.declared_in(element, page)


def _as_data(element: HtmlElement, page: Page, path: Path) -> list[Clip]:
    tag = element.tag
    if tag in ("link", "source", "track", "audio") or schema.is_json_ld(element):
        return []
    if tag == "meta" and (meta_name(element) in SOCIAL_VIDEO or element.get("itemprop")):
        return []
    data = data_of(element, page)
    if tag != "script":
        skipped = (*_NEVER_MEDIA, *(hints.LAZY_SOURCES if tag in hints.PLAYER_TAGS else ()))
        data = {name: value for name, value in data.items() if name not in skipped and (tag, name) != ("a", "text")}
    clips = clips_in_data(data, page, "script" if tag == "script" else "attribute", _name_of(element), path)
    if tag in FRAME_TAGS:
        clips = [clip for clip in clips if clip.paths[0][1:] or clip.copies[0].kind is not Kind.UNKNOWN]
    label = text_of(element, 20) if tag != "script" and len(clips) == 1 else ""
    for copy in clips[0].copies if label and is_quality_label(label) else ():
        copy.label = label
    for clip in clips:
        if tag == "img":
            clip.doubt = clip.doubt or Doubt.PREVIEW
        elif clip.paths[0][-1:] in (("text",), ("quoted",)) and not _may_hold_a_source(element):
            clip.prominence = Prominence.FILE_NAME  # prose may quote any link
        elif clip.prominence is Prominence.PLAYER:
            clip.series = clip.series or "players"
    return clips


def _name_of(element: HtmlElement) -> str:
    if element.tag == "script":
        return ""
    if element.tag in FRAME_TAGS or (element.tag == "video" and "loop" not in element.attrib):
        return "player"
    names = (element.get("class", ""), element.get("id", ""), str(element.tag), *element.keys()[:20])
    return "player" if any(not hints.PLAYER.isdisjoint(words_in(name)) for name in names) else "element"


def _may_hold_a_source(element: HtmlElement) -> bool:
    words = words_in(f"{element.get('id', '')} {element.get('class', '')}")
    return element.tag in ("textarea", "script") or not (hints.VIDEO | hints.SOURCE).isdisjoint({*words} - {"content"})


def _player(player: HtmlElement, page: Page) -> Clip:
    fields, evidence = plain_fields(dict(player.items())), f"<{player.tag!s}>"
    fields.pop("name", None)
    flags = set(player.keys())
    is_quiet = flags.isdisjoint(hints.PLAYER_SETUP)
    is_ambient = is_quiet and {"muted", "autoplay"} <= flags
    is_loop = is_quiet and "loop" in flags and not flags.isdisjoint(("muted", "autoplay"))
    holder = player.getparent() if player.tag == "source" else player
    sources = (player, *islice((player if holder is None else holder).iter("source"), MAX_SOURCES))
    return Clip(
        Prominence.DATA if is_ambient or is_loop or {"muted", "loop"} <= flags else Prominence.PLAYER,
        [copy for source in dict.fromkeys(sources) for copy in _copies(source, page)],
        facts_in(fields, evidence),
        covers_in(fields, page, tr("{evidence} poster", evidence=evidence)),
        doubt=Doubt.LOOP if is_loop else None,
        series="" if is_ambient else "players",
    )


def _copies(source: HtmlElement, page: Page) -> list[Copy]:
    link = next(filter(None, map(source.get, hints.LAZY_SOURCES)), "")
    label = next(filter(None, map(source.get, (*hints.LABEL_KEYS, "title"))), "") if source.tag == "source" else ""
    return offered_copy(page, link, f"<{source.tag!s}>", source.get("type", ""), label)


def is_stray_source(source: HtmlElement) -> bool:
    """Whether it stands in a player that we don't know. lxml nests each <source> in the one before it."""
    owners = source.iterancestors(*hints.PLAYER_TAGS, "audio", "amp-audio", "picture", "source")
    return next(owners, None) is None and is_media_url(source.get("src", ""), source.get("type", ""))


def meta_name(meta: HtmlElement) -> str:
    return (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").strip().lower()


def _social_card(meta: HtmlElement, page: Page) -> list[Clip]:
    """Its name outweighs its stated type, which sites often get wrong. A type belongs to the links before it."""
    link = (meta.get("content") or meta.get("value") or "").strip()
    types = (later.get("content", "") for later in meta.itersiblings("meta") if meta_name(later) in _SOCIAL_TYPE)
    stated_type, by_name = next(types, ""), kind_of(link)
    is_typeless = kind_of_type(stated_type) in (Kind.PAGE, Kind.UNKNOWN)
    if by_name is Kind.PAGE or (by_name is Kind.UNKNOWN and (is_typeless or looks_like_a_page(link))):
        return [Clip(Prominence.SOCIAL_CARD, players=[link])]
    return [Clip(Prominence.SOCIAL_CARD, offered_copy(page, link, meta_name(meta), "" if is_typeless else stated_type))]

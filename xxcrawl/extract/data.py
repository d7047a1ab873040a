"""Finds the videos in data of any shape: a player's settings, a framework's state, an API's reply."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from xxcrawl.extract.filekinds import Kind, file_name, is_media_url, kind_of
from xxcrawl.extract.files import File, look_like_copies, pixels
from xxcrawl.extract.hidden import looks_like_a_page, may_name_media, query_fields, reveal
from xxcrawl.extract.jsreader import ScriptReader
from xxcrawl.extract.model import Facts
from xxcrawl.extract.page import Page
from xxcrawl.extract.records import MAX_FIELDS, covers_in, facts_in, merge_facts, names_in, plain_fields
from xxcrawl.extract.sighting import Sighting, Standing, file_at
from xxcrawl.extract.words import PLAYER_WORDS, VIDEO_WORDS, role_of, word_set, words_in

MAX_DEPTH = 40
MAX_NODES = 200_000
MAX_FILES = 2000
MAX_NESTED_TEXT = 8 << 20  # characters of JSON held in strings

_COPY_LISTS = word_set(
    "sources source src files formats renditions quality qualities streams variants recordings encodings "
    "definitions definition resolutions levels flavors progressive derivatives versions mirrors"
)
_PLAYLISTS = frozenset(("playlist", "episodes", "parts"))
_SOURCE_WORDS = _COPY_LISTS | {"file", "url", "urls", "uri", "content", "download"}
_NOT_VIDEO_WORDS = word_set(
    "image images poster cover logo icon track tracks caption captions subtitle subtitles skin plugins license "
    "drm key sharing share embed api danmaku lib script js type"
)
_FORMAT_WORDS = {"mp4": "mp4", "webm": "webm", "hls": "hls", "m3u8": "hls"}
_TYPE_KEYS = ("mimeType", "mime_type", "mimetype", "mime", "contentType", "content_type", "type", "format", "container")
_LABEL_KEYS = ("label", "quality", "res", "resolution", "definition", "size", "html", "name")
_LABELLED_LINK = re.compile(r"\[([^\[\]]{1,20})\]([^,\s\[]+)")


@dataclass(frozen=True)
class Place:
    """Where in the data a value stands."""

    keys: tuple[str, ...]

    def __truediv__(self, key: str) -> Place:
        """Apollo writes a query's arguments into its keys."""
        return Place((*self.keys, key.rpartition(")")[2]))

    def has(self, words: frozenset[str], last: int = MAX_DEPTH) -> bool:
        return any(not words.isdisjoint(words_in(key)) for key in self.keys[-last:])

    @property
    def doubt(self) -> str:
        return next(filter(None, map(role_of, self.keys)), "")

    def __str__(self) -> str:
        return ".".join(key[-30:] for key in self.keys[-3:] if key)


class DataSearch:
    """One technique's search, with one budget for all the values that it is given."""

    def __init__(self, page: Page, evidence: str) -> None:
        self._page = page
        self._evidence = evidence
        self._reader = ScriptReader()
        self._nodes_left, self._files_left, self._text_left = MAX_NODES, MAX_FILES, MAX_NESTED_TEXT

    def sightings(self, value: Any, name: str = "") -> list[Sighting]:
        return self._search(value, Place((name,)), {})

    def _search(self, value: Any, place: Place, record: dict[str, Any]) -> list[Sighting]:
        if self._nodes_left <= 0 or self._files_left <= 0 or len(place.keys) > MAX_DEPTH:
            return []
        if isinstance(value, str):
            return self._in_string(value, place, record)
        if isinstance(value, dict):
            return self._in_record(value, place)
        return self._in_list(value, place) if isinstance(value, list) else []

    def _in_list(self, items: list[Any], place: Place) -> list[Sighting]:
        self._nodes_left -= len(items[:MAX_NODES])
        inside = place / ""
        found = [seen for item in items[:MAX_NODES] if _may_hold_media(item) for seen in self._search(item, inside, {})]
        sure = [seen for seen in found if not seen.doubt]
        if len(sure) < 2:
            return found
        files = [file for seen in sure for file in seen.files]
        is_playlist = place.has(_PLAYLISTS, last=1)
        is_untitled = len({seen.facts.title for seen in sure}) == 1
        if place.has(_COPY_LISTS, last=1):
            are_copies = is_untitled or look_like_copies(files)
        else:
            are_copies = is_untitled and not is_playlist and look_like_copies(files)
        if are_copies:
            return _merged(sure, found)
        for seen in sure:
            seen.series = seen.series or (str(place) if is_playlist or seen.standing >= Standing.PLAYER else "")
        return found

    def _in_record(self, record: dict[str, Any], place: Place) -> list[Sighting]:
        self._nodes_left -= len(record)
        found: list[Sighting] = []
        copies: list[Sighting] = []
        for key, value in record.items():
            if _may_hold_media(value) and (below := self._search(value, place / key, record)):
                found += below
                sure = [seen for seen in below if not seen.doubt]
                if len(sure) == 1 and not sure[0].facts.title and _names_a_copy(key, sure[0].files[0]):
                    copies += sure
        if not found:
            return []
        found = _merged(copies, found) if len(copies) > 1 else found
        self._describe(found, record, place)
        return found

    def _describe(self, found: list[Sighting], record: dict[str, Any], place: Place) -> None:
        """A record speaks of the one video in it, or else of the one that it holds itself."""
        own = [seen for seen in found if seen.doubt == place.doubt]
        if len(own) > 1:
            own = [seen for seen in own if not seen.facts.title and not seen.series]
        if len(own) != 1:
            return
        seen, fields, evidence = own[0], plain_fields(record), self._evidence_at(place)
        seen.names += names_in(fields)
        if not seen.facts.title:
            seen.facts = merge_facts([seen.facts, facts_in(fields, evidence)])
            seen.covers += covers_in(fields, self._page, evidence)

    def _in_string(self, text: str, place: Place, record: dict[str, Any]) -> list[Sighting]:
        text = reveal(text.strip())
        if text.startswith(("{", "[")):
            return self._in_nested_text(text, place)
        if "/" not in text and "." not in text[-6:]:
            return []
        if files := self._files(text, place, record):
            self._files_left -= 1
            return [Sighting(_standing(place), files, doubt=place.doubt)]
        if "=" in text and " " not in text and may_name_media(text):
            fields = query_fields(text.partition("?")[2] if "?" in text.partition("=")[0] else text)
            return self._in_record({key: value for key, value in fields.items() if "//" in reveal(value)}, place)
        return []

    def _in_nested_text(self, text: str, place: Place) -> list[Sighting]:
        if len(text) > self._text_left or not may_name_media(text):
            return []
        self._text_left -= len(text)
        if _LABELLED_LINK.match(text):
            return self._in_record(dict(_LABELLED_LINK.findall(text[:20_000])), place)
        return [seen for _, value in self._reader.read(text) for seen in self._search(value, place / "", {})]

    def _files(self, link: str, place: Place, record: dict[str, Any]) -> list[File]:
        kind = kind_of(link)
        if kind is Kind.UNKNOWN:
            stated_type = _stated_type(place, record) if link.startswith(("http", "/")) else None
            if stated_type is None or looks_like_a_page(link) or _wraps_a_link(link):
                return []
        elif kind in (Kind.VIDEO, Kind.PLAYLIST, Kind.UNSUPPORTED) and _is_link(link, place):
            stated_type = _mime_type(record) if place.has(_SOURCE_WORDS, last=1) else ""
        else:
            return []
        labels = [str(record[key]) for key in _LABEL_KEYS if type(record.get(key)) in (str, int)]
        keys = [key for key in place.keys[-2:] if key]
        label = " ".join([*keys[-1:], *(text for text in labels if len(text) < 16), *keys[:-1]])
        label = labels[0] if labels and not labels[0].isascii() and len(labels[0]) < 4 else label
        return file_at(self._page, link, self._evidence_at(place), stated_type, label, pixels(record.get("height")))

    def _evidence_at(self, place: Place) -> str:
        return f"{self._evidence} {place}".strip()


def _may_hold_media(value: Any) -> bool:
    if isinstance(value, str):
        return "/" in value or "." in value or len(value) >= 16
    return isinstance(value, (dict, list))


def _merged(copies: list[Sighting], found: list[Sighting]) -> list[Sighting]:
    """`found`, with `copies` made into one sighting."""
    first, *rest = copies
    for seen in rest:
        first.files += seen.files
        first.covers += seen.covers
        first.standing = max(first.standing, seen.standing)
    if any(seen.facts.title != first.facts.title for seen in rest):
        first.facts = Facts()
    gone = set(map(id, rest))
    return [seen for seen in found if id(seen) not in gone]


def _names_a_copy(key: str, file: File) -> bool:
    """`src`, `hlsUrl` and `720p` hold copies of their record's video; `video2` and `lesson` may hold others."""
    words = words_in(key)
    if File("", file.kind, "", key).grade:
        return True
    is_numbered = any(word.isdigit() for word in words)
    return not is_numbered and not (_SOURCE_WORDS.isdisjoint(words) and VIDEO_WORDS.isdisjoint(words))


def _standing(place: Place) -> Standing:
    if place.has(PLAYER_WORDS - {"hls"}) or place.keys[0].startswith("hls."):
        return Standing.PLAYER
    return Standing.DATA if place.has(VIDEO_WORDS | _SOURCE_WORDS) else Standing.MENTION


def _is_link(text: str, place: Place) -> bool:
    """A bare file name or storage key is a link only where a player is given it."""
    if text.startswith(("http://", "https://", "/", "./", "../", "rtmp", "rtsp")):
        return "\n" not in text and not _wraps_a_link(text) and not file_name(text).startswith(".")
    is_name = not text.startswith((".", "*")) and not any(mark in text.partition("?")[0] for mark in ":=$ ")
    is_given_to_player = place.has(PLAYER_WORDS) or place.has(frozenset(("src", "sources", "file", "url")), last=1)
    return is_name and is_given_to_player and not place.has(frozenset(("name", "filename", "id", "title")), last=1)


def _wraps_a_link(link: str) -> bool:
    """As `player.php?url=https://…/a.m3u8` does."""
    query = link.partition("?")[2]
    return "http" in query and may_name_media(query) and kind_of(link) is Kind.UNKNOWN


def _mime_type(record: dict[str, Any]) -> str:
    stated = (value for key in _TYPE_KEYS if isinstance(value := record.get(key), str))
    return next((value for value in stated if kind_of("", value) is not Kind.UNKNOWN), "")


def _stated_type(place: Place, record: dict[str, Any]) -> str | None:
    """The type of a link with no telling name: "" if it is a video of some type, None if nothing says so."""
    words = words_in(next(filter(None, reversed(place.keys)), "").rpartition(".")[2])
    if not words or place.has(_NOT_VIDEO_WORDS, last=3):
        return None
    named = next((_FORMAT_WORDS[word] for word in words if word in _FORMAT_WORDS), None)
    if named and (words[-1] in _FORMAT_WORDS or words[-1] in _SOURCE_WORDS):
        return named
    if not _SOURCE_WORDS.issuperset(set(words) - {"video", "play", "stream", "load", "set"}):
        return None
    fields = islice(record.values(), MAX_FIELDS)
    if kind_of("", stated := _mime_type(record)) in (Kind.VIDEO, Kind.PLAYLIST):
        return None if any(isinstance(value, str) and is_media_url(value) for value in fields) else stated
    is_source = words[-1] in ("file", "src", "source") or place.has(frozenset(("video", "sources")), last=2)
    return "" if is_source and _standing(place) is Standing.PLAYER else None

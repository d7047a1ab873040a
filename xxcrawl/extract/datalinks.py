"""Whether a string in some data is a link to a video."""

from __future__ import annotations

from itertools import islice
from typing import Any

from xxcrawl.extract.files import File, pixels
from xxcrawl.extract.hidden import looks_like_a_page, may_name_media
from xxcrawl.extract.place import Place
from xxcrawl.extract.records import MAX_FIELDS
from xxcrawl.extract.sighting import Standing, file_at
from xxcrawl.extract.words import PLAYER_WORDS, SOURCE_WORDS, word_set
from xxcrawl.parse.filekinds import Kind, file_name, is_media_url, kind_of
from xxcrawl.parse.page import Page

_TYPE_KEYS = ("mimeType", "mime_type", "mimetype", "mime", "contentType", "content_type", "type", "format", "container")
_LABEL_KEYS = ("label", "quality", "res", "resolution", "definition", "size", "html", "name")
_HOST_KEYS = ("cdn", "cdnUrl", "cdn_url", "host", "server")
_FORMAT_WORDS = {"mp4": "mp4", "webm": "webm", "hls": "hls", "m3u8": "hls"}
_VERBS_AND_VIDEO = word_set("video play stream load set data player")
_SOURCE_KEYS = word_set("src source sources file url video")
_NAME_KEYS = word_set("name filename id title key")
_SOURCE_HOLDERS = word_set("video sources")
_NOT_VIDEO_WORDS = word_set(
    "image images poster cover logo icon track tracks caption captions subtitle subtitles skin plugins license "
    "drm key sharing share embed api danmaku lib script js type"
)


def files_named_by(link: str, place: Place, record: dict[str, Any], page: Page, evidence: str) -> list[File]:
    """The file that `link` names, if any. `record` holds the link, and may state its type and quality."""
    kind = kind_of(link)
    if kind is Kind.UNKNOWN:
        stated_type = _type_of_nameless(link, place, record)
    elif kind in (Kind.VIDEO, Kind.PLAYLIST, Kind.UNSUPPORTED) and _is_link(link, place):
        stated_type = _mime_type(record) if place.has(SOURCE_WORDS, last=1) else ""
    else:
        return []
    if stated_type is None:
        return []
    labels = [str(record[key]) for key in _LABEL_KEYS if type(record.get(key)) in (str, int)]
    label = " ".join([*(text for text in labels if len(text) < 16), place.label()])
    # The height in a player's own settings is that of its box.
    is_box = place.standing is Standing.PLAYER and len(place.keys) <= 2
    files = file_at(
        page, _on_its_host(link, record), evidence, stated_type, label, None if is_box else pixels(record.get("height"))
    )
    for file in files:
        file.bitrate = bitrate if isinstance(bitrate := record.get("bitrate"), int) else 0
    return files


def _on_its_host(link: str, record: dict[str, Any]) -> str:
    """A record may keep a file's host apart from its path."""
    hosts = (host for key in _HOST_KEYS if isinstance(host := record.get(key), str) and host.startswith(("http", "//")))
    host = "" if "//" in link[:8] else next(hosts, "")
    return f"{host.rstrip('/')}/{link.lstrip('/')}" if host else link


def _is_link(text: str, place: Place) -> bool:
    """A bare file name or storage key is a link only where it is given as a source."""
    if text.startswith(("http://", "https://", "/", "./", "../", "rtmp", "rtsp")):
        return "\n" not in text and not file_name(text).startswith(".")
    if text.startswith((".", "*")) or any(mark in text.partition("?")[0] for mark in ":=$ "):
        return False
    return (place.has(PLAYER_WORDS) or place.has(_SOURCE_KEYS, last=1)) and not place.has(_NAME_KEYS, last=1)


def _type_of_nameless(link: str, place: Place, record: dict[str, Any]) -> str | None:
    """For a link with no telling extension: its type, "" if it is a video of some type, None if nothing says so."""
    if not link.startswith(("http", "/")) or not (words := place.last_words):
        return None
    named = next((_FORMAT_WORDS[word] for word in words if word in _FORMAT_WORDS), None)
    is_named_source = named and (words[-1] in _FORMAT_WORDS or words[-1] in SOURCE_WORDS)
    if not is_named_source and not SOURCE_WORDS.issuperset(set(words) - _VERBS_AND_VIDEO):
        return None
    if looks_like_a_page(link) or _wraps_a_link(link) or place.has(_NOT_VIDEO_WORDS, last=3):
        return None
    if named:
        return named
    if is_media_url("", stated := _mime_type(record)):
        fields = islice(record.values(), MAX_FIELDS)
        return None if any(isinstance(value, str) and is_media_url(value) for value in fields) else stated
    is_source = words[-1] in ("file", "src", "source") or place.has(_SOURCE_HOLDERS, last=2)
    return "" if is_source and place.standing is Standing.PLAYER and len(place.keys) <= 5 else None


def _wraps_a_link(link: str) -> bool:
    """As `player.php?url=https://…/a.m3u8` does."""
    query = link.partition("?")[2]
    return "http" in query and may_name_media(query)


def _mime_type(record: dict[str, Any]) -> str:
    stated = (value for key in _TYPE_KEYS if isinstance(value := record.get(key), str))
    return next((value for value in stated if kind_of("", value[:100]) is not Kind.UNKNOWN), "")

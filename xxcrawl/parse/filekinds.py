"""What kind of file a URL or a stated type names. Only a probe knows for sure."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache


class Kind(Enum):
    VIDEO = "video"
    PLAYLIST = "HLS"
    UNSUPPORTED = "unsupported"  # a stream that the host can't download
    AUDIO = "audio"
    IMAGE = "image"
    PAGE = "page"
    OTHER = "other"
    UNKNOWN = "unknown"


VIDEO_EXTENSIONS = ("mp4", "m4v", "mov", "webm", "mkv", "ogv", "flv", "f4v", "avi", "wmv", "mpg", "mpeg", "3gp")
UNSUPPORTED_EXTENSIONS = {"mpd": "DASH", "f4m": "Adobe HDS"}
_LONGEST_TYPE = 200
_UNSUPPORTED_SCHEMES = ("rtmp", "rtsp", "mms:")
_BY_EXTENSION = {
    **dict.fromkeys(VIDEO_EXTENSIONS, Kind.VIDEO),
    **dict.fromkeys(UNSUPPORTED_EXTENSIONS, Kind.UNSUPPORTED),
    "m3u8": Kind.PLAYLIST,
    **dict.fromkeys(("mp3", "m4a", "aac", "oga", "opus", "wav", "flac", "wma"), Kind.AUDIO),
    **dict.fromkeys(("jpg", "jpeg", "png", "gif", "webp", "avif", "bmp", "svg"), Kind.IMAGE),
    **dict.fromkeys(("html", "htm", "shtml", "xhtml", "swf"), Kind.PAGE),
    **dict.fromkeys(("js", "css", "json", "jsonl", "ndjson", "xml", "vtt", "srt", "txt"), Kind.OTHER),
    **dict.fromkeys(("pdf", "zip", "torrent", "ico"), Kind.OTHER),
}
_BY_TYPE = {
    "mpegurl": Kind.PLAYLIST,
    "dash": Kind.UNSUPPORTED,
    "audio/": Kind.AUDIO,
    "image/": Kind.IMAGE,
    **dict.fromkeys(("html", "shockwave", "youtube", "vimeo"), Kind.PAGE),  # the last two are Video.js plug-ins' types
    "video/": Kind.VIDEO,
}


def path_of(url: str) -> str:
    """The path as written. Unlike `urlsplit`, this takes any text."""
    address = url.partition("#")[0].partition("?")[0]
    if address.startswith("//") or "://" in address[:12]:
        return "/" + address.partition("//")[2].partition("/")[2]
    return address


def file_name(url: str) -> str:
    return path_of(url).rstrip("/").rpartition("/")[2].partition(";")[0]


def extension(url: str) -> str:
    _, dot, ending = file_name(url).rpartition(".")
    return ending.lower() if dot else ""


def kind_of(url: str, stated_type: str = "") -> Kind:
    """By the MIME type that the page states for `url`, and by its name, which wins over a vague `video/*`."""
    if url[:4].lower() in _UNSUPPORTED_SCHEMES:
        return Kind.UNSUPPORTED
    by_name = _BY_EXTENSION.get(extension(url), Kind.UNKNOWN)
    by_type = kind_of_type(stated_type)
    if by_type is Kind.UNKNOWN or (by_type is Kind.VIDEO and by_name is not Kind.UNKNOWN):
        return by_name
    return by_type


def kind_of_type(stated_type: str) -> Kind:
    return _kind_of_type(stated_type[:_LONGEST_TYPE])


@lru_cache(maxsize=256)
def _kind_of_type(stated_type: str) -> Kind:
    if (stated_type := stated_type.lower()) == "hls":
        return Kind.PLAYLIST
    by_word = (kind for word, kind in _BY_TYPE.items() if word in stated_type)
    return _BY_EXTENSION.get(stated_type) or next(by_word, Kind.UNKNOWN)


def is_media_url(url: str, stated_type: str = "") -> bool:
    """A video file or an HLS playlist."""
    return kind_of(url, stated_type) in (Kind.VIDEO, Kind.PLAYLIST)


def is_playlist_url(url: str, stated_type: str = "") -> bool:
    return kind_of(url, stated_type) is Kind.PLAYLIST


def is_image_url(url: str, stated_type: str = "") -> bool:
    return kind_of(url, stated_type) is Kind.IMAGE


def stream_format(url: str) -> str:
    """The name of an unsupported stream's format."""
    if url[:4].lower() in _UNSUPPORTED_SCHEMES:
        return url[:4].rstrip(":").upper()
    return UNSUPPORTED_EXTENSIONS.get(extension(url), "DASH")

"""PeerTube, whose pages hold no media and whose API has it all."""

from __future__ import annotations

import re
from typing import Any

from xxcrawl.extract.document import Document
from xxcrawl.extract.files import File, pixels
from xxcrawl.extract.sighting import file_at
from xxcrawl.parse.filekinds import path_of
from xxcrawl.parse.page import Page, join

MAX_FILES = 50

_VIDEO_PATH = re.compile(r"/(?:w|videos/(?:watch|embed))/([0-9A-Za-z-]{20,36})/?")


def peertube_api_url(document: Document) -> str:
    """The API's address for the video of a PeerTube page; "" for any other page."""
    video = _VIDEO_PATH.fullmatch(path_of(document.page.url))
    return join(document.page.url, f"/api/v1/videos/{video[1]}") if video and "PeerTube" in document.page.text else ""


def peertube_files(reply: Any, page: Page) -> list[File]:
    """The master playlists, and the files that have both picture and sound."""
    if not isinstance(reply, dict) or "streamingPlaylists" not in reply:
        return []
    playlists = _records(reply["streamingPlaylists"])
    entries = [entry for holder in (reply, *playlists) for entry in _records(holder.get("files"))]
    is_sound_apart = any(entry.get("hasVideo") is False for entry in entries)
    links: list[tuple[Any, int | None]] = [(playlist.get("playlistUrl"), None) for playlist in playlists]
    for entry in entries:
        height = pixels(resolution.get("id")) if isinstance(resolution := entry.get("resolution"), dict) else None
        if height and not (is_sound_apart and entry.get("hasAudio") is False):
            links.append((entry.get("fileUrl"), height))
    named = ((link, height) for link, height in links if isinstance(link, str))
    return [file for link, height in named for file in file_at(page, link, "PeerTube API", height=height)]


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value[:MAX_FILES] if isinstance(item, dict)] if isinstance(value, list) else []

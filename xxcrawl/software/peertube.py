"""PeerTube: its pages are an empty shell, and its API has the videos."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.parse.values import at, data_of
from xxcrawl.read.clip import Clip, Prominence
from xxcrawl.read.copies import offered_copy, pixels

Rules = dict[str, Any]

_PAGE_SIZE = 50
_SHELL = re.compile(r"""og:platform["']? content=["']?PeerTube|window\.PeerTubeServerConfig""")
_VIDEO_PATH = r"/(?:w|videos/watch|videos/embed)/([^/?#]+)"
_API_PATHS = (
    (r"/(?:w/p|videos/watch/playlist|video-playlists/embed)/([^/]+)", "video-playlists/{}/videos"),
    (_VIDEO_PATH, "videos/{}"),
    (r"/(?:c|video-channels)/([^/]+)", "video-channels/{}/videos"),
    (r"/(?:a|accounts)/([^/]+)", "accounts/{}/videos"),
    (r"/(search)", "{}/videos"),
)
# The filters that its pages and its API call by the same names.
_FILTER = re.compile(r"search|sort|nsfw|isLive|host|duration(?:Min|Max)|\w*(?:OneOf|AllOf|[sS]tartDate|[eE]ndDate)")
_FIELDS = {
    "id": {"at": "uuid", "then": "id"},
    "link": {"at": "uuid", "then": {"template": "/videos/watch/{value}"}},
    "player": {"at": "uuid", "then": {"template": "/api/v1/videos/{value}"}},
    "media": {"json": "@", "then": "peertube_files"},
    "title": "$.name",
    "cover": "$.[previewPath, thumbnailPath]",
    "duration": "$.duration",
    "author": "$.account.displayName",
    "tags": "$.tags",
    "description": "$.description",
    "date": "$.publishedAt",
    "skip": "$.isLive",
}


def listing_rules(page: Page) -> Rules | None:
    if _is_video(page.json):
        return {"rows": "$", **_FIELDS}
    if not isinstance(page.json, dict):
        return {"source": {"template": _api_path(page.url)}} if _is_shell(page) else None
    rows = [row for row in at(page.json, ("data",)) if isinstance(row, dict)]
    # A playlist's row holds its video, or null for one that is gone.
    is_playlist = any("position" in row and "video" in row for row in rows) and "/api/v1/" in page.url
    if not (is_playlist or any(_is_video(row.get("video", row)) for row in rows)):
        return None
    selected = "$.data[].not_null(video, @)"
    return {"rows": selected, **_FIELDS, "offset_parameter": "start", "total": "$.total"}


def route(page: Page) -> Rules | None:
    media = {"media": {"json": "@", "then": "peertube_files"}}
    if isinstance(page.json, dict):
        return media if "streamingPlaylists" in page.json else None
    if not (re.match(_VIDEO_PATH, urlsplit(page.url).path) and _is_shell(page)):
        return None
    address = {"template": "{url}", "then": [{"regex": _VIDEO_PATH}, {"template": "/api/v1/videos/{value}"}]}
    return {"hops": [{"link": address, **media}]}


def _is_shell(page: Page) -> bool:
    return "PeerTube" in page.text and bool(_SHELL.search(page.text))


def _is_video(row: object) -> bool:
    if not isinstance(row, dict) or not isinstance(row.get("uuid"), str):
        return False
    return "duration" in row and any(name in row for name in ("embedPath", "previewPath", "thumbnailPath"))


def _api_path(url: str) -> str:
    parts = urlsplit(url)
    asked = parse_qsl(parts.query)
    query: list[tuple[str, object]] = [("start", 0), ("count", _PAGE_SIZE)]
    query += [(name, value) for name, value in asked if _FILTER.fullmatch(name)]
    for pattern, template in _API_PATHS:
        if found := re.match(pattern, parts.path):
            endpoint = "/api/v1/" + template.format(quote(found[1], safe="%@:"))
            return f"{endpoint}?{urlencode(query)}" if template.endswith("/videos") else endpoint
    if "sort" not in dict(query):
        query.append(("sort", "-trending" if parts.path.endswith("/trending") else "-publishedAt"))
    if parts.path.endswith("/local") or ("scope", "local") in asked:
        query.append(("isLocal", "true"))
    return f"/api/v1/videos?{urlencode(query)}"


def _files(record: Any, page: Page) -> list[Clip]:
    """The master playlists, and the files that have both picture and sound."""
    record = data_of(record, page)
    entries = [
        entry
        for entry in (*at(record, ("files",)), *at(record, ("streamingPlaylists", "files")))
        if type(entry) is dict
    ]
    is_sound_apart = any(entry.get("hasVideo") is False for entry in entries)
    links: list[tuple[Any, int | None]] = [(link, None) for link in at(record, ("streamingPlaylists", "playlistUrl"))]
    for entry in entries:
        height = next(map(pixels, at(entry, ("resolution", "id"))), None)
        if height and not (is_sound_apart and entry.get("hasAudio") is False):
            links.append((entry.get("fileUrl"), height))
    labelled = ((link, f"{height}p" if height else "") for link, height in links if isinstance(link, str))
    copies = [copy for link, label in labelled for copy in offered_copy(page, link, tr("PeerTube API"), label=label)]
    return [Clip(Prominence.DECLARED, copies)] if copies else []


STEPS = {"peertube_files": _files}

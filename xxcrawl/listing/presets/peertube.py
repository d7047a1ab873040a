"""PeerTube: its pages are an empty shell, and its API has the videos."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import urlencode, urlsplit

from xxcrawl.extract import read_video, video_in_row
from xxcrawl.extract.model import Cover
from xxcrawl.listing.ids import id_for_name
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.queries import parameters_of, whole_number, with_parameter
from xxcrawl.listing.rows import Row, objects_in, text_in
from xxcrawl.listing.single import single_video
from xxcrawl.listing.webpage import read_webpage
from xxcrawl.parse.page import Page, join

KIND = "PeerTube"
_PAGE_SIZE = 50
_SHELL = re.compile(r"""og:platform["']? content=["']?PeerTube|window\.PeerTubeServerConfig""")
_API_PATHS = (
    (r"/(?:w/p|videos/watch/playlist|video-playlists/embed)/([^/]+)", "video-playlists/{}/videos"),
    (r"/(?:w|videos/watch|videos/embed)/([^/]+)", "videos/{}"),
    (r"/(?:c|video-channels)/([^/]+)", "video-channels/{}/videos"),
    (r"/(?:a|accounts)/([^/]+)", "accounts/{}/videos"),
)


def read_peertube(page: Page, continued: bool) -> Listing | None:
    reply = page.json
    if reply is None:
        if "PeerTube" not in page.text or not _SHELL.search(page.text):
            return None
        return replace(read_webpage(page, continued), kind=KIND, better_url=_api_url(page.url))
    if not isinstance(reply, dict):
        return None
    if _is_video(reply):
        listing = single_video(page, read_video(page), id_for_name(reply["uuid"]))
        (group,) = listing.groups
        first = replace(group.candidates[0], detail_url=_watch_url(reply, page), data_url=page.url)
        return replace(listing, groups=(replace(group, candidates=(first,), id_rule="uuid"),))
    rows = objects_in(reply.get("data"))
    videos = [video for row in rows if _is_video(video := row.get("video", row))]
    return _list(page, videos, len(rows)) if videos else None


def _is_video(row: object) -> bool:
    if not isinstance(row, dict) or not isinstance(row.get("uuid"), str):
        return False
    return "duration" in row and any(name in row for name in ("embedPath", "previewPath", "thumbnailPath"))


def _api_url(url: str) -> str:
    path, asked = urlsplit(url).path, parameters_of(url)
    query: dict[str, object] = {"start": 0, "count": _PAGE_SIZE}
    for pattern, template in _API_PATHS:
        if found := re.match(pattern, path):
            endpoint = join(url, "/api/v1/" + template.format(found[1]))
            return f"{endpoint}?{urlencode(query)}" if template.endswith("/videos") else endpoint
    if path.startswith("/search") and asked.get("search"):
        return join(url, f"/api/v1/search/videos?{urlencode(query | {'search': asked['search']})}")
    query["sort"] = "-trending" if path.endswith("/trending") else "-publishedAt"
    if path.endswith("/local") or asked.get("scope") == "local":
        query["isLocal"] = "true"
    return join(url, f"/api/v1/videos?{urlencode(query)}")


def _list(page: Page, videos: list[Row], size: int) -> Listing:
    candidates = tuple(_candidate(video, page) for video in videos if not video.get("isLive"))
    listing = Listing(KIND, (Group(KIND, candidates, id_rule="uuid"),) if candidates else ())
    following = (whole_number(parameters_of(page.url).get("start")) or 0) + size
    if following >= (whole_number(page.json.get("total")) or 0):
        return listing
    return replace(listing, next_url=with_parameter(page.url, "start", following), pager="the API's total")


def _candidate(row: Row, page: Page) -> Candidate:
    video = video_in_row(row, page)
    pictures = ((join(page.url, text_in(row, name)), name) for name in ("previewPath", "thumbnailPath"))
    covers = tuple(Cover(url, name) for url, name in pictures if url) or video.covers
    data_url = join(page.url, f"/api/v1/videos/{row['uuid']}")
    return Candidate(id_for_name(row["uuid"]), _watch_url(row, page), replace(video, covers=covers), data_url)


def _watch_url(row: Row, page: Page) -> str:
    return join(page.url, f"/videos/watch/{row['uuid']}")

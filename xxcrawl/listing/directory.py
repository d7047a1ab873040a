"""A web server's index of a folder: nginx's (HTML or JSON), Apache's, Python's and their like."""

from __future__ import annotations

import html
import re
from collections import defaultdict
from urllib.parse import quote, unquote

from xxcrawl.extract.model import Cover, Video
from xxcrawl.listing.files import file_candidate, listed_file, ranked, stem_of
from xxcrawl.listing.model import Group, Listing
from xxcrawl.parse.filekinds import is_image_url, is_media_url, is_playlist_url, path_of
from xxcrawl.parse.page import Page

_HEADING = re.compile(
    r"<(?:title|h1)[^<>]{0,200}>\s{0,20}(?:index of |directory listing (?:for|--) |[\w.:-]{1,99} - )/", re.I
)
_BARE_PATH = re.compile(r"<title>([^<]{1,1000})</title>")
_COVER_ENDINGS = ("", "-poster", "-thumb", "_thumb", "-cover", ".poster")
_MASTER_PLAYLISTS = ("master", "playlist", "index")


def read_directory(page: Page, continued: bool) -> Listing | None:
    folder = page.url.partition("#")[0].partition("?")[0].removesuffix("index.html").rstrip("/") + "/"
    links = _links_in_json(page.json, folder) if page.json is not None else _links_in_html(page, folder)
    if links is None:
        return None
    entries = [url for url in dict.fromkeys(links) if _is_entry_of(folder, url)]
    files = [url for url in entries if not url.endswith("/")]
    candidates = tuple(map(file_candidate, _videos_among(files)))
    groups = (Group("files", candidates, id_rule="the file's path"),) if candidates else ()
    return Listing("directory", groups, sublistings=tuple(url for url in entries if url.endswith("/")))


def _links_in_json(rows: object, folder: str) -> list[str] | None:
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) and "mtime" in row for row in rows):
        return None
    names = ((str(row.get("name", "")), row.get("type") == "directory") for row in rows)
    return [folder + quote(name, errors="replace") + "/" * is_folder for name, is_folder in names]


def _links_in_html(page: Page, folder: str) -> list[str] | None:
    if not _HEADING.search(page.text, 0, 20_000) and not _is_titled_by_its_path(page, folder):
        return None
    hrefs = (link.get("href", "") for link in page.tree.iter("a"))
    return [folder + href if _is_plain_name(href) else page.join(href) for href in hrefs]


def _is_titled_by_its_path(page: Page, folder: str) -> bool:
    """As Caddy's index is, which also has links that sort it."""
    title = _BARE_PATH.search(page.text, 0, 2000)
    if not title or "?sort=size" not in page.text:
        return False
    return unquote(path_of(folder)).rstrip("/").endswith(html.unescape(title[1]).rstrip("/"))


def _is_plain_name(href: str) -> bool:
    return not href.startswith((".", "/", "?", "#")) and ":" not in href


def _is_entry_of(folder: str, url: str) -> bool:
    """Not the parent, a sorting link or a hidden file."""
    path, folder = unquote(url.partition("?")[0]), unquote(folder)
    name = path.removeprefix(folder).rstrip("/")
    return path.startswith(folder) and bool(name) and "/" not in name and not name.startswith((".", "@eaDir"))


def _videos_among(files: list[str]) -> list[Video]:
    """Files that differ only in their format are one video, and a picture of the same name is its cover."""
    copies: dict[str, list[str]] = defaultdict(list)
    pictures: dict[str, str] = {}
    for url in files:
        if is_media_url(url):
            copies[stem_of(url)].append(url)
        elif is_image_url(url):
            stem = stem_of(url)
            pictures.setdefault(stem.rpartition(".")[0] if is_media_url(quote(stem)) else stem, url)
    master = next((stem for stem in _MASTER_PLAYLISTS if any(map(is_playlist_url, copies.get(stem, ())))), None)
    return [
        Video(
            media=ranked(listed_file(url, "the folder's index") for url in urls),
            covers=tuple(
                Cover(pictures[stem + ending], "a picture of the same name")
                for ending in _COVER_ENDINGS
                if stem + ending in pictures
            ),
        )
        for stem, urls in copies.items()
        if master in (None, stem) or not all(map(is_playlist_url, urls))
    ]

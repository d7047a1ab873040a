"""A server's index of a folder, a storage bucket's, and a single file."""

from __future__ import annotations

import re
from collections import defaultdict
from urllib.parse import quote, unquote

from xxcrawl import hints
from xxcrawl.language import tr
from xxcrawl.parse.address import parameters_of, with_parameter
from xxcrawl.parse.elements import text_of
from xxcrawl.parse.filekinds import Kind, extension, is_image_url, is_playlist_url, kind_of
from xxcrawl.parse.page import Page
from xxcrawl.parse.xmldoc import Fields, name_of
from xxcrawl.read.copies import copy_at, is_video_file, ranked, stem_of
from xxcrawl.read.episodes import file_candidate
from xxcrawl.read.pictures import pictures_by_name
from xxcrawl.read.video import Candidate, Cover, Entries, Facts, Video

_HEADING = re.compile(
    r"<(?:title|h1)[^<>]{0,200}>\s{0,20}(?:index of |directory listing (?:for|--) |[\w.:-]{1,99} - )/", re.I
)
_QUALITY = re.compile(r"(?:240|360|480|540|576|720|1080|1440|2160)[pP]")


def read_folder(page: Page) -> Entries | None:
    if page.xml is not None and name_of(page.xml) == "ListBucketResult":
        return _read_bucket(Fields(page.xml), page)
    folder = page.url.partition("#")[0].partition("?")[0].removesuffix("index.html").rstrip("/") + "/"
    entries = _in_html(page, folder) if page.data is None else _in_json(page.json, folder)
    if entries is None:
        return None
    albums = tuple(url for url in entries if url.endswith("/") or not extension(url))
    return Entries(_videos_among([url for url in entries if url not in albums]), len(entries), albums)


def read_file(page: Page) -> Entries | None:
    """An address that is itself a video."""
    if not page.is_video:
        return None
    return Entries((file_candidate(Video(media=(copy_at(page.url, tr("the address itself")).media,))),), 1)


def _read_bucket(bucket: Fields, page: Page) -> Entries:
    """As S3 and the stores that imitate it list their files."""
    keys = [Fields(entry).raw("Key") for entry in bucket.all("Contents")]
    videos = _videos_among([f"{page.url.partition('?')[0].rstrip('/')}/{quote(key)}" for key in keys])
    name = "start-after" if parameters_of(page.url).get("list-type") == "2" else "marker"
    has_more = keys and bucket.raw("IsTruncated") == "true"
    return Entries(videos, len(keys), next_url=with_parameter(page.url, name, keys[-1]) if has_more else "")


def _in_json(rows: object, folder: str) -> list[str] | None:
    if not isinstance(rows, list) or not rows or not all(isinstance(row, dict) and "mtime" in row for row in rows):
        return None
    names = ((str(row.get("name", "")), row.get("type") == "directory") for row in rows)
    return [folder + quote(name, errors="replace") + "/" * is_folder for name, is_folder in names if name[:1] != "."]


def _in_html(page: Page, folder: str) -> list[str] | None:
    """An index says so, or it labels the files in its own folder with their names."""
    entries: dict[str, bool] = {}
    for link in page.tree.iter("a"):
        href = link.get("href", "")
        is_plain_name = not href.startswith((".", "/", "?", "#")) and ":" not in href
        url = folder + href if is_plain_name else page.join(href)
        if name := _name_in(folder, url):
            label = text_of(link, 400)
            is_shortened = label.endswith("..>") and name.startswith(label[:-3])  # as nginx and Apache write a long one
            entries[url] = entries.get(url, False) or name in label or is_shortened
    named = {_name_in(folder, url): url for url, is_named in reversed(entries.items()) if is_named}
    has_named_file = any(kind_of(url) not in (Kind.PAGE, Kind.UNKNOWN) and ":" not in n for n, url in named.items())
    if has_named_file and 2 * len(named) > len({_name_in(folder, url) for url in entries}):
        return list(reversed(named.values()))
    return list(entries) if _HEADING.search(page.text, 0, 20_000) else None


def _name_in(folder: str, url: str) -> str:
    """The name of a file in the folder. Its parent, a sorting link and a hidden file have none."""
    path, folder = unquote(url.partition("?")[0].partition("#")[0]), unquote(folder)
    name = path.removeprefix(folder).rstrip("/")
    return name if path.startswith(folder) and "/" not in name and not name.startswith((".", "@eaDir")) else ""


def _videos_among(files: list[str]) -> tuple[Candidate, ...]:
    """Files that differ only in their format are one video, and a picture of the same name is its cover.

    Files that are named only by their quality are one video too, which has its folder's name.
    """
    copies: dict[tuple[str, str], list[str]] = defaultdict(list)
    for url in filter(is_video_file, files):
        copies[url.rpartition("/")[0], "" if _QUALITY.fullmatch(stem_of(url)) else stem_of(url)].append(url)
    masters = {
        place for (place, stem), urls in copies.items() if stem in hints.MASTER_PLAYLISTS and _are_playlists(urls)
    }
    pictures = pictures_by_name(filter(is_image_url, files))

    def video(place: str, stem: str, urls: list[str]) -> Video:
        names = [stem] if stem else [*map(stem_of, urls), *hints.FACT_KEYS["cover"]]
        covers = (url for name in names for url in pictures.get(name, ()) if url.startswith(place))
        return Video(
            Facts() if stem else Facts().titled(unquote(place.rpartition("/")[2]), tr("file name"), True),
            ranked(copy_at(url, tr("the folder's index")) for url in urls),
            tuple(Cover(url, tr("a picture of the same name")) for url in covers),
        )

    return tuple(
        file_candidate(video(place, stem, urls))
        for (place, stem), urls in copies.items()
        if place not in masters or stem in hints.MASTER_PLAYLISTS or not _are_playlists(urls)
    )


def _are_playlists(urls: list[str]) -> bool:
    return all(map(is_playlist_url, urls))

"""Sitemaps, with or without the video extension, their indexes, and plain lists of addresses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from xxcrawl.hints import Target
from xxcrawl.language import tr
from xxcrawl.parse.address import words_of
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import Kind, file_name, kind_of
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.xmldoc import Fields, name_of
from xxcrawl.read.copies import copy_at, is_video_file
from xxcrawl.read.episodes import file_candidate
from xxcrawl.read.ids import id_for_file, id_for_link
from xxcrawl.read.shapes import shape_of
from xxcrawl.read.video import Candidate, Cover, Entries, Facts, Video
from xxcrawl.text import one_line


def read_sitemap(page: Page) -> Entries | None:
    if page.xml is None or name_of(page.xml) not in ("urlset", "sitemapindex"):
        return _read_plain_list(page)
    located = [
        (url, fields) for fields in map(Fields, page.xml.iterchildren("*")) if (url := _loc(fields, "", page.url))
    ]
    if name_of(page.xml) == "sitemapindex":
        return Entries(albums=tuple(sorted(dict.fromkeys(url for url, _ in located), key=_rank)))
    pages: dict[str, list[Candidate]] = defaultdict(list)
    for url, fields in located:
        pages[url] += (_video(video, url) for video in map(Fields, fields.all("video")) if _is_to_be_had(video))
    if not any(fields.all("video") for _, fields in located):
        return _entries(map(_plain, pages))
    return _entries(candidate for videos in pages.values() for candidate in _told_apart(videos))


def _is_to_be_had(video: Fields) -> bool:
    """A live stream has no end, and a paywall is never climbed."""
    return "yes" not in (video.raw("live").lower(), video.raw("requires_subscription").lower())


def _entries(candidates: Iterable[Candidate]) -> Entries:
    found = tuple(candidates)
    return Entries(found, len(found))


def _read_plain_list(page: Page) -> Entries | None:
    if not page.text.lstrip().startswith(("http", "#")):
        return None
    lines = [line for line in map(str.strip, page.text.splitlines()) if not line.startswith("#")]
    urls = [url for line in lines for url in line.split()]
    is_list = bool(urls) and all(url.startswith(("http://", "https://")) for url in urls)
    return _entries(map(_plain, urls)) if is_list and "#EXT" not in page.text else None


def _rank(sitemap_url: str) -> int:
    """File names have no meaning, but those that speak of videos are tried first, and those of tags last."""
    targets = {shape_of(f"/{word}/1").target for word in words_of(file_name(sitemap_url))}
    return 0 if Target.VIDEO in targets else 1 if targets <= {Target.UNKNOWN} else 2


def _loc(fields: Fields, prefix: str, base_url: str) -> str:
    return join(base_url, fields.raw(f"{prefix}loc"))


def _plain(url: str) -> Candidate:
    if is_video_file(url):
        return file_candidate(Video(media=(copy_at(url, tr("the sitemap")).media,)))
    return Candidate(id_for_link(url), url)


def _video(video: Fields, page_url: str) -> Candidate:
    file, cover, player = (_loc(video, prefix, page_url) for prefix in ("content_", "thumbnail_", "player_"))
    is_file = file not in ("", page_url) and kind_of(file) in (Kind.VIDEO, Kind.PLAYLIST, Kind.UNKNOWN)
    facts = Facts(
        title=video.line("title"),
        author=video.line("uploader"),
        tags=tuple(one_line(tag.text) for tag in video.all("tag") if tag.text),
        description=video.line("description"),
        duration_seconds=parse_duration(video.raw("duration")),
        published_at=parse_date(video.raw("publication_date")),
        evidence={"title": tr("the sitemap")},
    )
    media = (copy_at(file, "video:content_loc").media,) if is_file else ()
    shown = Video(facts, media, (Cover(cover, "video:thumbnail_loc"),) if cover else ())
    return Candidate(id_for_link(page_url), page_url, shown, (player,) if player not in ("", page_url) else ())


def _told_apart(videos: list[Candidate]) -> Iterator[Candidate]:
    """Videos that share a page have none of their own, so each is known by its file."""
    with_files = {found.video.media[0].url: found for found in videos if found.video.media}
    if len(with_files) > 1:
        yield from (replace(found, source_id=id_for_file(file)) for file, found in with_files.items())
    elif videos:
        yield next(iter(with_files.values()), videos[0])

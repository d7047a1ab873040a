"""Sitemaps, with or without the video extension, and their indexes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.listing.files import file_candidate, is_video_file, media_at
from xxcrawl.listing.ids import id_for_file, id_for_link
from xxcrawl.listing.model import Candidate, Group, Listing
from xxcrawl.listing.shapes import Nature, names_a_listing, shape_of
from xxcrawl.parse.address import address_of, words_of
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import Kind, file_name, kind_of
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.xmldoc import Fields, name_of, root_of
from xxcrawl.text import one_line

MAX_GROUPS = 8
_OF_NO_VIDEOS = frozenset({"tag", "tags", "category", "categories", "taxonomies", "author", "authors", "users"})


def read_sitemap(page: Page, continued: bool) -> Listing | None:
    root = root_of(page, "urlset", "sitemapindex")
    if root is None:
        return _read_plain_list(page)
    located = ((join(page.url, fields.raw("loc")), fields) for fields in map(Fields, root.iterchildren("*")))
    if name_of(root) == "sitemapindex":
        return Listing("sitemap index", sublistings=_likeliest_first([url for url, _ in located if url]))
    pages: dict[str, list[Video]] = defaultdict(list)
    for url, fields in located:
        if url:
            pages[url] += (_video(Fields(video), url) for video in fields.all("video"))
    if not any(pages.values()):
        return Listing("sitemap", _groups_by_shape(list(pages)))
    candidates = {c.source_id: c for url, videos in pages.items() for c in _candidates(url, videos)}
    return Listing("video sitemap", (Group("videos", tuple(candidates.values()), id_rule="the page's link"),))


def _read_plain_list(page: Page) -> Listing | None:
    """The protocol also allows a text file of addresses."""
    urls = page.text.split() if page.text.startswith("http") else []
    is_list = bool(urls) and all(url.startswith(("http://", "https://")) for url in urls)
    return Listing("sitemap", _groups_by_shape(urls)) if is_list else None


def _likeliest_first(sitemaps: list[str]) -> tuple[str, ...]:
    names = {url: set(words_of(file_name(url))) for url in sitemaps}
    wanted = (url for url in names if _OF_NO_VIDEOS.isdisjoint(names[url]))
    return tuple(sorted(wanted, key=lambda url: names[url].isdisjoint(("video", "videos"))))


def _video(video: Fields, page_url: str) -> Video:
    file, cover = join(page_url, video.raw("content_loc")), join(page_url, video.raw("thumbnail_loc"))
    is_file = file not in ("", page_url) and kind_of(file) in (Kind.VIDEO, Kind.PLAYLIST, Kind.UNKNOWN)
    facts = Facts(
        title=video.line("title"),
        author=video.line("uploader"),
        tags=tuple(one_line(tag.text) for tag in video.all("tag") if tag.text),
        description=video.line("description"),
        duration_seconds=parse_duration(video.raw("duration")),
        published_at=parse_date(video.raw("publication_date")),
        evidence={"title": "the sitemap"},
    )
    media = (media_at(file, "video:content_loc"),) if is_file else ()
    return Video(facts, media, (Cover(cover, "video:thumbnail_loc"),) if cover else ())


def _candidates(url: str, videos: list[Video]) -> Iterator[Candidate]:
    """Videos that share a page have none of their own, so each is known by its file."""
    with_files = {video.media[0].url: video for video in videos if video.media}
    if len(with_files) > 1:
        yield from (Candidate(id_for_file(file), url, video) for file, video in with_files.items())
    elif videos:
        yield Candidate(id_for_link(url), url, next(iter(with_files.values()), videos[0]))


def _groups_by_shape(urls: list[str]) -> tuple[Group, ...]:
    shapes: dict[tuple[str, bool], dict[str, Candidate]] = defaultdict(dict)
    for url in urls:
        if is_video_file(url):
            candidate = file_candidate(Video(media=(media_at(url, "the sitemap"),)))
            shapes["files", True].setdefault(candidate.source_id, candidate)
        elif not names_a_listing(address := address_of(url)):
            shape, source_id = shape_of(address), id_for_link(url)
            shapes[shape.pattern, shape.nature is Nature.VIDEO].setdefault(source_id, Candidate(source_id, url))
    groups = [
        Group(f"links {pattern}", tuple(found.values()), is_sure, "the page's link")
        for (pattern, is_sure), found in shapes.items()
    ]
    groups.sort(key=lambda group: (not group.is_sure, -len(group.candidates)))
    sure = [group for group in groups if group.is_sure]
    most_sure = len(sure[0].candidates) if sure else 0
    return (*sure, *[g for g in groups if not g.is_sure and len(g.candidates) > most_sure][:MAX_GROUPS])

"""Listings in XML that are no feed: a storage bucket's index, or a site's own list of videos."""

from __future__ import annotations

from itertools import islice
from urllib.parse import quote

from xxcrawl.extract.model import Video
from xxcrawl.listing.api import likeliest_rows
from xxcrawl.listing.files import file_candidate, is_video_file, media_at
from xxcrawl.listing.model import Group, Listing
from xxcrawl.listing.queries import parameters_of, with_parameter
from xxcrawl.parse.page import Page
from xxcrawl.parse.xmldoc import Element, Fields, name_of, root_of

_LIST_NAMES = ("videos", "videolist", "clips", "movies", "items", "playlist", "gallery", "response", "result", "root")
_MAX_DEPTH = 6
_MAX_CHILDREN = 10_000


def read_xml_api(page: Page, continued: bool) -> Listing | None:
    root = root_of(page, "ListBucketResult", *_LIST_NAMES)
    if root is None:
        return None
    if name_of(root) == "ListBucketResult":
        return _read_bucket(Fields(root), page)
    rows = likeliest_rows(_as_data(root), page)
    return Listing("XML API", (rows.group,)) if rows else None


def _read_bucket(bucket: Fields, page: Page) -> Listing:
    """As S3 and the stores that imitate it list their files."""
    folder = page.url.partition("?")[0].rstrip("/")
    keys = [Fields(entry).raw("Key") for entry in bucket.all("Contents")]
    urls = filter(is_video_file, (f"{folder}/{quote(key)}" for key in keys))
    found = (file_candidate(Video(media=(media_at(url, "the bucket's index"),))) for url in urls)
    candidates = tuple({candidate.source_id: candidate for candidate in found}.values())
    groups = (Group("files", candidates, id_rule="the file's path"),) if candidates else ()
    if not keys or bucket.raw("IsTruncated") != "true":
        return Listing("bucket", groups)
    name = "start-after" if parameters_of(page.url).get("list-type") == "2" else "marker"
    following = with_parameter(page.url, name, keys[-1])
    return Listing("bucket", groups, following, "the bucket's last key")


def _as_data(element: Element, depth: int = 0) -> object:
    children = list(islice(element.iterchildren("*"), _MAX_CHILDREN)) if depth < _MAX_DEPTH else []
    if not children and (text := (element.text or "").strip()):
        return text
    by_name: dict[str, list[object]] = {}
    for child in children:
        by_name.setdefault(name_of(child), []).append(_as_data(child, depth + 1))
    return {**dict(element.items()), **{name: found if found[1:] else found[0] for name, found in by_name.items()}}

"""RSS (with Media RSS and iTunes tags) and Atom."""

from __future__ import annotations

from collections.abc import Iterator

from xxcrawl.extract.model import Cover, Facts, Media, Video
from xxcrawl.listing.entries import Entry, group_of, plain_text, videos_in_markup
from xxcrawl.listing.files import is_video_file, listed_file, media_at, ranked
from xxcrawl.listing.model import Listing
from xxcrawl.listing.queries import whole_number
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import Kind, is_image_url, is_media_url, kind_of
from xxcrawl.parse.page import Page, join
from xxcrawl.parse.xmldoc import Element, Fields, name_of, root_of
from xxcrawl.text import one_line


def read_feed(page: Page, continued: bool) -> Listing | None:
    root = root_of(page, "rss", "feed", "RDF")
    if root is None:
        return None
    feed = Fields(root, wrappers=("channel",))
    items = (Fields(item, wrappers=("group", "content", "author")) for item in feed.all("item", "entry"))
    entries = [_entry(item, page) for item in items if not _is_only_sound(item)]
    following = _link(feed, page, "next")
    kind = "Atom" if name_of(root) == "feed" else "RSS"
    groups = group_of(entries, home=_link(feed, page, "alternate"))
    return Listing(kind, groups, following or None, "the feed's rel=next" if following else "")


def _link(fields: Fields, page: Page, relation: str) -> str:
    links = (link for link in fields.all("link") if link.get("rel", "alternate") == relation)
    return next(filter(None, (join(page.url, link.get("href") or link.text or "") for link in links)), "")


def _entry(item: Fields, page: Page) -> Entry:
    guid = item.raw("guid", "id")
    is_permalink = guid.startswith("http") and all(tag.get("isPermaLink") != "false" for tag in item.all("guid"))
    link = _link(item, page, "alternate") or (guid if is_permalink else "")
    media = _media(item, page)
    if is_video_file(link):
        media, link = media or (media_at(link, "the entry's link"),), ""
    in_text = videos_in_markup(item.raw("encoded", "content", "description", "summary"), link or page.url)
    videos = [Video(media=media)] if media and len(in_text) < 2 else in_text
    return Entry(link, guid, Video(_facts(item), covers=tuple(_covers(item, page))), videos)


def _attachments(item: Fields) -> list[Element]:
    links = [link for link in item.all("link") if link.get("rel") == "enclosure"]
    return [*item.all("enclosure"), *links, *(tag for tag in item.all("content") if _address(tag))]


def _address(attachment: Element) -> str:
    return (attachment.get("url") or attachment.get("href") or attachment.get("src") or "").strip()


def _is_only_sound(item: Fields) -> bool:
    kinds = {kind_of(_address(tag), tag.get("type", "")) for tag in _attachments(item)}
    return Kind.AUDIO in kinds and kinds <= {Kind.AUDIO, Kind.IMAGE}


def _media(item: Fields, page: Page) -> tuple[Media, ...]:
    """The tallest first; among equals, the largest."""
    heights: dict[str, int] = {}
    sizes: dict[str, int] = {}
    types: dict[str, str] = {}
    for tag in _attachments(item):
        url, stated_type = join(page.url, _address(tag)), tag.get("type", "")
        is_said_to_be_video = tag.get("medium") == "video" and stated_type == "" and "embed" not in url
        is_video = is_media_url(url, stated_type) or (is_said_to_be_video and kind_of(url) is Kind.UNKNOWN)
        if url and is_video and tag.get("expression") != "sample" and tag.get("height") != "0":
            types.setdefault(url, stated_type)
            heights[url] = heights.get(url) or whole_number(tag.get("height")) or 0
            sizes[url] = sizes.get(url) or whole_number(tag.get("fileSize") or tag.get("length")) or 0
    largest_first = sorted(types, key=lambda url: -sizes[url])
    return ranked(listed_file(url, "the feed's enclosure", types[url], heights[url] or None) for url in largest_first)


def _covers(item: Fields, page: Page) -> Iterator[Cover]:
    thumbnails = sorted(item.all("thumbnail"), key=lambda tag: -(whole_number(tag.get("width")) or 0))
    pictures = (
        tag
        for tag in _attachments(item)
        if tag.get("medium") == "image" or is_image_url(_address(tag), tag.get("type", ""))
    )
    for tag in (*thumbnails, *item.all("image"), *pictures):
        if url := join(page.url, _address(tag) or tag.text or ""):
            yield Cover(url, f"the feed's {name_of(tag)}")


def _facts(item: Fields) -> Facts:
    durations = (item.raw("duration"), *(tag.get("duration") for tag in item.all("content")))
    tags = [one_line(tag.get("term") or tag.text or "") for tag in item.all("category")]
    tags += map(str.strip, item.line("keywords").split(","))
    titles = item.all("title")
    is_markup = bool(titles) and titles[0].get("type") in ("html", "xhtml")
    return Facts(
        title=plain_text("".join(map(str, titles[0].itertext()))) if is_markup else item.line("title"),
        author=item.line("creator", "name", "author", "credit"),
        tags=tuple(dict.fromkeys(filter(None, tags))),
        description=plain_text(item.raw("description", "summary")),
        duration_seconds=next(filter(None, map(parse_duration, durations)), None),
        published_at=parse_date(item.raw("pubDate", "published", "date", "updated")),
        evidence={"title": "the feed"},
    )

"""JSON Feed, versions 1 and 1.1."""

from __future__ import annotations

from xxcrawl.extract.model import Cover, Facts, Video
from xxcrawl.listing.entries import Entry, group_of, videos_in_markup
from xxcrawl.listing.files import listed_file, ranked
from xxcrawl.listing.model import Listing
from xxcrawl.listing.queries import whole_number
from xxcrawl.listing.rows import Row, objects_in, text_in
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page, join
from xxcrawl.text import one_line


def read_json_feed(page: Page, continued: bool) -> Listing | None:
    feed = page.json
    if not isinstance(feed, dict) or "jsonfeed.org" not in text_in(feed, "version"):
        return None
    entries = [_entry(item, page) for item in objects_in(feed.get("items"))]
    groups = group_of(entries, home=join(page.url, text_in(feed, "home_page_url")))
    following = join(page.url, text_in(feed, "next_url"))
    return Listing("JSON Feed", groups, following or None, "the feed's next_url" if following else "")


def _entry(item: Row, page: Page) -> Entry:
    link = join(page.url, text_in(item, "url", "external_url"))
    files = [
        (url, file)
        for file in objects_in(item.get("attachments"))
        if (url := join(page.url, text_in(file, "url"))) and is_media_url(url, text_in(file, "mime_type"))
    ]
    files.sort(key=lambda entry: -(whole_number(entry[1].get("size_in_bytes")) or 0))
    media = ranked(listed_file(url, "the feed's attachment", text_in(file, "mime_type")) for url, file in files)
    authors, tags = objects_in(item.get("authors") or [item.get("author")]), item.get("tags")
    facts = Facts(
        title=one_line(text_in(item, "title")),
        author=one_line(text_in(authors[0], "name")) if authors else "",
        tags=tuple(one_line(tag) for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else (),
        description=text_in(item, "summary", "content_text"),
        duration_seconds=parse_duration(files[0][1].get("duration_in_seconds")) if files else None,
        published_at=parse_date(item.get("date_published")),
        evidence={"title": "the feed"},
    )
    pictures = ((join(page.url, text_in(item, name)), name) for name in ("image", "banner_image"))
    covers = tuple(Cover(url, f"the feed's {name}") for url, name in pictures if url)
    videos = [Video(media=media)] if media else videos_in_markup(text_in(item, "content_html"), link or page.url)
    return Entry(link, text_in(item, "id"), Video(facts, covers=covers), videos)

"""One row of a JSON listing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from xxcrawl.extract import video_in_row
from xxcrawl.listing.ids import id_for_file, id_for_link, id_for_name
from xxcrawl.listing.model import Candidate
from xxcrawl.parse.address import address_of, plain_name
from xxcrawl.parse.filekinds import Kind, kind_of
from xxcrawl.parse.page import Page, join

Row = Mapping[str, Any]

# Ids are made from these, so their order must never change.
_KEY_FIELDS = ("videoid", "vodid", "vid", "id", "uuid", "guid", "key", "pk")
_LINK_FIELDS = (
    *("pageurl", "detailurl", "watchurl", "weburl", "webpageurl", "htmlurl", "frontendlink", "permalink"),
    *("permalinkurl", "canonicalurl", "link", "vodlink", "url", "href", "shareurl", "path", "page", "uri"),
    "embedurl",
)
_WRAPPERS = ("node", "attributes", "video", "item", "data", "snippet", "fields", "source")


def objects_in(value: object) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_in(row: Row, *names: str) -> str:
    """The first text or whole number under any of these names."""
    values = (row.get(name) for name in names)
    return next((text for value in values if type(value) in (str, int) and (text := str(value).strip())), "")


def by_plain_names(row: Row) -> dict[str, Any]:
    return {plain_name(name): value for name, value in reversed(list(row.items()))}


def unwrapped(row: Row) -> Row:
    """GraphQL, JSON:API and search engines keep a row's fields one level down."""
    fields = by_plain_names(row)
    if "title" in fields or "name" in fields:
        return row
    inner = next((fields[name] for name in _WRAPPERS if isinstance(fields.get(name), dict)), None)
    return {**row, **inner} if inner else row


def candidate_in_row(row: object, page: Page) -> Candidate | None:
    """None unless the row has a key, a link or a file."""
    if not isinstance(row, dict):
        return None
    row = unwrapped(row)
    fields, video = by_plain_names(row), video_in_row(row, page)
    files = {media.url for media in video.media}
    links = [url for name in _LINK_FIELDS if (url := _page_link(fields.get(name), page)) and url not in files]
    link = links[0] if links else ""
    if key := text_in(fields, *_KEY_FIELDS):
        source_id = id_for_name(key)
    elif link or files:
        source_id = id_for_link(link) if link else id_for_file(video.media[0].url)
    else:
        return None
    return Candidate(source_id, link, video, data_url=next(filter(_is_api, links[1:]), ""))


def _page_link(value: object, page: Page) -> str:
    if not isinstance(value, str) or not ("/" in value or "?" in value or value.endswith(".html")):
        return ""
    return join(page.url, value) if kind_of(value) in (Kind.PAGE, Kind.UNKNOWN) or value.endswith(".json") else ""


def _is_api(url: str) -> bool:
    address = address_of(url)
    return address.host.startswith("api.") or "api" in address.segments

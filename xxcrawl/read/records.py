"""The facts and covers in a record: a JSON object, a player's settings or an element's attributes."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from xxcrawl import hints
from xxcrawl.hints import Doubt
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.parse.words import comparable, doubt_in, words_in
from xxcrawl.read.bases import elsewhere
from xxcrawl.read.copies import is_quality_label
from xxcrawl.read.pictures import cover_at
from xxcrawl.read.video import Cover, Facts
from xxcrawl.text import one_line

MAX_FIELDS = 300
MAX_TAGS = 50
MAX_TEXT_LENGTH = 5000
MAX_COVERS = 4

_TAG = re.compile(r"</?(?:p|br|a|b|i|em|strong|span|div|ul|ol|li|h[1-6]|img)\b[^<>]{0,500}>")


def plain_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """`record` with `videoTitle`, `data-title`, `vod_title` and `setTitle` all under "title"."""
    fields: dict[str, Any] = {}
    for key, value in list(record.items())[:MAX_FIELDS]:
        if value:
            fields.setdefault(plain_key(key[-60:]), value)
    return fields


@lru_cache(maxsize=4096)
def plain_key(key: str) -> str:
    return "".join(word for word in words_in(key) if word not in hints.FILLER)


def facts_in(fields: Mapping[str, Any], evidence: str) -> Facts:
    found: dict[str, Any] = {}
    for name, (read, keys) in _READERS.items():
        if value := next(filter(None, (read(fields[key]) for key in keys if key in fields)), None):
            found[name] = value
    if "duration_seconds" not in found and isinstance(milliseconds := fields.get("durationms"), int):
        found["duration_seconds"] = parse_duration(milliseconds // 1000)
    return Facts(**found, evidence=dict.fromkeys(found, evidence))


def covers_in(fields: Mapping[str, Any], page: Page, evidence: str) -> list[Cover]:
    links = [link for key in hints.FACT_KEYS["cover"] if key in fields for link in _picture_links(fields[key])]
    covers = ((link, cover) for link in links[:MAX_COVERS] for cover in cover_at(page, link, evidence))
    return [cover if page.data is None else replace(cover, elsewhere=elsewhere(link, page)) for link, cover in covers]


def names_in(fields: Mapping[str, Any]) -> list[str]:
    """The ids and addresses by which a record may name the page that it is on."""
    return [str(fields[key])[:500] for key in hints.FACT_KEYS["own name"] if type(fields.get(key)) in (str, int)]


def stated_doubt(record: Mapping[str, Any]) -> Doubt | None:
    """For a record that says `type: "ad"` or `isAd: true`."""
    if record.get("isAd") is True or record.get("is_ad") is True:
        return Doubt.ADVERT
    stated = (value for key in hints.ROLE_KEYS if isinstance(value := record.get(key), str))
    doubts = (doubt_in(value) for value in stated if len(words_in(value)) == 1)
    return next((doubt for doubt in doubts if doubt in (Doubt.ADVERT, Doubt.PREVIEW, Doubt.AUDIO)), None)


def plain_text(markup: str) -> str:
    markup = markup[: 4 * MAX_TEXT_LENGTH]
    if "<" in markup or "&" in markup:
        markup = Page.of_markup("", markup).tree.text_content()
    return one_line(markup)[:MAX_TEXT_LENGTH]


def clean_text(value: Any) -> str:
    """A string from data, where entities and tags are often left in."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("rendered") or value.get("text") or value.get("@value")
    return one_line(html.unescape(_TAG.sub(" ", value[:MAX_TEXT_LENGTH]))) if isinstance(value, str) else ""


def _title(value: Any) -> str:
    title = clean_text(value)
    is_stock = comparable(title) in hints.STOCK_TITLES or comparable(title).endswith("videoplayer")
    return "" if is_stock or is_quality_label(title) or is_media_url(title) or title.startswith("http") else title


def _name(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, hints.PERSON_KEYS)), "")
    return "" if "://" in (name := clean_text(value)) else name


def _tags(value: Any) -> tuple[str, ...]:
    items = re.split("[,，]", value[:MAX_TEXT_LENGTH]) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, map(_name, items[:MAX_TAGS])))) if isinstance(items, list) else ()


def _picture_links(value: Any) -> list[str]:
    if isinstance(value, dict) and (sizes := [value[size] for size in hints.PICTURE_SIZES if size in value]):
        value = sizes
    items = value[:MAX_COVERS] if isinstance(value, list) else [value]
    links = (
        item.get("url") or item.get("src") or item.get("contentUrl") if isinstance(item, dict) else item
        for item in items
    )
    return [link for link in links if isinstance(link, str) and ("/" in link or "." in link[-5:-2])]


_READERS: dict[str, tuple[Callable[[Any], Any], tuple[str, ...]]] = {
    "title": (_title, hints.FACT_KEYS["title"]),
    "author": (_name, hints.FACT_KEYS["author"]),
    "tags": (_tags, hints.FACT_KEYS["tags"]),
    "description": (clean_text, hints.FACT_KEYS["description"]),
    "duration_seconds": (parse_duration, hints.FACT_KEYS["duration"]),
    "published_at": (parse_date, hints.FACT_KEYS["date"]),
}

"""The facts and covers in a record: a JSON object, a player's settings or an element's attributes."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from xxcrawl.extract.files import is_quality_label
from xxcrawl.extract.model import Cover, Facts
from xxcrawl.extract.sighting import cover_at
from xxcrawl.extract.words import ADVERT, AUDIO, PREVIEW, comparable, role_of, words_in
from xxcrawl.parse.dates import parse_date
from xxcrawl.parse.durations import parse_duration
from xxcrawl.parse.filekinds import is_media_url
from xxcrawl.parse.page import Page
from xxcrawl.text import one_line

MAX_FIELDS = 300
MAX_TAGS = 50
MAX_TEXT_LENGTH = 5000
MAX_COVERS = 4

_FILLER = frozenset(("set", "data", "video", "vod", "media", "clip", "url", "src", "path", "uri"))
_COVER_KEYS = (
    *("poster", "posterimage", "cover", "coverimage", "previewimage", "preview", "thumbnail", "thumbnails"),
    *("image", "images", "pic", "picture", "thumb", "img", "still", "splash", "screenshot"),
)
_SIZES = ("large", "high", "medium", "default", "small")
_NAME_KEYS = ("id", "slug", "uuid", "shortuuid", "guid", "key", "", "link", "permalink", "canonical", "page", "href")
_ROLE_KEYS = ("type", "kind", "role", "label", "quality")
_STOCK_TITLES = frozenset(("video", "player", "untitled", "default", "main", "null", "undefined"))
_TAG = re.compile(r"</?(?:p|br|a|b|i|em|strong|span|div|ul|ol|li|h[1-6]|img)\b[^<>]{0,500}>")


def plain_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """`record` with `videoTitle`, `data-title`, `vod_title` and `setTitle` all under "title"."""
    fields: dict[str, Any] = {}
    for key, value in list(record.items())[:MAX_FIELDS]:
        if value:
            fields.setdefault(_plain_key(key[-60:]), value)
    return fields


@lru_cache(maxsize=4096)
def _plain_key(key: str) -> str:
    return "".join(word for word in words_in(key) if word not in _FILLER)


def facts_in(fields: Mapping[str, Any], evidence: str) -> Facts:
    found: dict[str, Any] = {}
    for name, (read, keys) in _READERS.items():
        if value := next(filter(None, (read(fields[key]) for key in keys if key in fields)), None):
            found[name] = value
    if "duration_seconds" not in found and isinstance(milliseconds := fields.get("durationms"), int):
        found["duration_seconds"] = parse_duration(milliseconds // 1000)
    return Facts(**found, evidence=dict.fromkeys(found, evidence))


def covers_in(fields: Mapping[str, Any], page: Page, evidence: str) -> list[Cover]:
    links = [link for key in _COVER_KEYS if key in fields for link in _picture_links(fields[key])]
    return [cover for link in links[:MAX_COVERS] for cover in cover_at(page, link, evidence)]


def names_in(fields: Mapping[str, Any]) -> list[str]:
    """The ids and addresses by which a record may name the page that it is on."""
    return [str(fields[key])[:500] for key in _NAME_KEYS if type(fields.get(key)) in (str, int)]


def stated_role(record: Mapping[str, Any]) -> str:
    """Why a record that says `type: "ad"` or `isAd: true` holds no main video; "" for any other."""
    if record.get("isAd") is True or record.get("is_ad") is True:
        return ADVERT
    stated = (value for key in _ROLE_KEYS if isinstance(value := record.get(key), str))
    roles = (role_of(value) for value in stated if len(words_in(value)) == 1)
    return next((role for role in roles if role in (ADVERT, PREVIEW, AUDIO)), "")


def merge_facts(statements: Iterable[Facts]) -> Facts:
    """Each field from the first statement that has it. A guessed title comes after any other."""
    merged = Facts()
    for facts in statements:
        news = {name: getattr(facts, name) for name in _READERS if getattr(facts, name) and not getattr(merged, name)}
        if facts.title and (not merged.title or merged.title_is_guess > facts.title_is_guess):
            news |= {"title": facts.title, "title_is_guess": facts.title_is_guess}
        if news:
            evidence = {name: where for name, where in facts.evidence.items() if name in news}
            merged = replace(merged, **news, evidence={**merged.evidence, **evidence})
    return merged


def clean_text(value: Any) -> str:
    """A string from data, where entities and tags are often left in."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("rendered") or value.get("text") or value.get("@value")
    return one_line(html.unescape(_TAG.sub(" ", value[:MAX_TEXT_LENGTH]))) if isinstance(value, str) else ""


def _title(value: Any) -> str:
    title = clean_text(value)
    is_stock = comparable(title) in _STOCK_TITLES or comparable(title).endswith("videoplayer")
    return "" if is_stock or is_quality_label(title) or is_media_url(title) else title


def _name(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, ("displayName", "name", "nickname", "username", "title"))), "")
    return "" if "://" in (name := clean_text(value)) else name


def _tags(value: Any) -> tuple[str, ...]:
    items = re.split("[,，]", value[:MAX_TEXT_LENGTH]) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, map(_name, items[:MAX_TAGS])))) if isinstance(items, list) else ()


def _picture_links(value: Any) -> list[str]:
    if isinstance(value, dict) and (sizes := [value[size] for size in _SIZES if size in value]):
        value = sizes
    items = value[:MAX_COVERS] if isinstance(value, list) else [value]
    links = (
        item.get("url") or item.get("src") or item.get("contentUrl") if isinstance(item, dict) else item
        for item in items
    )
    return [link for link in links if isinstance(link, str) and ("/" in link or "." in link[-5:-2])]


_READERS: dict[str, tuple[Callable[[Any], Any], tuple[str, ...]]] = {
    "title": (_title, ("title", "name", "headline")),
    "author": (
        _name,
        ("author", "creator", "uploader", "authorname", "account", "owner", "user", "channel", "persons"),
    ),
    "tags": (_tags, ("tags", "keywords", "tag")),
    "description": (clean_text, ("description", "desc", "summary", "synopsis", "blurb")),
    "duration_seconds": (parse_duration, ("duration", "durationseconds", "lengthseconds", "length", "runtime")),
    "published_at": (
        parse_date,
        ("uploaddate", "datepublished", "publishedat", "published", "pubdate", "releasedate", "date", "createdat"),
    ),
}

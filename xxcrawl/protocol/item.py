"""An item in the form that every host accepts: one wrong JSON type would abort a run."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xxcrawl.errors import CrawlError, Reason
from xxcrawl.language import tr
from xxcrawl.protocol.ids import host_id
from xxcrawl.text import one_line
from xxcrawl.urls import without_stray_percents

# The limits of crawler.v3, the strictest, in bytes.
_TEXT_BYTES = {"author": 1024, "published_at": 64, "quality": 64}
_TITLE_BYTES, _DESCRIPTION_BYTES, _TAG_BYTES, _URL_BYTES = 4096, 65536, 256, 8192
_MOST_TAGS, _MOST_HEADERS, _MOST_SECONDS = 100, 64, 604_800
_URL = re.compile(r"https?://[^\s/?#@]+(?:[/?#][^\x00-\x1f\x7f\ud800-\udfff]*)?", re.IGNORECASE)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_UNFINISHED = (".part", ".partial", ".tmp", ".crdownload", ".download")


def valid_item(fields: Mapping[str, Any], output_dir: Path | None = None) -> dict[str, Any]:
    """The fields of a v2 item, without the empty ones."""
    native_id, title = fields.get("source_id"), _text(fields.get("title"), _TITLE_BYTES)
    if isinstance(native_id, bool) or not isinstance(native_id, str | int) or not str(native_id).strip():
        raise _invalid(tr("it has no source_id"))
    if not title:
        raise _invalid(tr("it has no title"))
    cover = _url(fields.get("thumbnail_url"))
    item = {
        "source_id": host_id(str(native_id)),
        "title": title,
        **_media(fields, output_dir),
        "thumbnail_url": cover,
        "detail_url": _url(fields.get("detail_url")),
        **_all_headers(fields, has_cover=bool(cover)),
        **{name: _text(fields.get(name), size) for name, size in _TEXT_BYTES.items()},
        "tags": _tags(fields.get("tags")),
        "duration_seconds": _seconds(fields.get("duration_seconds")),
        "description": _paragraphs(fields.get("description")),
    }
    return {name: value for name, value in item.items() if value}


def _invalid(why: str) -> CrawlError:
    return CrawlError(Reason.INVALID, why)


def _media(fields: Mapping[str, Any], output_dir: Path | None) -> dict[str, str]:
    if url := _url(fields.get("media_url")):
        return {"media_url": url}
    if fields.get("media_url") or not fields.get("media_local_file"):
        raise _invalid(
            tr("it has no media_url that is an HTTP(S) URL of up to {url_bytes} bytes", url_bytes=_URL_BYTES)
        )
    if output_dir is None:
        raise _invalid(tr("it has a media_local_file, and the job has no output_dir"))
    path = (output_dir / str(fields["media_local_file"])).resolve()
    if not path.is_relative_to(output_dir.resolve()):
        raise _invalid(tr("its media_local_file {path} is outside output_dir", path=path))
    if not path.is_file() or not path.stat().st_size:
        raise _invalid(tr("its media_local_file {path} is missing or empty", path=path))
    if path.suffix in _UNFINISHED or _ends_inside_a_box(path):
        raise _invalid(tr("its media_local_file {path} is not complete", path=path))
    return {"media_local_file": str(path)}


def _ends_inside_a_box(path: Path) -> bool:
    """An MP4 states the size of each of its parts, so a download that stopped early shows."""
    length, at = path.stat().st_size, 0
    with path.open("rb") as file:
        if file.read(8)[4:] != b"ftyp":
            return False
        while at < length:
            file.seek(at)
            head = file.read(16)
            size = int.from_bytes(head[:4], "big")
            size = int.from_bytes(head[8:], "big") if size == 1 else size
            at += size or length - at
    return at > length


def _all_headers(fields: Mapping[str, Any], has_cover: bool) -> dict[str, dict[str, str]]:
    media, cover = (
        _headers(fields.get(key) or fields.get("headers")) for key in ("media_headers", "thumbnail_headers")
    )
    return {"media_headers": media, "thumbnail_headers": cover} if has_cover and media != cover else {"headers": media}


def _headers(value: object) -> dict[str, str]:
    headers = {str(name): str(text) for name, text in value.items()} if isinstance(value, Mapping) else {}
    if len(headers) > _MOST_HEADERS:
        raise _invalid(tr("it has more than {most_headers} headers", most_headers=_MOST_HEADERS))
    for name, text in headers.items():
        if (
            not _HEADER_NAME.fullmatch(name)
            or re.search("[\0-\x08\n-\x1f\x7f\ud800-\udfff]", text)
            or len(text.encode()) > _URL_BYTES
        ):
            raise _invalid(tr("its header {name!r} is malformed or too long", name=name[:40]))
    return headers


def _url(value: object) -> str:
    url = without_stray_percents(value) if isinstance(value, str) else ""
    return url if _URL.fullmatch(url) and len(url.encode()) <= _URL_BYTES else ""


def _text(value: object, most_bytes: int) -> str:
    is_text = isinstance(value, str | int | float) and not isinstance(value, bool)
    return _clipped(one_line(str(value)), most_bytes) if is_text else ""


def _paragraphs(value: object) -> str:
    lines = value.splitlines() if isinstance(value, str) else []
    return _clipped("\n".join(map(one_line, lines)), _DESCRIPTION_BYTES)


def _clipped(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore").strip()


def _tags(value: object) -> list[str]:
    tags = value.split(",") if isinstance(value, str) else value if isinstance(value, list | tuple) else []
    return list(dict.fromkeys(filter(None, (_text(tag, _TAG_BYTES) for tag in tags))))[:_MOST_TAGS]


def _seconds(value: Any) -> int:
    try:
        seconds = 0 if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return 0
    return round(seconds) if math.isfinite(seconds) and 0 <= seconds <= _MOST_SECONDS else 0

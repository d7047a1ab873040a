"""An `item` event of crawler.v1 or crawler.v2."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from xxcrawl.desk.host.findings import BreachError, quoted
from xxcrawl.desk.host.lines import is_count, is_web_url
from xxcrawl.desk.host.model import Download, Item, Json
from xxcrawl.language import later, tr


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_tags(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_headers(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_text, value.values()))


_TEXT_FIELDS = ("source_id", "title", "detail_url", "author", "description")
_FILE_FIELDS = ("media_url", "media_local_file", "thumbnail_url", "thumbnail_local_file")
_FIELD_TYPES: dict[str, tuple[Callable[[object], bool], str]] = {
    **dict.fromkeys(_TEXT_FIELDS + _FILE_FIELDS, (_is_text, later("text"))),
    **dict.fromkeys(
        ("headers", "media_headers", "thumbnail_headers"), (_is_headers, later("an object of text values"))
    ),
    "tags": (_is_tags, later("a list of texts")),
    "duration_seconds": (is_count, later("a whole number")),
}


def stored_id(source_id: str) -> str:
    """The id as a v1 or v2 host rewrites it, and so as the seen file holds it."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", source_id).strip("._-")[:160]


def read_v1_item(event: Json, output_dir: Path) -> Item:
    fields = dict(event["item"] if isinstance(event.get("item"), dict) else event)
    for role in "media", "thumbnail":
        if isinstance(nested := fields.get(role), dict):
            fields |= {f"{role}_{name}": value for name, value in nested.items() if value}
    _check_fields(fields, "crawler.v1: fields")
    return _item(fields, output_dir, {}, "crawler.v1: fields")


def read_v2_item(event: Json, output_dir: Path) -> Item:
    _check_fields(event, "crawler.v2 §6")
    if not (event.get("source_id") or "").strip():
        raise BreachError("crawler.v2 §6", tr("The item {quoted} has no source_id.", quoted=quoted(event["title"])))
    referer = {"Referer": event["detail_url"]} if event.get("detail_url") else {}
    return _item(event, output_dir, referer, "crawler.v2 §7")


def _check_fields(fields: Json, clause: str) -> None:
    for name, (fits, expected) in _FIELD_TYPES.items():
        if fields.get(name) is not None and not fits(fields[name]):
            seen = "" if name.endswith("headers") else tr(", but is {quoted}", quoted=quoted(fields[name]))
            raise BreachError(
                clause, tr("An item's {name} must be {text}{seen}.", name=name, text=tr(expected), seen=seen)
            )
    if not (fields.get("title") or "").strip():
        raise BreachError(clause, tr("An item has no title."))
    if not fields.get("media_url") and not fields.get("media_local_file"):
        raise BreachError(
            clause, tr("The item {quoted} has neither media_url nor media_local_file.", quoted=quoted(fields["title"]))
        )
    if not fields.get("media_local_file") and not is_web_url(fields["media_url"].strip()):
        raise BreachError(
            clause, tr("The media_url {quoted} is not a full http(s) address.", quoted=quoted(fields["media_url"]))
        )


def _item(fields: Json, output_dir: Path, default_headers: dict[str, str], file_clause: str) -> Item:
    def download(role: str) -> Download:
        if path := fields.get(f"{role}_local_file"):
            return Download(local_file=_local_file(path, output_dir, file_clause))
        headers = fields.get(f"{role}_headers") or fields.get("headers") or {}  # the host does not merge the two
        return Download.of_url(fields[f"{role}_url"].strip(), default_headers, headers)

    has_cover = fields.get("thumbnail_url") or fields.get("thumbnail_local_file")
    return Item(
        source_id=fields.get("source_id") or "",
        title=fields["title"],
        media=download("media"),
        cover=download("thumbnail") if has_cover else None,
        detail_url=fields.get("detail_url") or "",
        duration_seconds=fields.get("duration_seconds"),
    )


def _local_file(name: str, output_dir: Path, clause: str) -> Path:
    try:
        path = (output_dir / name).resolve()
        if not path.is_relative_to(output_dir):
            raise BreachError(clause, tr("The file {quoted} is outside output_dir.", quoted=quoted(name)))
        if path.is_file() and path.stat().st_size:
            return path
    except (OSError, ValueError, RuntimeError) as error:  # too long a name, a NUL in it, or a loop of links
        raise BreachError(clause, tr("The file {quoted} can't be opened.", quoted=quoted(name))) from error
    raise BreachError(clause, tr("The file {quoted} is missing or empty.", quoted=quoted(name)))

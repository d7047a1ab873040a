"""The answers of crawler.v3. Any fault in one is fatal, so each raises BreachError."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import urlsplit

from xxcrawl.desk.host.findings import BreachError, quoted
from xxcrawl.desk.host.lines import has_controls, is_count, is_web_url
from xxcrawl.desk.host.model import Download, Item, Json
from xxcrawl.language import tr

ERROR_CODES = ("not_found", "parse_failed", "rate_limited", "source_unavailable", "auth_required")
ENVELOPE = ("type", "request_id")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_ITEM_EXTRAS = ("thumbnail", "detail_url", "author", "tags", "duration_seconds", "description")
_CANDIDATES, _ITEMS, _MEDIA, _ERRORS = "v3: candidates", "v3: items", "v3: media", "v3: errors"


@dataclass(frozen=True)
class Page:
    candidates: list[Json]
    next_cursor: str | None

    @property
    def keys(self) -> list[str]:
        return [candidate["discovery_key"] for candidate in self.candidates]


@dataclass(frozen=True)
class Failure:
    scope: str
    code: str
    message: str
    retryable: bool
    retry_after_seconds: int = 0


def read_page(answer: Json, limit: int) -> Page:
    fields_of(answer, tr("A page"), _CANDIDATES, (*ENVELOPE, "items", "next_cursor"))
    candidates = answer["items"]
    if not isinstance(candidates, list):
        raise BreachError(
            _CANDIDATES, tr("A page's items must be a list, but are {quoted}.", quoted=quoted(candidates))
        )
    if len(candidates) > limit:
        raise BreachError(
            _CANDIDATES, tr("A page has {count} candidates; the limit was {limit}.", count=len(candidates), limit=limit)
        )
    for candidate in candidates:
        _check_candidate(candidate)
    if answer["next_cursor"] is not None:
        _check_identifier(answer, "next_cursor", "v3: paging")
    return Page(candidates, answer["next_cursor"])


def read_item(answer: Json, candidate: Json) -> Item:
    fields_of(answer, tr("An item"), _ITEMS, (*ENVELOPE, "discovery_key", "source_id", "title", "media"), _ITEM_EXTRAS)
    for name in "discovery_key", "source_id":
        _check_identifier(answer, name, _ITEMS)
        if answer[name] != candidate.get(name, answer[name]):
            raise BreachError(
                _ITEMS,
                tr(
                    "`resolve` changed the {name} from {before} to {after}.",
                    name=name,
                    before=quoted(candidate[name]),
                    after=quoted(answer[name]),
                ),
            )
    for name, most_bytes in ("title", 4096), ("author", 1024), ("description", 65536):
        _check_text(answer.get(name, ""), tr("An item's {name}", name=name), most_bytes, _ITEMS)
    if not answer["title"].strip():
        raise BreachError(_ITEMS, tr("An item's title is empty."))
    tags = answer.get("tags", [])
    if not isinstance(tags, list) or len(tags) > 100:
        raise BreachError(_ITEMS, tr("An item's tags must be a list of at most 100."))
    for tag in tags:
        _check_text(tag, tr("A tag"), 256, _ITEMS)
    _check_seconds(answer, "duration_seconds", 604_800, _ITEMS)
    if answer.get("detail_url", "") != "":
        _check_url(answer["detail_url"], "detail_url", _ITEMS)
    return Item(
        source_id=answer["source_id"],
        title=answer["title"],
        media=_download(answer["media"], "media"),
        cover=_download(answer["thumbnail"], "thumbnail") if "thumbnail" in answer else None,
        detail_url=answer.get("detail_url", ""),
        duration_seconds=answer.get("duration_seconds"),
        discovery_key=answer["discovery_key"],
    )


def read_failure(answer: Json, scopes: Collection[str]) -> Failure:
    required = (*ENVELOPE, "scope", "code", "message", "retryable")
    fields_of(answer, tr("An error"), _ERRORS, required, ("retry_after_seconds",))
    for name, allowed in ("scope", scopes), ("code", ERROR_CODES):
        if answer[name] not in allowed:
            raise BreachError(
                _ERRORS,
                tr(
                    "An error's {name} is {quoted}, not {allowed}.",
                    name=name,
                    quoted=quoted(answer[name]),
                    allowed=tr(" or ").join(allowed),
                ),
            )
    if not isinstance(answer["message"], str) or not isinstance(answer["retryable"], bool):
        raise BreachError(_ERRORS, tr("An error's message must be text, and its `retryable` true or false."))
    _check_seconds(answer, "retry_after_seconds", 86_400, _ERRORS)
    return Failure(**{name: value for name, value in answer.items() if name not in ENVELOPE})


def fields_of(value: object, what: str, clause: str, required: Collection[str], optional: Collection[str] = ()) -> Json:
    """`value`, if it is an object with every required field, no unknown one, and no null."""
    if not isinstance(value, dict):
        raise BreachError(clause, tr("{what} must be an object, but is {quoted}.", what=what, quoted=quoted(value)))
    for name, field in value.items():
        if name not in required and name not in optional:
            raise BreachError(clause, tr("{what} has the unknown field {quoted}.", what=what, quoted=quoted(name)))
        if field is None and name != "next_cursor":
            raise BreachError(
                clause, tr("{what} has null for {name}. Leave out a field that has no value.", what=what, name=name)
            )
    for name in required:
        if name not in value:
            raise BreachError(clause, tr("{what} has no {name}.", what=what, name=name))
    return value


def _check_candidate(value: object) -> None:
    candidate = fields_of(value, tr("A candidate"), _CANDIDATES, ("discovery_key", "locator"), ("source_id",))
    for name in "discovery_key", "source_id":
        if name in candidate:
            _check_identifier(candidate, name, _CANDIDATES)
    locator = candidate["locator"]
    if not isinstance(locator, dict) or _size(json.dumps(locator, ensure_ascii=False, separators=(",", ":"))) > 16384:
        raise BreachError(_CANDIDATES, tr("A candidate's locator must be an object of at most 16 KiB."))


def _download(value: object, role: str) -> Download:
    fields = fields_of(value, tr("An item's {role}", role=role), _MEDIA, ("type", "url"), ("headers",))
    if fields["type"] != "url":
        raise BreachError(
            _MEDIA,
            tr(
                'The type of an item\'s {role} is {quoted}; it must be "url".', role=role, quoted=quoted(fields["type"])
            ),
        )
    _check_url(fields["url"], tr("{role} URL", role=role), _MEDIA)
    headers = fields.get("headers", {})
    if not isinstance(headers, dict) or len(headers) > 64:
        raise BreachError(
            _MEDIA, tr("The headers of an item's {role} must be an object with at most 64 of them.", role=role)
        )
    for name, text in headers.items():
        if not _HEADER_NAME.fullmatch(name):
            raise BreachError(_MEDIA, tr("{quoted} can't be the name of a header.", quoted=quoted(name)))
        if not isinstance(text, str) or _size(text) > 8192 or re.search("[\r\n\0]", text):
            raise BreachError(
                _MEDIA, tr("The header {quoted} must be one line of text, of at most 8,192 bytes.", quoted=quoted(name))
            )
    return Download.of_url(fields["url"], headers)


def _check_url(url: str, what: str, clause: str) -> None:
    _check_text(url, tr("The {what}", what=what), 8192, clause)
    if not is_web_url(url):
        raise BreachError(
            clause, tr("The {what} {quoted} is not a full http(s) address.", what=what, quoted=quoted(url))
        )
    if "@" in urlsplit(url).netloc:
        raise BreachError(
            clause, tr("The {what} {quoted} has a user name or a password in it.", what=what, quoted=quoted(url))
        )


def _check_identifier(fields: Json, name: str, clause: str) -> None:
    value = fields[name]
    _check_text(value, f"A {name}", 512, clause)
    if not value or value != value.strip() or has_controls(value):
        raise BreachError(
            clause,
            tr(
                "The {name} {quoted} is empty, or has outer spaces or control characters.",
                name=name,
                quoted=quoted(value),
            ),
        )


def _check_text(value: object, what: str, most_bytes: int, clause: str) -> None:
    if not isinstance(value, str):
        raise BreachError(clause, tr("{what} must be text, but is {quoted}.", what=what, quoted=quoted(value)))
    if _size(value) > most_bytes:
        raise BreachError(
            clause,
            tr(
                "{what} has {size:,} bytes; the most is {most_bytes:,}.",
                what=what,
                size=_size(value),
                most_bytes=most_bytes,
            ),
        )


def _check_seconds(fields: Json, name: str, most: int, clause: str) -> None:
    seconds = fields.get(name, 0)
    if not is_count(seconds) or seconds > most:
        raise BreachError(
            clause,
            tr(
                "{name} must be a whole number from 0 to {most:,}, but is {quoted}.",
                name=name,
                most=most,
                quoted=quoted(seconds),
            ),
        )


def _size(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))

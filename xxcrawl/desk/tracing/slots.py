"""A request as the values that it sends, and those values put together again as a profile's request."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote

from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.language import later

# A crawl sends its own, or they say nothing to a site.
_BROWSERS_OWN = re.compile(
    r":.*|sec-.*|if-.*|proxy-.*|host|connection|content-length|cookie|user-agent|accept-encoding|referer|range|te|dnt"
    r"|priority|pragma|cache-control|upgrade-insecure-requests|alt-used|traceparent|tracestate|baggage|sentry-trace",
    re.IGNORECASE,
)
_MULTIPART_FIELD = re.compile(r'; name="([^"]*)"\r?\n\r?\n(.*?)\r?\n--', re.DOTALL)
_MOST_DEPTH = 20


class Where(Enum):
    ADDRESS = "address"  # up to its query
    QUERY = later("parameter")
    FORM = later("form field")
    JSON = later("JSON field")
    BODY = later("body")
    HEADER = later("header")


@dataclass(frozen=True)
class Slot:
    where: Where
    path: tuple[str | int, ...]
    value: str  # without its escapes, but for an address
    is_number: bool = False

    @property
    def name(self) -> str:
        return next((step for step in reversed(self.path) if isinstance(step, str)), "")

    @property
    def place(self) -> tuple[Where, tuple[str | int, ...]]:
        """Equal for the same slot of another request."""
        return self.where, self.path


@lru_cache(maxsize=1024)
def slots_of(exchange: Exchange) -> tuple[Slot, ...]:
    address, _, query = exchange.url.partition("?")
    slots = [Slot(Where.ADDRESS, (), address), *_pairs(Where.QUERY, parse_qsl(query, keep_blank_values=True))]
    where, body = _body_of(exchange)
    if where is Where.JSON:
        slots += _in_json(body, ())
    elif where is Where.FORM:
        slots += _pairs(where, body)
    elif body:
        slots.append(Slot(where, (), body))
    for name, value in exchange.headers.items():
        is_implied = (name == "Content-Type" and where is not Where.BODY) or (name, value) == ("Accept", "*/*")
        if exchange.use is Use.DATA and not exchange.is_media and not is_implied and not _BROWSERS_OWN.fullmatch(name):
            slots += [Slot(Where.HEADER, (name,), value)] * value.isascii()
    return tuple(slots)


def shape_of(exchange: Exchange) -> tuple[object, ...]:
    """Equal for requests that differ only in their values."""
    path = re.sub(r"[^/]*\d[^/]*", "#", exchange.url.partition("?")[0].partition("//")[2].partition("/")[2])
    texts = (slot.value for slot in slots_of(exchange) if slot.where is Where.JSON and "{" in slot.value)
    return exchange.method, path, *texts


def request_of(exchange: Exchange, written: Mapping[Slot, str]) -> dict[str, Any]:
    """The keys of a hop's request. A slot without a template is left out."""

    def named(where: Where) -> list[tuple[str, str]]:
        return [(slot.name, template) for slot, template in written.items() if slot.where is where]

    def query(where: Where) -> str:
        is_bare = where is Where.QUERY and "=" not in exchange.url.partition("?")[2]
        return "&".join(quote(name, safe="[]/") + f"={text}" * (not is_bare) for name, text in named(where))

    request: dict[str, Any] = {"url": "?".join(filter(None, (dict(named(Where.ADDRESS)).get(""), query(Where.QUERY))))}
    where, body = _body_of(exchange)
    if where is Where.JSON:
        request["json"] = _as_json(body, (), {slot.path: text for slot, text in written.items() if slot.where is where})
    elif where is Where.FORM:
        request["form"] = dict(named(where))
    elif named(Where.BODY):
        request["body"] = named(Where.BODY)[0][1]
    elif exchange.method == "POST":
        request["body"] = ""
    return request | ({"headers": dict(named(Where.HEADER))} if named(Where.HEADER) else {})


def _pairs(where: Where, pairs: list[tuple[str, str]]) -> Iterator[Slot]:
    for position, (name, value) in enumerate(pairs):
        yield Slot(where, (name, sum(earlier == name for earlier, _ in pairs[:position])), value)


def _body_of(exchange: Exchange) -> tuple[Where, Any]:
    """A form in parts is sent as a plain form, which servers read alike."""
    body, content_type = exchange.body, exchange.headers.get("Content-Type", "")
    if "json" in content_type and body[:1] in ("{", "["):
        try:
            return Where.JSON, json.loads(body)
        except (ValueError, RecursionError):
            return Where.BODY, body
    is_form = "urlencoded" in content_type and "=" in body
    pairs = parse_qsl(body, keep_blank_values=True) if is_form else _MULTIPART_FIELD.findall(body)
    return (Where.FORM, pairs) if pairs and len(dict(pairs)) == len(pairs) else (Where.BODY, body)


def _members(data: Any) -> Iterator[tuple[Any, Any]]:
    yield from data.items() if isinstance(data, dict) else enumerate(data)


def _in_json(data: Any, path: tuple[str | int, ...]) -> Iterator[Slot]:
    if isinstance(data, dict | list) and len(path) < _MOST_DEPTH:
        for key, inner in _members(data):
            yield from _in_json(inner, (*path, key))
    elif type(data) in (str, int):
        yield Slot(Where.JSON, path, str(data), isinstance(data, int))


def _as_json(data: Any, path: tuple[str | int, ...], written: dict[tuple[str | int, ...], str]) -> Any:
    if isinstance(data, dict | list):
        kept = {
            key: _as_json(inner, (*path, key), written)
            for key, inner in _members(data)
            if (*path, key) in written or (type(inner) not in (str, int) and len(path) < _MOST_DEPTH)
        }
        return kept if isinstance(data, dict) else list(kept.values())
    if type(data) in (str, int):
        return data if written[path] == str(data) else written[path]
    return "{null}" if data is None else data

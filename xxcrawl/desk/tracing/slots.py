"""A request as the values that it sends, and those values put together again as a profile's request."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

from xxcrawl.desk.tracing.recording import Exchange, Use
from xxcrawl.desk.tracing.tokens import is_token
from xxcrawl.language import later
from xxcrawl.plan.templates import FIELD_NAME

# A crawl sends its own, or they say nothing to a site.
_BROWSERS_OWN = re.compile(
    r":.*|sec-.*|if-.*|proxy-.*|host|connection|content-length|cookie|user-agent|accept-encoding|referer|te|dnt"
    r"|priority|pragma|cache-control|upgrade-insecure-requests|alt-used|traceparent|tracestate|baggage|sentry-trace",
    re.IGNORECASE,
)
_MULTIPART_FIELD = re.compile(r'; name="([^"]*)"\r?\n\r?\n(.*?)\r?\n--', re.DOTALL)
_QUERY_STRING = re.compile(r"[\w.\[\]-]+=[^&]*(?:&[\w.\[\]-]+=[^&]*)+")
_MOST_DEPTH = 20
_LEFT_OUT = object()

Path = tuple[str | int, ...]


class Where(Enum):
    ADDRESS = "address"  # up to its query
    QUERY = later("parameter")
    FORM = later("form field")
    JSON = later("JSON field")
    BODY = later("body")
    HEADER = later("header")
    COOKIE = later("cookie")  # that a script has set


@dataclass(frozen=True)
class Slot:
    """One value that a request sends, and its place."""

    where: Where
    path: Path
    value: str  # without its escapes, but for an address
    is_number: bool = False
    inner: Path = ()  # within the JSON or the query string that stands at `path`

    @property
    def name(self) -> str:
        return next((step for step in reversed((*self.path, *self.inner)) if isinstance(step, str)), "")

    @property
    def place(self) -> tuple[Where, Path, Path]:
        """Equal for the same slot of another request."""
        return self.where, self.path, self.inner

    @property
    def is_in_header(self) -> bool:
        return self.where in (Where.HEADER, Where.COOKIE)


@dataclass(frozen=True)
class Placeholder:
    """A field in a template."""

    name: str
    form: str = ""
    is_digits: bool = False  # it needs no escapes

    def __str__(self) -> str:
        return f"{{{self.name}:{self.form}}}" if self.form else f"{{{self.name}}}"

    def quoted(self) -> Placeholder:
        return self if self.is_digits else replace(self, form="quote")


Template = Sequence[str | Placeholder]


@lru_cache(maxsize=1024)
def slots_of(exchange: Exchange) -> tuple[Slot, ...]:
    return tuple(slot for outer in _outer_slots(exchange) for slot in _inner_slots(outer) or [outer])


@lru_cache(maxsize=1024)
def shape_of(exchange: Exchange) -> tuple[object, ...]:
    """Equal for requests that differ only in their values. With GraphQL, the query says what kind of request it is."""
    path = re.sub(r"[^/]*\d[^/]*", "#", exchange.url.partition("?")[0].partition("//")[2].partition("/")[2])
    queries = (slot.value for slot in slots_of(exchange) if slot.name == "operationName" or "{" in slot.value)
    return exchange.method, path, *queries


def request_of(exchange: Exchange, templates: Mapping[Slot, Template]) -> dict[str, Any]:
    """The keys of a hop's request. A slot without a template is left out."""
    written = {
        slot: _text(template, slot, exchange)
        for slot in (*(slot for slot in templates if slot.where is Where.ADDRESS), *_outer_slots(exchange))
        if (template := templates.get(slot, _nested(slot, templates))) is not None
    }

    def named(where: Where) -> list[tuple[str, str]]:
        return [(slot.name, text) for slot, text in written.items() if slot.where is where]

    is_bare = "=" not in exchange.url.partition("?")[2]
    query = "&".join(quote(name, safe="[]/") + f"={text}" * (not is_bare) for name, text in named(Where.QUERY))
    request: dict[str, Any] = {"url": "?".join(filter(None, (dict(named(Where.ADDRESS)).get(""), query)))}
    where, body = _body_of(exchange)
    if where is Where.JSON:
        texts = {slot.path: text for slot, text in written.items() if slot.where is where}

        def value_at(path: Path, value: Any) -> Any:
            if type(value) not in (str, int):
                return "{null}" if value is None else value
            return value if texts.get(path) == str(value) else texts.get(path, _LEFT_OUT)

        request["json"] = _rebuilt(body, (), value_at)
    elif where is Where.FORM:
        request["form"] = dict(named(where))
    elif named(Where.BODY) or exchange.method == "POST":
        request["body"] = dict(named(Where.BODY)).get("", "")
    cookies = "; ".join(f"{name}={text}" for name, text in named(Where.COOKIE))
    headers = dict(named(Where.HEADER)) | ({"Cookie": cookies} if cookies else {})
    return request | ({"headers": headers} if headers else {})


def _outer_slots(exchange: Exchange) -> list[Slot]:
    address, _, query = exchange.url.partition("?")
    slots = [Slot(Where.ADDRESS, (), address), *_pairs(Where.QUERY, parse_qsl(query, keep_blank_values=True))]
    where, body = _body_of(exchange)
    if where is Where.JSON:
        slots += _in_json(body, ())
    elif where is Where.FORM:
        slots += _pairs(where, body)
    elif body:
        slots.append(Slot(where, (), body))
    if exchange.use is not Use.DATA or exchange.is_media:
        return slots
    for name, value in exchange.headers.items():
        is_usual_type = name == "Content-Type" and (where is Where.FORM or (where is Where.JSON and "json" in value))
        if not (is_usual_type or (name, value) == ("Accept", "*/*") or _BROWSERS_OWN.fullmatch(name)):
            slots += [Slot(Where.HEADER, (name,), value)] * value.isascii()
    cookies = exchange.script_cookies.items()
    return slots + [Slot(Where.COOKIE, (name,), unquote(value)) for name, value in cookies if value.isascii()]


def _held_in(slot: Slot) -> Any:
    """The JSON or the query string in a value, or None. A query string with a key in it may be signed as a whole."""
    if slot.where not in (Where.QUERY, Where.FORM, Where.JSON):
        return None
    if _QUERY_STRING.fullmatch(slot.value) and not is_token(slot.value):
        pairs = parse_qsl(slot.value, keep_blank_values=True)
        return dict(pairs) if len(dict(pairs)) == len(pairs) else None
    return _json_in(slot.value)


def _inner_slots(outer: Slot) -> list[Slot]:
    held = _in_json(_held_in(outer), ())
    return [replace(slot, where=outer.where, path=outer.path, inner=slot.path) for slot in held]


def _nested(outer: Slot, templates: Mapping[Slot, Template]) -> Template | None:
    """The template of a value that holds further values, from theirs."""
    kept = {slot.inner: (slot, templates[slot]) for slot in _inner_slots(outer) if slot in templates}
    if not kept:
        return None
    if outer.value[0] not in "{[":
        pairs = ([f"&{quote(slot.name, safe='[]')}=", *_quoted(template)] for slot, template in kept.values())
        first, *rest = (part for pair in pairs for part in pair)
        return [str(first)[1:], *rest]

    def value_at(path: Path, value: Any) -> Any:
        return value if type(value) not in (str, int) else "\0" if path in kept else _LEFT_OUT

    marked = json.dumps(_rebuilt(_held_in(outer), (), value_at), ensure_ascii=False, separators=(",", ":"))
    start, *ends = marked.split('"\\u0000"')
    whole: list[str | Placeholder] = [start]
    for (slot, template), end in zip(kept.values(), ends, strict=False):
        parts = (json.dumps(part, ensure_ascii=False)[1:-1] if isinstance(part, str) else part for part in template)
        whole += [mark := "" if slot.is_number else '"', *parts, mark + end]
    return whole


def _quoted(template: Template) -> Template:
    return [quote(part, safe=",:/", errors="replace") if isinstance(part, str) else part.quoted() for part in template]


def _text(template: Template, slot: Slot, exchange: Exchange) -> str:
    if slot.where is Where.QUERY or (slot.where is Where.COOKIE and "%" in exchange.script_cookies[slot.name]):
        template = _quoted(template)
    elif slot.where is Where.BODY and re.match(r"[\w%]+=", slot.value):
        template = [part if isinstance(part, str) else part.quoted() for part in template]
    elif slot.is_number and len(template) == 1 and isinstance(template[0], Placeholder):
        template = [replace(template[0], form="number")]
    # A GraphQL query's `{id}` is no field of ours, and means the same with a space.
    return "".join(
        FIELD_NAME.sub(lambda place: "{ " + place[0][1:], part) if isinstance(part, str) else str(part)
        for part in template
    )


def _pairs(where: Where, pairs: list[tuple[str, str]]) -> Iterator[Slot]:
    for position, (name, value) in enumerate(pairs):
        yield Slot(where, (name, sum(earlier == name for earlier, _ in pairs[:position])), value)


def _body_of(exchange: Exchange) -> tuple[Where, Any]:
    """JSON may go under any type, to spare a preflight. A form in parts is sent as a plain form, which reads alike."""
    body = exchange.body
    if (data := _json_in(body)) is not None:
        return Where.JSON, data
    is_form = "urlencoded" in exchange.headers.get("Content-Type", "") and "=" in body
    pairs = parse_qsl(body, keep_blank_values=True) if is_form else _MULTIPART_FIELD.findall(body)
    return (Where.FORM, pairs) if pairs and len(dict(pairs)) == len(pairs) else (Where.BODY, body)


def _json_in(text: str) -> Any:
    try:
        return json.loads(text) if text[:1] in ("{", "[") else None
    except (ValueError, RecursionError):
        return None


def _members(data: Any) -> Iterator[tuple[Any, Any]]:
    yield from data.items() if isinstance(data, dict) else enumerate(data)


def _in_json(data: Any, path: Path) -> Iterator[Slot]:
    if isinstance(data, dict | list) and len(path) < _MOST_DEPTH:
        for key, inner in _members(data):
            yield from _in_json(inner, (*path, key))
    elif type(data) in (str, int):
        yield Slot(Where.JSON, path, str(data), isinstance(data, int))


def _rebuilt(data: Any, path: Path, value_at: Callable[[Path, Any], Any]) -> Any:
    if not isinstance(data, dict | list):
        return value_at(path, data)
    members = _members(data) if len(path) < _MOST_DEPTH else ()
    rebuilt = ((key, _rebuilt(inner, (*path, key), value_at)) for key, inner in members)
    kept = {key: inner for key, inner in rebuilt if inner is not _LEFT_OUT}
    return kept if isinstance(data, dict) else list(kept.values())

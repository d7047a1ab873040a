"""A route: the way from a video's page to its file, as fields and further requests."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.plan.expression import Compiler, Expression
from xxcrawl.plan.fields import VIDEO_KEYS, Fields
from xxcrawl.plan.steps import Scope
from xxcrawl.plan.table import Table, refusal, unknown
from xxcrawl.plan.templates import FIELD_NAME, fill, fill_json

MAX_LINKS = 4  # that one hop tries in turn, as mirrors
_FORM = "application/x-www-form-urlencoded"
_BODIES = {"form": _FORM, "json": "application/json", "body": ""}
REQUEST_KEYS = ("url", "method", "headers", *_BODIES)
SETUP_KEYS = (*REQUEST_KEYS, "link", "fields")
HOP_KEYS = (*SETUP_KEYS, *VIDEO_KEYS)
ROUTE_KEYS = ("fields", "hops", *VIDEO_KEYS)


@dataclass(frozen=True)
class Call:
    url: str
    method: str = "GET"
    headers: tuple[tuple[str, str], ...] = ()
    body: bytes = b""

    @classmethod
    def described_by(cls, parts: Mapping[str, Any]) -> Call:
        """From `url`, and any of `method`, `headers`, and `form`, `json` or `body`."""
        kind = next((kind for kind in _BODIES if parts.get(kind) is not None), "")
        encoders: dict[str, Callable[[Any], str]] = {"form": urlencode, "json": json.dumps, "body": str}
        body = encoders[kind](parts[kind]) if kind else ""
        content_type = {"Content-Type": _BODIES[kind]} if _BODIES.get(kind) else {}
        headers = {**content_type, **{name.title(): value for name, value in (parts.get("headers") or {}).items()}}
        method = (parts.get("method") or ("POST" if kind else "GET")).upper()
        return cls(parts["url"], method, tuple(headers.items()), body.encode())


@dataclass(frozen=True)
class Hop:
    link: Expression | None  # on the reply before it; without one, `url` is among the templates
    templates: Mapping[str, Any]
    fields: Fields

    @classmethod
    def compile(cls, compiler: Compiler, table: Table, more_fields: Collection[str] = ()) -> Hop:
        if "link" not in table.data:
            table.required_text("url")
        elif "url" in table.data:
            raise refusal(table.path, tr("takes only one of url and link"))
        table.headers("headers")
        table.table("form")
        table.text("body")
        if (method := table.text("method", "GET")).upper() not in ("GET", "POST"):
            raise unknown(table.path_of("method"), tr("method"), method, ["get", "post"])
        if sum(kind in table.data for kind in _BODIES) > 1:
            raise refusal(table.path, tr("takes only one of form, json and body"))
        templates = {key: table.data[key] for key in REQUEST_KEYS if key in table.data}
        _with_texts(templates, lambda text: compiler.template(table.path, text, more_fields))
        return cls(compiler.expression(table, "link"), templates, Fields.compile(compiler, table))

    @property
    def fields_used(self) -> set[str]:
        names: set[str] = set()
        _with_texts(self.templates, lambda text: names.update(FIELD_NAME.findall(text)))
        return names

    def calls(self, page: Page | None, fields: Mapping[str, str]) -> list[Call]:
        """The requests to try in turn. `page` is the reply before this hop."""
        if not self.link:
            return [Call.described_by(self._parts(fields))]
        links = map(page.join_href, self.link.texts(page, Scope(page, fields))) if page else ()
        return [self.call_to(url, fields) for url in dict.fromkeys(filter(None, links))][:MAX_LINKS]

    def call_to(self, url: str, fields: Mapping[str, str]) -> Call:
        """A script that POSTs sends its values as a form, so a POST with no body of its own repeats its query there."""
        parts = {**self._parts(fields), "url": url}
        is_bare_post = str(parts.get("method")).upper() == "POST" and parts.keys().isdisjoint(_BODIES)
        if is_bare_post and (query := url.partition("#")[0].partition("?")[2]):
            parts |= {"body": query, "headers": {"Content-Type": _FORM, **parts.get("headers", {})}}
        return Call.described_by(parts)

    def _parts(self, fields: Mapping[str, str]) -> dict[str, Any]:
        return {
            key: _with_texts(template, partial(fill_json if key == "json" else fill, fields=fields))
            for key, template in self.templates.items()
        }


@dataclass(frozen=True)
class Route:
    rules: Mapping[str, Any]  # as a profile writes them
    fields: Fields  # of the video's page
    hops: tuple[Hop, ...]

    @classmethod
    def compile(cls, compiler: Compiler, table: Table, hops: list[Table] | None = None) -> Route:
        fields = Fields.compile(compiler, table)
        hops = table.tables("hops", HOP_KEYS) if hops is None else hops
        return cls(table.data, fields, tuple(Hop.compile(compiler, hop) for hop in hops))

    @classmethod
    def proposed(cls, rules: Mapping[str, Any]) -> Route:
        return cls.compile(Compiler(), Table(rules, "learned", None))

    @property
    def names_media(self) -> bool:
        return any("media" in fields.expressions for fields in (self.fields, *(hop.fields for hop in self.hops)))


def _with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value

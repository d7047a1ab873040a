"""Requests that a profile spells out, built from earlier fields."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from xxcrawl.plan.expression import Compiler
from xxcrawl.plan.fields import VIDEO_KEYS, Fields
from xxcrawl.plan.steps import fill
from xxcrawl.plan.table import Table, refusal, unknown

_BODIES = {"form": "application/x-www-form-urlencoded", "json": "application/json", "body": ""}
HOP_KEYS = ("url", "method", "headers", "fields", *_BODIES, *VIDEO_KEYS)


@dataclass(frozen=True)
class Call:
    url: str
    method: str
    headers: Mapping[str, str]
    body: bytes

    @classmethod
    def described_by(cls, parts: Mapping[str, Any]) -> Call:
        """From `url`, and any of `method`, `headers`, and `form`, `json` or `body`."""
        kind = next((kind for kind in _BODIES if parts.get(kind) is not None), "")
        encoders: dict[str, Callable[[Any], str]] = {"form": urlencode, "json": json.dumps, "body": str}
        body = encoders[kind](parts[kind]) if kind else ""
        content_type = {"Content-Type": _BODIES[kind]} if _BODIES.get(kind) else {}
        headers = {**content_type, **{name.title(): value for name, value in (parts.get("headers") or {}).items()}}
        return cls(parts["url"], (parts.get("method") or ("POST" if kind else "GET")).upper(), headers, body.encode())


@dataclass(frozen=True)
class ScriptedHop:
    templates: Mapping[str, Any]
    fields: Fields

    @classmethod
    def compile(cls, compiler: Compiler, table: Table) -> ScriptedHop:
        table.required_text("url")
        table.headers("headers")
        table.table("form")
        table.text("body")
        if (method := table.text("method", "GET")).upper() not in ("GET", "POST"):
            raise unknown(table.path_of("method"), "method", method, ["get", "post"])
        if sum(kind in table.data for kind in _BODIES) > 1:
            raise refusal(table.path, "takes only one of form, json and body")
        templates = {key: table.data[key] for key in ("url", "method", "headers", *_BODIES) if key in table.data}
        _with_texts(templates, lambda text: compiler.template(table.path, text))
        return cls(templates, Fields.compile(compiler, table))

    def call(self, fields: Mapping[str, str]) -> Call:
        return Call.described_by(_with_texts(self.templates, lambda text: fill(text, fields)))


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value

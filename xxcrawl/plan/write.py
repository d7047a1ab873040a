"""A profile's keys as TOML. Whatever a site put into them stays inside its string or its comment."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from xxcrawl.text import json_line, loggable

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_TABLES = ("listing", "video", "media", "filter", "headers", "cookies", "hooks")
_LISTS_OF_TABLES = ("feeds", "setup", "groups", "routes", "hops")

Comment = Callable[[str, Any], str]  # for a key and its value


def as_toml(keys: Mapping[str, Any], comment: Comment = lambda key, value: "") -> str:
    return "\n".join(_lines(keys, "", comment)).lstrip("\n") + "\n"


def inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    return json_line(value.encode(errors="replace").decode() if isinstance(value, str) else value)


def _lines(table: Mapping[str, Any], prefix: str, comment: Comment) -> Iterator[str]:
    inner = {key: value for key, value in table.items() if key in _LISTS_OF_TABLES or (key in _TABLES and not prefix)}
    for key, value in table.items():
        if key not in inner:
            yield from _commented(comment(key, value), f"{_key(key)} = {inline(value)}")
    for key, value in inner.items():
        for member in [value] if isinstance(value, Mapping) else value:
            header = f"[{prefix}{key}]" if member is value else f"[[{prefix}{key}]]"
            yield from ("", header, *_lines(member, f"{prefix}{key}.", comment))


def _commented(comment: str, line: str) -> Iterator[str]:
    if comment:
        yield f"# {loggable(comment)}"
    yield line


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else inline(key)

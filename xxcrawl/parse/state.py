"""The forms in which frameworks flatten their state, made into plain data again."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from xxcrawl.parse.hidden import may_name_media

MAX_DEPTH = 40
MAX_ROWS = 200

_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef")
_ROW_START = re.compile(r"[0-9a-f]:(?=\[\"\$|\{\"|\[[\[{])")


def is_flight_chunk(name: str, value: Any) -> bool:
    """A piece of the stream that Next.js's server components send as `self.__next_f.push([1, "…"])`."""
    return name.endswith("__next_f.push") and isinstance(value, list) and len(value) == 2 and isinstance(value[1], str)


def flight_rows(stream: str) -> Iterator[Any]:
    """The rows of that stream that may hold a video or a title. A row of text can stand before one on the same line."""
    wanted = (line for line in stream.split("\n") if may_name_media(line) or '"title"' in line)
    for line in islice(wanted, MAX_ROWS):
        if start := _ROW_START.search(line):
            with suppress(ValueError, RecursionError):
                yield json.loads(line[start.end() :])


def revived(value: Any) -> Any:
    """Nuxt 3's state, a flat list in which numbers point to other entries, as a tree. Other values stay as they are."""
    if not isinstance(value, list) or not value:
        return value
    first = value[0]
    is_flat = _is_wrapper(first) or (isinstance(first, dict) and first.get("data") == 1 and len(value) > 1)
    return _entry(value, 0, set(), 0) if is_flat else value


def _is_wrapper(entry: Any) -> bool:
    return isinstance(entry, list) and len(entry) == 2 and entry[0] in _WRAPPERS


def _entry(table: list[Any], index: Any, seen: set[int], depth: int) -> Any:
    """A record or a list is unfolded once, so that cycles end and shared entries don't multiply."""
    if not isinstance(index, int) or not 0 <= index < len(table) or index in seen or depth > MAX_DEPTH:
        return None
    entry = table[index]
    if not isinstance(entry, (dict, list)):
        return entry
    seen.add(index)
    if isinstance(entry, dict):
        return {key: _entry(table, inner, seen, depth + 1) for key, inner in entry.items()}
    items = [_entry(table, inner, seen, depth + 1) for inner in entry]
    return items[1] if _is_wrapper(entry) else items

"""What repeats on a page: the likely values for a profile's `listing.rows`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from xxcrawl.parse.page import Page

_MOST = 5
_DEEPEST = 6
_PLAIN_NAME = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)


@dataclass(frozen=True)
class Rows:
    selector: str
    count: int


def repeated_rows(page: Page) -> list[Rows]:
    if page.json is not None:
        counts = Counter(dict(_lists(page.json, "$", 0)))
    else:
        counts = Counter(
            f"{element.tag!s}.{name}"
            for element in page.tree.iterfind(".//*[@class]")
            for name in element.get("class", "").split()[:1]
            if _PLAIN_NAME.fullmatch(name) and len(element)
        )
    return [Rows(selector, count) for selector, count in counts.most_common(_MOST) if count > 1]


def _lists(value: object, path: str, depth: int) -> Iterator[tuple[str, int]]:
    if isinstance(value, list):
        yield path, sum(isinstance(row, dict) for row in value)
    elif isinstance(value, dict) and depth < _DEEPEST:
        for key, inner in value.items():
            yield from _lists(inner, f"{path}.{key}" if key.isidentifier() else f'{path}."{key}"', depth + 1)

"""Whether two runs gave the same videos the same ids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from xxcrawl.desk.host.findings import Finding, quoted
from xxcrawl.desk.host.model import Item
from xxcrawl.desk.host.script import V1, V2, V3
from xxcrawl.language import tr

CLAUSES = {V1: "crawler.v1: fields", V2: "crawler.v2 §4", V3: "v3: candidates"}


def changed_ids(first: Sequence[Item], second: Sequence[Item], protocol: str) -> Iterator[Finding]:
    earlier_by_title = _by_unique_title(first)
    for title, later in _by_unique_title(second).items():
        earlier = earlier_by_title.get(title)
        if earlier is None or not _is_same_video(earlier, later):
            continue
        for name, was, now in (
            ("source_id", earlier.source_id, later.source_id),
            ("discovery_key", earlier.discovery_key, later.discovery_key),
        ):
            if was != now:
                yield Finding(
                    CLAUSES[protocol],
                    tr(
                        "The {name} of {quoted} changed from {expected} to {found}, so the host would "
                        "take it for a new video on every run.",
                        name=name,
                        quoted=quoted(title),
                        expected=quoted(was),
                        found=quoted(now),
                    ),
                )
                break


def _by_unique_title(items: Sequence[Item]) -> dict[str, Item]:
    counts = Counter(item.title for item in items)
    return {item.title: item for item in items if counts[item.title] == 1}


def _is_same_video(one: Item, other: Item) -> bool:
    """Videos of one title are the same if they share a page, or a file whatever its signature."""
    return bool(one.detail_url and one.detail_url == other.detail_url) or _file_of(one) == _file_of(other)


def _file_of(item: Item) -> str:
    return item.media.local_file.name if item.media.local_file else item.media.url.partition("?")[0]

"""Small pages for the listing tests."""

from __future__ import annotations

import json
from collections.abc import Iterable

from xxcrawl.parse.page import Page
from xxcrawl.plan.profile import compile_profile
from xxcrawl.propose.listing import Listing
from xxcrawl.propose.sources import feed_sources
from xxcrawl.read.video import Candidate

SITE = "https://example.test"
MENU = '<header><a href="/"><img src="/logo.png"></a><nav><a href="/news">News</a></nav></header>'


def page_of(content: object, path: str = "/videos") -> Page:
    text = content if isinstance(content, str) else json.dumps(content)
    return Page(SITE + path, text.encode(), "text/html; charset=utf-8")


def read(content: object, path: str = "/videos", continued: bool = False) -> Listing:
    return Listing(page_of(content, path), continued)


def pinned(content: object, rows: str) -> tuple[Candidate, ...]:
    """The candidates of a profile that states only its rows."""
    return read(content).group_of(compile_profile({"listing": {"rows": rows}}).plan.groups[0]).candidates


def source(listing: Listing) -> str | None:
    """The first address at which the listing may really be."""
    return next((url for url, _ in (*listing.sources(), *feed_sources(listing.page))), None)


def html(body: str, head: str = "") -> str:
    footer = '<footer><a href="/imprint">Imprint</a><a href="/jobs">Jobs</a></footer>'
    return f"<html><head><title>Reels</title>{head}</head><body>{MENU}{body}{footer}</body></html>"


def repeated(template: str, values: Iterable[object] = (1, 2, 3)) -> str:
    return "".join(template.replace("{n}", str(value)) for value in values)


def grid(values: Iterable[object] = (1, 2, 3), link: str = "/watch/{n}") -> str:
    card = (
        f'<div class="card"><a href="{link}"><img src="/c/{{n}}.jpg"></a><h3><a href="{link}">Kite {{n}}</a></h3></div>'
    )
    return f'<div class="grid">{repeated(card, values)}</div>'


def ids(listing: Listing) -> list[str]:
    return [candidate.source_id for candidate in listing.candidates]


def titles(listing: Listing) -> list[str]:
    return [candidate.video.facts.title for candidate in listing.candidates]


def covers(listing: Listing) -> list[str]:
    return [c.video.covers[0].url.removeprefix(SITE) if c.video.covers else "" for c in listing.candidates]


def files(listing: Listing) -> list[list[str]]:
    return [[media.url.removeprefix(SITE) for media in c.video.media] for c in listing.candidates]


def sureness(listing: Listing) -> list[bool]:
    return [group.is_sure for group in listing.groups]


def videos_and_albums(listing: Listing) -> tuple[list[str], list[str]]:
    """The ids of the videos, and the addresses of the albums."""
    rows = [(group.holds_albums, found) for group in listing.groups for found in group.candidates]
    return [c.source_id for is_album, c in rows if not is_album], [c.detail_url for is_album, c in rows if is_album]

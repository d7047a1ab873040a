"""Read a saved page, feed or API reply, with no network.

It shows the videos in the file, the main one first; their links are not checked. With --listing, it shows the
candidates and the next page.
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxcrawl import limits
from xxcrawl.desk.cli import options as shared
from xxcrawl.errors import CrawlError
from xxcrawl.files import read_bytes
from xxcrawl.language import tr
from xxcrawl.text import json_line, one_line

if TYPE_CHECKING:
    from xxcrawl.parse.page import Page

EXAMPLE = "xxcrawl extract saved.html --url https://example.test/watch/7"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help=tr("the saved file"))
    parser.add_argument("--url", required=True, type=shared.url, help=tr("the address that it was saved from"))
    parser.add_argument("--listing", action="store_true", help=tr("read it as a listing"))
    parser.add_argument("--json", action="store_true", help=tr("print JSON: a crawler.v2 item a line, or one listing"))


def run(options: argparse.Namespace) -> int:
    from xxcrawl.learn.containment import contained
    from xxcrawl.parse.page import Page

    body = read_bytes(options.file, "file", limits.LISTING_BYTES)
    if body.startswith(b"\x1f\x8b"):
        from xxcrawl.net.fetcher import gunzipped

        body = gunzipped(str(options.file), body, limits.LISTING_BYTES)
    page = Page(options.url, body)
    with contained(page.url):
        found = (_show_listing if options.listing else _show_videos)(page, options.json)
    if not found:
        other_way = tr("without --listing") if options.listing else tr("with --listing")
        print(
            one_line(tr("No video found in {file}. Try it {other_way}.", file=options.file, other_way=other_way)),
            file=sys.stderr,
        )
    return 0 if found else 1


def _show_videos(page: Page, as_json: bool) -> bool:
    from dataclasses import asdict

    from xxcrawl.items import VideoItem
    from xxcrawl.propose.offline import videos_on
    from xxcrawl.protocol.item import valid_item

    items = []
    for candidate in videos_on(page):
        media, covers = candidate.video.media[0], candidate.video.covers
        item = VideoItem.of(candidate, candidate.video.facts, media.height)
        item.media_url = f"{media.url}#.m3u8" if media.is_playlist and ".m3u8" not in media.url else media.url
        item.thumbnail_url = covers[0].url if covers else ""
        with contextlib.suppress(CrawlError):  # such as an address that is too long for the host
            items.append({"type": "item", **valid_item(asdict(item))})
    _show(items, as_json)
    return bool(items)


def _show_listing(page: Page, as_json: bool) -> bool:
    from xxcrawl.propose.listing import Listing

    listing = Listing(page)
    cards = [
        {
            "source_id": candidate.source_id,
            "detail_url": candidate.detail_url,
            "title": candidate.video.facts.title,
            "thumbnail_url": next((cover.url for cover in candidate.video.covers), ""),
        }
        for candidate in listing.candidates
    ]
    cards = [{name: value for name, value in card.items() if value} for card in cards]
    further = {"next": listing.next_url, **({"sublistings": listing.albums} if listing.albums else {})}
    _show([{"candidates": cards, **further}] if as_json else [*cards, further], as_json)
    return bool(cards or listing.albums)


def _show(records: list[dict[str, Any]], as_json: bool) -> None:
    for record in records:
        if as_json:
            print(json_line(record))
            continue
        for name, value in record.items():
            if name != "type":
                print(f"{name:17}{one_line(', '.join(value) if isinstance(value, list | tuple) else str(value))}")
        print()

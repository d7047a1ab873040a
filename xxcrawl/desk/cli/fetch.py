"""Fetch a page or a PDF into the capture store.

A copy younger than --max-age costs no request, and an older one is revalidated. A page that shows nothing without
JavaScript takes one detour through Chromium. A fetch that is declined or fails is recorded too.
"""

from __future__ import annotations

import argparse
import re
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

from xxcrawl.desk.cli.options import add_proxy, url
from xxcrawl.desk.cli.storing import add_chromium, add_json, add_store, opened_store, print_json
from xxcrawl.language import tr
from xxcrawl.text import loggable

if TYPE_CHECKING:
    from xxcrawl.store.api import Fetched, Store

EXAMPLE = "xxcrawl fetch https://example.test/story --max-age 7d"
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", type=url, help=tr("the page's address"))
    parser.add_argument(
        "--max-age", type=_age, default="24h", metavar="AGE", help=tr("such as 0s, 30m, 24h, 7d or 2w (default: 24h)")
    )
    parser.add_argument(
        "--mode", choices=("page", "api"), default="page", help=tr("robots.txt does not bind an api (default: page)")
    )
    add_store(parser)
    add_proxy(parser)
    add_chromium(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    with opened_store(options) as store:
        fetched = asyncio.run(_fetch(store, options))
    summary = fetched.as_json()
    if options.json:
        print_json(summary)
    else:
        print(f"{summary['capture']} {summary['outcome']} {loggable(summary['url'])}")
        for document in fetched.documents:
            print(
                tr(
                    "  {id} [{kind}] {title} ({count:,} characters)",
                    id=document.id,
                    kind=document.kind,
                    title=loggable(document.title),
                    count=len(document.text),
                )
            )
    if fetched.fault or not fetched.documents:
        print(loggable(fetched.fault) or tr("it is stored, but holds no text to search"), file=sys.stderr)
    return 1 if fetched.fault else 0


async def _fetch(store: Store, options: argparse.Namespace) -> Fetched:
    from xxcrawl.store.api import Client

    async with Client(store, proxy=options.proxy, chromium=options.chromium) as client:
        return await client.fetch(options.url, max_age=options.max_age, mode=options.mode)


def _age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"0|(\d{1,8}(?:\.\d+)?)([smhdw])", text.strip().lower())):
        raise argparse.ArgumentTypeError(tr("must be a number and a unit, such as 0s, 30m, 24h, 7d or 2w"))
    return timedelta(seconds=float(match[1]) * _UNIT_SECONDS[match[2]] if match[1] else 0)

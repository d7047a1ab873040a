"""Crawl a site here, and list its videos.

It runs the same crawler as the bundle, and checks the same links. It downloads no video.
"""

from __future__ import annotations

import argparse
import logging
import sys
from pathlib import Path
from typing import Any

from xxcrawl.desk.cli import options as shared
from xxcrawl.desk.cli.replaying import add_replay, stored_profile
from xxcrawl.files import add_seen_id, explained
from xxcrawl.language import padded, tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import clock, json_line, one_line

EXAMPLE = "xxcrawl crawl https://example.test/videos --limit 50 --seen seen.txt --json"
_ROW = "{:<26} {:>8} {:>7}  {}"


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_site(parser)
    parser.add_argument(
        "--limit", type=shared.count, default=20, metavar="N", help=tr("0 for all (default: 20 videos)")
    )
    parser.add_argument("--seen", type=Path, metavar="FILE", help=tr("skip the ids in this file, and add the new ones"))
    parser.add_argument(
        "--json", action="store_true", help=tr("print a crawler.v2 item a line, with links and headers")
    )
    add_replay(parser)
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from xxcrawl import engine

    log_to_stderr(logging.INFO)
    profile = stored_profile(options)
    if options.seen:
        with explained(options.seen, tr("seen file")):
            options.seen.open("ab").close()
    settings = {"XX_PROXY": options.proxy, "CLOSESPIDER_ITEMCOUNT": options.limit, "XX_SEEN_FILE": options.seen or ""}
    needs_heading = not options.json

    def show(item: dict[str, Any]) -> None:
        nonlocal needs_heading
        if needs_heading:
            tqdm.write(f"{'ID':<26} {padded(tr('LENGTH'), -8)} {padded(tr('QUALITY'), -7)}  {tr('TITLE')}")
            needs_heading = False
        tqdm.write(json_line({"type": "item", **item}) if options.json else _row(item))
        sys.stdout.flush()
        if options.seen:
            add_seen_id(options.seen, item["source_id"])
        bar.update()

    # With `disable=None` the bar is drawn only on a terminal.
    with (
        tqdm(total=options.limit or None, unit=tr(" videos"), leave=False, disable=None) as bar,
        logging_redirect_tqdm(),
    ):
        asyncio.run(engine.crawl(profile, show, settings))
    return 0


def _row(item: dict[str, Any]) -> str:
    length = clock(item.get("duration_seconds"))
    return _ROW.format(item["source_id"], length, item.get("quality", ""), one_line(item["title"]))

"""Show what xxcrawl understands of a site, and why.

It learns the site and shows the plan, each rule with its evidence and its runner-up. For the first few videos it gives
each field, the files that lost, and the verdict on each link. Where a step fails, it says what to try.
"""

from __future__ import annotations

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path

from xxcrawl.desk.cli import options as shared
from xxcrawl.desk.cli.replaying import add_replay, stored_profile
from xxcrawl.files import write_whole
from xxcrawl.language import padded, tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import loggable

EXAMPLE = "xxcrawl inspect https://example.test/videos --html sheet.html"


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_site(parser)
    parser.add_argument("--limit", type=shared.count, default=3, metavar="N", help=tr("videos to try (default: 3)"))
    parser.add_argument("--html", type=Path, metavar="FILE", help=tr("also write a contact sheet of covers and frames"))
    add_replay(parser)
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from xxcrawl.desk.report import lines
    from xxcrawl.desk.report.inspection import inspect
    from xxcrawl.desk.report.sheet import contact_sheet

    log_to_stderr(logging.WARNING)
    profile = stored_profile(options)
    inspection = asyncio.run(inspect(profile, options.proxy, max(options.limit, 1), with_pictures=bool(options.html)))
    if options.html:
        write_whole(options.html, tr("contact sheet"), contact_sheet(inspection).encode())
    _show(profile.url, lines.listing_lines(inspection))
    if inspection.writeup.keys:
        print(tr("The plan, as a profile would state it"))
        print(*(f"  {loggable(line)}" for line in inspection.writeup.toml().splitlines() if line), "", sep="\n")
    for number, sample in enumerate(inspection.samples, 1):
        _show(f"{number}. {sample.title}", lines.sample_lines(sample))
    print(lines.conclusion(inspection))
    if options.html:
        print(loggable(tr("Open {html} in a browser for the contact sheet.", html=options.html)))
    return 0 if inspection.working else 1


def _show(heading: str, lines: Iterable[tuple[str, str]]) -> None:
    print(loggable(heading))
    for label, text in lines:
        print(f"  {padded(label, 12)}{loggable(text)}")
    print()

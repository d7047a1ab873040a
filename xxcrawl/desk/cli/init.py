"""Write a commented profile to edit by hand.

It holds what the site's pages teach. Where they teach too little, it says what was tried, and which keys to fill in.
"""

from __future__ import annotations

import argparse
import logging
import shlex
from pathlib import Path

from xxcrawl.desk.cli import options as shared
from xxcrawl.desk.cli.learn import progress
from xxcrawl.errors import CrawlError, Reason, UsageError
from xxcrawl.files import write_whole
from xxcrawl.language import tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import one_line

EXAMPLE = "xxcrawl init https://example.test/videos -o kites.toml"
_VIDEOS_TRIED = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help=tr("the address of a listing"))
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=tr("a new file (default: named after the site)")
    )
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from xxcrawl.bundle.script import file_stem
    from xxcrawl.desk.learn.attempts import FINAL, best_proved
    from xxcrawl.desk.learn.output import profile_text, remarks, verdict
    from xxcrawl.desk.learn.pages import from_the_pages
    from xxcrawl.desk.report.inspection import inspect
    from xxcrawl.desk.report.starter import FURTHER_KEYS, starter_profile
    from xxcrawl.plan.load import profile_for_url

    log_to_stderr(logging.WARNING)
    profile = profile_for_url(options.url)
    path = options.output or Path(f"{file_stem(profile)}.toml")
    if path.exists():
        raise UsageError(tr("{path} exists already; name a new file with -o", path=path))
    try:
        proof = asyncio.run(
            best_proved([lambda best: from_the_pages(profile, options.proxy, progress)], options.proxy, progress)
        )
    except CrawlError as error:
        if error.reason in FINAL:
            raise
    else:
        write_whole(path, tr("profile"), (profile_text(proof) + tr(FURTHER_KEYS)).encode())
        for remark in remarks(proof):
            progress(remark)
        print(
            one_line(
                tr(
                    "Wrote {path}. {verdict} Next: xxcrawl bundle {quoted}",
                    path=path,
                    verdict=verdict(proof),
                    quoted=shlex.quote(str(path)),
                )
            )
        )
        return 0
    inspection = asyncio.run(inspect(profile, options.proxy, _VIDEOS_TRIED))
    if inspection.fault and inspection.fault.reason is not Reason.NO_VIDEO:
        raise inspection.fault
    write_whole(path, tr("profile"), starter_profile(inspection).encode())
    print(
        one_line(
            tr(
                "Wrote {path}, with no proved rules. Correct it, then run: xxcrawl inspect {quoted}",
                path=path,
                quoted=shlex.quote(str(path)),
            )
        )
    )
    return 1

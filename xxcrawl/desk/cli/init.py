"""Write a short commented profile from what is detected on a site."""

from __future__ import annotations

import argparse
import logging
import shlex
from pathlib import Path

from xxcrawl.desk.cli import options as shared
from xxcrawl.errors import Reason, UsageError
from xxcrawl.files import write_whole
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import one_line

EXAMPLE = "xxcrawl init https://example.test/videos -o kites.toml"
_VIDEOS_TRIED = 3


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the address of a listing")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="a new file (default: named after the site)")
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from xxcrawl.bundle.script import file_stem
    from xxcrawl.desk.report.inspection import inspect
    from xxcrawl.desk.report.lines import conclusion
    from xxcrawl.desk.report.starter import starter_profile
    from xxcrawl.plan.load import profile_for_url

    log_to_stderr(logging.WARNING)
    profile = profile_for_url(options.url)
    path = options.output or Path(f"{file_stem(profile)}.toml")
    if path.exists():
        raise UsageError(f"{path} exists already; name a new file with -o")
    inspection = asyncio.run(inspect(profile, options.proxy, _VIDEOS_TRIED))
    if inspection.fault and inspection.fault.reason is not Reason.NO_VIDEO:
        raise inspection.fault
    write_whole(path, "profile", starter_profile(inspection).encode())
    next_step = "Next: xxcrawl bundle" if inspection.working else "Correct it, and try it with: xxcrawl inspect"
    print(one_line(f"Wrote {path}. {conclusion(inspection)} {next_step} {shlex.quote(str(path))}"))
    return 0 if inspection.working else 1

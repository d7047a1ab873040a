"""Test any 91 crawler script as the host would.

It applies the host's import rules, runs the script in the protocol that it declares, starts each download, and
runs the script again to see that ids stay the same and seen videos are skipped. The script runs on this computer
with your rights, so check only scripts that you trust.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from xxcrawl.desk.cli.options import add_proxy
from xxcrawl.errors import UsageError
from xxcrawl.language import tr
from xxcrawl.text import json_line

EXAMPLE = "xxcrawl check kites.py --limit 3"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT.py", type=Path, help=tr("the file that you would upload"))
    add_proxy(parser)
    parser.add_argument("--limit", metavar="N", type=_positive, default=5, help=tr("videos to ask for (default: 5)"))
    parser.add_argument("--feed", metavar="ID", default="", help=tr("the feed of a v3 script (default: its own)"))
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=_positive, default=120, help=tr("time allowed for each run (default: 120)")
    )
    parser.add_argument(
        "--python",
        metavar="EXE",
        default=sys.executable,
        help=tr("the Python that runs the script (default: this one)"),
    )
    parser.add_argument("--full", action="store_true", help=tr("also download each video whole, with ffmpeg"))
    parser.add_argument("--json", action="store_true", help=tr("print the report as one JSON object"))


def run(options: argparse.Namespace) -> int:
    from xxcrawl.desk.host import Job, Limits, read_script, report
    from xxcrawl.desk.host.checkup import check_script

    script = read_script(options.script)
    feed_ids = [feed.id for feed in script.feeds]
    if options.feed and options.feed not in feed_ids and not script.breaches:
        raise UsageError(
            tr(
                "--feed: {name} has no feed {feed}. It has: {feed_ids}.",
                name=script.path.name,
                feed=options.feed,
                feed_ids=", ".join(feed_ids),
            )
        )
    job = Job(
        budget=options.limit,
        proxy=options.proxy,
        feed=options.feed,
        python=[_interpreter(options.python)],
        limits=Limits(max_runtime=options.timeout, command=options.timeout),
    )
    steps = []
    with tempfile.TemporaryDirectory(prefix="xxcrawl-check-", ignore_cleanup_errors=True) as folder:
        for step in check_script(script, Path(folder), job, options.full):
            steps.append(step)
            if not options.json:
                print(report.step_text(step), flush=True)
    if options.json:
        print(json_line(report.as_json(script, steps)))
    else:
        print(f"\n{report.verdict(script, steps)}")
    return 0 if all(step.ok for step in steps) else 1


def _positive(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= int(text) <= 100_000:
        raise argparse.ArgumentTypeError(tr("must be a whole number from 1 to 100000"))
    return int(text)


def _interpreter(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise UsageError(tr("--python: there is no program {name}.", name=name))
    return str(Path(found).absolute())  # the script runs in another folder; following links would leave a venv

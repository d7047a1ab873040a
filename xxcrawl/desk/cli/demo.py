"""See xxcrawl work, on a small site of its own.

It serves the site on this computer, learns it, bundles a crawler for it, runs the crawler as the host would, and shows
the videos found. It needs no network.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import sys
import tempfile
import textwrap
import time
from pathlib import Path

from xxcrawl.desk import cli
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import later, spoken, tr, tr_count
from xxcrawl.text import clock

EXAMPLE = "xxcrawl demo"

_NEXT_STEPS = later(
    "\nNow try a site of your own:\n  xxcrawl bundle https://example.test/videos --name kites\n  xxcrawl "
    "check kites-v3.py"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--serve", action="store_true", help=tr("only serve the site and print its URL, for trying the other commands")
    )


def run(options: argparse.Namespace) -> int:
    from xxcrawl.desk.demo.server import demo_site

    with demo_site() as url:
        if options.serve:
            _serve_until_interrupted(url)
        else:
            with tempfile.TemporaryDirectory(prefix="xxcrawl-demo-", ignore_cleanup_errors=True) as folder:
                _demonstrate(url, Path(folder))
    return 0


def _serve_until_interrupted(url: str) -> None:
    with contextlib.suppress(KeyboardInterrupt):
        print(url, flush=True)
        print(tr("Serving until Ctrl-C. In another terminal, try: xxcrawl inspect {url}", url=url), file=sys.stderr)
        while True:
            time.sleep(3600)  # on Windows, Ctrl-C ends a sleep but not a wait on a lock


def _demonstrate(url: str, folder: Path) -> None:
    from xxcrawl.desk.host import Job, Limits, read_script, run_script
    from xxcrawl.desk.host.findings import last_lines

    print(tr("1. Serving a small video site at {url}", url=url), flush=True)
    profile, bundle = folder / "kite-club.toml", folder / "kite-club.py"
    print(
        tr("2. Learning it from that address alone: xxcrawl learn {url} -o {name}", url=url, name=profile.name),
        flush=True,
    )
    _quietly("learn", url, "--no-browser", "-o", str(profile))
    print("", textwrap.indent(profile.read_text("utf-8"), "     "), sep="\n")
    print(
        tr("3. Making its crawler: xxcrawl bundle {name} -o {output}", name=profile.name, output=bundle.name),
        flush=True,
    )
    _quietly("bundle", str(profile), "-o", str(bundle))
    print(
        tr(
            "4. Running {name} ({st_size:.1f} MiB) as the host would",
            name=bundle.name,
            st_size=bundle.stat().st_size / 2**20,
        ),
        flush=True,
    )
    result = run_script(read_script(bundle), folder, Job(budget=100, limits=Limits(max_runtime=120)))
    log = last_lines(result.stderr)
    if not result.ok or not result.items:
        faults = [str(fault) for fault in (*result.breaches, result.failure) if fault]
        raise XxcrawlError("\n".join([tr("The demo's crawler failed."), *faults, *log]))
    print(tr("\nFound {counted}:", counted=tr_count("{count} video", "{count} videos", len(result.items))))
    for item in result.items:
        file_name = item.media.url.rpartition("/")[2]
        print(f"  {item.source_id}  {clock(item.duration_seconds)}  {file_name:<11}  {item.title}")
    print(tr("\nOne more is dead on purpose. The crawler's log tells why it was left out:"), *log, sep="\n  ")
    print(tr(_NEXT_STEPS))


def _quietly(*command: str) -> None:
    """The command's own advice is kept back, since it would name a file that is about to be deleted."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        exit_code = cli.main([*command, "--lang", spoken()])
    if exit_code == 130:
        raise KeyboardInterrupt
    if exit_code:
        raise XxcrawlError(said.getvalue())

"""Learn a site, and write a short profile that is proved on other videos.

A bundle made from that profile spends no requests on learning, and learns again by itself when the site changes.
Given a profile, it renews the rules that no longer hold, and keeps the ids.
"""

from __future__ import annotations

import argparse
import logging
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from xxcrawl.desk.cli import options as shared
from xxcrawl.errors import UsageError
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import loggable, one_line

if TYPE_CHECKING:
    from xxcrawl.desk.learn.lesson import Source
    from xxcrawl.plan.profile import Profile

EXAMPLE = "xxcrawl learn https://example.test/videos -o kites.toml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="URL|PROFILE", help="the address of a listing, or a profile's .toml file")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="the profile to write (default: PROFILE, or the site's name)"
    )
    parser.add_argument("--no-browser", action="store_true", help="learn from the pages alone")
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from xxcrawl.desk.learn import output
    from xxcrawl.desk.learn.lesson import first_proved
    from xxcrawl.plan.load import profile_for

    log_to_stderr(logging.WARNING)
    profile = profile_for(options.site)
    if "hooks" in profile.source:
        raise UsageError(f"{options.site} has hooks, and a learned profile holds no code; give the site's URL instead")
    path = _path(options, profile)
    proof = asyncio.run(first_proved(_sources(options, profile), options.proxy, progress))
    print(*output.table(proof), "", sep="\n")
    kept = output.save(proof, path)
    print(output.verdict(proof), *map(loggable, proof.draft.remarks), sep="\n")
    print(one_line(f"Wrote {path}, and kept the earlier file as {kept}." if kept else f"Wrote {path}."))
    print(one_line(f"Next: xxcrawl bundle {shlex.quote(str(path))}"))
    return 0


def progress(step: str) -> None:
    print(loggable(step), file=sys.stderr, flush=True)


def _sources(options: argparse.Namespace, profile: Profile) -> list[Source]:
    """In the order in which they are tried."""
    from xxcrawl.desk.learn.pages import from_the_pages

    return [from_the_pages(profile, options.proxy, progress)]


def _path(options: argparse.Namespace, profile: Profile) -> Path:
    from xxcrawl.bundle.script import file_stem

    given = Path(options.site.strip())
    is_file = "://" not in options.site and given.is_file()
    path: Path = options.output or (given if is_file else Path(f"{file_stem(profile)}.toml"))
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"can't write the profile {path}: name a file in a folder that exists")
    return path

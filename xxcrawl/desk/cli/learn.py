"""Learn a site, and write a short profile that is proved on other videos.

A bundle made from that profile spends no requests on learning, and learns again by itself when the site changes.
Given a profile, it renews the rules that no longer hold, and keeps the ids. If a value comes out wrong, give
one right example, and it finds the rule.
"""

from __future__ import annotations

import argparse
import logging
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from xxcrawl.desk.cli import options as shared
from xxcrawl.desk.report.advice import advice_for_learning
from xxcrawl.errors import CrawlError, UsageError, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import loggable, one_line

if TYPE_CHECKING:
    from xxcrawl.desk.learn.attempts import Correction, Source
    from xxcrawl.plan.profile import Profile

EXAMPLE = "xxcrawl learn https://example.test/videos -o kites.toml"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="URL|PROFILE", help=tr("the address of a listing, or a profile's .toml file"))
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        help=tr("the profile to write (default: PROFILE, or the site's name)"),
    )
    parser.add_argument(
        "--title", type=_title, metavar="TEXT", help=tr("the right title of any video on the first page")
    )
    parser.add_argument("--media", type=shared.url, metavar="URL", help=tr("the right file of any such video"))
    parser.add_argument("--cover", type=shared.url, metavar="URL", help=tr("the right cover of any such video"))
    parser.add_argument(
        "--old-ids", type=Path, metavar="FILE", help=tr("the ids that another script gave, one a line, to keep them")
    )
    browser = parser.add_mutually_exclusive_group()
    browser.add_argument("--no-browser", action="store_true", help=tr("learn from the pages alone"))
    browser.add_argument("--har", type=Path, metavar="FILE", help=tr("learn from the requests that your browser saved"))
    browser.add_argument(
        "--show", action="store_true", help=tr("open a browser's window, and do the clicking yourself")
    )
    shared.add_proxy(parser)


def run(options: argparse.Namespace) -> int:
    import asyncio

    from xxcrawl.desk.learn import output
    from xxcrawl.desk.learn.attempts import best_proved
    from xxcrawl.desk.learn.renewal import without
    from xxcrawl.desk.learn.titleprompt import with_right_titles
    from xxcrawl.plan.load import profile_for
    from xxcrawl.plan.profile import compile_profile

    log_to_stderr(logging.WARNING)
    profile = profile_for(options.site)
    if "hooks" in profile.source:
        raise UsageError(
            tr("{site} has hooks, and a learned profile holds no code; give the site's URL instead", site=options.site)
        )
    if options.old_ids:
        profile = compile_profile(without(profile.source, "listing", ["id"]))
    path = _path(options, profile)
    try:
        proof = asyncio.run(best_proved(_sources(options, profile), options.proxy, progress, _corrections(options)))
    except CrawlError as error:
        raise XxcrawlError(
            tr(
                "No profile was written: {error}\n{advice}",
                error=error,
                advice=advice_for_learning(error.reason),
            )
        ) from None
    print(*output.table(proof), "", sep="\n")
    if sys.stdin.isatty() and sys.stdout.isatty() and not options.title:
        proof = with_right_titles(proof, options.proxy, progress)
    kept = output.save(proof, path)
    print(output.verdict(proof), *map(loggable, output.remarks(proof)), sep="\n")
    print(
        one_line(
            tr("Wrote {path}, and kept the earlier file as {kept}.", path=path, kept=kept)
            if kept
            else tr("Wrote {path}.", path=path)
        )
    )
    print(one_line(tr("Next: xxcrawl bundle {path}", path=shlex.quote(str(path)))))
    return 0


def progress(step: str) -> None:
    print(loggable(step), file=sys.stderr, flush=True)


def _sources(options: argparse.Namespace, profile: Profile) -> list[Source]:
    """In the order in which they are tried."""
    from xxcrawl.desk.learn.pages import from_the_pages
    from xxcrawl.desk.tracing.drafts import Browser

    browser = Browser(profile, options.proxy, progress)
    if options.har or options.show:
        return [partial(browser.saved_in, options.har) if options.har else partial(browser.driven, is_shown=True)]
    return [lambda best: from_the_pages(profile, options.proxy, progress), *[browser.driven] * (not options.no_browser)]


def _corrections(options: argparse.Namespace) -> list[Correction]:
    from xxcrawl.desk.learn.examples import by_example
    from xxcrawl.desk.learn.oldids import read_old_ids, with_old_ids

    shared_by_all = {"proxy": options.proxy, "progress": progress}
    examples = {key: example for key in ("media", "title", "cover") if (example := getattr(options, key))}
    corrections: list[Correction] = [
        partial(by_example, key=key, example=example, **shared_by_all) for key, example in examples.items()
    ]
    if options.old_ids:
        corrections.append(partial(with_old_ids, old_ids=read_old_ids(options.old_ids), **shared_by_all))
    return corrections


def _title(text: str) -> str:
    if not 0 < len(title := one_line(text)) <= 500:
        raise argparse.ArgumentTypeError(tr("must have 1 to 500 characters"))
    return title


def _path(options: argparse.Namespace, profile: Profile) -> Path:
    from xxcrawl.bundle.script import file_stem

    given = Path(options.site.strip())
    is_file = "://" not in options.site and given.is_file() and given.suffix.lower() != ".py"
    path: Path = options.output or (given if is_file else Path(f"{file_stem(profile)}.toml"))
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(tr("can't write the profile {path}: name a file in a folder that exists", path=path))
    return path

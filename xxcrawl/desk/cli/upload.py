"""Put crawlers on your 91 library, or update them there.

It builds the bundle that the host takes and runs the host's own test. Only if that passes is the crawler created, or
switched to the new script with its settings and seen videos. Nothing is deleted on the host.
The password comes from XXCRAWL_HOST_PASSWORD, or is asked for.
"""

from __future__ import annotations

import argparse
import logging
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from xxcrawl.desk.cli import options as shared
from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.files import write_whole
from xxcrawl.language import tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import loggable, one_line
from xxcrawl.urls import checked_proxy

if TYPE_CHECKING:
    from xxcrawl.desk.admin.api import Crawler, Host
    from xxcrawl.plan.profile import Profile

EXAMPLE = "xxcrawl upload kites.toml --host http://localhost:9191 --user admin --run"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sites", metavar="URL|PROFILE|BUNDLE", nargs="+", help=tr("each becomes one crawler"))
    shared.add_host(parser)
    parser.add_argument(
        "--name", default="", help=tr("the name on the admin page, which also decides the crawler's id")
    )
    parser.add_argument("--replace", metavar="ID", default="", help=tr("take over this crawler, with its seen videos"))
    parser.add_argument(
        "--yes", action="store_true", help=tr("replace it even if the profile does not recognise its ids")
    )
    parser.add_argument("--run", dest="crawl", action="store_true", help=tr("then start a crawl, and follow it"))
    parser.add_argument(
        "--proxy",
        type=shared.checked_by(checked_proxy),
        default="",
        metavar="URL",
        help=tr("the proxy through which the host reaches the site (default: the crawler keeps its own)"),
    )


def run(options: argparse.Namespace) -> int:
    from xxcrawl.desk.admin.api import Host
    from xxcrawl.desk.admin.connection import logged_in
    from xxcrawl.desk.admin.uploading import upload

    log_to_stderr(logging.WARNING)
    profiles = _profiles(options)
    uploaded: list[str] = []
    with logged_in(options.host, options.user) as connection:
        host = Host(connection)

        def put(profile: Profile) -> None:
            uploaded.append(upload(host, profile, _existing(host, profile, options), options.proxy, _say))

        exit_code = shared.for_each(profiles, put)
        return max(exit_code, shared.for_each(uploaded if options.crawl else [], lambda each: _crawl(host, each)))


def _say(line: str) -> None:
    print(loggable(line), flush=True)


def _profiles(options: argparse.Namespace) -> list[Profile]:
    """All are read before the host is asked anything."""
    from xxcrawl.bundle.reopening import profile_to_pack, with_inert_hooks
    from xxcrawl.bundle.script import crawler_name
    from xxcrawl.desk.admin.identity import own_id

    if len(options.sites) > 1 and (options.replace or options.name):
        raise UsageError(tr("--replace and --name are for one crawler; upload the others in a command of their own."))
    name = {"name": options.name} if options.name.strip() else {}
    by_id: dict[str, Profile] = {}
    for site in options.sites:
        profile = with_inert_hooks({**profile_to_pack(site).source, **name})
        shown_name = crawler_name(profile)
        if by_id.setdefault(own_id(profile), profile).source != profile.source:
            raise UsageError(
                tr(
                    "{site} and an earlier one would both be the crawler {shown_name}; rename one of them.",
                    site=site,
                    shown_name=shown_name,
                )
            )
    return list(by_id.values())


def _existing(host: Host, profile: Profile, options: argparse.Namespace) -> Crawler | None:
    from xxcrawl.desk.admin.identity import crawler_to_replace, existing_crawler

    if not options.replace:
        return existing_crawler(profile, host.crawlers())
    crawler = crawler_to_replace(options.replace, host.crawlers())
    titles = dict(host.videos(crawler.id))
    if not _keeps_the_ids(host, profile, crawler, titles) and not options.yes and not _is_confirmed():
        _save_old_ids(profile, crawler, titles)
        raise XxcrawlError(
            tr("{id} was not replaced, since its videos might come again; --yes overrules this.", id=crawler.id)
        )
    return crawler


def _save_old_ids(profile: Profile, crawler: Crawler, video_ids: Iterable[str]) -> None:
    from xxcrawl.desk.admin.api import source_ids_in
    from xxcrawl.desk.admin.identity import own_id

    if source_ids := source_ids_in(crawler.id, video_ids):
        path = Path(f"{own_id(profile)}-old-ids.txt")
        write_whole(path, tr("file of ids"), "".join(f"{one_line(each)}\n" for each in source_ids).encode())
        _say(
            tr(
                "To keep the crawler's ids, run `xxcrawl learn` on the site with `--old-ids {path}`, and upload that.",
                path=path,
            )
        )


def _keeps_the_ids(host: Host, profile: Profile, crawler: Crawler, titles: Mapping[str, str]) -> bool:
    import asyncio

    from xxcrawl.desk.admin.report import comparison_lines
    from xxcrawl.desk.admin.takeover import compare_ids
    from xxcrawl.plan.profile import compile_profile

    if not titles:
        _say(tr("The host lists no video of {id}, so there are no ids to compare.", id=crawler.id))
        return not crawler.video_count
    comparison = asyncio.run(compare_ids(compile_profile(profile.source), crawler, titles, host.protocol))
    for line in comparison_lines(crawler, comparison):
        _say(line)
    return comparison.is_safe


def _is_confirmed() -> bool:
    try:
        return sys.stdin.isatty() and input(tr("Replace it all the same? [y/N] ")).strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _crawl(host: Host, crawler_id: str) -> None:
    from xxcrawl.desk.admin import report
    from xxcrawl.desk.admin.runs import State
    from xxcrawl.desk.admin.watching import follow

    _say(tr("Starting {crawler_id}. Ctrl-C stops following it, and the crawl goes on.", crawler_id=crawler_id))
    shown = (0, 0, 0)
    for crawl in follow(host, crawler_id):
        progress = crawl.imported, crawl.duplicates, len(crawl.skipped)
        if crawl.state is State.RUNNING and progress != shown:
            print(report.counts(crawl), file=sys.stderr, flush=True)
            shown = progress
    for line in report.run_lines(crawl):
        _say(line)
    if crawl.failure or crawl.state not in (State.COMPLETED, State.PARTIAL):
        raise XxcrawlError(tr("The run of {crawler_id} did not succeed.", crawler_id=crawler_id))

"""`--store` and `--offline`, for the commands that crawl a site."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from xxcrawl.language import tr

if TYPE_CHECKING:
    from xxcrawl.plan.profile import Profile


def add_replay(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--store", metavar="DIR", help=tr("record the crawl in this capture store"))
    parser.add_argument("--offline", action="store_true", help=tr("replay the store, and make no request"))


def stored_profile(options: argparse.Namespace) -> Profile:
    from xxcrawl.plan.load import profile_for
    from xxcrawl.plan.profile import compile_profile

    given = {key: value for key in ("store", "offline") if (value := getattr(options, key))}
    return compile_profile({**profile_for(options.site).source, **given}).with_feed(options.feed)

"""Search the pages and videos in the capture store.

It finds the documents that hold every word, in Chinese as well as English. What you type is text, never syntax.
"""

from __future__ import annotations

import argparse
import sys

from xxcrawl.desk.cli.storing import add_json, add_limit, add_store, opened_store, print_hits
from xxcrawl.language import tr

EXAMPLE = "xxcrawl search kites 风筝 --store crawl"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", nargs="+", help=tr("the words to find"))
    add_limit(parser)
    add_store(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with opened_store(options) as store:
        hits = store.search(" ".join(options.query), options.limit or sys.maxsize)
    return print_hits(hits, options.json, tr("no document holds all of those words"))

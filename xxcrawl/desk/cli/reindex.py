"""Build the capture store's index again from its log, with no request.

Every capture is read anew through its recipe. It exits with 1 if a recipe is not registered or a capture can't be
read, and names them.
"""

from __future__ import annotations

import argparse
import sys

from xxcrawl.desk.cli.storing import add_json, add_store, opened_store, print_json

EXAMPLE = "xxcrawl reindex --store crawl"


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    from xxcrawl.store.store import unregistered_message

    with opened_store(options) as store:
        report = store.reindex()
    if options.json:
        print_json(vars(report))
    else:
        print(f"indexed {report.captures:,} capture(s) and {report.documents:,} document(s)")
    if report.damaged_lines:
        print(f"skipped {report.damaged_lines} torn or damaged line(s) of the log", file=sys.stderr)
    for recipe, captures in report.unregistered.items():
        print(unregistered_message(recipe, captures), file=sys.stderr)
    return 1 if report.unregistered or report.faults else 0

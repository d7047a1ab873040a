"""Build the capture store's index again from its log, with no request.

Every capture is read anew through its recipe. It exits with 1 if a recipe is not registered or a capture can't be
read, and names them.
"""

from __future__ import annotations

import argparse
import sys

from xxcrawl.desk.cli.storing import add_json, add_store, opened_store, print_json
from xxcrawl.language import tr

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
        print(
            tr(
                "indexed {captures:,} capture(s) and {documents:,} document(s)",
                captures=report.captures,
                documents=report.documents,
            )
        )
    if report.damaged_lines:
        print(
            tr("skipped {damaged_lines} torn or damaged line(s) of the log", damaged_lines=report.damaged_lines),
            file=sys.stderr,
        )
    for recipe, captures in report.unregistered.items():
        print(unregistered_message(recipe, captures), file=sys.stderr)
    return 1 if report.unregistered or report.faults else 0

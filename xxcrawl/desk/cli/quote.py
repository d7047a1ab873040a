"""Check that a text stands in a stored document, and name the captures that hold it.

Only white space, quotation marks and the case of the first letter may differ.
"""

from __future__ import annotations

import argparse
import sys

from xxcrawl.desk.cli.storing import add_json, add_limit, add_store, opened_store, print_hits
from xxcrawl.errors import UsageError
from xxcrawl.language import tr

EXAMPLE = 'xxcrawl quote "the kites rose at dawn"'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", nargs="+", help=tr("the exact wording"))
    parser.add_argument("--document", default="", metavar="ID", help=tr("check only this document"))
    add_limit(parser)
    add_store(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    with opened_store(options) as store:
        if options.document and not store.document(options.document):
            raise UsageError(
                tr("--document: the store has no document {document}; search gives the ids", document=options.document)
            )
        hits = store.quote(" ".join(options.text), options.document, options.limit or sys.maxsize)
    return print_hits(hits, options.json, tr("the text stands in no document"))

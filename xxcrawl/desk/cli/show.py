"""Show a capture or a document of the capture store.

With --body it writes what the site sent, byte for byte, for a file or a pipe.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from xxcrawl.desk.cli.storing import add_json, add_store, opened_store, print_json
from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.text import loggable

if TYPE_CHECKING:
    from xxcrawl.store.api import Fetched, Hit, Store

EXAMPLE = "xxcrawl show fetch.6d57153296df --body > saved.html"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", metavar="ID", help=tr("a capture's or a document's, as fetch, search and quote give them")
    )
    add_store(parser)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--body", action="store_true", help=tr("write the stored body; of a document, its newest"))
    add_json(forms)


def run(options: argparse.Namespace) -> int:
    if options.body and sys.stdout.isatty():
        raise UsageError(tr("--body: a site's bytes are not safe for a terminal; send them to a file or a pipe"))
    with opened_store(options) as store:
        hit = store.document(options.id)
        fetched = store.capture(hit.captures[0] if hit else options.id)
    if not fetched:
        raise XxcrawlError(tr("the store has no capture or document {id}", id=options.id))
    if options.body:
        _write_body(store, fetched)
    elif hit:
        _show_document(hit, options.json)
    else:
        _show_capture(fetched, options.json)
    return 0


def _write_body(store: Store, fetched: Fetched) -> None:
    if not fetched.capture.sha256:
        raise XxcrawlError(tr("{id} has no body: {fault}", id=fetched.capture.id, fault=fetched.fault))
    sys.stdout.buffer.write(store.body(fetched.capture))


def _show_document(hit: Hit, as_json: bool) -> None:
    fields = {**vars(hit.document), "captures": list(hit.captures)}
    if as_json:
        print_json(fields)
    else:
        text = fields.pop("text")
        _print_fields(fields)
        print(f"\n{text}")


def _show_capture(fetched: Fetched, as_json: bool) -> None:
    fields = {**fetched.capture.record, "documents": [document.id for document in fetched.documents]}
    if fetched.fault:
        fields["message"] = fetched.fault
    (print_json if as_json else _print_fields)(fields)


def _print_fields(fields: Mapping[str, Any], indent: str = "") -> None:
    for name, value in fields.items():
        if value and isinstance(value, Mapping):
            print(f"{indent}{loggable(name)}:")
            _print_fields(value, f"{indent}  ")
        elif value:
            print(indent + loggable(f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}"))

"""What the commands of the capture store share."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xxcrawl.desk.cli.options import count
from xxcrawl.language import tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.text import json_line, loggable

if TYPE_CHECKING:
    from xxcrawl.store.api import Hit, Store

_CAPTURES_SHOWN = 3


def add_store(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--store", type=Path, default=Path("crawl"), metavar="DIR", help=tr("the store's folder (default: crawl)")
    )


def add_json(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help=tr("print one JSON object a line"))


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--limit", type=count, default=10, metavar="N", help=tr("most documents (default: 10; 0 for all)")
    )


def add_chromium(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--chromium",
        default="",
        metavar="EXE",
        help=tr("the browser for pages that need JavaScript (default: XXCRAWL_CHROMIUM, or the one on PATH)"),
    )


@contextlib.contextmanager
def opened_store(options: argparse.Namespace) -> Iterator[Store]:
    """Indexing that takes over a second shows its progress: seldom, if stderr is no terminal."""
    from tqdm import tqdm

    from xxcrawl.store.api import Store

    log_to_stderr()
    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(desc="indexing", unit=tr(" captures"), delay=1, mininterval=interval, leave=False) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield Store(options.store, progress=progress)


def print_json(fields: Mapping[str, Any]) -> None:
    print(json_line(fields))


def print_hits(hits: Sequence[Hit], as_json: bool, if_none: str) -> int:
    """Gives the exit code."""
    for hit in hits:
        if as_json:
            print_json(hit.as_json())
            continue
        document, more = hit.document, len(hit.captures) - _CAPTURES_SHOWN
        lines = (
            f"{document.title or tr('(no title)')} [{document.kind}]",
            document.url,
            hit.excerpt,
            tr(
                "{id} from {captures}{text}",
                id=document.id,
                captures=", ".join(hit.captures[:_CAPTURES_SHOWN]),
                text=tr(" and {more} more", more=more) if more > 0 else "",
            ),
        )
        print("\n  ".join(map(loggable, filter(None, lines))), end="\n\n")
    if not hits:
        print(if_none, file=sys.stderr)
    return 0 if hits else 1

"""Arguments that several commands share, and how faults in them are told."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from xxcrawl.errors import UsageError, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.text import loggable, one_line, redact
from xxcrawl.urls import checked_proxy, typed_url

_Item = TypeVar("_Item")


def checked_by(check: Callable[[str], str]) -> Callable[[str], str]:
    def convert(text: str) -> str:
        try:
            return check(text) if text else ""
        except UsageError as error:
            raise argparse.ArgumentTypeError(loggable(str(error))) from None

    return convert


url = checked_by(typed_url)


def count(text: str) -> int:
    if not text.strip().isdecimal():
        raise argparse.ArgumentTypeError(tr("must be a whole number"))
    return int(text)


def add_proxy(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--proxy",
        type=checked_by(checked_proxy),
        default="",
        metavar="URL",
        help=tr("send every request through this http, https, socks5 or socks5h proxy"),
    )


def add_site(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "site", metavar="URL|PROFILE|BUNDLE", help=tr("the address of a listing, a profile's .toml file, or a bundle")
    )
    parser.add_argument(
        "--feed", default="", metavar="ID", help=tr("which of the profile's feeds (default: its first)")
    )


def add_host(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", required=True, type=url, metavar="URL", help=tr("the address of your 91 library"))
    parser.add_argument("--user", required=True, metavar="NAME", help=tr("the user name of its administrator"))


def tell(error: XxcrawlError) -> int:
    """Prints `error`, and gives its exit code."""
    for line in str(error).splitlines():
        print(one_line(redact(line)), file=sys.stderr)
    return 2 if isinstance(error, UsageError) else 1


def for_each(items: Iterable[_Item], work: Callable[[_Item], object]) -> int:
    """A fault with one item does not stop the others. Gives the worst exit code."""
    exit_code = 0
    for item in items:
        try:
            work(item)
        except XxcrawlError as error:
            sys.stdout.flush()
            exit_code = max(exit_code, tell(error))
    return exit_code

"""Arguments that several commands share."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from xxcrawl.errors import UsageError
from xxcrawl.text import loggable
from xxcrawl.urls import checked_proxy, typed_url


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
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)


def add_proxy(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--proxy",
        type=checked_by(checked_proxy),
        default="",
        metavar="URL",
        help="send every request through this http, https, socks5 or socks5h proxy",
    )


def add_site(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("site", metavar="URL|PROFILE", help="the address of a listing, or a profile's .toml file")
    parser.add_argument("--feed", default="", metavar="ID", help="which of the profile's feeds (default: its first)")

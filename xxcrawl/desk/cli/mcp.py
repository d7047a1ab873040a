"""Serve the capture store to an MCP client on stdio.

Its tools are fetch, search, quote and videos. They may not reach a private address unless you allow it.
"""

from __future__ import annotations

import argparse
import importlib.util

from xxcrawl.desk.cli.options import add_proxy
from xxcrawl.desk.cli.storing import add_chromium, add_store
from xxcrawl.errors import XxcrawlError
from xxcrawl.language import tr
from xxcrawl.logs import log_to_stderr
from xxcrawl.store.extras import install_command

EXAMPLE = "xxcrawl mcp --store ~/crawl"


def configure(parser: argparse.ArgumentParser) -> None:
    add_store(parser)
    add_proxy(parser)
    add_chromium(parser)
    parser.add_argument(
        "--allow-private", action="store_true", help=tr("let the client fetch from this computer and its local network")
    )


def run(options: argparse.Namespace) -> int:
    if not importlib.util.find_spec("mcp"):
        raise XxcrawlError(tr("the MCP SDK is missing: run `{command}`", command=install_command("mcp")))
    from xxcrawl.store.server import build_server
    from xxcrawl.store.store import Store

    log_to_stderr()
    store = Store(options.store)
    store.archive.create()
    build_server(store, options.proxy, options.allow_private, options.chromium).run("stdio")
    return 0

"""Show how each crawler on your 91 library last ran.

It shows what was imported, why the run failed or videos were skipped, and the remedy. It changes nothing.
The password comes from XXCRAWL_HOST_PASSWORD, or is asked for.
"""

from __future__ import annotations

import argparse

from xxcrawl.desk.cli import options as shared
from xxcrawl.language import tr
from xxcrawl.text import json_line

EXAMPLE = "xxcrawl status --host http://localhost:9191 --user admin"


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_host(parser)
    parser.add_argument("--json", action="store_true", help=tr("print the report as one JSON object"))


def run(options: argparse.Namespace) -> int:
    from xxcrawl.desk.admin import report
    from xxcrawl.desk.admin.api import Host
    from xxcrawl.desk.admin.connection import logged_in
    from xxcrawl.desk.admin.watching import last_run

    with logged_in(options.host, options.user) as connection:
        host = Host(connection)
        runs = [(crawler, last_run(host, crawler)) for crawler in host.crawlers()]
    if options.json:
        print(json_line({"crawlers": [report.status_json(*pair) for pair in runs]}))
    else:
        print("\n\n".join(report.status_text(*pair) for pair in runs) or tr("The host has no crawlers yet."))
    return 0

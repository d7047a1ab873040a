"""Logging that holds no secret and nothing that a terminal would act on."""

from __future__ import annotations

import logging
import sys

from xxcrawl.text import loggable


def log_to_stderr(level: int = logging.INFO) -> None:
    """Bare lines of ours from `level` up, and only the errors of libraries."""
    logging.basicConfig(stream=sys.stderr, format="%(message)s", level=logging.ERROR)
    logging.captureWarnings(True)
    logging.getLogger("xxcrawl").setLevel(level)
    guard_handlers()


def guard_handlers() -> None:
    """Covers the handlers that Scrapy or an application installed, too."""
    for handler in logging.root.handlers:
        handler.addFilter(_without_secrets)


def _without_secrets(record: logging.LogRecord) -> bool:
    if record.name.startswith("xxcrawl"):
        record.msg, record.args = loggable(record.getMessage()), None
    elif record.name.startswith(("scrapy", "urllib3")):
        record.msg, record.args = "\n".join(map(loggable, record.getMessage().splitlines())), None
    return True

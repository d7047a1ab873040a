"""Logging that holds no secret and nothing that a terminal would act on."""

from __future__ import annotations

import logging
import sys

from xxcrawl.errors import XxcrawlError
from xxcrawl.text import json_line, loggable


def log_to_stderr(level: int = logging.INFO) -> None:
    """Bare lines of ours from `level` up, and only the errors of libraries."""
    logging.basicConfig(stream=sys.stderr, format="%(message)s", level=logging.ERROR)
    logging.captureWarnings(True)
    logging.getLogger("xxcrawl").setLevel(level)
    guard_handlers()


def log_for_host(as_json: bool) -> None:
    """Warnings in the form that the host raises: a JSON line on v3, and before that a line with the word in it."""
    for handler in logging.root.handlers:
        handler.setFormatter(_JsonWarnings() if as_json else _WordedWarnings())


class _WordedWarnings(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        return f"warning: {line}" if record.levelno == logging.WARNING else line


class _JsonWarnings(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.levelno < logging.WARNING:
            return super().format(record)
        level = "warning" if record.levelno == logging.WARNING else "error"
        return json_line({"level": level, "message": record.getMessage()})


def guard_handlers() -> None:
    """Covers the handlers that Scrapy or an application installed, too."""
    for handler in logging.root.handlers:
        handler.addFilter(_without_secrets)


def _without_secrets(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(fault := record.exc_info[1], XxcrawlError):  # it needs no traceback
        record.msg, record.args, record.exc_info = f"{record.getMessage()}: {fault}", None, None
    if record.name.startswith("xxcrawl"):
        record.msg, record.args = loggable(record.getMessage()), None
    elif record.name.startswith(("scrapy", "urllib3")):
        record.msg, record.args = "\n".join(map(loggable, record.getMessage().splitlines())), None
    return True

"""Faults that are told to people in one line, never as a traceback."""

from __future__ import annotations

from enum import Enum

from xxcrawl.language import later, tr
from xxcrawl.text import loggable, shorten


class XxcrawlError(Exception):
    """Its message says where, why and, where it can, what to do."""


class UsageError(XxcrawlError):
    """A wrong argument or profile. Commands exit with 2."""


class Reason(str, Enum):
    """Why a page or a video was given up. The closing summary counts by these."""

    NOT_FOUND = later("not found")
    NO_VIDEO = later("no video on the page")
    BAD_MEDIA = later("no working file")
    UNSUPPORTED = later("the host can't download it")
    TRIAL = later("only a trial")
    SHARED_FILE = later("not its own file")
    INVALID = later("invalid item")
    FILTERED = later("filtered")
    ROBOTS = later("barred by robots.txt")
    PRIVATE = later("private address")
    CHALLENGE = later("bot challenge")
    LOGIN = later("login wall")
    BLOCKED = later("blocked")
    RATE_LIMITED = later("rate limited")
    UNAVAILABLE = later("unavailable")
    TIMEOUT = later("timed out")
    OVER_LIMIT = later("over a limit")
    CERTIFICATE = later("bad certificate")
    PROXY = later("proxy failure")
    PROFILE = later("profile mismatch")
    NOT_STORED = later("not in the store")
    INTERNAL = later("fault in xxcrawl")

    @property
    def label(self) -> str:
        """For people. The value is a code, and the same in every language."""
        return tr(self.value)


WALLS = (Reason.CHALLENGE, Reason.LOGIN, Reason.BLOCKED)


class CrawlError(XxcrawlError):
    """A page or a video was given up."""

    def __init__(self, reason: Reason, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.retry_after = retry_after


def with_reason(error: XxcrawlError) -> str:
    """The message as a host is told it. `xxcrawl status` finds the remedy by the reason in brackets."""
    return shorten(loggable(str(error)), 900) + (f" [{error.reason.value}]" if isinstance(error, CrawlError) else "")

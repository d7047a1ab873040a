"""Faults that are told to people in one line, never as a traceback."""

from __future__ import annotations

from enum import Enum

from xxcrawl.text import loggable, shorten


class XxcrawlError(Exception):
    """Its message says where, why and, where it can, what to do."""


class UsageError(XxcrawlError):
    """A wrong argument or profile. Commands exit with 2."""


class Reason(str, Enum):
    """Why a page or a video was given up. The closing summary counts by these."""

    NOT_FOUND = "not found"
    NO_VIDEO = "no video on the page"
    BAD_MEDIA = "no working file"
    UNSUPPORTED = "the host can't download it"
    TRIAL = "only a trial"
    SHARED_FILE = "not its own file"
    INVALID = "invalid item"
    FILTERED = "filtered"
    ROBOTS = "barred by robots.txt"
    PRIVATE = "private address"
    CHALLENGE = "bot challenge"
    LOGIN = "login wall"
    BLOCKED = "blocked"
    RATE_LIMITED = "rate limited"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timed out"
    OVER_LIMIT = "over a limit"
    CERTIFICATE = "bad certificate"
    PROXY = "proxy failure"
    PROFILE = "profile mismatch"
    NOT_STORED = "not in the store"
    INTERNAL = "fault in xxcrawl"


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

"""Keeps a fault in a reader to the page that set it off."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from xxcrawl.errors import CrawlError, Reason, XxcrawlError
from xxcrawl.extract.page import Page


@contextlib.contextmanager
def readable(page: Page) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise CrawlError(Reason.OVER_LIMIT, f"{page.url} is nested too deeply") from None
    except XxcrawlError:
        raise
    except Exception as error:
        raise CrawlError(Reason.INTERNAL, f"reading {page.url} raised {type(error).__name__}: {error}") from error

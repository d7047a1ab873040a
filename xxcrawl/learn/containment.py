"""Keeps what one page does to our readers, be it a fault or seconds of work, from touching the other videos."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator
from typing import TypeVar

from xxcrawl.errors import CrawlError, Reason, XxcrawlError
from xxcrawl.language import tr
from xxcrawl.parse.page import Page
from xxcrawl.tasks import Worker, in_thread

T = TypeVar("T")
_reader_of_large_pages = Worker()


@contextlib.contextmanager
def contained(url: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise CrawlError(Reason.OVER_LIMIT, tr("{url} is nested too deeply", url=url)) from None
    except XxcrawlError as error:
        traceback.clear_frames(error.__traceback__)  # they hold the page and its tree for as long as the fault lives
        raise
    except Exception as error:
        raise CrawlError(
            Reason.INTERNAL,
            tr("reading {url} raised {error}: {cause}", url=url, error=type(error).__name__, cause=error),
        ) from error


async def read(page: Page, reader: Callable[[Page], T]) -> T:
    """A large page is read beside the event loop, where it would stop the heartbeat and time out other requests.

    Its tree is let go afterwards, unless the result holds it.
    """
    if not page.is_large:
        return reader(page)
    return await in_thread(lambda: reader(page.unparsed()), _reader_of_large_pages)

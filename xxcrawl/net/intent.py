"""Why a request is made. It rides in `Request.meta`, so it outlives redirects and retries."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from scrapy import Request

from xxcrawl import limits
from xxcrawl.net.cookies import StreamCookies

META_KEY = "xx_intent"


class Purpose(str, Enum):
    PAGE = "page"
    API = "api"  # a page that robots.txt does not govern
    ROBOTS = "robots"
    PROBE = "probe"  # carries an item's headers and no others


@dataclass(frozen=True)
class Intent:
    purpose: Purpose = Purpose.PAGE
    named_by: str = ""  # the page that gave the URL; empty if the administrator did
    max_bytes: int = limits.PAGE_BYTES
    is_partial: bool = False  # stop at `max_bytes`, where otherwise a longer body is refused
    stream_cookies: StreamCookies | None = None  # of the probe that it belongs to


def intent_of(request: Request) -> Intent:
    intent: Intent = request.meta.get(META_KEY, Intent())
    return intent

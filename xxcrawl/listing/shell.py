"""A page that shows no listing, and names the address at which it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from xxcrawl.extract.document import Document
from xxcrawl.extract.hops import redirects
from xxcrawl.parse.address import address_of
from xxcrawl.parse.page import Page

_MAX_SCRIPTS = 100
_MAX_SCRIPT_LENGTH = 50_000
# A quoted address whose last step names a collection of videos, such as "/api/videos?page=1" or "clips.json".
_COLLECTION = re.compile(
    r"""['"`]((?:[\w:./-]{0,200}/)?(?:videos|clips|movies|films|episodes|videos?[/_-]list)(?:\.json|\.php|/)?"""
    r"""(?:\?[\w=&%.,-]{0,200})?)(?=['"`$])"""
)


def listing_behind(page: Page) -> str | None:
    here = address_of(page.url)
    addresses = ((url, address_of(url)) for url in map(page.join, _named(page)))
    return next((url for url, there in addresses if url and there != here and there.is_on_site_of(here)), None)


def _named(page: Page) -> Iterator[str]:
    yield from (hop.url for hop in redirects(Document(page)))
    for script in islice(page.tree.iter("script"), _MAX_SCRIPTS):
        for link in _COLLECTION.findall((script.text or "")[:_MAX_SCRIPT_LENGTH]):
            if "api/" in link or ".json" in link:
                yield link.partition("?")[0] if link.endswith("=") else link
    for tag in page.tree.iter("link"):
        is_feed = tag.get("type", "").endswith(("/rss+xml", "/atom+xml", "/feed+json"))
        if is_feed and "comments" not in tag.get("href", ""):
            yield tag.get("href", "")

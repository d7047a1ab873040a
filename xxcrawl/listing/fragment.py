"""Cards that come as HTML inside a JSON reply, as a "Load more" button gets them."""

from __future__ import annotations

from dataclasses import replace

from xxcrawl.listing.api_paging import paged_api
from xxcrawl.listing.model import Listing
from xxcrawl.listing.webpage import read_webpage
from xxcrawl.parse.page import Page

_FIELDS = ("html", "content", "markup", "data", "items", "result")


def read_fragment(page: Page, continued: bool) -> Listing | None:
    if not isinstance(reply := page.json, dict):
        return None
    fields = inner if isinstance(inner := reply.get("data"), dict) else reply
    markup = next((text for text in map(fields.get, _FIELDS) if isinstance(text, str) and "href=" in text), "")
    if not markup or "title" in fields:  # with a title, it is one post's text
        return None
    cards = Page.of_markup(page.url, markup)
    listing = replace(read_webpage(cards, continued=True), kind="HTML in JSON")
    if not listing.groups:
        return None
    return listing if listing.next_url else paged_api(listing, page, len(listing.candidates))
